//! Discrete Gaussians over the integers.
//!
//! Both samplers reject and try again. How often does not depend on the centre, the deviation or the
//! result (Howe, Prest, Ricosset and Rossi, "Isochronous Gaussian sampling").

use core::f64::consts::LOG2_E;

use super::{
    Polynomial,
    real::{inverse_sqrt, power_of_two, round},
};
use crate::{Keystream, Wiped, declassify};

/// The deviation of the base distribution, and the most that a [`Width`] can have.
const MAX_DEVIATION: f64 = 1.8205;

/// 2⁷² times the chance that a sample of the base distribution, which is cut off below 0, is above
/// 0, 1, 2 and so on. These are also Falcon's.
const TAILS: [u128; 18] = [
    3_024_686_241_123_004_913_666,
    1_564_742_784_480_091_954_050,
    636_254_429_462_080_897_535,
    199_560_484_645_026_482_916,
    47_667_343_854_657_281_903,
    8_595_902_006_365_044_063,
    1_163_297_957_344_668_388,
    117_656_387_352_093_658,
    8_867_391_802_663_976,
    496_969_357_462_633,
    20_680_885_154_299,
    638_331_848_991,
    14_602_316_184,
    247_426_747,
    3_104_126,
    28_824,
    198,
    1,
];

/// Proposals do not depend on the centre, so this many are made at once, side by side.
const BATCH: usize = 32;

/// A deviation, as the sampler needs it.
#[derive(Clone, Copy, Default)]
pub(super) struct Width {
    /// 1/2σ².
    falloff: f64,
    /// 2⁶³·`σ_min`/σ, which gives every σ the same rate of rejection.
    ceiling: f64,
}

impl Width {
    /// For the deviation σ with (`σ_min`/σ)² = `ratio`. Also says whether that is in range.
    pub(super) fn new(ratio: f64, min_deviation: f64) -> (Self, bool) {
        let falloff = ratio / (2.0 * min_deviation * min_deviation);
        let ceiling = ratio * inverse_sqrt(ratio) * power_of_two(63);
        (Self { falloff, ceiling }, (ratio <= 1.0) & (falloff >= base_falloff()))
    }
}

fn base_falloff() -> f64 {
    1.0 / (2.0 * MAX_DEVIATION * MAX_DEVIATION)
}

/// For a deviation of a little over 1, around any centre.
pub(super) struct Sampler {
    stream: Keystream,
    /// Each is −z or 1 + z, for a sample z of the base distribution.
    proposals: Wiped<[i32; BATCH]>,
    used: usize,
}

impl Sampler {
    pub(super) fn new(stream: Keystream) -> Self {
        Self { stream, proposals: Wiped([0; BATCH]), used: BATCH }
    }

    #[inline]
    pub(super) fn sample(&mut self, centre: f64, width: Width) -> i32 {
        let (integer, fraction) = split(centre);
        loop {
            if self.used == BATCH {
                self.propose();
            }
            let proposal = self.proposals[self.used];
            self.used += 1;
            if declassify::value(uniform(&mut self.stream) < threshold(proposal, fraction, width)) {
                return integer + proposal;
            }
        }
    }

    /// Three words of the stream give 72 bits, and the first also gives the side.
    #[inline(never)]
    fn propose(&mut self) {
        let mut bytes = Wiped([0; 12 * BATCH]);
        self.stream.fill(&mut *bytes);
        let (words, _) = bytes.as_chunks::<4>();
        for (index, proposal) in self.proposals.iter_mut().enumerate() {
            let words = [0, 1, 2].map(|part| i32::from_le_bytes(words[part * BATCH + index]));
            let mut base = 0;
            for tail in TAILS {
                let borrow = (0..3).fold(0, |borrow, part| {
                    ((words[part] & 0xff_ffff) - ((tail >> (24 * part)) as i32 & 0xff_ffff)
                        + borrow)
                        >> 31
                });
                base -= borrow;
            }
            *proposal = (base ^ words[0] >> 31) + 1;
        }
        self.used = 0;
    }
}

/// An integer, and a fraction that is in 0..=1 up to a rounding.
///
/// This is not `floor`: an odd integer gets the fraction 1. Both give the same distribution, but
/// different samples, so `floor` would change keys.
#[inline]
fn split(centre: f64) -> (i32, f64) {
    let (rounded, integer) = round(centre - 0.5);
    (integer, centre - rounded)
}

/// 2⁶³ times the chance that a proposal is accepted.
#[inline]
fn threshold(proposal: i32, fraction: f64, width: Width) -> f64 {
    let base = f64::from((proposal - 1) ^ (proposal - 1) >> 31);
    let distance = f64::from(proposal) - fraction;
    let excess = distance * distance * width.falloff - base * base * base_falloff();
    exp_minus(excess) * width.ceiling
}

/// A polynomial whose coefficients have a deviation of some tens or hundreds, around 0.
pub(super) fn wide_polynomial(n: usize, variance: f64, stream: &mut Keystream) -> Polynomial {
    // At least ten deviations.
    let bits = (1..15).find(|&bits| power_of_two(2 * bits) >= 100.0 * variance).unwrap_or(15);
    Polynomial::from_fn(n, |_| {
        loop {
            let candidate = stream.word() as i32 >> (31 - bits);
            let exponent = f64::from(candidate * candidate) * (0.5 / variance);
            if declassify::value(uniform(stream) < exp_minus(exponent) * power_of_two(63)) {
                return candidate;
            }
        }
    })
}

/// In 0..2⁶³.
#[inline]
#[expect(clippy::cast_precision_loss, reason = "a relative error of 2⁻⁵³ is that of the bound too")]
fn uniform(stream: &mut Keystream) -> f64 {
    ((stream.word() >> 1) as i64) as f64
}

/// e^−x for 0 ≤ x < 700, as 2^−k·e^−r with |r| ≤ ln(2)/2. Taylor's series then ends below 2⁻⁵⁷.
#[inline]
fn exp_minus(x: f64) -> f64 {
    /// ln 2 in two parts, the first of which has only 32 bits, so that its multiples are exact.
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const C: [f64; 14] = {
        let (mut coefficients, mut factorial, mut degree) = ([1.0; 14], 1.0, 1);
        while degree < 14 {
            factorial *= degree as f64;
            coefficients[degree as usize] = 1.0 / factorial;
            degree += 1;
        }
        coefficients
    };
    let (k, exponent) = round(x * LOG2_E);
    let y = k * LN_2[0] - x + k * LN_2[1];
    // Estrin's order, which leaves the processor more to do at once than Horner's.
    let (y2, pair) = (y * y, |degree: usize| C[degree] + C[degree + 1] * y);
    let y4 = y2 * y2;
    let low = (pair(0) + pair(2) * y2) + (pair(4) + pair(6) * y2) * y4;
    let high = (pair(8) + pair(10) * y2) + pair(12) * y4;
    (low + high * (y4 * y4)) * power_of_two(-exponent)
}

#[cfg(test)]
mod known_answers;
#[cfg(test)]
mod tests;
