//! Multiples of a long-lived point, by [signed combs](crate::comb).

use alloc::vec::Vec;

use super::{Curve, Point, Scalar, projective::Projective};
use crate::{PointError, comb::Layout, modular::Element};

/// A table of 128 multiples of one point of the subgroup.
pub struct FixedBase {
    layout: Layout,
    entries: Vec<Point>,
    /// 2^digits − 1 modulo q.
    all_ones: Element,
}

impl Curve {
    /// Builds the table, which costs about as much as two of [`mul`](Self::mul).
    pub fn fixed_base(&self, base: &Point) -> FixedBase {
        let (f, layout) = (&self.fp, Layout::for_bits(self.fq.bits()));
        let base = Projective::from_affine(f, base);
        let sums = layout.sums(base, |a, b| a.add(f, b), |a| a.double(f), |a| a.negate(f));
        // No sum is neutral: each is a power of 2 times an odd number that is far below q.
        let entries = Projective::to_affine_each(f, &sums);

        let power =
            (0..layout.digits()).fold(self.fq.one().clone(), |power, _| self.fq.double(power));
        FixedBase { layout, entries, all_ones: self.fq.sub(power, self.fq.one()) }
    }

    /// `scalar` times the table's point. It fails only for 0.
    pub fn mul_fixed(&self, table: &FixedBase, scalar: &Scalar) -> Result<Point, PointError> {
        let (f, fq) = (&self.fp, &self.fq);
        let mut signs =
            fq.encode(&fq.mul(&fq.add(scalar.0.clone(), &table.all_ones), &self.halves.1));
        signs.reverse();

        let (mut sum, mut chosen) = (Projective::neutral(f), table.entries[0].clone());
        for step in table.layout.steps(&signs) {
            if step.doubles_first {
                sum = sum.double(f);
            }
            chosen.choose(f, step.candidates(&table.entries), step.negates);
            sum = sum.add_affine(f, &chosen);
        }
        sum.to_affine(f)
    }
}
