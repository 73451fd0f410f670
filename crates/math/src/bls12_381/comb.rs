//! Fixed-base multiplication in G2 by signed combs (Hamburg, "Fast and compact elliptic-curve
//! cryptography").
//!
//! A scalar k is written with 260 digits that are all ±1. Five digits, 13 places apart, select a
//! sum from a table; as the negative of a sum costs nothing, 16 entries serve 32 patterns. Four
//! such tables leave 52 additions and 12 doublings.

use alloc::{boxed::Box, vec::Vec};
use core::ptr;

use blst::{
    blst_fp2_cneg, blst_fr, blst_fr_add, blst_fr_from_scalar, blst_fr_from_uint64, blst_fr_lshift,
    blst_fr_rshift, blst_fr_sub, blst_p2, blst_p2_add_or_double, blst_p2_add_or_double_affine,
    blst_p2_affine, blst_p2_cneg, blst_p2_double, blst_p2_generator, blst_p2s_to_affine,
    blst_scalar, blst_scalar_from_fr, limb_t,
};
use once_cell::race::OnceBox;
use subtle::{ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

use super::{G2, Scalar};

const COMBS: usize = 4;
const TEETH: usize = 5;
const SPACING: usize = 13;
const DIGITS: usize = COMBS * TEETH * SPACING;
const ENTRIES: usize = 1 << (TEETH - 1);
const _: () = assert!(DIGITS >= Scalar::BITS);

pub(super) struct Comb {
    /// Entry j of comb c is Σ ±2^((c·TEETH + t)·SPACING)·G over the teeth t, with the sign + where
    /// bit t of j is set. The top tooth is thus always negative.
    entries: Vec<blst_p2_affine>,
    /// 2^DIGITS − 1 modulo r.
    all_ones: blst_fr,
}

impl Comb {
    pub(super) fn for_generator() -> &'static Self {
        static COMB: OnceBox<Comb> = OnceBox::new();
        // SAFETY: blst returns a pointer to a constant.
        COMB.get_or_init(|| Box::new(Self::new(unsafe { &*blst_p2_generator() })))
    }

    fn new(base: &blst_p2) -> Self {
        let mut sums = Vec::with_capacity(COMBS * ENTRIES);
        let mut power = *base;
        for _ in 0..COMBS {
            let teeth: [blst_p2; TEETH] = core::array::from_fn(|_| {
                let tooth = power;
                power = (0..SPACING).fold(power, |point, _| double(&point));
                tooth
            });
            let first = sums.len();
            sums.push(negate(teeth.iter().fold(blst_p2::default(), |sum, t| add(&sum, t))));
            for tooth in &teeth[..TEETH - 1] {
                // Turning a tooth from − to + adds it twice.
                let step = double(tooth);
                for index in first..sums.len() {
                    sums.push(add(&sums[index], &step));
                }
            }
        }

        let mut entries = alloc::vec![blst_p2_affine::default(); sums.len()];
        let (mut one, mut all_ones) = (blst_fr::default(), blst_fr::default());
        // SAFETY: a null second pointer tells blst that the first names a contiguous array, which
        // is as long as `entries`. An integer is read as four words.
        unsafe {
            let inputs = [sums.as_ptr(), ptr::null()];
            blst_p2s_to_affine(entries.as_mut_ptr(), inputs.as_ptr(), sums.len());
            blst_fr_from_uint64(&raw mut one, [1, 0, 0, 0].as_ptr());
            blst_fr_lshift(&raw mut all_ones, &raw const one, DIGITS);
            blst_fr_sub(&raw mut all_ones, &raw const all_ones, &raw const one);
        }
        Self { entries, all_ones }
    }

    pub(super) fn mul(&self, scalar: &Scalar) -> G2 {
        let signs = self.recode(scalar);
        let sign = |digit: usize| signs.b.get(digit / 8).map_or(0, |byte| byte >> (digit % 8) & 1);

        let mut sum = blst_p2::default();
        for offset in (0..SPACING).rev() {
            for (comb, entries) in self.entries.chunks_exact(ENTRIES).enumerate() {
                let pattern = (0..TEETH).fold(0, |pattern, tooth| {
                    pattern | sign((comb * TEETH + tooth) * SPACING + offset) << tooth
                });
                let entry = select(entries, pattern);
                // SAFETY: the pointers name live locals. This addition is complete and has no
                // branches.
                unsafe {
                    blst_p2_add_or_double_affine(&raw mut sum, &raw const sum, &raw const entry);
                }
            }
            if offset > 0 {
                sum = double(&sum);
            }
        }
        G2::normalize_and_wipe(&mut sum)
    }

    /// With bits bᵢ, Σ (2bᵢ − 1)·2^i = 2b − (2^DIGITS − 1). So the signs for k are the bits of
    /// b = (k + 2^DIGITS − 1)/2 modulo r.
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

/// The sum for a secret pattern of signs. Every entry is read.
fn select(entries: &[blst_p2_affine], pattern: u8) -> blst_p2_affine {
    let top_is_positive = pattern >> (TEETH - 1);
    let wanted = usize::from(pattern ^ top_is_positive.wrapping_neg()) % ENTRIES;

    let mut chosen = blst_p2_affine::default();
    for (index, entry) in entries.iter().enumerate() {
        let is_wanted = index.ct_eq(&wanted);
        for (to, from) in [(&mut chosen.x, &entry.x), (&mut chosen.y, &entry.y)] {
            for (to, from) in to.fp.iter_mut().zip(&from.fp) {
                for (to, from) in to.l.iter_mut().zip(&from.l) {
                    limb_t::conditional_assign(to, from, is_wanted);
                }
            }
        }
    }
    // SAFETY: the pointers name a live local.
    unsafe { blst_fp2_cneg(&raw mut chosen.y, &raw const chosen.y, top_is_positive == 1) };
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
