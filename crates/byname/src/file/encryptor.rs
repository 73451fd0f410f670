//! Encrypting a file, without I/O.

use alloc::{vec, vec::Vec};
use core::convert::Infallible;

use super::{
    encoder::Encoder,
    header,
    payload::{CHUNK_LEN, Chunker, PayloadKey, Run},
    start::{FileStart, HeaderWriter},
};
use crate::{RandomSource, Recipient, Result, aead::TAG_LEN};

/// How to write an encrypted file.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct EncryptOptions {
    pub(super) armor: bool,
}

impl EncryptOptions {
    /// The most recipients of one file.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// let kim = Recipient::new(authority.public_params(), &"kim".parse()?)?;
    /// let too_many = vec![kim; EncryptOptions::MAX_RECIPIENTS + 1];
    /// assert_eq!(byname::encrypt(&too_many, b"hello").unwrap_err().kind(), ErrorKind::TooLarge);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub const MAX_RECIPIENTS: usize = header::MAX_STANZAS;

    /// The default: a binary file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to write text, which is a third longer.
    pub fn armor(self, armor: bool) -> Self {
        Self { armor }
    }
}

/// Encrypts data that is in memory, giving a binary age file.
#[cfg(feature = "std")]
pub fn encrypt(recipients: &[Recipient], plaintext: &[u8]) -> Result<Vec<u8>> {
    Ok(Encryptor::new(recipients, EncryptOptions::new())?.encrypt_all(plaintext))
}

/// Encrypts data that arrives in pieces, holding back at most 64 KiB.
#[must_use = "the file is incomplete until `finish` is called"]
pub struct Encryptor {
    chunker: Chunker,
    key: PayloadKey,
    encoder: Encoder,
}

impl Encryptor {
    /// Starts a file for at most 1,024 recipients.
    #[cfg(feature = "std")]
    pub fn new(recipients: &[Recipient], options: EncryptOptions) -> Result<Self> {
        Ok(Self::start(FileStart::on_every_core(recipients, false)?, options))
    }

    /// Starts a file with the caller's randomness.
    pub fn new_with_rng(
        recipients: &[Recipient],
        options: EncryptOptions,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Self::with_header(HeaderWriter::new(recipients.into(), rng)?, options, rng)
    }

    /// Starts a file with this header, and wraps its key for the recipients that remain.
    pub fn with_header(
        header: HeaderWriter,
        options: EncryptOptions,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Ok(Self::start(header.finish(false, rng)?, options))
    }

    pub(super) fn start(start: FileStart, options: EncryptOptions) -> Self {
        let (encoder, key) = Encoder::new(start, options.armor);
        Self { chunker: Chunker::new(CHUNK_LEN), key, encoder }
    }

    /// How many more bytes of the file will come if `plaintext_len` bytes of plaintext remain. Use
    /// it to reserve memory. It is `None` for an armored file.
    pub fn remaining_len(&self, plaintext_len: u64) -> Option<u64> {
        self.encoder.remaining_len(self.chunker.held_len().checked_add(plaintext_len)?)
    }

    /// Takes the next piece of plaintext, and appends to `file` whatever is ready.
    pub fn update(&mut self, plaintext: &[u8], file: &mut Vec<u8>) {
        let Ok(()) = self.chunker.update::<Infallible>(plaintext, |run| {
            append_chunk(&self.key, &mut self.encoder, run, file);
            Ok(())
        });
    }

    /// Appends the rest to `file`.
    pub fn finish(mut self, file: &mut Vec<u8>) {
        append_chunk(&self.key, &mut self.encoder, self.chunker.last(), file);
        self.encoder.finish(file);
    }

    pub(super) fn encrypt_all(mut self, plaintext: &[u8]) -> Vec<u8> {
        let mut file = vec![];
        self.update(plaintext, &mut file);
        self.finish(&mut file);
        file
    }
}

fn append_chunk(key: &PayloadKey, encoder: &mut Encoder, chunk: Run<'_>, file: &mut Vec<u8>) {
    encoder.append(file, chunk.bytes.len() + TAG_LEN, |sealed| key.seal(chunk, sealed));
}

opaque_debug!(Encryptor);
