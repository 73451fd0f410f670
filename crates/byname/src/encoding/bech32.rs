//! Bech32 (BIP 173) without its length limit, as age uses it.
//!
//! The data can be a secret key, so no symbol decides a branch or an address. The `bech32` crate
//! looks each one up in a table.

use alloc::{string::String, vec::Vec};
use core::{hint::black_box, iter};

use byname_schemes::declassify;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

const ALPHABET: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const NUMBERS: [u8; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
    26, 27, 28, 29, 30, 31,
];
const GENERATORS: [u32; 5] = [0x3b6a_57b2, 0x2650_8e6d, 0x1ea1_19fa, 0x3d42_33dd, 0x2a14_62b3];
const CHECKSUM_SYMBOLS: usize = 6;

/// A human-readable part with its separator, in the case in which it is written.
#[derive(Clone, Copy)]
pub(crate) struct Prefix(&'static str);

impl Prefix {
    pub(crate) const KEY: Self = Self("AGE-PLUGIN-BYNAME-1");
    pub(crate) const RECIPIENT: Self = Self("age1byname1");
    pub(crate) const X25519_KEY: Self = Self("AGE-SECRET-KEY-1");
    pub(crate) const X25519_RECIPIENT: Self = Self("age1");
    pub(crate) const POST_QUANTUM_KEY: Self = Self("AGE-SECRET-KEY-PQ-1");
    pub(crate) const POST_QUANTUM_RECIPIENT: Self = Self("age1pq1");

    /// Whether `text` looks like a secret key of age or of any plugin.
    pub(crate) fn is_any_secret(text: &str) -> bool {
        Self("AGE-SECRET-KEY-").begins(text) || Self("AGE-PLUGIN-").begins(text)
    }

    /// Whether `text` looks like a recipient of age or of any plugin, even a damaged one.
    pub(crate) fn is_any_recipient(text: &str) -> bool {
        let is_long = |part: &str| part.bytes().take_while(u8::is_ascii_alphanumeric).count() >= 32;
        // A plugin's name can have a hyphen.
        let data = || text.split_whitespace().next()?.rsplit_once('1').map(|(_, data)| data);
        Self::RECIPIENT.begins(text)
            || (Self::X25519_RECIPIENT.begins(text)
                && (is_long(text) || data().is_some_and(is_long)))
    }

    pub(crate) fn begins(self, text: &str) -> bool {
        text.get(..self.0.len()).is_some_and(|start| start.eq_ignore_ascii_case(self.0))
    }

    pub(crate) fn encoded_len(self, data_len: usize) -> usize {
        self.0.len() + (8 * data_len).div_ceil(5) + CHECKSUM_SYMBOLS
    }

    pub(crate) fn encode(self, data: &[u8]) -> Zeroizing<String> {
        let alphabet = alphabet_like(self.0);
        let mut checksum = self.start_checksum();
        let mut text = Zeroizing::new(String::with_capacity(self.encoded_len(data.len())));
        text.push_str(self.0);
        let mut push = |symbol: u8| {
            let character = translate(symbol, &NUMBERS, &alphabet).wrapping_sub(1);
            // The mask lets the compiler drop its test for a longer UTF-8 sequence.
            text.push(char::from(character & 0x7f));
        };

        for index in 0..(8 * data.len()).div_ceil(5) {
            let byte = |offset: usize| data.get(5 * index / 8 + offset).copied().unwrap_or(0);
            let symbol =
                low_symbol(u32::from_be_bytes([0, 0, byte(0), byte(1)]) >> (11 - 5 * index % 8));
            checksum = step(checksum, symbol);
            push(symbol);
        }
        let checksum = iter::repeat_n(0, CHECKSUM_SYMBOLS).fold(checksum, step) ^ 1;
        (0..CHECKSUM_SYMBOLS).rev().for_each(|index| push(low_symbol(checksum >> (5 * index))));
        text
    }

    /// The data, if `text` has this prefix, one case throughout, zero padding and a good checksum.
    pub(crate) fn decode(self, text: &str) -> Option<Zeroizing<Vec<u8>>> {
        let (prefix, characters) = text.split_at_checked(self.0.len())?;
        if prefix != self.0.to_ascii_lowercase() && prefix != self.0.to_ascii_uppercase() {
            return None;
        }
        let alphabet = alphabet_like(prefix);
        let data_symbols = characters.len().checked_sub(CHECKSUM_SYMBOLS)?;

        let mut data = Zeroizing::new(Vec::with_capacity(5 * data_symbols / 8));
        let (mut checksum, mut all_bits) = (self.start_checksum(), 0);
        let (mut pending, mut pending_bits) = (0u32, 0);
        for (index, character) in characters.bytes().enumerate() {
            let symbol = translate(character, &alphabet, &NUMBERS).wrapping_sub(1);
            all_bits |= symbol;
            checksum = step(checksum, symbol);
            if index < data_symbols {
                (pending, pending_bits) = (pending << 5 | u32::from(symbol), pending_bits + 5);
                if pending_bits >= 8 {
                    pending_bits -= 8;
                    data.push((pending >> pending_bits).to_le_bytes()[0]);
                }
            }
        }
        let valid = (all_bits >> 5).ct_eq(&0)
            & checksum.ct_eq(&1)
            & (pending & ((1 << pending_bits) - 1)).ct_eq(&0);
        (pending_bits < 5 && declassify::verdict(valid)).then_some(data)
    }

    fn start_checksum(self) -> u32 {
        let part = self.0[..self.0.len() - 1].bytes().map(|byte| byte.to_ascii_lowercase());
        let high = part.clone().map(|byte| byte >> 5);
        high.chain([0]).chain(part.map(|byte| byte & 31)).fold(1, step)
    }
}

/// One more than the entry of `to` at the place of `value` in `from`, or else 0. It is arithmetic that
/// compilers turn into vectors: `subtle`'s barriers would be most of the time that a long key file takes.
fn translate(value: u8, from: &[u8; 32], to: &[u8; 32]) -> u8 {
    let is_value = |entry: u8| u16::from(entry ^ value).wrapping_sub(1).to_be_bytes()[0];
    let masks = black_box(from.map(is_value));
    masks.iter().zip(to).fold(0, |found, (mask, entry)| found | mask & entry.wrapping_add(1))
}

fn alphabet_like(prefix: &str) -> [u8; 32] {
    let is_upper = prefix.starts_with('A');
    ALPHABET.map(|letter| if is_upper { letter.to_ascii_uppercase() } else { letter })
}

fn low_symbol(bits: u32) -> u8 {
    bits.to_le_bytes()[0] & 31
}

/// One step of the checksum's polynomial division.
fn step(checksum: u32, symbol: u8) -> u32 {
    let mut next = (checksum & 0x1ff_ffff) << 5 ^ u32::from(symbol);
    let masks = black_box([25, 26, 27, 28, 29].map(|bit| (checksum >> bit & 1_u32).wrapping_neg()));
    for (mask, generator) in masks.iter().zip(GENERATORS) {
        next ^= generator & mask;
    }
    next
}

#[cfg(test)]
mod tests {
    use std::{format, vec::Vec};

    use ::bech32::{Bech32, Hrp};

    use super::Prefix;

    #[test]
    fn agrees_with_the_bech32_crate() {
        for len in 0..300 {
            let data: Vec<u8> = (0..=255).cycle().step_by(37).skip(len).take(len).collect();
            let upper =
                ::bech32::encode_upper::<Bech32>(Hrp::parse("age-plugin-byname-").unwrap(), &data);
            let lower = ::bech32::encode::<Bech32>(Hrp::parse("age1byname").unwrap(), &data);
            for (prefix, text) in
                [(Prefix::KEY, upper.unwrap()), (Prefix::RECIPIENT, lower.unwrap())]
            {
                assert_eq!(*prefix.encode(&data), text);
                assert_eq!(prefix.encoded_len(len), text.len());
                assert_eq!(*prefix.decode(&text.to_lowercase()).unwrap(), data);
                assert_eq!(*prefix.decode(&text.to_uppercase()).unwrap(), data);
            }
        }
    }

    #[test]
    fn any_other_character_or_length_is_refused() {
        let text = Prefix::KEY.encode(b"secret");
        for index in 0..text.len() {
            assert!(Prefix::KEY.decode(&text[..index]).is_none());
            for other in ('\0'..='\u{100}').filter(|&other| !text[index..].starts_with(other)) {
                let changed = format!("{}{other}{}", &text[..index], &text[index + 1..]);
                assert!(Prefix::KEY.decode(&changed).is_none());
            }
        }
    }

    #[test]
    fn padding_must_be_short_and_zero() {
        use ::bech32::{Fe32, Fe32IterExt};
        let decode = |symbols: &[Fe32]| {
            let hrp = Hrp::parse("age").unwrap();
            let text: std::string::String =
                symbols.iter().copied().with_checksum::<Bech32>(&hrp).chars().collect();
            Prefix::X25519_RECIPIENT.decode(&text).map(|data| data.to_vec())
        };
        assert_eq!(decode(&[Fe32::Q, Fe32::Q]), Some([0].into()));
        assert_eq!(decode(&[Fe32::Q, Fe32::P]), None);
        assert_eq!(decode(&[Fe32::Q, Fe32::Q, Fe32::Q]), None);
    }
}
