//! Curve1174 and Curve383187, as Edwards curves on crypto-bigint's Montgomery arithmetic.
//!
//! Numbers are little-endian. As in RFC 8032, a point is its y, with the lowest bit of its x in the
//! top bit.

mod law;
mod parameters;
mod subgroup;

use core::marker::PhantomData;

use crypto_bigint::{
    EncodedUint, Uint,
    modular::{ConstMontyForm, ConstMontyParams},
};
use law::Point;
use parameters::Parameters;
pub use parameters::{Curve1174, Curve383187};
use subtle::ConstantTimeLess;
use zeroize::Zeroizing;

use super::{Curve, power::power};
use crate::{
    PointError, declassify,
    group::{CombCache, PrimeOrder},
};

/// The subgroup of prime order of one such curve.
pub struct Edwards<C, const L: usize>(PhantomData<C>);

/// An integer that is below the modulus.
fn canonical<M: ConstMontyParams<L>, const L: usize>(
    integer: &Uint<L>,
) -> Option<ConstMontyForm<M, L>> {
    declassify::verdict(integer.ct_lt(M::PARAMS.modulus())).then(|| ConstMontyForm::new(integer))
}

fn integer<const L: usize>(bytes: &[u8]) -> Option<Uint<L>> {
    (bytes.len() == Uint::<L>::BYTES).then(|| Uint::from_le_slice(bytes))
}

impl<C: Parameters<L>, const L: usize> Edwards<C, L> {
    /// A square's power (p + 1)/4 is a root if p ≡ 3 (mod 4). If p ≡ 5 (mod 8), its power (p + 3)/8
    /// is one up to a factor of √−1.
    fn sqrt_vartime(square: ConstMontyForm<C, L>) -> Option<ConstMontyForm<C, L>> {
        let shift = if C::SQRT_MINUS_ONE.is_some() { 3 } else { 2 };
        let exponent = (C::PARAMS.modulus().shr_vartime(shift) + Uint::ONE).to_le_bytes();
        let one = ConstMontyForm::ONE;
        let root = power(&square, &exponent, one, ConstMontyForm::square, ConstMontyForm::mul);
        let turned = C::SQRT_MINUS_ONE.map(|i| root * ConstMontyForm::new(&i));
        [root].into_iter().chain(turned).find(|root| root.square() == square)
    }

    /// The point of the curve with this y, and with an x that is odd or even.
    fn lift_vartime(y: ConstMontyForm<C, L>, is_odd: bool) -> Result<Point<C, L>, PointError> {
        // x² = (1 − y²)/(1 − d·y²). The divisor is never 0, as d is no square.
        let (one, yy) = (ConstMontyForm::ONE, y.square());
        let inverse = (one - Point::D * yy).invert_vartime().unwrap_or(one);
        let root = Self::sqrt_vartime((one - yy) * inverse).ok_or(PointError::NotOnCurve)?;
        // If x is 0, neither is odd.
        let x = [root, -root].into_iter().find(|x| x.retrieve().bit_vartime(0) == is_odd);
        Ok(Point::affine(x.ok_or(PointError::Encoding)?, y))
    }
}

impl<C: Parameters<L>, const L: usize> PrimeOrder for Edwards<C, L> {
    const POINT_LEN: usize = Uint::<L>::BYTES;
    const SCALAR_LEN: usize = Uint::<L>::BYTES;

    type Scalar = ConstMontyForm<C::Order, L>;
    type Point = Point<C, L>;
    type ScalarBytes = EncodedUint<L>;
    type PointBytes = EncodedUint<L>;

    fn scalar(value: u8) -> Self::Scalar {
        ConstMontyForm::new(&Uint::from_u8(value))
    }

    /// Horner's rule, in digits that are shorter than the order.
    fn reduce(wide: &[u8; 64]) -> Self::Scalar {
        let digit = |bytes| ConstMontyForm::new(&Uint::from_u128(u128::from_le_bytes(bytes)));
        let base = digit([0xff; 16]) + Self::Scalar::ONE;
        wide.as_chunks().0.iter().rfold(Self::Scalar::ZERO, |sum, &bytes| sum * base + digit(bytes))
    }

    fn mul_add(a: &Self::Scalar, b: &Self::Scalar, c: &Self::Scalar) -> Self::Scalar {
        a * b + c
    }

    fn negate_scalar(a: &Self::Scalar) -> Self::Scalar {
        -a
    }

    fn decode_scalar(bytes: &[u8]) -> Option<Self::Scalar> {
        canonical(&*Zeroizing::new(integer(bytes)?))
    }

    fn encode_scalar(scalar: &Self::Scalar) -> Self::ScalarBytes {
        Zeroizing::new(scalar.retrieve()).to_le_bytes()
    }

    fn decode_point_vartime(bytes: &[u8]) -> Result<Self::Point, PointError> {
        let packed = integer::<L>(bytes).ok_or(PointError::Encoding)?;
        let y = canonical(&(packed << 1u32 >> 1u32)).ok_or(PointError::Encoding)?;
        let point = Self::lift_vartime(y, packed.bit_vartime(Uint::<L>::BITS - 1))?;
        if point.is_neutral() {
            return Err(PointError::Neutral);
        }
        Self::is_in_subgroup_vartime(y).then_some(point).ok_or(PointError::NotInSubgroup)
    }

    fn encode_point(point: &Self::Point) -> Result<Self::PointBytes, PointError> {
        if point.is_neutral() {
            return Err(PointError::Neutral);
        }
        let inverse = point.z.invert().unwrap_or(ConstMontyForm::ZERO);
        let [x, y] = [point.x, point.y].map(|coordinate| (coordinate * inverse).retrieve());
        Ok((y | x << (Uint::<L>::BITS - 1)).to_le_bytes())
    }
}

impl<C: Parameters<L>, const L: usize> Curve for Edwards<C, L> {
    fn generator() -> Self::Point {
        let [x, y] = C::GENERATOR.each_ref().map(ConstMontyForm::new);
        Point::affine(x, y)
    }

    fn multiplier(scalar: &Self::Scalar) -> Zeroizing<Self::ScalarBytes> {
        Self::encode_scalar(scalar).into()
    }

    fn generator_cache() -> &'static CombCache<Self> {
        C::generator_cache()
    }
}
