//! The integers modulo p = 2²⁵⁵ − 19, as any number of eight words.

#![allow(clippy::cast_possible_truncation, reason = "sums are cut into words")]
#![allow(clippy::inline_always, reason = "words must stay in registers")]

use subtle::{Choice, ConditionallySelectable};

use crate::words::{self, hex, mul_add_row};

const P: [u32; 8] = hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed");
const BELOW_2_255: u32 = u32::MAX >> 1;

#[derive(Clone, Copy)]
pub struct Element(pub [u32; 8]);

impl Element {
    pub const ZERO: Self = Self([0; 8]);
    pub const ONE: Self = Self([1, 0, 0, 0, 0, 0, 0, 0]);
    pub const SQRT_MINUS_ONE: Self =
        Self(hex("2b8324804fc1df0b2b4d00993dfbd7a72f431806ad2fe478c4ee1b274a0ea0b0"));

    /// The number below p.
    pub fn canonical(&self) -> [u32; 8] {
        words::reduce_once(self.add(&Self::ZERO).0, &P)
    }

    pub fn is_negative(&self) -> Choice {
        Choice::from(self.canonical()[0] as u8 & 1)
    }

    pub fn is_zero(&self) -> Choice {
        words::is_zero(&self.canonical())
    }

    #[inline(never)]
    pub fn add(&self, other: &Self) -> Self {
        self.add_flipped(other, 0)
    }

    /// With every bit flipped, x becomes 37 − x. So a − b is the flip of b and a's flip.
    #[inline(never)]
    pub fn sub(&self, other: &Self) -> Self {
        self.add_flipped(other, u32::MAX)
    }

    /// The top words go first, so that what exceeds 2²⁵⁵ can enter as the lowest word's carry.
    #[inline(always)]
    fn add_flipped(&self, other: &Self, flip: u32) -> Self {
        let (top, mut sum) = (u64::from(self.0[7] ^ flip) + u64::from(other.0[7]), [0; 8]);
        let mut carry = 19 * (top >> 31) as u32;
        for (place, word) in sum[..7].iter_mut().enumerate() {
            (*word, carry) = words::add_words(self.0[place] ^ flip, other.0[place], carry);
            *word ^= flip;
        }
        sum[7] = ((top as u32 & BELOW_2_255) + carry) ^ flip;
        Self(sum)
    }

    pub fn neg(&self) -> Self {
        Self::ZERO.sub(self)
    }

    pub fn abs(&self) -> Self {
        Self::conditional_select(self, &self.neg(), self.is_negative())
    }

    #[cfg_attr(umaal, inline)]
    #[cfg_attr(not(umaal), inline(never))]
    pub fn mul(&self, other: &Self) -> Self {
        #[cfg(umaal)]
        return Self(words::product_25519(&self.0, &other.0));
        #[cfg(not(umaal))]
        Self::fold(&words::product(&self.0, &other.0))
    }

    /// Where a product is dear, each of two different words is made only once.
    #[inline]
    pub fn square(&self) -> Self {
        if crate::HAS_LONG_MULTIPLY { self.mul(self) } else { self.square_by_rows() }
    }

    #[inline(never)]
    pub(super) fn square_by_rows(&self) -> Self {
        let (a, mut wide) = (&self.0, [0; 16]);
        for i in 0..7 {
            wide[i + 8] = mul_add_row(&mut wide[2 * i + 1..i + 8], &a[i + 1..], a[i]);
        }
        let (mut shifted, mut carry) = (0, 0);
        for (pair, &word) in wide.as_chunks_mut::<2>().0.iter_mut().zip(a) {
            let twice = [pair[0] << 1 | shifted, pair[1] << 1 | pair[0] >> 31];
            (shifted, pair[0]) = (pair[1] >> 31, carry);
            pair[1] = mul_add_row(&mut pair[..1], &[word], word);
            carry = words::add(pair, &twice, 0);
        }
        Self::fold(&wide)
    }

    /// 2²⁵⁶ is 38. The top word goes first, as in a sum.
    #[inline]
    fn fold(wide: &[u32; 16]) -> Self {
        let ((top, excess), mut sum) = (words::mul_add_small(wide[15], 38, wide[7], 0), [0; 8]);
        let mut carry = 19 * (excess << 1 | top >> 31);
        for (place, word) in sum[..7].iter_mut().enumerate() {
            (*word, carry) = words::mul_add_small(wide[place + 8], 38, wide[place], carry);
        }
        sum[7] = (top & BELOW_2_255) + carry;
        Self(sum)
    }

    /// 1/√x if x is a square, and whether it is one that is not 0.
    pub fn inverse_root(&self) -> (Self, Choice) {
        let cube = self.square().mul(self);
        let mut root = cube.mul(&cube.square().mul(self).power_p_minus_5_over_8());
        let check = root.square().mul(self);
        let is_flipped = check.add(&Self::ONE).is_zero();
        root.conditional_assign(&root.mul(&Self::SQRT_MINUS_ONE), is_flipped);
        (root, is_flipped | check.sub(&Self::ONE).is_zero())
    }

    /// The exponent is 250 ones, and then 01.
    fn power_p_minus_5_over_8(&self) -> Self {
        let shifted = |power: Self, bits| (0..bits).fold(power, |power, _| power.square());
        let (mut power, mut ones) = (*self, 1);
        for place in (0..7).rev() {
            (power, ones) = (shifted(power, ones).mul(&power), 2 * ones);
            if 250 >> place & 1 == 1 {
                (power, ones) = (power.square().mul(self), ones + 1);
            }
        }
        shifted(power, 2).mul(self)
    }
}

impl ConditionallySelectable for Element {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut chosen = *a;
        chosen.conditional_assign(b, choice);
        chosen
    }

    #[inline(never)]
    fn conditional_assign(&mut self, other: &Self, choice: Choice) {
        words::assign(&mut self.0, &other.0, choice);
    }
}
