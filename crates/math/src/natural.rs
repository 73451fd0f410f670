//! The few operations on integers that setting up a field or a curve needs. The arithmetic takes
//! variable time. Conversions to and from bytes show only an integer's length.

use crate::declassify;
use alloc::{vec, vec::Vec};

/// Words from the lowest. The highest is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Natural(Vec<u32>);

impl From<u32> for Natural {
    fn from(word: u32) -> Self {
        Self::trimmed(vec![word])
    }
}

impl Natural {
    fn trimmed(mut words: Vec<u32>) -> Self {
        while words.last().is_some_and(|&top| declassify::value(top == 0)) {
            words.pop();
        }
        Self(words)
    }

    pub(crate) fn from_be_bytes(bytes: &[u8]) -> Self {
        let mut words = vec![0; bytes.len().div_ceil(4)];
        for (place, &byte) in bytes.iter().rev().enumerate() {
            words[place / 4] |= u32::from(byte) << (8 * (place % 4));
        }
        Self::trimmed(words)
    }

    /// Without leading zeros.
    pub(crate) fn to_be_bytes(&self) -> Vec<u8> {
        let places = (0..self.bits().div_ceil(8)).rev();
        places.map(|place| self.0[place / 4].to_le_bytes()[place % 4]).collect()
    }

    pub(crate) fn wipe(&mut self) {
        zeroize::Zeroize::zeroize(&mut self.0);
    }

    pub(crate) fn bits(&self) -> usize {
        let unused = self.0.last().map_or(0, |top| declassify::value(top.leading_zeros()));
        32 * self.0.len() - unused as usize
    }

    pub(crate) fn bit(&self, place: usize) -> bool {
        self.word(place / 32) >> (place % 32) & 1 == 1
    }

    fn word(&self, place: usize) -> u32 {
        self.0.get(place).copied().unwrap_or(0)
    }

    /// This plus `factor`·`other`, unless that is negative.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the rest is carried"
    )]
    pub(crate) fn plus_multiple(&self, factor: i16, other: &Self) -> Option<Self> {
        let mut carry = 0;
        let words = (0..=self.0.len().max(other.0.len())).map(|place| {
            let sum =
                i64::from(self.word(place)) + i64::from(factor) * i64::from(other.word(place));
            let word = (sum + carry) as u32;
            carry = (sum + carry) >> 32;
            word
        });
        let words = words.collect();
        (carry == 0).then(|| Self::trimmed(words))
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        self.plus_multiple(1, other).unwrap_or_default()
    }

    pub(crate) fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_multiple(-1, other)
    }

    /// The quotient and the remainder. The divisor must not be 0.
    #[expect(clippy::cast_possible_truncation, reason = "the remainder is below the divisor")]
    pub(crate) fn div_rem_word(&self, divisor: u32) -> (Self, u32) {
        let (mut words, mut remainder, divisor) = (self.0.clone(), 0, u64::from(divisor));
        for word in words.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*word);
            (*word, remainder) = ((dividend / divisor) as u32, dividend % divisor);
        }
        (Self::trimmed(words), remainder as u32)
    }

    /// The same for any divisor but 0, a bit at a time.
    pub(crate) fn div_rem(&self, divisor: &Self) -> (Self, Self) {
        let (mut quotient, mut remainder) = (vec![0; self.0.len()], Self::default());
        for place in (0..self.bits()).rev() {
            remainder = remainder.plus(&remainder).plus(&u32::from(self.bit(place)).into());
            if let Some(less) = remainder.minus(divisor) {
                remainder = less;
                quotient[place / 32] |= 1 << (place % 32);
            }
        }
        (Self::trimmed(quotient), remainder)
    }
}

/// The primes below `limit`.
pub(crate) fn small_primes(limit: u32) -> impl Iterator<Item = u32> {
    let mut is_composite = vec![false; limit as usize];
    (2..limit).filter(move |&number| {
        let is_prime = !is_composite[number as usize];
        if is_prime {
            is_composite.iter_mut().step_by(number as usize).for_each(|multiple| *multiple = true);
        }
        is_prime
    })
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::Natural;
    use crate::fixture::seeded;

    #[test]
    fn agrees_with_num_bigint() {
        let ones = |bits: usize| (BigUint::from(1u8) << bits) - 1u8;
        let values = [0, 1, 31, 32, 33, 64, 200, 1537].map(|bits| [seeded(1, bits), ones(bits)]);
        let ours =
            |value: &BigUint| Natural::from_be_bytes(&[&[0; 5], &value.to_bytes_be()[..]].concat());
        for a in values.as_flattened() {
            assert_eq!(ours(a).bits() as u64, a.bits());
            assert_eq!(BigUint::from_bytes_be(&ours(a).to_be_bytes()), *a);
            let (quotient, remainder) = ours(a).div_rem_word(u32::MAX - 4);
            assert_eq!(quotient, ours(&(a / (u32::MAX - 4))));
            assert_eq!(BigUint::from(remainder), a % (u32::MAX - 4));
            for b in values.as_flattened() {
                assert_eq!(ours(a).plus_multiple(12, &ours(b)), Some(ours(&(a + b * 12u8))));
                assert_eq!(ours(a).minus(&ours(b)), (a >= b).then(|| ours(&(a - b))));
                if b.bits() > 0 {
                    assert_eq!(ours(a).div_rem(&ours(b)), (ours(&(a / b)), ours(&(a % b))));
                }
            }
        }
    }
}
