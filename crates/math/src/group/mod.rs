//! Groups of prime order: what one offers, and multiples in any of them.
//!
//! A multiplier is a little-endian integer of at most [`MAX_MULTIPLIER_LEN`] bytes.

mod fixed_base;
mod variable_base;

#[cfg(feature = "alloc")]
pub use fixed_base::Comb;
pub(crate) use fixed_base::StoredComb;
use subtle::{ConditionallySelectable, ConstantTimeEq};
pub use variable_base::{multiple, odd_multiples, vartime_sum};
use zeroize::Zeroize;

use crate::PointError;

/// The bytes of the longest order here.
pub const MAX_MULTIPLIER_LEN: usize = 48;

/// A [`Comb`] that is built on first use.
#[cfg(feature = "alloc")]
pub type CombCache<G> = once_cell::race::OnceBox<Comb<G>>;

/// Holds nothing, because a comb needs an allocator.
#[cfg(not(feature = "alloc"))]
pub struct CombCache<G>(core::marker::PhantomData<fn() -> G>);

#[cfg(not(feature = "alloc"))]
impl<G> CombCache<G> {
    pub(crate) const fn new() -> Self {
        Self(core::marker::PhantomData)
    }
}

/// A group law, written as addition. It has no exceptions, and takes constant time.
pub trait GroupLaw: 'static {
    /// An element.
    type Element: ConditionallySelectable + Send + Sync;

    /// The bits of the order.
    const BITS: usize;

    /// 0.
    fn neutral() -> Self::Element;
    /// a + b.
    fn add(a: &Self::Element, b: &Self::Element) -> Self::Element;
    /// 2a.
    fn double(a: &Self::Element) -> Self::Element;
    /// 16a, which some laws find faster than by four doublings.
    fn times_16(a: &Self::Element) -> Self::Element {
        (0..4).fold(*a, |a, _| Self::double(&a))
    }
    /// −a.
    fn negate(a: &Self::Element) -> Self::Element;
}

/// The scalars and the encodings of a group of prime order.
pub trait PrimeOrder: Send + Sync + 'static {
    /// The length of an encoded point.
    const POINT_LEN: usize;
    /// The length of an encoded scalar.
    const SCALAR_LEN: usize;

    /// An integer modulo the order.
    type Scalar: ConstantTimeEq + Zeroize + Send + Sync;
    /// An element.
    type Point: Send + Sync;
    /// An encoded scalar.
    type ScalarBytes: AsRef<[u8]> + Zeroize;
    /// An encoded point.
    type PointBytes: AsRef<[u8]> + for<'a> TryFrom<&'a [u8]> + Send + Sync;

    /// A small integer.
    fn scalar(value: u8) -> Self::Scalar;
    /// Reduces 512 uniform bits.
    fn reduce(wide: &[u8; 64]) -> Self::Scalar;
    /// a·b + c.
    fn mul_add(a: &Self::Scalar, b: &Self::Scalar, c: &Self::Scalar) -> Self::Scalar;
    /// −a.
    fn negate_scalar(a: &Self::Scalar) -> Self::Scalar;
    /// Decodes a scalar, which must be below the order.
    fn decode_scalar(bytes: &[u8]) -> Option<Self::Scalar>;
    /// Encodes a scalar.
    fn encode_scalar(scalar: &Self::Scalar) -> Self::ScalarBytes;
    /// Decodes a public point, which must be canonical, in the group and not the neutral element.
    fn decode_point_vartime(bytes: &[u8]) -> Result<Self::Point, PointError>;
    /// Encodes any point but the neutral element.
    fn encode_point(point: &Self::Point) -> Result<Self::PointBytes, PointError>;
}
