//! The group law, by Renes, Costello and Batina's "Complete addition formulas for prime order
//! elliptic curves", with a = 0 and 3b = 3.
//!
//! Doubling holds for every point. Addition fails only for two points that differ by the one of
//! order 2, which never happens within the subgroup. It then gives (0 : 0 : 0), and so does
//! everything computed from that.

use alloc::vec::Vec;

use subtle::Choice;

use super::Point;
use crate::{
    PointError, declassify,
    modular::{Element, Field},
};

/// (X : Y : Z), which is (X/Z, Y/Z).
#[derive(Clone)]
pub(super) struct Projective {
    pub(super) x: Element,
    pub(super) y: Element,
    pub(super) z: Element,
}

/// What a doubling computes on its way, and the tangent needs too.
pub(super) struct DoublingTerms {
    pub(super) yy: Element,
    pub(super) yz: Element,
    pub(super) three_zz: Element,
}

impl Projective {
    pub(super) fn neutral(f: &Field) -> Self {
        Self { x: f.zero(), y: f.one().clone(), z: f.zero() }
    }

    pub(super) fn from_affine(f: &Field, point: &Point) -> Self {
        Self { x: point.x.clone(), y: point.y.clone(), z: f.one().clone() }
    }

    pub(super) fn is_neutral(&self) -> Choice {
        self.z.is_zero() & !self.y.is_zero()
    }

    pub(super) fn to_affine(&self, f: &Field) -> Result<Point, PointError> {
        if declassify::verdict(self.z.is_zero()) {
            return Err(if self.is_neutral().into() {
                PointError::Neutral
            } else {
                PointError::NotInSubgroup
            });
        }
        Ok(self.scaled(f, &f.invert(&self.z)))
    }

    /// Several points for the cost of one inversion. If any has Z = 0, all come out as (0, 0).
    pub(super) fn to_affine_each(f: &Field, points: &[Self]) -> Vec<Point> {
        let inverses = f.invert_each(&points.iter().map(|point| &point.z).collect::<Vec<_>>());
        points.iter().zip(&inverses).map(|(point, inverse)| point.scaled(f, inverse)).collect()
    }

    /// The affine point, given 1/Z.
    fn scaled(&self, f: &Field, z_inverse: &Element) -> Point {
        Point { x: f.mul(&self.x, z_inverse), y: f.mul(&self.y, z_inverse) }
    }

    pub(super) fn negate(&self, f: &Field) -> Self {
        Self { x: self.x.clone(), y: f.neg(&self.y), z: self.z.clone() }
    }

    pub(super) fn double(&self, f: &Field) -> Self {
        self.double_with_terms(f).0
    }

    /// (2XY(Y² − 9Z²) : (Y² − 9Z²)(Y² + 3Z²) + 24Y²Z² : 8Y³Z).
    pub(super) fn double_with_terms(&self, f: &Field) -> (Self, DoublingTerms) {
        let (yy, yz) = (f.square(&self.y), f.mul(&self.y, &self.z));
        let three_zz = f.triple(&f.square(&self.z));
        let eight_yy = f.double(f.double(f.double(yy.clone())));
        let difference = f.sub(yy.clone(), &f.triple(&three_zz));
        let sum = f.add(yy.clone(), &three_zz);
        let twice = Self {
            x: f.double(f.mul(&f.mul(&self.x, &self.y), &difference)),
            y: f.add(f.mul(&difference, &sum), &f.mul(&eight_yy, &three_zz)),
            z: f.mul(&eight_yy, &yz),
        };
        (twice, DoublingTerms { yy, yz, three_zz })
    }

    pub(super) fn add(&self, f: &Field, other: &Self) -> Self {
        let (xx, yy, zz) =
            (f.mul(&self.x, &other.x), f.mul(&self.y, &other.y), f.mul(&self.z, &other.z));
        let xy = cross(f, [&self.x, &self.y], [&other.x, &other.y], [&xx, &yy]);
        let yz = cross(f, [&self.y, &self.z], [&other.y, &other.z], [&yy, &zz]);
        let xz = cross(f, [&self.x, &self.z], [&other.x, &other.z], [&xx, &zz]);
        Self::from_products(f, [&xx, &yy, &zz], [&xy, &yz, &xz])
    }

    pub(super) fn add_affine(&self, f: &Field, other: &Point) -> Self {
        let (xx, yy) = (f.mul(&self.x, &other.x), f.mul(&self.y, &other.y));
        let xy = cross(f, [&self.x, &self.y], [&other.x, &other.y], [&xx, &yy]);
        let yz = f.add(f.mul(&self.z, &other.y), &self.y);
        let xz = f.add(f.mul(&self.z, &other.x), &self.x);
        Self::from_products(f, [&xx, &yy, &self.z], [&xy, &yz, &xz])
    }

    /// The sum of two points, from X₁X₂, Y₁Y₂, Z₁Z₂ and from X₁Y₂ + X₂Y₁, Y₁Z₂ + Y₂Z₁, X₁Z₂ + X₂Z₁.
    fn from_products(f: &Field, [xx, yy, zz]: [&Element; 3], [xy, yz, xz]: [&Element; 3]) -> Self {
        let (three_xx, three_zz, three_xz) = (f.triple(xx), f.triple(zz), f.triple(xz));
        let (sum, difference) = (f.add(yy.clone(), &three_zz), f.sub(yy.clone(), &three_zz));
        Self {
            x: f.sub(f.mul(xy, &difference), &f.mul(yz, &three_xz)),
            y: f.add(f.mul(&sum, &difference), &f.mul(&three_xx, &three_xz)),
            z: f.add(f.mul(yz, &sum), &f.mul(&three_xx, xy)),
        }
    }
}

/// a₀b₁ + a₁b₀ in one multiplication, given a₀b₀ and a₁b₁.
pub(super) fn cross(
    f: &Field,
    a: [&Element; 2],
    b: [&Element; 2],
    known: [&Element; 2],
) -> Element {
    let product = f.mul(&f.add(a[0].clone(), a[1]), &f.add(b[0].clone(), b[1]));
    f.sub(f.sub(product, known[0]), known[1])
}
