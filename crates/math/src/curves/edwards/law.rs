//! The group law, by Hisil, Wong, Carter and Dawson's "Twisted Edwards curves revisited", with
//! a = 1. As d is no square, it holds for all points.

use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::{Edwards, Parameters};
use crate::{declassify, group::GroupLaw};

/// (X : Y : Z : T), which is (X/Z, Y/Z). T is XY/Z.
#[derive(Clone, Copy)]
pub struct Point<C: Parameters<L>, const L: usize> {
    pub(super) x: ConstMontyForm<C, L>,
    pub(super) y: ConstMontyForm<C, L>,
    pub(super) z: ConstMontyForm<C, L>,
    t: ConstMontyForm<C, L>,
}

impl<C: Parameters<L>, const L: usize> Point<C, L> {
    pub(super) const D: ConstMontyForm<C, L> = ConstMontyForm::new(&C::D);

    pub(super) fn affine(x: ConstMontyForm<C, L>, y: ConstMontyForm<C, L>) -> Self {
        Self { x, y, z: ConstMontyForm::ONE, t: x * y }
    }

    /// The point (e/g, h/f).
    fn of_fractions([e, g]: [ConstMontyForm<C, L>; 2], [h, f]: [ConstMontyForm<C, L>; 2]) -> Self {
        Self { x: e * f, y: g * h, z: f * g, t: e * h }
    }

    /// Only (0, 1) has that y.
    pub(super) fn is_neutral(&self) -> bool {
        declassify::verdict(self.y.ct_eq(&self.z))
    }
}

impl<C: Parameters<L>, const L: usize> ConditionallySelectable for Point<C, L> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let select = |a, b| ConstMontyForm::conditional_select(a, b, choice);
        Self {
            x: select(&a.x, &b.x),
            y: select(&a.y, &b.y),
            z: select(&a.z, &b.z),
            t: select(&a.t, &b.t),
        }
    }
}

impl<C: Parameters<L>, const L: usize> GroupLaw for Edwards<C, L> {
    type Element = Point<C, L>;

    const BITS: usize = C::Order::PARAMS.modulus().as_ref().bit_width_vartime() as usize;

    fn neutral() -> Point<C, L> {
        Point::affine(ConstMontyForm::ZERO, ConstMontyForm::ONE)
    }

    /// ((x₁y₂ + y₁x₂)/(1 + d·x₁x₂y₁y₂), (y₁y₂ − x₁x₂)/(1 − d·x₁x₂y₁y₂)).
    fn add(a: &Point<C, L>, b: &Point<C, L>) -> Point<C, L> {
        let (xx, yy, zz, dtt) = (a.x * b.x, a.y * b.y, a.z * b.z, Point::D * a.t * b.t);
        let cross = (a.x + a.y) * (b.x + b.y) - xx - yy;
        Point::of_fractions([cross, zz + dtt], [yy - xx, zz - dtt])
    }

    /// The curve's equation turns 1 + d·x²y² into x² + y².
    fn double(a: &Point<C, L>) -> Point<C, L> {
        let (xx, yy) = (a.x.square(), a.y.square());
        let sum = xx + yy;
        let twice_xy = (a.x + a.y).square() - sum;
        Point::of_fractions([twice_xy, sum], [yy - xx, a.z.square().double() - sum])
    }

    fn negate(a: &Point<C, L>) -> Point<C, L> {
        Point { x: -a.x, t: -a.t, ..*a }
    }
}
