//! Multiples of G2's generator, by [signed combs](crate::comb).

use alloc::{boxed::Box, vec::Vec};
use core::ptr;

use blst::{
    blst_fp2_cneg, blst_fr, blst_fr_add, blst_fr_from_scalar, blst_fr_from_uint64, blst_fr_lshift,
    blst_fr_rshift, blst_fr_sub, blst_p2, blst_p2_add_or_double, blst_p2_add_or_double_affine,
    blst_p2_affine, blst_p2_cneg, blst_p2_double, blst_p2_generator, blst_p2s_to_affine,
    blst_scalar, blst_scalar_from_fr, limb_t,
};
use once_cell::race::OnceBox;
use subtle::ConditionallySelectable;
use zeroize::Zeroize;

use super::{G2, Scalar};
use crate::comb::{Layout, Step};

const LAYOUT: Layout = Layout::for_bits(Scalar::BITS);

pub(super) struct Comb {
    entries: Vec<blst_p2_affine>,
    /// 2^digits − 1 modulo r.
    all_ones: blst_fr,
}

impl Comb {
    pub(super) fn for_generator() -> &'static Self {
        static COMB: OnceBox<Comb> = OnceBox::new();
        // SAFETY: blst returns a pointer to a constant.
        COMB.get_or_init(|| Box::new(Self::new(&unsafe { *blst_p2_generator() })))
    }

    fn new(base: &blst_p2) -> Self {
        let sums = LAYOUT.sums(*base, add, double, |point| negate(*point));
        let mut entries = alloc::vec![blst_p2_affine::default(); sums.len()];
        let (mut one, mut all_ones) = (blst_fr::default(), blst_fr::default());
        // SAFETY: a null second pointer tells blst that the first names a contiguous array, which
        // is as long as `entries`. An integer is read as four words.
        unsafe {
            let inputs = [sums.as_ptr(), ptr::null()];
            blst_p2s_to_affine(entries.as_mut_ptr(), inputs.as_ptr(), sums.len());
            blst_fr_from_uint64(&raw mut one, [1, 0, 0, 0].as_ptr());
            blst_fr_lshift(&raw mut all_ones, &raw const one, LAYOUT.digits());
            blst_fr_sub(&raw mut all_ones, &raw const all_ones, &raw const one);
        }
        Self { entries, all_ones }
    }

    pub(super) fn mul(&self, scalar: &Scalar) -> G2 {
        let signs = self.recode(scalar);
        let mut sum = blst_p2::default();
        for step in LAYOUT.steps(&signs.b) {
            if step.doubles_first {
                sum = double(&sum);
            }
            let entry = select(&self.entries, &step);
            // SAFETY: the pointers name live locals. This addition is complete and has no branches.
            unsafe { blst_p2_add_or_double_affine(&raw mut sum, &raw const sum, &raw const entry) };
        }
        G2::normalize_and_wipe(&mut sum)
    }

    /// The signs for `scalar`, as [`Layout::steps`] defines them.
    fn recode(&self, scalar: &Scalar) -> blst_scalar {
        let mut value = blst_fr::default();
        let mut signs = blst_scalar::default();
        // SAFETY: the pointers name live values.
        unsafe {
            blst_fr_from_scalar(&raw mut value, &raw const scalar.0);
            blst_fr_add(&raw mut value, &raw const value, &raw const self.all_ones);
            blst_fr_rshift(&raw mut value, &raw const value, 1);
            blst_scalar_from_fr(&raw mut signs, &raw const value);
        }
        value.l.zeroize();
        signs
    }
}

fn select(entries: &[blst_p2_affine], step: &Step) -> blst_p2_affine {
    let mut chosen = blst_p2_affine::default();
    for (entry, is_wanted) in step.candidates(entries) {
        for (to, from) in [(&mut chosen.x, &entry.x), (&mut chosen.y, &entry.y)] {
            for (to, from) in to.fp.iter_mut().zip(&from.fp) {
                for (to, from) in to.l.iter_mut().zip(&from.l) {
                    limb_t::conditional_assign(to, from, is_wanted);
                }
            }
        }
    }
    // SAFETY: the pointers name a live local.
    unsafe { blst_fp2_cneg(&raw mut chosen.y, &raw const chosen.y, step.negates.into()) };
    chosen
}

fn add(left: &blst_p2, right: &blst_p2) -> blst_p2 {
    let mut sum = blst_p2::default();
    // SAFETY: the pointers come from references.
    unsafe { blst_p2_add_or_double(&raw mut sum, left, right) };
    sum
}

fn double(point: &blst_p2) -> blst_p2 {
    let mut twice = blst_p2::default();
    // SAFETY: the pointers come from references.
    unsafe { blst_p2_double(&raw mut twice, point) };
    twice
}

fn negate(mut point: blst_p2) -> blst_p2 {
    // SAFETY: the pointer names a live local.
    unsafe { blst_p2_cneg(&raw mut point, true) };
    point
}
