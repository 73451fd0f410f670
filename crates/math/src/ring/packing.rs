//! Numbers of a few bits each, in bytes. The first number takes the lowest bits of the first byte.

use crate::{declassify, opaque::settled};

/// Code for one width, in which every shift is a constant. A program has only the widths that it names.
#[derive(Clone, Copy)]
pub struct Packing {
    bits: usize,
    pack: fn(&[i32], &mut [u8]),
    unpack: fn(&[u8], i32, &mut [i32]) -> i32,
}

impl Packing {
    /// For numbers in 0..2^`BITS`, eight of which take `BITS` bytes.
    ///
    /// # Panics
    ///
    /// If that is more than 28.
    pub const fn of<const BITS: usize>() -> Self {
        assert!(BITS <= 28);
        Self { bits: BITS, pack: pack_groups::<BITS>, unpack: unpack_groups::<BITS> }
    }

    /// The width.
    pub const fn bits(&self) -> usize {
        self.bits
    }

    /// The bytes of so many numbers, which must be a multiple of eight.
    pub const fn len_of(&self, count: usize) -> usize {
        count / 8 * self.bits
    }

    /// Writes numbers.
    ///
    /// # Panics
    ///
    /// If the lengths do not fit.
    pub fn pack(&self, numbers: &[i32], bytes: &mut [u8]) {
        assert!(numbers.len() * self.bits == 8 * bytes.len());
        (self.pack)(numbers, bytes);
    }

    /// Reads them.
    pub fn unpack(&self, bytes: &[u8], numbers: &mut [i32]) {
        let _ = self.unpack_below(bytes, i32::MAX, numbers);
    }

    /// Reads them, and tells whether all are below `limit`.
    ///
    /// # Panics
    ///
    /// If the lengths do not fit.
    #[must_use]
    pub fn unpack_below(&self, bytes: &[u8], limit: i32, numbers: &mut [i32]) -> bool {
        assert!(numbers.len() * self.bits == 8 * bytes.len());
        declassify::value((self.unpack)(bytes, limit, numbers) < 0)
    }
}

/// The processor's own, so that no shift needs a carry.
const WORD_BITS: usize = if cfg!(target_arch = "arm") { 32 } else { 64 };
#[cfg(target_arch = "arm")]
type Word = u32;
#[cfg(not(target_arch = "arm"))]
type Word = u64;

/// Eight numbers, and a word to spare.
type Group = [Word; 8 * 28 / WORD_BITS + 2];

/// Repeats a statement for each number of a group, whatever the compiler thinks of loops.
macro_rules! for_each_of_eight {
    ($index:ident => $body:block) => {
        for_each_of_eight!($index => $body; 0 1 2 3 4 5 6 7)
    };
    ($index:ident => $body:block; $($value:literal)+) => {
        $({ let $index: usize = $value; $body })+
    };
}

fn pack_groups<const BITS: usize>(numbers: &[i32], bytes: &mut [u8]) {
    for (numbers, bytes) in numbers.as_chunks::<8>().0.iter().zip(bytes.as_chunks_mut::<BITS>().0) {
        let mut words: Group = [0; _];
        for_each_of_eight!(index => {
            debug_assert!(numbers[index] >> BITS == 0);
            let (word, shift) = (index * BITS / WORD_BITS, index * BITS % WORD_BITS);
            let number = Word::from(numbers[index] as u32);
            words[word] |= number << shift;
            if shift + BITS > WORD_BITS {
                words[word + 1] |= number >> 1 >> (WORD_BITS - 1 - shift);
            }
        });
        for_each_of_eight!(word => {
            if let Some(bytes) = bytes.chunks_mut(WORD_BITS / 8).nth(word) {
                bytes.copy_from_slice(&words[word].to_le_bytes()[..bytes.len()]);
            }
        });
    }
}

/// The result is negative if every number is below `limit`.
fn unpack_groups<const BITS: usize>(bytes: &[u8], limit: i32, numbers: &mut [i32]) -> i32 {
    // Saying so spares a division, for which Cortex-M0 has no instruction.
    let (bytes, mut signs) = (&bytes[..numbers.len() / 8 * BITS], -1);
    for (bytes, numbers) in bytes.as_chunks::<BITS>().0.iter().zip(numbers.as_chunks_mut::<8>().0) {
        let word = |word: usize| {
            let (bytes, mut whole) = (&bytes[word * WORD_BITS / 8..], [0; WORD_BITS / 8]);
            let len = bytes.len().min(whole.len());
            whole[..len].copy_from_slice(&bytes[..len]);
            Word::from_le_bytes(whole)
        };
        for_each_of_eight!(index => {
            let (first, shift) = (index * BITS / WORD_BITS, index * BITS % WORD_BITS);
            let mut number = word(first) >> shift;
            if shift + BITS > WORD_BITS {
                number |= word(first + 1) << 1 << (WORD_BITS - 1 - shift);
            }
            numbers[index] = number as i32 & ((1 << BITS) - 1);
            signs = settled(signs & (numbers[index] - limit));
        });
    }
    signs
}
