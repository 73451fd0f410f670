//! Fixed-base multiplication by signed combs (Hamburg, "Fast and compact elliptic-curve
//! cryptography"), for any group.
//!
//! A scalar is written with digits that are all ±1. Six digits, evenly spaced, select a sum from a
//! table; as the negative of a sum costs nothing, 32 entries serve 64 patterns. With four such
//! tables, 264 digits take 44 additions and 10 doublings.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};

#[derive(Clone, Copy)]
pub(crate) struct Layout<const COMBS: usize = 4, const TEETH: usize = 6> {
    /// How many digits lie from one tooth to the next.
    spacing: usize,
}

impl<const COMBS: usize, const TEETH: usize> Layout<COMBS, TEETH> {
    const ENTRIES: usize = 1 << (TEETH - 1);

    pub(crate) const fn for_bits(bits: usize) -> Self {
        Self { spacing: bits.div_ceil(COMBS * TEETH) }
    }

    pub(crate) const fn digits(self) -> usize {
        COMBS * TEETH * self.spacing
    }

    /// The tables. Entry j of comb c is Σ ±2^((c·TEETH + t)·spacing)·`base` over the teeth t, with
    /// the sign + where bit t of j is set. The top tooth is thus always negative.
    #[cfg(feature = "alloc")]
    pub(crate) fn sums<P: Clone>(
        self,
        base: P,
        add: impl Fn(&P, &P) -> P,
        double: impl Fn(&P) -> P,
        negate: impl Fn(&P) -> P,
    ) -> Vec<P> {
        let next_tooth = |tooth: &P| Some((1..self.spacing).fold(double(tooth), |p, _| double(&p)));
        let teeth: Vec<P> =
            core::iter::successors(Some(base), next_tooth).take(COMBS * TEETH).collect();

        let mut sums = Vec::with_capacity(COMBS * Self::ENTRIES);
        for teeth in teeth.chunks(TEETH) {
            let first = sums.len();
            sums.push(negate(&teeth[1..].iter().fold(teeth[0].clone(), |sum, t| add(&sum, t))));
            for tooth in &teeth[..TEETH - 1] {
                // Turning a tooth from − to + adds it twice.
                let step = double(tooth);
                for index in first..sums.len() {
                    sums.push(add(&sums[index], &step));
                }
            }
        }
        sums
    }

    /// The additions that make k times the base, starting from the neutral element.
    ///
    /// With bits bᵢ, Σ (2bᵢ − 1)·2^i = 2b − (2^digits − 1). So `signs` must be the little-endian
    /// b = (k + 2^digits − 1)/2 modulo the group's order.
    pub(crate) fn steps(self, signs: &[u8]) -> impl Iterator<Item = Step> {
        let sign = |digit: usize| signs.get(digit / 8).map_or(0, |byte| byte >> (digit % 8) & 1);
        (0..self.spacing * COMBS).map(move |count| {
            let (offset, comb) = (self.spacing - 1 - count / COMBS, count % COMBS);
            let pattern = (0..TEETH).fold(0, |pattern, tooth| {
                pattern | sign((comb * TEETH + tooth) * self.spacing + offset) << tooth
            });
            let top_is_positive = pattern >> (TEETH - 1);
            Step {
                doubles_first: count > 0 && comb == 0,
                negates: Choice::from(top_is_positive),
                table: comb * Self::ENTRIES..(comb + 1) * Self::ENTRIES,
                entry: usize::from(pattern ^ top_is_positive.wrapping_neg()) % Self::ENTRIES,
            }
        })
    }
}

/// One addition. Which entry it adds, and with which sign, is secret.
pub(crate) struct Step {
    pub(crate) doubles_first: bool,
    pub(crate) negates: Choice,
    table: core::ops::Range<usize>,
    entry: usize,
}

impl Step {
    /// Every entry that must be read.
    pub(crate) fn table<'a, P>(&self, sums: &'a [P]) -> &'a [P] {
        &sums[self.table.clone()]
    }

    /// Each of those, and whether it is the one to add.
    pub(crate) fn candidates<'a, P>(&self, sums: &'a [P]) -> impl Iterator<Item = (&'a P, Choice)> {
        let entries = self.table(sums).iter().enumerate();
        entries.map(|(index, entry)| (entry, index.ct_eq(&self.entry)))
    }

    /// The one to add.
    #[cfg(feature = "alloc")]
    pub(crate) fn vartime_entry<'a, P>(&self, sums: &'a [P]) -> &'a P {
        &sums[self.table.start + self.entry]
    }
}
