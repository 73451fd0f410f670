//! The group G1, over the base field.

use zeroize::Zeroizing;

use super::{
    Fp, Scalar,
    constants::{self, BETA},
    curve::Point,
    field::wipe,
};
use crate::{PointError, bls12_381::check_membership};

/// A point of G1. It stays projective, since a pairing needs no inversion for that.
pub struct G1(pub(super) Point<Fp>);

/// z² times a point of G1, and of no other point (Scott, "A note on group membership tests").
fn times_z_squared(point: &Point<Fp>) -> Point<Fp> {
    Point { x: point.x.mul(&Fp::from_integer(&BETA)), ..point.negate() }
}

impl G1 {
    /// The length of a compressed point.
    pub const LEN: usize = 48;

    /// The standard generator.
    pub fn generator() -> Self {
        let [x, y] = constants::G1.each_ref().map(Fp::from_integer);
        Self(Point::affine(x, y))
    }

    /// RFC 9380's `BLS12381G1_XMD:SHA-256_SSWU_RO_`, with a domain separation `tag` of at most 255 bytes.
    pub fn hash(tag: &[u8], message: &[u8]) -> Self {
        Self(super::hash::to_curve(tag, message))
    }

    /// Decodes and checks a compressed point.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Result<Self, PointError> {
        let point = Self(Point::read(&mut *Zeroizing::new(*bytes))?);
        let is_member = point.0.times_minus_z().times_minus_z().equals(&times_z_squared(&point.0));
        check_membership(false, crate::declassify::verdict(is_member)).map(|()| point)
    }

    /// The compressed encoding.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        Self(self.0.normalize()).0.write(&mut *bytes);
        bytes
    }

    /// `scalar` times this point.
    #[must_use]
    pub fn mul(&self, scalar: &Scalar) -> Self {
        let next = Self(self.0.times_minus_z());
        let mut bases = [self.0, next.0, times_z_squared(&self.0), times_z_squared(&next.0)];
        let multiple = Self(Point::combine(&bases, &scalar.digits()));
        wipe(&mut bases, [Point::NEUTRAL; 4]);
        multiple
    }

    /// The sum. If that is the neutral element, no decoder takes its encoding.
    #[must_use]
    pub fn add(&self, other: &Self) -> Self {
        Self(self.0.add(&other.0))
    }
}

impl Drop for G1 {
    fn drop(&mut self) {
        wipe(&mut self.0, Point::NEUTRAL);
    }
}
