//! The payload: STREAM over chunks of 64 KiB.
//!
//! A chunk's nonce comes from its place alone, so any run of chunks can be done on any core.

use alloc::vec::Vec;

use super::{FileKey, file_key::derive_key};
use crate::{
    Result,
    aead::{ChaCha, Nonce, TAG_LEN},
};

pub(super) const CHUNK_LEN: usize = 64 * 1024;
pub(super) const SEALED_CHUNK_LEN: usize = CHUNK_LEN + TAG_LEN;

/// Stands between the header and the first chunk.
pub(super) type PayloadNonce = [u8; 16];

/// The length of a payload's chunks, which hold `plaintext_len` bytes.
pub(super) fn sealed_len(plaintext_len: u64) -> Option<u64> {
    plaintext_len.checked_add(plaintext_len.div_ceil(CHUNK_LEN as u64).max(1) * TAG_LEN as u64)
}

/// Appends `len` zeros. `resize` would write them a byte at a time in a build for size.
pub(super) fn make_room(bytes: &mut Vec<u8>, len: usize) -> &mut [u8] {
    let start = bytes.len();
    bytes.reserve(len);
    for done in (0..len).step_by(512) {
        bytes.extend_from_slice(&[0; 512][..(len - done).min(512)]);
    }
    &mut bytes[start..]
}

/// Plaintext that must not outgrow its capacity. It is wiped on drop, many times as fast as by `Zeroizing`.
pub(super) struct Buffer(pub(super) Vec<u8>);

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.fill(0);
        zeroize::optimization_barrier(self.0.as_slice());
    }
}

/// Some consecutive chunks. All are whole, except that the file's last may be shorter.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) first_index: u64,
    pub(super) bytes: &'a [u8],
    pub(super) ends_file: bool,
}

impl<'a> Run<'a> {
    /// Each chunk's index, its bytes, and whether it ends the file. An empty run is one chunk.
    fn chunks(self, chunk_len: usize) -> impl Iterator<Item = (u64, &'a [u8], bool)> {
        let count = self.bytes.len().div_ceil(chunk_len).max(1);
        (self.first_index..).zip(0..count).map(move |(index, place)| {
            let rest = &self.bytes[place * chunk_len..];
            (index, &rest[..rest.len().min(chunk_len)], self.ends_file && place + 1 == count)
        })
    }
}

pub(super) struct PayloadKey(ChaCha);

impl PayloadKey {
    pub(super) fn new(file_key: &FileKey, nonce: &PayloadNonce) -> Self {
        Self(ChaCha::new(&derive_key(file_key.expose_secret(), nonce, "payload")))
    }

    /// Returns the bytes written to `output`.
    pub(super) fn seal(&self, run: Run<'_>, output: &mut [u8]) -> usize {
        let mut written = 0;
        for (index, chunk, is_last) in run.chunks(CHUNK_LEN) {
            let sealed = &mut output[written..][..chunk.len() + TAG_LEN];
            self.0.seal(nonce(index, is_last), &[], chunk, sealed);
            written += sealed.len();
        }
        written
    }

    /// Returns the bytes written to `output`, which are authentic even if a failure follows them.
    pub(super) fn open(&self, run: Run<'_>, output: &mut [u8]) -> (usize, Result<()>) {
        let mut written = 0;
        for (index, chunk, is_last) in run.chunks(SEALED_CHUNK_LEN) {
            let plaintext = &mut output[written..][..chunk.len().saturating_sub(TAG_LEN)];
            // Only an empty file may end with an empty chunk.
            let may_be_last = index == 0 || !plaintext.is_empty();
            let mut opens_as = |last| self.0.open(nonce(index, last), &[], chunk, plaintext);
            if may_be_last && opens_as(is_last) {
                written += plaintext.len();
            } else if chunk.len() == SEALED_CHUNK_LEN && opens_as(!is_last) {
                let fault = if is_last { "is cut short" } else { "has more bytes after its end" };
                return (written + CHUNK_LEN, Err(error!(DecryptionFailed, "the file {fault}")));
            } else {
                let fault =
                    if is_last { "was changed, cut short or extended" } else { "was changed" };
                let offset = index * CHUNK_LEN as u64;
                let failure = error!(
                    DecryptionFailed,
                    "the file {fault}: decryption failed after {offset} bytes"
                );
                return (written, Err(failure));
            }
        }
        (written, Ok(()))
    }

    /// Opens a run and seals it under `new`. The plaintext passes through `output`, which needs
    /// room for one more chunk.
    #[cfg(feature = "std")]
    pub(super) fn reseal(
        &self,
        new: &Self,
        run: Run<'_>,
        output: &mut [u8],
    ) -> (usize, Result<()>) {
        let (output, plaintext) = output.split_at_mut(output.len() - CHUNK_LEN);
        let mut written = 0;
        for (first_index, bytes, ends_file) in run.chunks(SEALED_CHUNK_LEN) {
            let chunk = Run { first_index, bytes, ends_file };
            written += match self.open(chunk, plaintext) {
                (len, Ok(())) => {
                    new.seal(Run { bytes: &plaintext[..len], ..chunk }, &mut output[written..])
                }
                (_, failure) => return (0, failure),
            };
        }
        (written, Ok(()))
    }
}

fn nonce(index: u64, is_last: bool) -> Nonce {
    let mut nonce = Nonce::default();
    nonce[3..11].copy_from_slice(&index.to_be_bytes());
    nonce[11] = is_last.into();
    nonce
}

/// Cuts input into chunks. A whole chunk is held back until it is known not to be the last.
pub(super) struct Chunker {
    pub(super) chunk_len: usize,
    next_index: u64,
    /// As long as the most that it has held, so that all of that is wiped.
    buffer: Buffer,
    held_len: usize,
}

impl Chunker {
    pub(super) fn new(chunk_len: usize) -> Self {
        Self {
            chunk_len,
            next_index: 0,
            buffer: Buffer(Vec::with_capacity(chunk_len)),
            held_len: 0,
        }
    }

    /// Passes on each chunk that more input follows.
    pub(super) fn update<E>(
        &mut self,
        mut input: &[u8],
        mut process: impl FnMut(Run<'_>) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        while self.held_len + input.len() > self.chunk_len {
            let (taken, rest) = input.split_at(self.chunk_len - self.held_len);
            // A chunk that arrives whole needs no copy.
            let bytes = if self.held_len == 0 {
                taken
            } else {
                self.hold(taken);
                &self.buffer.0
            };
            process(Run { first_index: self.next_index, bytes, ends_file: false })?;
            self.pass();
            input = rest;
        }
        self.hold(input);
        Ok(())
    }

    #[cfg(feature = "std")]
    pub(super) fn hold_only(&mut self, bytes: &[u8]) {
        self.held_len = 0;
        self.hold(bytes);
    }

    /// There must be room in the current chunk.
    pub(super) fn hold(&mut self, bytes: &[u8]) {
        let used = &mut self.buffer.0[self.held_len..];
        let (overwriting, extending) = bytes.split_at(bytes.len().min(used.len()));
        used[..overwriting.len()].copy_from_slice(overwriting);
        self.buffer.0.extend_from_slice(extending);
        self.held_len += bytes.len();
    }

    /// Goes on to the next chunk.
    pub(super) fn pass(&mut self) {
        (self.held_len, self.next_index) = (0, self.next_index + 1);
    }

    pub(super) fn held_len(&self) -> u64 {
        self.held_len as u64
    }

    pub(super) fn last(&self) -> Run<'_> {
        let bytes = &self.buffer.0[..self.held_len];
        Run { first_index: self.next_index, bytes, ends_file: true }
    }
}
