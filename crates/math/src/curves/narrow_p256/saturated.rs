//! The field of P-256, as any number of eight words, for processors that carry from word to word.

#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "sums are cut into words"
)]

use subtle::{Choice, ConditionallySelectable};

use crate::words::{self, hex};

const P: [u32; 8] = hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
/// 2²⁵⁶ − p, as small multiples of each word's place.
const GAP: [i64; 8] = [1, 0, 0, -1, 0, 0, -1, 1];

#[derive(Clone, Copy, Default)]
pub struct Element([u32; 8]);

impl Element {
    pub const ZERO: Self = Self([0; 8]);
    pub const ONE: Self = Self([1, 0, 0, 0, 0, 0, 0, 0]);
    /// The b of y² = x³ − 3x + b.
    pub const B: Self =
        Self(hex("5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b"));

    /// From a little-endian number.
    pub fn from_words(words: &[u32; 8]) -> Self {
        Self(*words)
    }

    /// As a big-endian number below p.
    pub fn encode(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        words::write_le_bytes(&words::reduce_once(self.0, &P), &mut bytes);
        bytes.reverse();
        bytes
    }

    pub fn is_zero(&self) -> Choice {
        words::is_zero(&words::reduce_once(self.0, &P))
    }

    /// The sum of multiples, whose factors' sizes add up to at most 32.
    #[inline(always)]
    pub fn sum<const N: usize>(terms: [(i64, &Self); N]) -> Self {
        Self::of_columns(
            #[inline(always)]
            |place| terms.iter().map(|(factor, term)| factor * i64::from(term.0[place])).sum(),
        )
    }

    /// Solinas's reduction.
    #[inline(never)]
    pub fn mul(&self, other: &Self) -> Self {
        let wide = words::product(&self.0, &other.0);
        let c = |place: usize| i64::from(wide[place]);
        Self::of_columns(
            #[inline(always)]
            |place| match place {
                0 => c(0) + c(8) + c(9) - c(11) - c(12) - c(13) - c(14),
                1 => c(1) + c(9) + c(10) - c(12) - c(13) - c(14) - c(15),
                2 => c(2) + c(10) + c(11) - c(13) - c(14) - c(15),
                3 => c(3) + 2 * (c(11) + c(12)) + c(13) - c(15) - c(8) - c(9),
                4 => c(4) + 2 * (c(12) + c(13)) + c(14) - c(9) - c(10),
                5 => c(5) + 2 * (c(13) + c(14)) + c(15) - c(10) - c(11),
                6 => c(6) + 3 * c(14) + 2 * c(15) + c(13) - c(8) - c(9),
                _ => c(7) + 3 * c(15) + c(8) - c(10) - c(11) - c(12) - c(13),
            },
        )
    }

    pub fn square(&self) -> Self {
        self.mul(self)
    }

    /// The sum of `column`(i)·2^(32i), where each column is within ±2³⁷.
    #[inline(always)]
    fn of_columns(column: impl Fn(usize) -> i64) -> Self {
        // Taking off so many moduli leaves a number that is positive, and below 2²⁵⁶ + 2²³².
        let top = column(7);
        let count = i64::from(((top - 128) >> 32) as i32);
        let (mut words, mut carry) = ([0; 8], 0);
        for (place, word) in words.iter_mut().enumerate() {
            carry += count * GAP[place] + if place < 7 { column(place) } else { top };
            (*word, carry) = (carry as u32, i64::from((carry >> 32) as i32));
        }
        let (excess, mut carry) = (i64::from((carry - count) as u32), 0);
        for (place, word) in words.iter_mut().enumerate() {
            carry += i64::from(*word) + excess * GAP[place];
            (*word, carry) = (carry as u32, carry >> 32);
        }
        Self(words)
    }
}

impl ConditionallySelectable for Element {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(core::array::from_fn(|i| u32::conditional_select(&a.0[i], &b.0[i], choice)))
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::{BigInt, BigUint, Sign};

    use super::{Element, P};
    use crate::fixture::seeded;

    #[test]
    fn it_agrees_with_long_integers_on_extreme_words() {
        let number = |words: &[u32; 8]| BigInt::from(BigUint::from_slice(words));
        let extremes =
            (0..256_u32).map(|bits| core::array::from_fn(|i| (bits >> i & 1).wrapping_neg()));
        let random = (0..20).map(|seed| seeded(seed, 256).to_u32_digits().try_into().unwrap());
        let all: alloc::vec::Vec<[u32; 8]> = extremes.chain(random).chain([P]).collect();
        let p = &number(&P);
        let check = |found: Element, expected: BigInt| {
            assert_eq!(BigInt::from_bytes_be(Sign::Plus, &found.encode()), (expected % p + p) % p);
        };
        for (x, a) in all.iter().map(|it| (Element(*it), number(it))) {
            assert_eq!(bool::from(x.is_zero()), &a % p == BigInt::ZERO);
            for (y, b) in all.iter().map(|it| (Element(*it), number(it))) {
                check(x.mul(&y), &a * &b);
                check(Element::sum([(16, &x), (16, &y)]), 16 * (&a + &b));
                check(Element::sum([(-16, &x), (-16, &y)]), -16 * (&a + &b));
                check(Element::sum([(1, &x), (-1, &y)]), &a - &b);
            }
        }
    }
}
