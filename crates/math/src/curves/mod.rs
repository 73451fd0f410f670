//! Elliptic curves of fixed size that have no pairing.

#[cfg(feature = "p256")]
pub mod atomic;
#[cfg(feature = "edwards")]
mod edwards;
#[cfg(any(feature = "p256", feature = "p384"))]
mod nist;
#[cfg(any(feature = "edwards", feature = "p256"))]
mod power;
#[cfg(feature = "p256")]
pub mod unsaturated;

#[cfg(feature = "edwards")]
pub use edwards::{Curve1174, Curve383187};
#[cfg(feature = "p256")]
pub use nist::P256;
#[cfg(feature = "p384")]
pub use nist::P384;
#[cfg(feature = "alloc")]
use once_cell::race::OnceBox;
use zeroize::Zeroizing;

#[cfg(feature = "alloc")]
use crate::group::Comb;
use crate::group::{GroupLaw, PrimeOrder};

/// A curve whose multiples come from [`group`](crate::group).
pub trait Curve: PrimeOrder + GroupLaw<Element = <Self as PrimeOrder>::Point> + Sized {
    /// The standard generator.
    fn generator() -> Self::Point;

    /// A scalar in little-endian bytes.
    fn multiplier(scalar: &Self::Scalar) -> Zeroizing<Self::ScalarBytes>;

    /// Where this curve keeps the table of its generator, since a `static` cannot be generic.
    #[cfg(feature = "alloc")]
    fn generator_cache() -> &'static OnceBox<Comb<Self>>;
}
