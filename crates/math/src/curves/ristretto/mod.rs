//! ristretto255 (RFC 9496) for microcontrollers, where curve25519-dalek is large and slow. Numbers are
//! little-endian.

#![allow(clippy::many_single_char_names, reason = "the formulas are written as in their papers")]

mod field;
#[cfg(test)]
mod tests;

use field::Element;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::{DefaultIsZeroes, Zeroizing};

use super::Curve;
use crate::{
    PointError, declassify,
    group::{CombCache, GroupLaw, PrimeOrder, StoredComb},
    words::{self, Modulus, hex},
};

static ORDER: Modulus<8> =
    Modulus::new(hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed"));
const D: Element = Element(hex("52036cee2b6ffe738cc740797779e89800700a4d4141d8ab75eb4dca135978a3"));
const TWICE_D: Element =
    Element(hex("2406d9dc56dffce7198e80f2eef3d13000e0149a8283b156ebd69b9426b2f159"));
/// 1/√(−1 − d).
const ROTATION: Element =
    Element(hex("786c8905cfaffca216c27b91fe01d8409d2f16175a4172be99c8fdaa805d40ea"));
static COMB: StoredComb = StoredComb::new(include_bytes!("comb.bin"));

/// The group.
pub struct Ristretto255;

/// An integer below the order.
#[derive(Clone, Copy, Default)]
pub struct Scalar([u32; 8]);

impl DefaultIsZeroes for Scalar {}

impl ConstantTimeEq for Scalar {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

/// (x/z, y/z) on the twisted Edwards curve with a = −1. t is xy/z.
#[derive(Clone, Copy)]
pub struct Point {
    x: Element,
    y: Element,
    z: Element,
    t: Element,
}

impl Point {
    fn affine([x, y]: [Element; 2]) -> Self {
        Self { x, y, z: Element::ONE, t: x.mul(&y) }
    }

    /// The point (e/g, h/f).
    fn of_fractions([e, g]: [&Element; 2], [h, f]: [&Element; 2]) -> Self {
        Self { x: e.mul(f), y: g.mul(h), z: f.mul(g), t: e.mul(h) }
    }
}

impl ConditionallySelectable for Point {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut chosen = *a;
        chosen.conditional_assign(b, choice);
        chosen
    }

    fn conditional_assign(&mut self, other: &Self, choice: Choice) {
        self.x.conditional_assign(&other.x, choice);
        self.y.conditional_assign(&other.y, choice);
        self.z.conditional_assign(&other.z, choice);
        self.t.conditional_assign(&other.t, choice);
    }
}

/// By Hisil, Wong, Carter and Dawson's "Twisted Edwards curves revisited".
impl GroupLaw for Ristretto255 {
    type Element = Point;

    const BITS: usize = 253;

    fn neutral() -> Point {
        Point { x: Element::ZERO, y: Element::ONE, z: Element::ONE, t: Element::ZERO }
    }

    #[inline(never)]
    fn add(p: &Point, q: &Point) -> Point {
        let (a, b) = (p.y.sub(&p.x).mul(&q.y.sub(&q.x)), p.y.add(&p.x).mul(&q.y.add(&q.x)));
        let (c, d) = (p.t.mul(&q.t).mul(&TWICE_D), p.z.add(&p.z).mul(&q.z));
        Point::of_fractions([&b.sub(&a), &d.add(&c)], [&b.add(&a), &d.sub(&c)])
    }

    #[inline(never)]
    fn double(p: &Point) -> Point {
        let (xx, yy, zz) = (p.x.square(), p.y.square(), p.z.square());
        let (sum, difference) = (yy.add(&xx), yy.sub(&xx));
        Point::of_fractions(
            [&p.x.add(&p.y).square().sub(&sum), &difference],
            [&sum, &zz.add(&zz).sub(&difference)],
        )
    }

    fn negate(p: &Point) -> Point {
        Point { x: p.x.neg(), t: p.t.neg(), ..*p }
    }
}

impl PrimeOrder for Ristretto255 {
    const POINT_LEN: usize = 32;
    const SCALAR_LEN: usize = 32;

    type Scalar = Scalar;
    type Point = Point;
    type ScalarBytes = [u8; 32];
    type PointBytes = [u8; 32];

    fn scalar(value: u8) -> Scalar {
        Scalar([value.into(), 0, 0, 0, 0, 0, 0, 0])
    }

    fn reduce(wide: &[u8; 64]) -> Scalar {
        Scalar(ORDER.reduce(wide))
    }

    fn mul_add(a: &Scalar, b: &Scalar, c: &Scalar) -> Scalar {
        Scalar(ORDER.sum(&Zeroizing::new(ORDER.product(&a.0, &b.0)), &c.0))
    }

    fn negate_scalar(a: &Scalar) -> Scalar {
        Scalar(ORDER.negative(&a.0))
    }

    fn decode_scalar(bytes: &[u8]) -> Option<Scalar> {
        let scalar = Scalar(words::from_le_bytes(<&[u8; 32]>::try_from(bytes).ok()?));
        declassify::verdict(words::sub(&scalar.0, &ORDER.value).1).then_some(scalar)
    }

    fn encode_scalar(scalar: &Scalar) -> [u8; 32] {
        let mut bytes = [0; 32];
        words::write_le_bytes(&scalar.0, &mut bytes);
        bytes
    }

    /// §4.3.1.
    fn decode_point_vartime(bytes: &[u8]) -> Result<Point, PointError> {
        let s = Element(words::from_le_bytes(
            <&[u8; 32]>::try_from(bytes).or(Err(PointError::Encoding))?,
        ));
        let ss = s.square();
        let (u1, u2) = (Element::ONE.sub(&ss), Element::ONE.add(&ss));
        let u2_squared = u2.square();
        let v = D.mul(&u1.square()).neg().sub(&u2_squared);
        let (root, is_square) = v.mul(&u2_squared).inverse_root();
        let over_x = root.mul(&u2);
        let point =
            Point::affine([s.add(&s).mul(&over_x).abs(), u1.mul(&root).mul(&over_x).mul(&v)]);

        let is_refused = !is_square | s.is_negative() | point.t.is_negative() | point.y.is_zero();
        if s.canonical() != s.0 || is_refused.into() {
            return Err(PointError::Encoding);
        }
        if s.is_zero().into() { Err(PointError::Neutral) } else { Ok(point) }
    }

    /// §4.3.2.
    fn encode_point(point: &Point) -> Result<[u8; 32], PointError> {
        let Point { mut x, mut y, z, t } = *point;
        let (u1, u2) = (z.add(&y).mul(&z.sub(&y)), x.mul(&y));
        let (root, _) = u1.mul(&u2.square()).inverse_root();
        let (first, mut inverse) = (root.mul(&u1), root.mul(&u2));
        let over_z = first.mul(&inverse).mul(&t);

        let rotates = t.mul(&over_z).is_negative();
        x.conditional_assign(&point.y.mul(&Element::SQRT_MINUS_ONE), rotates);
        y.conditional_assign(&point.x.mul(&Element::SQRT_MINUS_ONE), rotates);
        inverse.conditional_assign(&first.mul(&ROTATION), rotates);
        y.conditional_assign(&y.neg(), x.mul(&over_z).is_negative());
        let s = inverse.mul(&z.sub(&y)).abs();
        if declassify::verdict(s.is_zero()) {
            return Err(PointError::Neutral);
        }
        Ok(Self::encode_scalar(&Scalar(s.canonical())))
    }
}

impl Curve for Ristretto255 {
    fn generator() -> Point {
        load(COMB.base())
    }

    fn multiplier(scalar: &Scalar) -> Zeroizing<[u8; 32]> {
        Self::encode_scalar(scalar).into()
    }

    fn generator_cache() -> &'static CombCache<Self> {
        static CACHE: CombCache<Ristretto255> = CombCache::new();
        &CACHE
    }

    fn mul_generator(scalar: &Scalar) -> Point {
        COMB.multiple::<Self>(&*Self::multiplier(scalar), load)
    }
}

fn load([x, y]: [&[u32; 8]; 2]) -> Point {
    Point::affine([Element(*x), Element(*y)])
}
