//! What vBNN needs of a group.

use core::ops::{Add, Mul, Neg};

use subtle::ConstantTimeEq;
use zeroize::Zeroize;

use crate::Result;

/// A group of prime order with a generator P.
pub trait Group: Send + Sync + 'static {
    /// The length of an encoded point.
    const POINT_LEN: usize;
    /// The length of an encoded scalar.
    const SCALAR_LEN: usize;

    /// An integer modulo the order, with constant-time arithmetic.
    type Scalar: Copy
        + From<u8>
        + Add<Output = Self::Scalar>
        + Mul<Output = Self::Scalar>
        + Neg<Output = Self::Scalar>
        + ConstantTimeEq
        + Zeroize
        + Send
        + Sync;
    /// An element.
    type Point;
    /// An encoded scalar.
    type ScalarBytes: AsRef<[u8]> + Zeroize;
    /// An encoded point.
    type PointBytes: AsRef<[u8]> + for<'a> TryFrom<&'a [u8]> + Send + Sync;
    /// Precomputed multiples of P and P₀.
    #[cfg(feature = "alloc")]
    type Tables: Send + Sync;

    /// Reduces 512 uniform bits.
    fn reduce(wide: &[u8; 64]) -> Self::Scalar;
    /// Decodes a scalar, which must be canonical and not zero.
    fn decode_scalar(bytes: &[u8]) -> Result<Self::Scalar>;
    /// Encodes a scalar.
    fn encode_scalar(scalar: &Self::Scalar) -> Self::ScalarBytes;
    /// Decodes a point, which must be canonical, in the group and not the neutral element.
    fn decode_point(bytes: &[u8]) -> Result<Self::Point>;
    /// Encodes a point.
    fn encode_point(point: &Self::Point) -> Self::PointBytes;
    /// `scalar`·P, in constant time.
    fn mul_generator(scalar: &Self::Scalar) -> Self::Point;
    /// a·P + b·`p0` + c·`r`, without tables or an allocator.
    fn vartime_combine(
        scalars: [Self::Scalar; 3],
        p0: &Self::Point,
        r: &Self::Point,
    ) -> Self::Point;
    /// Prepares P₀ for many verifications.
    #[cfg(feature = "alloc")]
    fn tables(p0: &Self::Point) -> Self::Tables;
    /// [`Self::vartime_combine`] for a prepared P₀.
    #[cfg(feature = "alloc")]
    fn vartime_combine_with_tables(
        scalars: [Self::Scalar; 3],
        tables: &Self::Tables,
        r: &Self::Point,
    ) -> Self::Point;
}
