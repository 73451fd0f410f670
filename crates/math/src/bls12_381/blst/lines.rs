//! Pairing with a long-lived point of G2.

use alloc::{vec, vec::Vec};

use blst::{blst_fp6, blst_miller_loop_lines, blst_precompute_lines};

use super::{G1, G2, MillerValue, pairing::Fp12};

const LINES: usize = 68;

/// The lines of one point's Miller loop: 19 KiB that save a third of each loop.
pub struct G2Lines(Vec<blst_fp6>);

impl G2Lines {
    /// Computes the lines of `q`.
    pub fn new(q: &G2) -> Self {
        let mut lines = vec![blst_fp6::default(); LINES];
        // SAFETY: blst writes `LINES` lines.
        unsafe { blst_precompute_lines(lines.as_mut_ptr(), &raw const q.0) };
        Self(lines)
    }

    /// The Miller loop of e(p, q).
    pub fn miller_loop(&self, p: &G1) -> MillerValue {
        let mut value = Fp12::default();
        // SAFETY: blst reads `LINES` lines.
        unsafe { blst_miller_loop_lines(&raw mut value.0, self.0.as_ptr(), &raw const p.0) };
        MillerValue(value)
    }
}
