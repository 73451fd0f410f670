//! The vector code, one word at a time.

use super::{Backend, Lanes, Operation, Ring};
use crate::{opaque::sign_mask, ring::transform};

/// For any target.
#[derive(Clone, Copy)]
pub struct Portable;

impl Backend for Portable {
    fn run(ring: &Ring, operation: Operation<'_>, words: &mut [i32]) {
        transform::run(Self, ring, operation, words);
    }
}

impl Lanes for Portable {
    type Vector = i32;

    const COUNT: usize = 1;

    #[inline(always)]
    fn load(self, words: &[i32]) -> i32 {
        words[0]
    }

    #[inline(always)]
    fn store(self, word: i32, words: &mut [i32]) {
        words[0] = word;
    }

    /// Nothing that is added overflows, which a debug build checks.
    #[inline(always)]
    fn add(self, a: i32, b: i32) -> i32 {
        a + b
    }

    #[inline(always)]
    fn sub(self, a: i32, b: i32) -> i32 {
        a.wrapping_sub(b)
    }

    #[inline(always)]
    fn mul_low(self, a: i32, b: i32) -> i32 {
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn mul_high(self, a: i32, b: i32) -> i32 {
        ((i64::from(a) * i64::from(b)) >> 32) as i32
    }

    #[inline(always)]
    fn add_if_negative(self, a: i32, q: i32) -> i32 {
        a + (sign_mask(a) & q)
    }

    #[inline(always)]
    fn zip(self, pair: [i32; 2]) -> [i32; 2] {
        pair
    }

    #[inline(always)]
    fn unzip(self, pair: [i32; 2]) -> [i32; 2] {
        pair
    }
}
