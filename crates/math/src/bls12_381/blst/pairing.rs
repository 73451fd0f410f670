//! The optimal ate pairing, in its two halves.

use blst::{
    blst_final_exp, blst_fp12, blst_fp12_conjugate, blst_fp12_finalverify, blst_fp12_mul,
    blst_miller_loop,
};
use zeroize::Zeroize;

use super::{G1, G2, Gt};
use crate::declassify;

/// A pairing before its final exponentiation.
pub struct MillerValue(pub(super) Fp12);

impl MillerValue {
    /// The Miller loop of e(p, q).
    pub fn new(p: &G1, q: &G2) -> Self {
        let mut value = Fp12::default();
        // SAFETY: the pointers name live values.
        unsafe { blst_miller_loop(&raw mut value.0, &raw const q.0, &raw const p.0) };
        Self(value)
    }

    /// What completes to the quotient of the two pairings.
    #[must_use]
    pub fn divided_by(mut self, mut divisor: Self) -> Self {
        // SAFETY: the pointers name live values. The final exponentiation turns a conjugate into
        // an inverse.
        unsafe {
            blst_fp12_conjugate(&raw mut divisor.0.0);
            blst_fp12_mul(&raw mut self.0.0, &raw const self.0.0, &raw const divisor.0.0);
        }
        self
    }

    /// Completes the pairing.
    pub fn final_exponentiation(&self) -> Gt {
        let mut value = Fp12::default();
        // SAFETY: the pointers name live values.
        unsafe { blst_final_exp(&raw mut value.0, &raw const self.0.0) };
        Gt(value)
    }

    /// Whether both complete to the same pairing, at the cost of one final exponentiation.
    pub fn same_pairing(&self, other: &Self) -> bool {
        // SAFETY: the pointers name live values.
        declassify::value(unsafe {
            blst_fp12_finalverify(&raw const self.0.0, &raw const other.0.0)
        })
    }
}

#[derive(Default)]
pub(super) struct Fp12(pub(super) blst_fp12);

impl Drop for Fp12 {
    fn drop(&mut self) {
        let coefficients = self.0.fp6.iter_mut().flat_map(|c| &mut c.fp2).flat_map(|c| &mut c.fp);
        coefficients.for_each(|coefficient| coefficient.l.zeroize());
    }
}
