//! P-256 and P-384, from `RustCrypto`'s crates. A point is compressed as in SEC 1, and a scalar is
//! big-endian.

use core::marker::PhantomData;

use elliptic_curve::{
    AffinePoint, CurveArithmetic, Field, FieldBytes, Group, PrimeField, ProjectivePoint, Scalar,
    array::typenum::Unsigned,
    hazmat::FieldArithmetic,
    point::{AffineCoordinates, DecompressPoint},
    sec1::{CompressedPoint, ModulusSize},
};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::Curve;
use crate::{
    PointError, declassify,
    group::{CombCache, GroupLaw, PrimeOrder},
};

/// P-256.
pub type P256 = Nist<p256::NistP256>;
/// P-384.
pub type P384 = Nist<p384::NistP384>;

/// One of the two.
pub struct Nist<C>(PhantomData<C>);

/// A curve of that library.
pub trait Parameters:
    FieldArithmetic<FieldBytesSize: ModulusSize> + CurveArithmetic<AffinePoint: DecompressPoint<Self>>
{
    /// See [`Curve::generator_cache`].
    fn generator_cache() -> &'static CombCache<Nist<Self>>;
}

impl Parameters for p256::NistP256 {
    fn generator_cache() -> &'static CombCache<P256> {
        static CACHE: CombCache<P256> = CombCache::new();
        &CACHE
    }
}

impl Parameters for p384::NistP384 {
    fn generator_cache() -> &'static CombCache<P384> {
        static CACHE: CombCache<P384> = CombCache::new();
        &CACHE
    }
}

/// SEC 1's other form, which `WebCrypto` reads and writes, and which needs no square root.
impl P256 {
    /// The length of an uncompressed point.
    pub const UNCOMPRESSED_LEN: usize = 65;

    /// Decodes a public point, which must be canonical and on the curve.
    pub fn decode_uncompressed_vartime(bytes: &[u8]) -> Result<p256::ProjectivePoint, PointError> {
        if bytes.len() != Self::UNCOMPRESSED_LEN || bytes[0] != 4 {
            return Err(PointError::Encoding);
        }
        let key = p256::PublicKey::from_sec1_bytes(bytes).map_err(|_| PointError::NotOnCurve)?;
        Ok(key.to_projective())
    }

    /// Encodes any point but the neutral element.
    pub fn encode_uncompressed(
        point: &p256::ProjectivePoint,
    ) -> Result<[u8; Self::UNCOMPRESSED_LEN], PointError> {
        let affine = Self::to_affine(point)?;
        let mut bytes = [4; Self::UNCOMPRESSED_LEN];
        bytes[1..=Self::SCALAR_LEN].copy_from_slice(&affine.x());
        bytes[1 + Self::SCALAR_LEN..].copy_from_slice(&affine.y());
        Ok(bytes)
    }
}

impl<C: Parameters> Nist<C> {
    /// For the encoders here. The library's own branch on the parity of y.
    fn to_affine(point: &ProjectivePoint<C>) -> Result<Zeroizing<AffinePoint<C>>, PointError> {
        let affine = Zeroizing::new((*point).into());
        let is_neutral = AffinePoint::<C>::default().ct_eq(&affine);
        if declassify::verdict(is_neutral) { Err(PointError::Neutral) } else { Ok(affine) }
    }
}

impl<C: Parameters> GroupLaw for Nist<C> {
    type Element = ProjectivePoint<C>;

    const BITS: usize = 8 * Self::SCALAR_LEN;

    fn neutral() -> Self::Element {
        Self::Element::identity()
    }

    fn add(a: &Self::Element, b: &Self::Element) -> Self::Element {
        *a + b
    }

    fn double(a: &Self::Element) -> Self::Element {
        Group::double(a)
    }

    fn negate(a: &Self::Element) -> Self::Element {
        -*a
    }
}

impl<C: Parameters> PrimeOrder for Nist<C> {
    const POINT_LEN: usize = 1 + Self::SCALAR_LEN;
    const SCALAR_LEN: usize = C::FieldBytesSize::USIZE;

    type Scalar = Scalar<C>;
    type Point = ProjectivePoint<C>;
    type ScalarBytes = FieldBytes<C>;
    type PointBytes = CompressedPoint<C>;

    fn scalar(value: u8) -> Self::Scalar {
        u64::from(value).into()
    }

    /// Horner's rule, in digits that are shorter than the order.
    fn reduce(wide: &[u8; 64]) -> Self::Scalar {
        let digit = |bytes: &[u8; 16]| {
            let mut padded = Zeroizing::new(Self::ScalarBytes::default());
            padded[Self::SCALAR_LEN - 16..].copy_from_slice(bytes);
            Self::Scalar::from_repr(*padded).unwrap_or(Field::ZERO)
        };
        let base = digit(&[0xff; 16]) + Self::Scalar::ONE;
        wide.as_chunks().0.iter().fold(Field::ZERO, |sum, bytes| sum * base + digit(bytes))
    }

    fn mul_add(a: &Self::Scalar, b: &Self::Scalar, c: &Self::Scalar) -> Self::Scalar {
        *a * b + c
    }

    fn negate_scalar(a: &Self::Scalar) -> Self::Scalar {
        -*a
    }

    fn decode_scalar(bytes: &[u8]) -> Option<Self::Scalar> {
        let scalar = Self::Scalar::from_repr(bytes.try_into().ok()?);
        declassify::verdict(scalar.is_some()).then(|| scalar.unwrap_or(Field::ZERO))
    }

    fn encode_scalar(scalar: &Self::Scalar) -> Self::ScalarBytes {
        scalar.to_repr()
    }

    /// The library's own decoder also takes a compact form, which would be a second encoding.
    fn decode_point_vartime(bytes: &[u8]) -> Result<Self::Point, PointError> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Err(PointError::Neutral);
        }
        let [tag @ (2 | 3), x @ ..] = bytes else { return Err(PointError::Encoding) };
        let x = FieldBytes::<C>::try_from(x).map_err(|_| PointError::Encoding)?;
        C::FieldElement::from_repr(x).into_option().ok_or(PointError::Encoding)?;
        let point = AffinePoint::<C>::decompress(&x, (tag & 1).into());
        point.into_option().map(Into::into).ok_or(PointError::NotOnCurve)
    }

    fn encode_point(point: &Self::Point) -> Result<Self::PointBytes, PointError> {
        let (affine, mut bytes) = (Self::to_affine(point)?, Self::PointBytes::default());
        bytes[0] = 2 | affine.y_is_odd().unwrap_u8();
        bytes[1..].copy_from_slice(&affine.x());
        Ok(bytes)
    }
}

impl<C: Parameters> Curve for Nist<C> {
    fn generator() -> Self::Point {
        Self::Point::generator()
    }

    fn multiplier(scalar: &Self::Scalar) -> Zeroizing<Self::ScalarBytes> {
        let mut bytes = Zeroizing::new(scalar.to_repr());
        bytes.reverse();
        bytes
    }

    fn generator_cache() -> &'static CombCache<Self> {
        C::generator_cache()
    }
}
