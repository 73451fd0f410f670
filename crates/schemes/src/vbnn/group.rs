//! What vBNN needs of a group.

pub use byname_math::group::PrimeOrder;

/// A group of prime order with a generator P, and each multiple that vBNN takes in it.
pub trait Group: PrimeOrder + Sized {
    /// As [`signer_table`](Self::signer_table) with only the point A, where that alone is a gain.
    #[cfg(feature = "alloc")]
    const WITHOUT_TABLE: Option<super::tables::Builder<Self>> = None;

    /// `scalar`·P, in constant time.
    fn mul_generator(scalar: &Self::Scalar) -> Self::Point;
    /// a·P + b·`p0` + c·`r`, without tables or an allocator.
    fn vartime_combine(
        scalars: [&Self::Scalar; 3],
        p0: &Self::Point,
        r: &Self::Point,
    ) -> Self::Point;
    /// Prepares P₀ for many verifications.
    #[cfg(feature = "alloc")]
    fn tables(p0: &Self::Point) -> super::tables::Tables<Self>;
    /// Prepares one signer's point A for many verifications.
    #[cfg(feature = "alloc")]
    fn signer_table(a: &Self::Point) -> super::tables::SignerTable<Self>;
}
