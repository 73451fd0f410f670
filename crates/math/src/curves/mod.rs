//! Elliptic curves of fixed size that have no pairing.

pub mod atomic;
mod edwards;
pub mod narrow_p256;
mod nist;
mod power;
pub mod ristretto;

pub use edwards::{Curve1174, Curve383187};
pub use nist::{P256, P384};
use zeroize::Zeroizing;

#[cfg(feature = "alloc")]
use crate::group::Comb;
use crate::group::{CombCache, GroupLaw, PrimeOrder};

/// A curve whose multiples come from [`group`](crate::group).
pub trait Curve: PrimeOrder + GroupLaw<Element = <Self as PrimeOrder>::Point> + Sized {
    /// The standard generator.
    fn generator() -> Self::Point;

    /// A scalar in little-endian bytes.
    fn multiplier(scalar: &Self::Scalar) -> Zeroizing<Self::ScalarBytes>;

    /// Where this curve keeps the table of its generator, since a `static` cannot be generic.
    fn generator_cache() -> &'static CombCache<Self>;

    /// That table.
    #[cfg(feature = "alloc")]
    fn generator_comb() -> &'static Comb<Self> {
        Self::generator_cache().get_or_init(|| Comb::new(&Self::generator()).into())
    }

    /// `scalar` times the generator.
    fn mul_generator(scalar: &Self::Scalar) -> Self::Point {
        #[cfg(feature = "alloc")]
        return Self::generator_comb().multiple(Self::multiplier(scalar).as_ref());
        #[cfg(not(feature = "alloc"))]
        crate::group::multiple::<Self>(&Self::generator(), Self::multiplier(scalar).as_ref())
    }
}
