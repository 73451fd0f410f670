//! ristretto255 (RFC 9496), from curve25519-dalek.

use byname_math::group::GroupLaw;
use curve25519_dalek::{
    RistrettoPoint, Scalar,
    ristretto::CompressedRistretto,
    traits::{Identity, IsIdentity},
};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;
#[cfg(feature = "alloc")]
use {
    super::tables::{Builder, SignerTable, Tables},
    alloc::{boxed::Box, vec::Vec},
    byname_math::group::Comb,
    core::iter::successors,
    curve25519_dalek::{
        constants::RISTRETTO_BASEPOINT_POINT, ristretto::VartimeRistrettoPrecomputation,
        traits::VartimePrecomputedMultiscalarMul,
    },
    once_cell::race::OnceBox,
};

use super::{Group, PrimeOrder};
use crate::{PointError, declassify};

/// The group of `vbnn-ristretto255`. Scalars are little-endian.
pub struct Ristretto255;

impl PrimeOrder for Ristretto255 {
    const POINT_LEN: usize = 32;
    const SCALAR_LEN: usize = 32;

    type Scalar = Scalar;
    type Point = RistrettoPoint;
    type ScalarBytes = [u8; 32];
    type PointBytes = [u8; 32];

    fn scalar(value: u8) -> Scalar {
        value.into()
    }

    fn reduce(wide: &[u8; 64]) -> Scalar {
        Scalar::from_bytes_mod_order_wide(wide)
    }

    fn mul_add(a: &Scalar, b: &Scalar, c: &Scalar) -> Scalar {
        a * b + c
    }

    fn negate_scalar(a: &Scalar) -> Scalar {
        Scalar::ZERO - a
    }

    /// dalek's own check has a reduction of its own, which would add to the npm package.
    fn decode_scalar(bytes: &[u8]) -> Option<Scalar> {
        let mut wide = Zeroizing::new([0; 64]);
        wide.get_mut(..bytes.len())?.copy_from_slice(bytes);
        let scalar = Self::reduce(&wide);
        declassify::verdict(scalar.as_bytes()[..].ct_eq(bytes)).then_some(scalar)
    }

    fn encode_scalar(scalar: &Scalar) -> [u8; 32] {
        scalar.to_bytes()
    }

    fn decode_point_vartime(bytes: &[u8]) -> Result<RistrettoPoint, PointError> {
        let point = CompressedRistretto::from_slice(bytes).ok().and_then(|s| s.decompress());
        let point = point.ok_or(PointError::Encoding)?;
        if point.is_identity() { Err(PointError::Neutral) } else { Ok(point) }
    }

    fn encode_point(point: &RistrettoPoint) -> Result<[u8; 32], PointError> {
        let bytes = point.compress().to_bytes();
        let is_neutral = declassify::verdict(bytes.ct_eq(&[0; 32]));
        if is_neutral { Err(PointError::Neutral) } else { Ok(bytes) }
    }
}

impl GroupLaw for Ristretto255 {
    type Element = RistrettoPoint;

    const BITS: usize = 253;

    fn neutral() -> RistrettoPoint {
        RistrettoPoint::identity()
    }

    fn add(a: &RistrettoPoint, b: &RistrettoPoint) -> RistrettoPoint {
        a + b
    }

    fn double(a: &RistrettoPoint) -> RistrettoPoint {
        a + a
    }

    fn negate(a: &RistrettoPoint) -> RistrettoPoint {
        -a
    }
}

impl Group for Ristretto255 {
    #[cfg(feature = "alloc")]
    const WITHOUT_TABLE: Option<Builder<Self>> = Some(|&signer| {
        Box::new(move |[a, b]| RistrettoPoint::vartime_double_scalar_mul_basepoint(b, &signer, a))
    });

    fn mul_generator(scalar: &Scalar) -> RistrettoPoint {
        RistrettoPoint::mul_base(scalar)
    }

    fn vartime_combine(
        [a, b, c]: [&Scalar; 3],
        p0: &RistrettoPoint,
        r: &RistrettoPoint,
    ) -> RistrettoPoint {
        // Without an allocator, dalek combines at most two terms.
        RistrettoPoint::vartime_double_scalar_mul_basepoint(b, p0, a) + c * r
    }

    #[cfg(feature = "alloc")]
    fn tables(p0: &RistrettoPoint) -> Tables<Self> {
        let tables = VartimeRistrettoPrecomputation::new([&RISTRETTO_BASEPOINT_POINT, p0]);
        Box::new(move |[a, b, c], r| tables.vartime_mixed_multiscalar_mul([a, b], [c], [r]))
    }

    #[cfg(feature = "alloc")]
    fn signer_table(a: &RistrettoPoint) -> SignerTable<Self> {
        let signer = Comb::<Self>::new(a);
        Box::new(move |[a, b]| add_generator_vartime(signer.vartime_multiple(b.as_bytes()), a))
    }
}

/// `sum` + k·P, by one addition for each byte of k. All prepared signers share the table of 640 KiB.
#[cfg(feature = "alloc")]
fn add_generator_vartime(mut sum: RistrettoPoint, k: &Scalar) -> RistrettoPoint {
    /// Row i has 1 to 128 times 256ⁱ·P.
    static ROWS: OnceBox<Vec<RistrettoPoint>> = OnceBox::new();
    let rows = ROWS.get_or_init(|| {
        let (mut rows, mut base) = (Vec::with_capacity(32 * 128), RISTRETTO_BASEPOINT_POINT);
        for _ in 0..32 {
            rows.extend(successors(Some(base), |it| Some(it + base)).take(128));
            base = Ristretto255::double(&rows[rows.len() - 1]);
        }
        rows.into()
    });
    // k is below 2²⁵³, so the last byte leaves no carry.
    let mut carry = 0;
    for (row, &byte) in rows.chunks(128).zip(k.as_bytes()) {
        let digit = usize::from(byte) + carry;
        carry = usize::from(digit > 128);
        match digit {
            1..=128 => sum += row[digit - 1],
            129..=255 => sum -= row[255 - digit],
            _ => {}
        }
    }
    sum
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::{RistrettoPoint, Scalar, add_generator_vartime};

    #[test]
    fn every_digit_and_carry_gives_daleks_multiple() {
        for k in (0..=255).map(|byte| Scalar::from_bytes_mod_order([byte; 32])).chain([
            255_u8.into(),
            0xffff_u16.into(),
            -Scalar::ONE,
        ]) {
            assert_eq!(
                add_generator_vartime(RistrettoPoint::default(), &k),
                RistrettoPoint::mul_base(&k)
            );
        }
    }
}
