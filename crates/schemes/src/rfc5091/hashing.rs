//! The hash functions of RFC 5091, §4.1 and §4.2.

use alloc::vec;

use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512, digest::FixedOutputReset};
use zeroize::Zeroizing;

use super::Level;
use crate::SecretBytes;

/// The output of a level's hash function. It is wiped on drop.
pub(super) struct Hash {
    bytes: Zeroizing<[u8; 64]>,
    len: usize,
}

impl core::ops::Deref for Hash {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl Hash {
    fn zero(level: Level) -> Self {
        Self { bytes: Zeroizing::new([0; 64]), len: hash_len(level) }
    }

    /// `hashfcn` of some strings, joined.
    pub(super) fn of<'a>(level: Level, parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hash = Self::zero(level);
        let (parts, output) = (parts.into_iter(), &mut hash.bytes[..hash.len]);
        match level {
            Level::Bits512 => digest::<Sha1>(parts, output),
            Level::Bits1024 => digest::<Sha224>(parts, output),
            Level::Bits1536 => digest::<Sha256>(parts, output),
            Level::Bits3840 => digest::<Sha384>(parts, output),
            Level::Bits7680 => digest::<Sha512>(parts, output),
        }
        hash
    }
}

/// The state is never moved, as that would leave a copy of a secret that is not wiped.
fn digest<'a, D: Digest + FixedOutputReset>(
    parts: impl Iterator<Item = &'a [u8]>,
    output: &mut [u8],
) {
    let output = output.try_into().expect("a level's hash is as long as its q");
    let mut state = D::new();
    parts.for_each(|part| Digest::update(&mut state, part));
    Digest::finalize_into_reset(&mut state, output);
}

pub(super) fn hash_len(level: Level) -> usize {
    level.order_bits() / 8
}

/// `HashToRange` of some strings, joined, before its reduction modulo n.
pub(super) fn hash_to_range(level: Level, parts: &[&[u8]]) -> SecretBytes {
    let next =
        |previous: &Hash| Hash::of(level, [&**previous].into_iter().chain(parts.iter().copied()));
    let first = next(&Hash::zero(level));
    [&*first, &*next(&first)].concat().into()
}

/// `data` ⊕ `HashBytes`(|`data`|, `seed`). The RFC's limit on the length is an error of its text.
pub(super) fn apply_hash_bytes(level: Level, seed: &[u8], data: &[u8]) -> SecretBytes {
    let (key, mut chain) = (Hash::of(level, [seed]), Hash::zero(level));
    let mut output = Zeroizing::new(vec![0; data.len()]);
    for (output, data) in output.chunks_mut(key.len).zip(data.chunks(key.len)) {
        chain = Hash::of(level, [&*chain]);
        xor(output, data, &Hash::of(level, [&*chain, &*key]));
    }
    output
}

pub(super) fn xor(output: &mut [u8], a: &[u8], b: &[u8]) {
    output.iter_mut().zip(a.iter().zip(b)).for_each(|(output, (a, b))| *output = a ^ b);
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    #[test]
    fn hash_to_range_matches_section_7_2() {
        let wide = super::hash_to_range(
            super::Level::Bits512,
            &[b"This ASCII string without null-terminator"],
        );
        let n = BigUint::parse_bytes(b"ffffffffffffffffffffefffffffffffffffffff", 16).unwrap();
        assert_eq!(
            (BigUint::from_bytes_be(&wide) % n).to_str_radix(16),
            "79317c1610c1fc018e9c53d89d59c108cd518608"
        );
    }
}
