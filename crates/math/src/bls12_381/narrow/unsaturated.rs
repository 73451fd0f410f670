//! The base field in 14 limbs of 29 bits, in Montgomery's form with R = 2⁴⁰⁶.
//!
//! Wasm has no carry flag and no product of 128 bits. Here a whole column of products fits in 64 bits, and a sum
//! passes each carry on by just one limb. Sums are not reduced: as R > 2²⁵p, any two factors within ±2¹²p give
//! a product within ±2p, and no formula adds up nearly so much. Only a value that is fed back into sums with no
//! product between must be [tamed](Fp::tamed).

#![allow(clippy::inline_always, reason = "limbs must stay in registers, and indices be constants")]
#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "numbers are cut into limbs"
)]

use subtle::{Choice, ConditionallySelectable};

use super::constants::{Integer, P};
use crate::words::{self, Modulus};

const LIMBS: usize = 14;
const BITS: usize = 29;
const MASK: i64 = (1 << BITS) - 1;

/// Limbs of p within ±2²⁸, which leave a column room for two products.
const MODULUS: [i64; LIMBS] = {
    let (limbs, mut balanced, mut carry, mut place) = (Fp::split(&P).0, [0; LIMBS], 0, 0);
    while place < LIMBS {
        let limb = limbs[place] as i64 + carry;
        carry = (limb + MASK / 2) >> BITS;
        balanced[place] = limb - (carry << BITS);
        place += 1;
    }
    balanced
};
/// −1/p modulo 2²⁹.
const INVERSE: i64 = 0x1ffc_fffd;

/// The low limbs are within 4 of 0..2²⁹, and limb 13 has the sign. Two more fill up four vectors, and are 0.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Fp([i32; 16]);

/// Repeats a statement with a constant, whatever the compiler's wish for small code.
macro_rules! unrolled {
    ($name:ident in limbs $body:block) => { unrolled!($name in [0 1 2 3 4 5 6 7 8 9 10 11 12 13] $body) };
    ($name:ident in [$($value:literal)*] $body:block) => { $({ let $name: usize = $value; $body })* };
}

impl Fp {
    pub const ZERO: Self = Self([0; 16]);
    pub const ONE: Self = Self::split(&Modulus::power_of_two(&P, LIMBS * BITS));
    const R_SQUARED: Self = Self::split(&Modulus::power_of_two(&P, 2 * LIMBS * BITS));

    const fn split(integer: &Integer) -> Self {
        let (mut limbs, mut place) = ([0; 16], 0);
        while place < LIMBS {
            let (word, shift) = (place * BITS / 32, place * BITS % 32);
            let above = if word < 11 { integer[word + 1] as i64 } else { 0 };
            limbs[place] = ((above << 32 | integer[word] as i64) >> shift & MASK) as i32;
            place += 1;
        }
        Self(limbs)
    }

    pub fn from_integer(integer: &Integer) -> Self {
        Self::split(integer).mul(&Self::R_SQUARED)
    }

    pub fn to_integer(&self) -> Integer {
        // Dividing by R gives a number in 0..=p.
        let (limbs, mut integer) =
            (self.mul(&Self([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])).0, [0; 13]);
        for (place, &limb) in limbs[..LIMBS].iter().enumerate() {
            let (word, wide) = (place * BITS / 32, u64::from(limb as u32) << (place * BITS % 32));
            integer[word] |= wide as u32;
            integer[word + 1] |= (wide >> 32) as u32;
        }
        words::reduce_once(core::array::from_fn(|place| integer[place]), &P)
    }

    #[inline(never)]
    pub fn add(&self, other: &Self) -> Self {
        lanes::carried(self, other, lanes::add)
    }

    #[inline(never)]
    pub fn sub(&self, other: &Self) -> Self {
        lanes::carried(self, other, lanes::sub)
    }

    pub fn neg(&self) -> Self {
        Self::ZERO.sub(self)
    }

    #[inline(never)]
    pub fn times_3(&self) -> Self {
        lanes::carried(self, self, |a, _| lanes::add(lanes::add(a, a), a))
    }

    /// The same element, within ±2p.
    #[inline(never)]
    pub fn tamed(&self) -> Self {
        // p is 13.002 units of limb 13.
        let (count, mut limbs, mut carry) =
            ((i64::from(self.0[LIMBS - 1]) * 330_328_997) >> 32, [0; 16], 0);
        unrolled!(i in limbs {
            carry = (carry >> BITS) + i64::from(self.0[i]) - count * MODULUS[i];
            limbs[i] = (if i < LIMBS - 1 { carry & MASK } else { carry }) as i32;
        });
        Self(limbs)
    }

    #[inline(never)]
    pub fn mul(&self, other: &Self) -> Self {
        let (a, b) = (self.wide(), other.wide());
        Self::reduce(
            #[inline(always)]
            |i, j| a[i] * b[j],
        )
    }

    #[inline(never)]
    pub fn square(&self) -> Self {
        let a = self.wide();
        Self::reduce(
            #[inline(always)]
            |i, j| if i > j { 0 } else { (a[i] << usize::from(i < j)) * a[j] },
        )
    }

