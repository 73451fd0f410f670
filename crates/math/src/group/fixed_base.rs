//! Multiples of a long-lived element, by [signed combs](crate::comb).

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use super::{GroupLaw, MAX_MULTIPLIER_LEN};
use crate::comb::{Layout, Step};

/// A table of 128 multiples of one public element.
#[cfg(feature = "alloc")]
pub struct Comb<G: GroupLaw> {
    base: G::Element,
    sums: Vec<G::Element>,
}

#[cfg(feature = "alloc")]
impl<G: GroupLaw> Comb<G> {
    const LAYOUT: Layout = Layout::for_bits(G::BITS);

    /// Builds the table, which costs a little more than one multiple without it.
    pub fn new(base: &G::Element) -> Self {
        Self { base: *base, sums: Self::LAYOUT.sums(*base, G::add, G::double, G::negate) }
    }

    /// k times the base.
    pub fn multiple(&self, k: &[u8]) -> G::Element {
        walk::<G, _, _>(Self::LAYOUT, &self.base, k, |step| {
            let mut chosen = self.base;
            for (entry, is_wanted) in step.candidates(&self.sums) {
                chosen.conditional_assign(entry, is_wanted);
            }
            chosen
        })
    }

    /// The same, reading only the entries that it adds.
    pub fn vartime_multiple(&self, k: &[u8]) -> G::Element {
        walk::<G, _, _>(Self::LAYOUT, &self.base, k, |step| *step.vartime_entry(&self.sums))
    }
}

/// A table small enough for a device's flash, for a curve of 256 bits: the x and y of 16 multiples of a point, and
/// then those of the point.
pub(crate) struct StoredComb([[u32; 16]; 17]);

impl StoredComb {
    const LAYOUT: Layout<2, 4> = Layout::for_bits(256);

    /// From little-endian coordinates.
    pub(crate) const fn new(bytes: &[u8; 17 * 64]) -> Self {
        let (mut points, mut place) = ([[0; 16]; 17], 0);
        while place < 17 * 16 {
            points[place / 16][place % 16] = u32::from_le_bytes(bytes.as_chunks().0[place]);
            place += 1;
        }
        Self(points)
    }

    pub(crate) fn base(&self) -> [&[u32; 8]; 2] {
        halves(&self.0[16])
    }

    /// k times the point. `load` makes an element of x and y.
    pub(crate) fn multiple<G: GroupLaw>(
        &self,
        k: &[u8],
        load: fn([&[u32; 8]; 2]) -> G::Element,
    ) -> G::Element {
        walk::<G, _, _>(Self::LAYOUT, &load(self.base()), k, |step| {
            // Word by word, so that the masks stay in registers.
            let mut masks = [0; 8];
            for (mask, (_, is_wanted)) in masks.iter_mut().zip(step.candidates(&self.0)) {
                *mask = u32::from(is_wanted.unwrap_u8()).wrapping_neg();
            }
            let table: &[_; 8] = step.table(&self.0).try_into().expect("a comb has 8 entries");
            let mut chosen = [0; 16];
            for (place, word) in chosen.iter_mut().enumerate() {
                *word = table
                    .iter()
                    .zip(&masks)
                    .fold(0, |word, (entry, mask)| word | entry[place] & mask);
            }
            load(halves(&chosen))
        })
    }
}

fn halves(words: &[u32; 16]) -> [&[u32; 8]; 2] {
    let [x, y] = words.as_chunks().0 else { unreachable!() };
    [x, y]
}

/// Digits of ±1 make only odd numbers, so this multiplies by k | 1 and then makes up for it. For
/// an odd k, the signs (k + 2^digits − 1)/2 are ⌊k/2⌋ with the top digit set.
fn walk<G: GroupLaw, const COMBS: usize, const TEETH: usize>(
    layout: Layout<COMBS, TEETH>,
    base: &G::Element,
    k: &[u8],
    entry: impl Fn(&Step) -> G::Element,
) -> G::Element {
    let mut signs = Zeroizing::new([0; MAX_MULTIPLIER_LEN]);
    for (place, &byte) in k.iter().enumerate() {
        signs[place] = byte >> 1 | k.get(place + 1).map_or(0, |above| above << 7);
    }
    let top = layout.digits() - 1;
    signs[top / 8] |= 1 << (top % 8);

    let mut sum = G::neutral();
    for step in layout.steps(&*signs) {
        if step.doubles_first {
            sum = G::double(&sum);
        }
        let mut term = entry(&step);
        term.conditional_assign(&G::negate(&term), step.negates);
        sum = G::add(&sum, &term);
    }
    sum.conditional_assign(&G::add(&sum, &G::negate(base)), Choice::from(!k[0] & 1));
    sum
}
