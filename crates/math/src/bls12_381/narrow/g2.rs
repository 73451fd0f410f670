//! The group G2, on the sextic twist.

use super::{
    Scalar,
    constants::{self, GAMMA},
    curve::Point,
    field::{Field, Fp2, wipe},
};
use crate::{PointError, bls12_381::check_membership, declassify};

/// A point of G2, normalized.
#[derive(Clone, Copy)]
pub struct G2(pub(super) Point<Fp2>);

/// Minus Frobenius's map, carried to the twist. It is −z times a point of G2, and of no other point.
fn minus_psi(Point { x, y, z }: &Point<Fp2>) -> Point<Fp2> {
    let gamma = Fp2::from_integers(&GAMMA);
    Point {
        x: x.conjugate().mul(&gamma),
        y: y.conjugate().neg(),
        z: z.conjugate().mul(&gamma.square().mul(&gamma)),
    }
}

impl G2 {
    /// The length of a compressed point.
    pub const LEN: usize = 96;

    /// The standard generator.
    pub fn generator() -> Self {
        Self(Point::affine(
            Fp2::from_integers(&constants::G2),
            Fp2::from_integers(&constants::G2[2..]),
        ))
    }

    /// `scalar` times the generator. With an allocator, a table built on first use makes this
    /// over twice as fast.
    pub fn mul_generator(scalar: &Scalar) -> Self {
        #[cfg(feature = "alloc")]
        {
            use crate::group::{Comb, CombCache};

            static COMB: CombCache<Point<Fp2>> = CombCache::new();
            let comb = COMB.get_or_init(|| Comb::new(&Self::generator().0).into());
            Self::normalize_and_wipe(&mut comb.multiple(&*scalar.multiplier()))
        }
        #[cfg(not(feature = "alloc"))]
        Self::mul_generator_without_table(scalar)
    }

    /// `scalar` times the generator, in little memory.
    pub fn mul_generator_without_table(scalar: &Scalar) -> Self {
        Self::generator().mul(scalar)
    }

    /// `scalar` times this point.
    #[must_use]
    pub fn mul(&self, scalar: &Scalar) -> Self {
        let mut bases = [self.0; 4];
        for place in 1..4 {
            bases[place] = minus_psi(&bases[place - 1]);
        }
        Self::normalize_and_wipe(&mut Point::combine(&bases, &scalar.digits()))
    }

    /// The sum, unless it is the neutral element.
    pub fn add(&self, other: &Self) -> Result<Self, PointError> {
        let mut sum = self.0.add(&other.0);
        check_membership(declassify::verdict(sum.z.is_zero()), true)
            .map(|()| Self::normalize_and_wipe(&mut sum))
    }

    /// Decodes and checks a compressed point.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Result<Self, PointError> {
        let point = Point::read(&mut { *bytes })?;
        let is_member = point.times_minus_z().equals(&minus_psi(&point));
        check_membership(false, declassify::verdict(is_member)).map(|()| Self(point))
    }

    /// The compressed encoding.
    pub fn to_bytes(&self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        self.0.write(&mut bytes);
        bytes
    }

    fn normalize_and_wipe(point: &mut Point<Fp2>) -> Self {
        let normal = Self(point.normalize());
        wipe(point, Point::NEUTRAL);
        normal
    }
}
