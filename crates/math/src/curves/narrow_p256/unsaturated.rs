//! The field of P-256, in nine limbs of 29 bits and Montgomery's form, with R = 2²⁶¹.
//!
//! Wasm has no carry flag and no product of 128 bits. These limbs need neither: a whole column of
//! products fits in 64 bits.

use core::array;

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

const LIMBS: usize = 9;
const LIMB_BITS: usize = 29;
const MASK: i64 = (1 << LIMB_BITS) - 1;

/// p = 2²⁵⁶ − 2²²⁴ + 2¹⁹² + 2⁹⁶ − 1, as the places and the values of the limbs that are not zero.
const MODULUS: [(usize, i64); 5] =
    [(0, -1), (3, 1 << 9), (6, 1 << 18), (7, -1 << 21), (8, 1 << 24)];

/// The low limbs lie in 0..2²⁹. The top one has the sign, and the whole lies within ±2p.
#[derive(Clone, Copy, Default)]
pub struct Element([i32; LIMBS]);

impl Element {
    pub const ZERO: Self = Self([0; LIMBS]);
    /// R modulo p.
    pub const ONE: Self =
        Self([0x20, 0, 0, 0x1fff_c000, 0x1fff_ffff, 0x1fff_ffff, 0x1f7f_ffff, 0x3ff_ffff, 0]);
    /// The b of y² = x³ − 3x + b.
    pub const B: Self = Self([
        0x1897_bbfb,
        0x1cdf_6229,
        0x184_86c4,
        0x173_2821,
        0x1dad_59e0,
        0xabf_7212,
        0x1a06_d110,
        0x1772_1d20,
        0x86_00c3,
    ]);
    /// The number R, whose limbs are those of R² modulo p.
    const R: Self = Self([
        0xc00,
        0,
        0x1fff_0000,
        0x1fdf_ffff,
        0x1fbf_ffff,
        0x1fff_ffff,
        0x1fff_ffff,
        0x1fff_fffe,
        0x13,
    ]);

    /// From a little-endian number.
    pub fn from_words(words: &[u32; 8]) -> Self {
        let mut limbs = [0; LIMBS];
        for (place, &word) in words.iter().enumerate() {
            limbs[32 * place / LIMB_BITS] += i64::from(word) << (32 * place % LIMB_BITS);
        }
        Self::carry(limbs).mul(&Self::R)
    }

    /// As a big-endian number below p.
    pub fn encode(&self) -> [u8; 32] {
        let limbs = self.retrieve();
        array::from_fn(|index| {
            let (limb, shift) = (8 * (31 - index) / LIMB_BITS, 8 * (31 - index) % LIMB_BITS);
            let next = limbs.get(limb + 1).map_or(0, |next| next << LIMB_BITS);
            ((limbs[limb] | next) >> shift).to_le_bytes()[0]
        })
    }

    pub fn is_zero(&self) -> Choice {
        self.retrieve().iter().fold(0, |all, limb| all | limb).ct_eq(&0)
    }

    /// The sum of multiples, whose factors' sizes add up to at most 32.
    #[inline(always)]
    pub fn sum<const N: usize>(terms: [(i64, &Self); N]) -> Self {
        let mut limbs = [0; LIMBS];
        for (factor, term) in terms {
            for (limb, wide) in limbs.iter_mut().zip(term.wide()) {
                *limb += factor * wide;
            }
        }
        // The low limbs hold less than 2²³⁷, and |excess| ≤ 64. So what is left is within 2²³⁸ of 0..p.
        let excess = limbs[LIMBS - 1] >> 24;
        add_moduli(&mut limbs, -excess);
        Self::carry(limbs)
    }

    #[inline(never)]
    pub fn mul(&self, other: &Self) -> Self {
        let (a, b, mut columns) = (self.wide(), other.wide(), [0; 2 * LIMBS]);
        for i in 0..LIMBS {
            for j in 0..LIMBS {
                columns[i + j] += a[i] * b[j];
            }
        }
        Self::reduce(columns)
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        let (a, mut columns) = (self.wide(), [0; 2 * LIMBS]);
        for i in 0..LIMBS {
            for j in 0..LIMBS {
                // A loop of fixed length is unrolled, and the idle half dropped.
                if i <= j {
                    columns[i + j] += (a[i] << usize::from(i < j)) * a[j];
                }
            }
        }
        Self::reduce(columns)
    }

