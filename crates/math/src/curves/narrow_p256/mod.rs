//! P-256 for WebAssembly and microcontrollers, where the `p256` crate's points are several times as slow. The
//! scalars are that crate's. `p256-cm4` is faster still, but reads its tables at secret places.

#![allow(clippy::inline_always, reason = "limbs must stay in registers, and factors be constants")]

mod field;
mod law;
#[cfg(saturated_p256)]
mod saturated;
#[cfg(not(saturated_p256))]
mod unsaturated;

use field::Element;
use law::Point;
use p256::{CompressedPoint, FieldBytes, Scalar};
use zeroize::Zeroizing;

use super::{Curve, P256 as Library};
use crate::{
    PointError, declassify,
    group::{CombCache, PrimeOrder, StoredComb},
};

static COMB: StoredComb = StoredComb::new(include_bytes!("comb.bin"));

/// The curve.
pub struct P256;

impl P256 {
    /// Decodes a public point, which must be canonical and on the curve.
    pub fn decode_uncompressed_vartime(bytes: &[u8]) -> Result<Point, PointError> {
        let [4, coordinates @ ..] = bytes else { return Err(PointError::Encoding) };
        let ([x, y], []) = coordinates.as_chunks() else { return Err(PointError::Encoding) };
        let point = canonical(x).zip(canonical(y)).filter(|(x, y)| is_y_of(x, y));
        point.map(|(x, y)| Point { x, y, z: Element::ONE }).ok_or(PointError::NotOnCurve)
    }

    /// Encodes any point but the neutral element.
    pub fn encode_uncompressed(
        point: &Point,
    ) -> Result<[u8; Library::UNCOMPRESSED_LEN], PointError> {
        if declassify::verdict(point.z.is_zero()) {
            return Err(PointError::Neutral);
        }
        let (inverse, mut bytes) =
            (Zeroizing::new(point.z.invert()), [4; Library::UNCOMPRESSED_LEN]);
        for (bytes, coordinate) in bytes[1..].as_chunks_mut().0.iter_mut().zip([&point.x, &point.y])
        {
            *bytes = coordinate.mul(&inverse).encode();
        }
        Ok(bytes)
    }
}

fn canonical(bytes: &[u8; 32]) -> Option<Element> {
    Some(Element::decode(bytes)).filter(|it| it.encode() == *bytes)
}

fn y_squared(x: &Element) -> Element {
    Element::sum([(1, &x.square().mul(x)), (-3, x), (1, &Element::B)])
}

fn is_y_of(x: &Element, y: &Element) -> bool {
    y.square().encode() == y_squared(x).encode()
}

impl PrimeOrder for P256 {
    const POINT_LEN: usize = Library::POINT_LEN;
    const SCALAR_LEN: usize = Library::SCALAR_LEN;

    type Scalar = Scalar;
    type Point = Point;
    type ScalarBytes = FieldBytes;
    type PointBytes = CompressedPoint;

    fn scalar(value: u8) -> Scalar {
        Library::scalar(value)
    }

    fn reduce(wide: &[u8; 64]) -> Scalar {
        Library::reduce(wide)
    }

    fn mul_add(a: &Scalar, b: &Scalar, c: &Scalar) -> Scalar {
        Library::mul_add(a, b, c)
    }

    fn negate_scalar(a: &Scalar) -> Scalar {
        Library::negate_scalar(a)
    }

    fn decode_scalar(bytes: &[u8]) -> Option<Scalar> {
        Library::decode_scalar(bytes)
    }

    fn encode_scalar(scalar: &Scalar) -> FieldBytes {
        Library::encode_scalar(scalar)
    }

    fn decode_point_vartime(bytes: &[u8]) -> Result<Point, PointError> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Err(PointError::Neutral);
        }
        let [tag @ (2 | 3), x @ ..] = bytes else { return Err(PointError::Encoding) };
        let x = x.try_into().ok().and_then(canonical).ok_or(PointError::Encoding)?;
        let y = y_squared(&x).root();
        let sign = if (y.encode()[31] ^ tag) & 1 == 0 { 1 } else { -1 };
        let point = Point { x, y: Element::sum([(sign, &y)]), z: Element::ONE };
        is_y_of(&x, &y).then_some(point).ok_or(PointError::NotOnCurve)
    }

    fn encode_point(point: &Point) -> Result<CompressedPoint, PointError> {
        let whole = Self::encode_uncompressed(point)?;
        Ok(CompressedPoint::from_fn(
            |place| if place == 0 { 2 | whole[64] & 1 } else { whole[place] },
        ))
    }
}

impl Curve for P256 {
    fn generator() -> Point {
        load(COMB.base())
    }

    fn multiplier(scalar: &Scalar) -> Zeroizing<FieldBytes> {
        Library::multiplier(scalar)
    }

    fn generator_cache() -> &'static CombCache<Self> {
        static CACHE: CombCache<P256> = CombCache::new();
        &CACHE
    }

    fn mul_generator(scalar: &Scalar) -> Point {
        COMB.multiple::<Self>(&Self::multiplier(scalar), load)
    }
}

fn load([x, y]: [&[u32; 8]; 2]) -> Point {
    Point { x: Element::from_words(x), y: Element::from_words(y), z: Element::ONE }
}

#[cfg(test)]
mod tests {
    use p256::Scalar;
    use sha2::{Digest, Sha512};

    use super::{Curve, Library, P256};
    use crate::group::{PrimeOrder, multiple};

    #[test]
    fn it_agrees_with_the_library() {
        let small = (1..=33u64).flat_map(|k| [Scalar::from(k), -Scalar::from(k)]);
        let random = (0..50).map(|seed| P256::reduce(&Sha512::digest([seed]).into()));
        let mut point = Library::generator();
        for k in small.chain(random) {
            let own =
                P256::decode_uncompressed_vartime(&Library::encode_uncompressed(&point).unwrap());
            point *= k;
            let found = multiple::<P256>(&own.unwrap(), &P256::multiplier(&k));
            assert_eq!(P256::encode_uncompressed(&found), Library::encode_uncompressed(&point));
            assert_eq!(
                P256::encode_point(&P256::mul_generator(&k)),
                Library::encode_point(&Library::mul_generator(&k))
            );

            for tag in 0..6 {
                let bytes = [&[tag][..], &P256::encode_scalar(&k)].concat();
                let own = P256::decode_point_vartime(&bytes)
                    .and_then(|it| P256::encode_uncompressed(&it));
                assert_eq!(
                    own,
                    Library::decode_point_vartime(&bytes)
                        .and_then(|it| Library::encode_uncompressed(&it))
                );
                let whole = [&bytes[..], &bytes[1..]].concat();
                assert_eq!(
                    P256::decode_uncompressed_vartime(&whole).err(),
                    Library::decode_uncompressed_vartime(&whole).err()
                );
            }
        }
    }
}
