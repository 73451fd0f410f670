//! Long integers as little-endian words of 32 bits, for processors that have no longer ones.

mod kernel;
mod montgomery;
#[cfg(umaal)]
mod umaal;

pub use kernel::{add_words, combine, mul_add_row, mul_add_small, product};
pub use montgomery::Modulus;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
#[cfg(umaal)]
pub use umaal::product_25519;

/// A constant, from exactly 8·`N` lower-case digits.
pub const fn hex<const N: usize>(text: &str) -> [u32; N] {
    let (digits, mut words, mut place) = (text.as_bytes(), [0; N], 0);
    assert!(digits.len() == 8 * N);
    while place < digits.len() {
        let digit = digits[digits.len() - 1 - place];
        let value = if digit < b'a' { digit - b'0' } else { digit - b'a' + 10 };
        words[place / 8] |= (value as u32) << (4 * (place % 8));
        place += 1;
    }
    words
}

pub fn from_le_bytes<const N: usize>(bytes: &[u8]) -> [u32; N] {
    core::array::from_fn(|place| u32::from_le_bytes(bytes.as_chunks().0[place]))
}

pub fn write_le_bytes(words: &[u32], bytes: &mut [u8]) {
    for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
}

/// Adds `term` and `carry` to `sum`, and gives the carry.
#[inline]
pub fn add(sum: &mut [u32], term: &[u32], mut carry: u32) -> u32 {
    for (sum, &term) in sum.iter_mut().zip(term) {
        (*sum, carry) = add_words(*sum, term, carry);
    }
    carry
}

/// a − b, and whether that is negative.
pub fn sub<const N: usize>(a: &[u32; N], b: &[u32; N]) -> ([u32; N], Choice) {
    let mut difference = b.map(|word| !word);
    let carry = add(&mut difference, a, 1);
    (difference, carry.ct_eq(&0))
}

/// Subtracts `modulus` unless `value` is below it.
pub fn reduce_once<const N: usize>(mut value: [u32; N], modulus: &[u32; N]) -> [u32; N] {
    let (less, is_below) = sub(&value, modulus);
    assign(&mut value, &less, !is_below);
    value
}

#[inline]
pub fn assign<T: ConditionallySelectable>(to: &mut [T], from: &[T], choice: Choice) {
    for (to, from) in to.iter_mut().zip(from) {
        to.conditional_assign(from, choice);
    }
}

pub fn is_zero(words: &[u32]) -> Choice {
    words.iter().fold(0, |all, word| all | word).ct_eq(&0)
}