    /// Divides a product by R. A column is below 9·2⁵⁸, and gains less than 2⁵⁴ here. The product is
    /// within ±4p², and R > 32p, so the result lies between −p/8 and 9p/8.
    #[inline(always)]
    fn reduce(mut columns: [i64; 2 * LIMBS]) -> Self {
        for i in 0..LIMBS {
            // As p ≡ −1 modulo 2²⁹, so many moduli clear this limb.
            let count = columns[i] & MASK;
            add_moduli(&mut columns[i..], count);
            columns[i + 1] += columns[i] >> LIMB_BITS;
        }
        Self::carry(array::from_fn(|i| columns[LIMBS + i]))
    }

    /// The limbs of the number itself, below p.
    fn retrieve(&self) -> [i64; LIMBS] {
        // With 2p added it lies in 0..4p, so that dividing it by R gives 0..=p.
        let mut columns = [0; 2 * LIMBS];
        columns[..LIMBS].copy_from_slice(&self.wide());
        add_moduli(&mut columns, 2);
        let number = Self::reduce(columns);

        let mut less = number.wide();
        add_moduli(&mut less, -1);
        let less = Self::carry(less);
        let is_negative = Choice::from(less.0[LIMBS - 1].to_be_bytes()[0] >> 7);
        Self::conditional_select(&less, &number, is_negative).wide()
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the top limb is within ±2²⁵")]
    fn carry(mut limbs: [i64; LIMBS]) -> Self {
        for i in 1..LIMBS {
            limbs[i] += limbs[i - 1] >> LIMB_BITS;
            limbs[i - 1] &= MASK;
        }
        debug_assert!(limbs[LIMBS - 1].abs() < 1 << 25);
        Self(limbs.map(|limb| limb as i32))
    }

    #[inline(always)]
    fn wide(&self) -> [i64; LIMBS] {
        self.0.map(i64::from)
    }
}

#[inline(always)]
fn add_moduli(limbs: &mut [i64], count: i64) {
    for (place, limb) in MODULUS {
        limbs[place] += count * limb;
    }
}

impl ConditionallySelectable for Element {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        Self(array::from_fn(|i| i32::conditional_select(&a.0[i], &b.0[i], choice)))
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use num_bigint::{BigInt, Sign};

    use super::{Element, LIMB_BITS, LIMBS};
    use crate::fixture::seeded;

    fn modulus() -> BigInt {
        let power = |bit: usize| BigInt::from(1) << bit;
        power(256) - power(224) + power(192) + power(96) - 1
    }

    /// With these very limbs.
    fn element(number: &BigInt) -> Element {
        let limb = |i: usize| {
            let high: BigInt = number >> (LIMB_BITS * i);
            if i == LIMBS - 1 { high } else { &high - (&high >> LIMB_BITS << LIMB_BITS) }
        };
        Element(core::array::from_fn(|i| limb(i).try_into().unwrap()))
    }

    #[test]
    fn it_agrees_with_long_integers_up_to_its_bounds() {
        let p = &modulus();
        let full = (BigInt::from(1) << 232) - 1;
        let edges = [-&full, full, 2 * p - 1, 1 - 2 * p, (BigInt::from(1) << 256) - 1];
        let near = (-1..=1).flat_map(|k: i32| (-1..=1).map(move |step: i32| k * p + step));
        let random = (0..20).map(|seed| BigInt::from(seeded(seed, 257)) - p);
        let numbers: Vec<BigInt> = edges.into_iter().chain(near).chain(random).collect();

        let over_r = &(BigInt::from(1) << 261u32).modinv(p).unwrap();
        let check = |found: Element, times_r: BigInt| {
            let expected = (times_r * over_r % p + p) % p;
            assert_eq!(BigInt::from_bytes_be(Sign::Plus, &found.encode()), expected);
            assert_eq!(bool::from(found.is_zero()), expected == BigInt::ZERO);
            assert_eq!(Element::decode(&found.encode()).encode(), found.encode());
        };
        for a in &numbers {
            let x = element(a);
            check(x, a.clone());
            check(x.square(), a * a * over_r);
            check(x.invert().mul(&x.square()), a.clone());
            for b in &numbers {
                let y = element(b);
                check(x.mul(&y), a * b * over_r);
                check(Element::sum([(16, &x), (-16, &y)]), 16 * (a - b));
            }
        }
    }
}
