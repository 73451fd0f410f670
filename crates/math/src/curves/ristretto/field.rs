//! The integers modulo p = 2²⁵⁵ − 19, as any number of eight words.

#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "sums are cut into words"
)]

use subtle::{Choice, ConditionallySelectable};

use crate::words::{self, BLOCK, hex, mul_add_block, mul_add_row};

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

    /// The top words go first, so that what exceeds 2²⁵⁵ can enter as the lowest word's carry.
    #[inline(never)]
    pub fn add(&self, other: &Self) -> Self {
        let (top, mut sum) = (u64::from(self.0[7]) + u64::from(other.0[7]), self.0);
        let carry = words::add(&mut sum[..7], &other.0, 19 * (top >> 31) as u32);
        sum[7] = (top as u32 & BELOW_2_255) + carry;
        Self(sum)
    }

    /// The same, with p added.
    #[inline(never)]
    pub fn sub(&self, other: &Self) -> Self {
        let (top, mut words) = (i64::from(self.0[7]) - i64::from(other.0[7]), [0; 8]);
        let mut carry = i64::from(19 * ((top >> 31) as i32 - 1));
        for (place, word) in words[..7].iter_mut().enumerate() {
            carry += i64::from(self.0[place]) - i64::from(other.0[place]);
            (*word, carry) = (carry as u32, carry >> 32);
        }
        words[7] = (top as u32 | !BELOW_2_255).wrapping_add(carry as u32);
        Self(words)
    }

    pub fn neg(&self) -> Self {
        Self::ZERO.sub(self)
    }

    pub fn abs(&self) -> Self {
        Self::conditional_select(self, &self.neg(), self.is_negative())
    }

    #[inline(never)]
    pub fn mul(&self, other: &Self) -> Self {
        let mut wide = [0; 16];
        for (step, block) in other.0.as_chunks().0.iter().enumerate() {
            let (sum, above) = wide[step * BLOCK..].split_first_chunk_mut().expect("there is room");
            above[..BLOCK].copy_from_slice(&mul_add_block(sum, &self.0, block));
        }
        Self::fold(&mut wide)
    }

    /// Where a product is dear, each of two different words is made only once.
    #[inline(never)]
    pub fn square(&self) -> Self {
        if crate::HAS_LONG_MULTIPLY { self.mul(self) } else { self.square_by_rows() }
    }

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
        Self::fold(&mut wide)
    }

    /// 2²⁵⁶ is 38.
    #[inline]
    fn fold(wide: &mut [u32; 16]) -> Self {
        let [low, high] = wide.as_chunks_mut::<8>().0 else { unreachable!() };
        let excess = mul_add_row(low, high, 38) << 1 | low[7] >> 31;
        low[7] &= BELOW_2_255;
        words::add(low, &[0; 8], 19 * excess);
        Self(*low)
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
