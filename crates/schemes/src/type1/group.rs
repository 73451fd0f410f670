//! A curve with its generator, and the pairings that identity-based schemes take on it.

use alloc::boxed::Box;
use core::sync::atomic::{AtomicBool, Ordering};

use byname_math::type1::{Curve, FixedBase, Gt, Lines, MillerValue, Point, Scalar};
use once_cell::race::OnceBox;

use crate::Result;

/// A point of the subgroup that is used again and again. Its tables are built as they are needed.
///
/// The pairing is symmetric, so such a point always goes first, where its lines can be kept.
pub struct LongLived {
    point: Point,
    was_paired: AtomicBool,
    lines: OnceBox<Lines>,
    multiples: OnceBox<FixedBase>,
}

impl LongLived {
    /// The point must have passed its subgroup check.
    pub(crate) fn new(point: Point) -> Self {
        Self {
            point,
            was_paired: AtomicBool::new(false),
            lines: OnceBox::new(),
            multiples: OnceBox::new(),
        }
    }

    /// The point itself.
    pub fn point(&self) -> &Point {
        &self.point
    }

    pub(crate) fn mul(&self, curve: &Curve, k: &Scalar) -> Result<Point> {
        let table = self.multiples.get_or_init(|| Box::new(curve.fixed_base(&self.point)));
        Ok(curve.mul_fixed(table, k)?)
    }

    fn miller_loop(&self, curve: &Curve, other: &Point) -> MillerValue {
        // One command often pairs with a point just once, and then lines would only cost.
        if !self.was_paired.swap(true, Ordering::Relaxed) {
            return curve.miller_loop(&self.point, other);
        }
        let lines = self.lines.get_or_init(|| Box::new(curve.lines(&self.point)));
        curve.miller_loop_from_lines(lines, other)
    }

    pub(crate) fn pair(&self, curve: &Curve, other: &Point) -> Gt {
        curve.final_exponentiation(&self.miller_loop(curve, other))
    }
}

/// A curve, and the generator P of its subgroup.
///
/// Its pairings take an identity's point as Q′, before the multiplication by the cofactor h that
/// makes it Q. Since e(A, h·Q′) = e(A, Q′)^h, h goes into the exponent instead, modulo q.
pub struct Group {
    /// The curve.
    pub curve: Curve,
    generator: LongLived,
    /// e(P, P).
    mu: OnceBox<Gt>,
}

impl Group {
    pub(crate) fn new(curve: Curve, generator: Point) -> Self {
        Self { curve, generator: LongLived::new(generator), mu: OnceBox::new() }
    }

    /// P.
    pub fn generator(&self) -> &LongLived {
        &self.generator
    }

    pub(crate) fn mul_generator(&self, k: &Scalar) -> Result<Point> {
        self.generator.mul(&self.curve, k)
    }

    /// e(P, P)^k.
    pub(crate) fn pow_mu(&self, k: &Scalar) -> Gt {
        let p = self.generator.point();
        self.curve.pow(self.mu.get_or_init(|| Box::new(self.curve.pairing(p, p))), k)
    }

    /// e(`p_pub`, Q)^k.
    pub(crate) fn pair_identity(&self, p_pub: &LongLived, q_prime: &Point, k: &Scalar) -> Gt {
        self.curve.pow(&p_pub.pair(&self.curve, q_prime), &self.curve.times_cofactor(k))
    }

    /// e(P, u)/e(`p_pub`, Q)^v, with one final exponentiation.
    pub(crate) fn pair_quotient(
        &self,
        u: &Point,
        p_pub: &LongLived,
        q_prime: &Point,
        v: &Scalar,
    ) -> Gt {
        let curve = &self.curve;
        let (dividend, divisor) =
            (self.generator.miller_loop(curve, u), p_pub.miller_loop(curve, q_prime));
        let exponent = curve.negate_scalar(&curve.times_cofactor(v));
        curve.final_exponentiation(&curve.times_power(&dividend, &divisor, &exponent))
    }
}