    /// a·b + c·d.
    #[inline(never)]
    pub fn dot([a, b]: [&Self; 2], [c, d]: [&Self; 2]) -> Self {
        let (a, b, c, d) = (a.wide(), b.wide(), c.wide(), d.wide());
        Self::reduce(
            #[inline(always)]
            |i, j| a[i] * b[j] + c[i] * d[j],
        )
    }

    /// The sum of `term`(i, j)·2^(29(i + j)), divided by R. A column has at most 26 full products of 2⁵⁸, and
    /// the limbs of p add less than 4 more.
    #[inline(always)]
    fn reduce(term: impl Fn(usize, usize) -> i64) -> Self {
        let (mut counts, mut limbs, mut column) = ([0; LIMBS], [0; 16], 0);
        unrolled!(k in limbs {
            unrolled!(i in limbs {
                if i <= k { column += term(i, k.wrapping_sub(i)) }
                if i < k { column += counts[i] * MODULUS[k.wrapping_sub(i)] }
            });
            counts[k] = column.wrapping_mul(INVERSE) & MASK;
            column = (column + counts[k] * MODULUS[0]) >> BITS;
        });
        unrolled!(k in limbs {
            unrolled!(i in limbs {
                let j = (LIMBS + k - i) % LIMBS;
                if i > k { column += term(i, j) + counts[i] * MODULUS[j] }
            });
            if k < LIMBS - 1 {
                (limbs[k], column) = ((column & MASK) as i32, column >> BITS);
            }
        });
        limbs[LIMBS - 1] = column as i32;
        Self(limbs)
    }

    #[inline(always)]
    fn wide(&self) -> [i64; LIMBS] {
        let mut wide = [0; LIMBS];
        unrolled!(i in limbs { wide[i] = self.0[i].into() });
        wide
    }

    #[inline]
    pub fn assign(&mut self, other: &Self, choice: Choice) {
        lanes::assign(self, other, i32::conditional_select(&0, &-1, choice));
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[allow(unsafe_code)]
mod lanes {
    use core::{
        arch::wasm32::{
            i32x4, i32x4_add, i32x4_shr, i32x4_shuffle, i32x4_splat, i32x4_sub, v128, v128_and,
            v128_bitselect,
        },
        mem::transmute,
    };

    use super::{BITS, Fp, MASK};

    // The intrinsics themselves cannot be passed as closures.
    #[inline(always)]
    pub fn add(a: v128, b: v128) -> v128 {
        i32x4_add(a, b)
    }

    #[inline(always)]
    pub fn sub(a: v128, b: v128) -> v128 {
        i32x4_sub(a, b)
    }

    #[inline(always)]
    fn vectors(element: &Fp) -> &[v128; 4] {
        // SAFETY: both are 64 bytes that are aligned to 16, and any bits are valid in both.
        unsafe { &*core::ptr::from_ref(element).cast() }
    }

    #[inline(always)]
    fn element(vectors: [v128; 4]) -> Fp {
        // SAFETY: as above.
        unsafe { transmute(vectors) }
    }

    #[inline(always)]
    pub fn carried(a: &Fp, b: &Fp, combine: impl Fn(v128, v128) -> v128) -> Fp {
        let (mut sums, mut below, mask) = (*vectors(a), i32x4_splat(0), MASK as i32);
        unrolled!(i in [0 1 2 3] {
            let sum = combine(sums[i], vectors(b)[i]);
            let (mut low, mut carries) = (v128_and(sum, i32x4_splat(mask)), i32x4_shr(sum, BITS as u32));
            if i == 3 {
                (low, carries) = (v128_and(sum, i32x4(mask, -1, 0, 0)), v128_and(carries, i32x4(-1, 0, 0, 0)));
            }
            sums[i] = add(low, i32x4_shuffle::<3, 4, 5, 6>(core::mem::replace(&mut below, carries), carries));
        });
        element(sums)
    }

    #[inline(always)]
    pub fn assign(to: &mut Fp, from: &Fp, mask: i32) {
        let mut chosen = *vectors(to);
        unrolled!(i in [0 1 2 3] { chosen[i] = v128_bitselect(vectors(from)[i], chosen[i], i32x4_splat(mask)) });
        *to = element(chosen);
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
mod lanes {
    use super::{BITS, Fp, LIMBS, MASK};

    pub fn add(a: i32, b: i32) -> i32 {
        a + b
    }

    pub fn sub(a: i32, b: i32) -> i32 {
        a - b
    }

    pub fn carried(a: &Fp, b: &Fp, combine: impl Fn(i32, i32) -> i32) -> Fp {
        let (mut sum, mut carry) = (Fp::ZERO, 0);
        for place in 0..LIMBS {
            let limb = combine(a.0[place], b.0[place]);
            sum.0[place] = carry + if place < LIMBS - 1 { limb & MASK as i32 } else { limb };
            carry = limb >> BITS;
        }
        sum
    }

    pub fn assign(to: &mut Fp, from: &Fp, mask: i32) {
        to.0.iter_mut().zip(from.0).for_each(|(to, from)| *to ^= mask & (*to ^ from));
    }
}
