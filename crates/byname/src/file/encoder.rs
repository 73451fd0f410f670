//! From sealed chunks to a file as it is saved: after its header, and binary or armored.

use alloc::vec::Vec;

use super::{armor, payload::PayloadKey, start::FileStart};

pub(super) struct Encoder {
    /// The header and the nonce, until the first chunk is ready.
    start: Vec<u8>,
    armor: Option<armor::Encoder>,
}

impl Encoder {
    pub(super) fn new(start: FileStart, is_armored: bool) -> (Self, PayloadKey) {
        let FileStart { header: mut start, nonce, key } = start;
        start.extend(nonce);
        (Self { start, armor: is_armored.then(armor::Encoder::default) }, key)
    }

    /// How many more bytes will come for this much of the payload's plaintext, unless they are armored.
    pub(super) fn remaining_len(&self, plaintext_len: u64) -> Option<u64> {
        let len = super::payload::sealed_len(plaintext_len)?;
        len.checked_add(self.start.len() as u64).filter(|_| self.armor.is_none())
    }

    /// Appends the `len` bytes that `seal` writes.
    pub(super) fn append<T>(
        &mut self,
        file: &mut Vec<u8>,
        len: usize,
        seal: impl FnOnce(&mut [u8]) -> T,
    ) -> T {
        let start = file.len();
        file.append(&mut self.start);
        let outcome = seal(super::payload::make_room(file, len));
        if let Some(armor) = &mut self.armor {
            armor.update(&file.split_off(start), file);
        }
        outcome
    }

    /// Gives the bytes to write for `sealed`. They are in `buffer` if they differ.
    #[cfg(feature = "std")]
    pub(super) fn encode<'a>(&mut self, sealed: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        buffer.clear();
        let start = core::mem::take(&mut self.start);
        match &mut self.armor {
            None if start.is_empty() => return sealed,
            None => [&start, sealed].iter().for_each(|bytes| buffer.extend(*bytes)),
            Some(armor) => [&start, sealed].iter().for_each(|bytes| armor.update(bytes, buffer)),
        }
        buffer
    }

    pub(super) fn finish(self, file: &mut Vec<u8>) {
        if let Some(armor) = self.armor {
            armor.finish(file);
        }
    }
}
