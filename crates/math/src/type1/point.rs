//! Points, and their encodings.

use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Curve, Scalar, projective::Projective, variable_base};
use crate::{
    PointError, declassify,
    modular::{Element, Field},
};

/// A point on the curve, other than the neutral element. It need not lie in the subgroup. It is
/// wiped on drop.
#[derive(Clone)]
pub struct Point {
    pub(super) x: Element,
    pub(super) y: Element,
}

impl Point {
    /// Reads every candidate and becomes the one that is marked, or its negative.
    pub(super) fn choose<'a>(
        &mut self,
        f: &Field,
        candidates: impl Iterator<Item = (&'a Self, Choice)>,
        negate: Choice,
    ) {
        for (candidate, is_wanted) in candidates {
            self.x.assign_if(&candidate.x, is_wanted);
            self.y.assign_if(&candidate.y, is_wanted);
        }
        self.y.assign_if(&f.neg(&self.y), negate);
    }
}

impl ConstantTimeEq for Point {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.x.ct_eq(&other.x) & self.y.ct_eq(&other.y)
    }
}

impl Curve {
    /// The point with these big-endian coordinates. (0, 0) is taken to mean the neutral element,
    /// and is refused as that.
    pub fn point(&self, x: &[u8], y: &[u8]) -> Result<Point, PointError> {
        let f = &self.fp;
        let (x, y) = f.decode(x).zip(f.decode(y)).ok_or(PointError::Encoding)?;
        if declassify::verdict(x.is_zero() & y.is_zero()) {
            return Err(PointError::Neutral);
        }
        let is_on_curve = f.square(&y).ct_eq(&f.add(f.mul(&f.square(&x), &x), f.one()));
        declassify::verdict(is_on_curve).then_some(Point { x, y }).ok_or(PointError::NotOnCurve)
    }

    /// Its big-endian x and y.
    pub fn coordinates(&self, point: &Point) -> [Zeroizing<Vec<u8>>; 2] {
        [self.fp.encode(&point.x), self.fp.encode(&point.y)]
    }

    /// The one point whose y is this big-endian integer modulo p: steps 2 and 3 of RFC 5091's
    /// `HashToPoint1`.
    pub fn lift(&self, y: &[u8]) -> Point {
        self.point_with(self.fp.reduce(y))
    }

    /// Reads a compressed point, which is its y alone.
    pub fn decompress(&self, bytes: &[u8]) -> Result<Point, PointError> {
        let y = self.fp.decode(bytes).filter(|_| bytes.len() == self.fp.byte_len());
        Ok(self.point_with(y.ok_or(PointError::Encoding)?))
    }

    /// Its y, which determines its x.
    pub fn compress(&self, point: &Point) -> Zeroizing<Vec<u8>> {
        self.fp.encode(&point.y)
    }

    fn point_with(&self, y: Element) -> Point {
        let f = &self.fp;
        Point { x: f.pow_vartime(&f.sub(f.square(&y), f.one()), &self.cube_root_exponent), y }
    }

    /// Passes a point on only if its order is q.
    pub fn in_subgroup(&self, point: Point) -> Result<Point, PointError> {
        let has_order_q = variable_base::has_order(&self.fp, &point, &self.order());
        declassify::verdict(has_order_q).then_some(point).ok_or(PointError::NotInSubgroup)
    }

    /// h times the point, which lies in the subgroup. It is several times as slow as
    /// [`mul`](Self::mul).
    pub fn clear_cofactor(&self, point: &Point) -> Result<Point, PointError> {
        self.multiple(point, &self.cofactor).to_affine(&self.fp)
    }

    /// `scalar` times a point of the subgroup. It fails only for 0.
    pub fn mul(&self, point: &Point, scalar: &Scalar) -> Result<Point, PointError> {
        self.multiple(point, &self.encode_scalar(scalar)).to_affine(&self.fp)
    }

    /// The sum of two points of the subgroup. It fails only if they cancel.
    pub fn add(&self, a: &Point, b: &Point) -> Result<Point, PointError> {
        Projective::from_affine(&self.fp, a).add_affine(&self.fp, b).to_affine(&self.fp)
    }

    fn multiple(&self, point: &Point, multiplier: &[u8]) -> Projective {
        variable_base::multiple(&self.fp, point, multiplier)
    }
}
