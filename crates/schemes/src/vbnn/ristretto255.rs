//! ristretto255 (RFC 9496), from curve25519-dalek.

use curve25519_dalek::{
    RistrettoPoint, Scalar, ristretto::CompressedRistretto, traits::IsIdentity,
};
#[cfg(feature = "alloc")]
use curve25519_dalek::{
    constants::RISTRETTO_BASEPOINT_POINT, ristretto::VartimeRistrettoPrecomputation,
    traits::VartimePrecomputedMultiscalarMul,
};
use subtle::ConstantTimeEq;

use super::Group;
use crate::{Error, PointError, Result};

/// The group of `vbnn-ristretto255`. Scalars are little-endian.
pub struct Ristretto255;

impl Group for Ristretto255 {
    const POINT_LEN: usize = 32;
    const SCALAR_LEN: usize = 32;

    type Scalar = Scalar;
    type Point = RistrettoPoint;
    type ScalarBytes = [u8; 32];
    type PointBytes = [u8; 32];
    #[cfg(feature = "alloc")]
    type Tables = VartimeRistrettoPrecomputation;

    fn reduce(wide: &[u8; 64]) -> Scalar {
        Scalar::from_bytes_mod_order_wide(wide)
    }

    fn decode_scalar(bytes: &[u8]) -> Result<Scalar> {
        let scalar = Scalar::from_canonical_bytes(bytes.try_into()?).unwrap_or(Scalar::ZERO);
        if scalar.ct_eq(&Scalar::ZERO).into() { Err(Error::Scalar) } else { Ok(scalar) }
    }

    fn encode_scalar(scalar: &Scalar) -> [u8; 32] {
        scalar.to_bytes()
    }

    fn decode_point(bytes: &[u8]) -> Result<RistrettoPoint> {
        let point = CompressedRistretto::from_slice(bytes)?.decompress();
        let point = point.ok_or(PointError::Encoding)?;
        if point.is_identity() { Err(PointError::Neutral.into()) } else { Ok(point) }
    }

    fn encode_point(point: &RistrettoPoint) -> [u8; 32] {
        point.compress().to_bytes()
    }

    fn mul_generator(scalar: &Scalar) -> RistrettoPoint {
        RistrettoPoint::mul_base(scalar)
    }

    fn vartime_combine(
        [a, b, c]: [Scalar; 3],
        p0: &RistrettoPoint,
        r: &RistrettoPoint,
    ) -> RistrettoPoint {
        // Without an allocator, dalek combines at most two terms.
        RistrettoPoint::vartime_double_scalar_mul_basepoint(&b, p0, &a) + c * r
    }

    #[cfg(feature = "alloc")]
    fn tables(p0: &RistrettoPoint) -> Self::Tables {
        VartimeRistrettoPrecomputation::new([&RISTRETTO_BASEPOINT_POINT, p0])
    }

    #[cfg(feature = "alloc")]
    fn vartime_combine_with_tables(
        [a, b, c]: [Scalar; 3],
        tables: &Self::Tables,
        r: &RistrettoPoint,
    ) -> RistrettoPoint {
        tables.vartime_mixed_multiscalar_mul([a, b], [c], [r])
    }
}
