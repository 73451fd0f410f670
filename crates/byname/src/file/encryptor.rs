//! Encrypting a file, without I/O.

use alloc::{vec, vec::Vec};
use core::convert::Infallible;

use byname_schemes::random_bytes;

use super::{
    FileKey, Stanza, armor, header,
    payload::{CHUNK_LEN, Chunker, PayloadKey, Run},
};
use crate::{RandomSource, Recipient, Result, aead::TAG_LEN};

/// How to write an encrypted file.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct EncryptOptions {
    armor: bool,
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

    pub(super) fn encoder(self) -> Option<armor::Encoder> {
        self.armor.then(armor::Encoder::default)
    }
}

/// Encrypts data that is in memory, giving a binary age file.
#[cfg(feature = "std")]
pub fn encrypt(recipients: &[Recipient], plaintext: &[u8]) -> Result<Vec<u8>> {
    Ok(Encryptor::new(recipients, EncryptOptions::new())?.encrypt_all(plaintext))
}

/// All of a new file that comes before its first chunk, and the key for its chunks.
pub(super) struct Preamble {
    pub(super) bytes: Vec<u8>,
    pub(super) key: PayloadKey,
}

impl Preamble {
    pub(super) fn for_recipients(
        recipients: &[Recipient],
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Recipient::check_together(recipients)?;
        Self::new(recipients, rng, Recipient::wrap_with_rng)
    }

    pub(super) fn new<R>(
        recipients: &[R],
        rng: &mut dyn RandomSource,
        wrap: impl Fn(&R, &FileKey, &mut dyn RandomSource) -> Result<Stanza>,
    ) -> Result<Self> {
        let (file_key, nonce) = (FileKey(random_bytes(rng)?), random_bytes(rng)?);
        let stanzas = recipients.iter().map(|recipient| wrap(recipient, &file_key, rng));
        let mut bytes = header::write(stanzas, &file_key)?;
        bytes.extend(*nonce);
        Ok(Self { bytes, key: PayloadKey::new(&file_key, &nonce) })
    }
}

/// Encrypts data that arrives in pieces, holding back at most 64 KiB.
#[must_use = "the file is incomplete until `finish` is called"]
pub struct Encryptor {
    chunker: Chunker,
    output: Output,
}

struct Output {
    preamble: Preamble,
    armor: Option<armor::Encoder>,
}

impl Encryptor {
    /// Starts a file for at most 1,024 recipients.
    #[cfg(feature = "std")]
    pub fn new(recipients: &[Recipient], options: EncryptOptions) -> Result<Self> {
        recipients.iter().try_for_each(Recipient::check_obtainable_now)?;
        Self::new_with_rng(recipients, options, &mut crate::OsRandom)
    }

    /// Starts a file with the caller's randomness.
    pub fn new_with_rng(
        recipients: &[Recipient],
        options: EncryptOptions,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Ok(Self::start(Preamble::for_recipients(recipients, rng)?, options))
    }

    pub(super) fn start(preamble: Preamble, options: EncryptOptions) -> Self {
        let output = Output { preamble, armor: options.encoder() };
        Self { chunker: Chunker::new(CHUNK_LEN), output }
    }

    /// How many more bytes of the file will come if `plaintext_len` bytes of plaintext remain. Use
    /// it to reserve memory. It is `None` for an armored file.
    pub fn remaining_len(&self, plaintext_len: u64) -> Option<u64> {
        let len = self.chunker.held_len().checked_add(plaintext_len)?;
        let tags = len.div_ceil(CHUNK_LEN as u64).max(1) * TAG_LEN as u64;
        let overhead = self.output.preamble.bytes.len() as u64 + tags;
        len.checked_add(overhead).filter(|_| self.output.armor.is_none())
    }

    /// Takes the next piece of plaintext, and appends to `file` whatever is ready.
    pub fn update(&mut self, plaintext: &[u8], file: &mut Vec<u8>) {
        let Ok(()) = self.chunker.update::<Infallible>(plaintext, |run| {
            self.output.append(run, file);
            Ok(())
        });
    }

    /// Appends the rest to `file`.
    pub fn finish(mut self, file: &mut Vec<u8>) {
        self.output.append(self.chunker.last(), file);
        if let Some(armor) = self.output.armor {
            armor.finish(file);
        }
    }

    pub(super) fn encrypt_all(mut self, plaintext: &[u8]) -> Vec<u8> {
        let mut file = vec![];
        self.update(plaintext, &mut file);
        self.finish(&mut file);
        file
    }
}

impl Output {
    /// Appends one chunk, after the preamble if it is the first.
    fn append(&mut self, chunk: Run<'_>, file: &mut Vec<u8>) {
        let start = file.len();
        file.append(&mut self.preamble.bytes);
        let chunk_start = file.len();
        // This only makes room, which `resize` would do a byte at a time in a build for size.
        // Growing in between would leave the plaintext behind.
        file.reserve(chunk.bytes.len() + TAG_LEN);
        file.extend_from_slice(chunk.bytes);
        file.extend_from_slice(&[0; TAG_LEN]);
        self.preamble.key.seal(chunk, &mut file[chunk_start..]);
        if let Some(armor) = &mut self.armor {
            armor.update(&file.split_off(start), file);
        }
    }
}

opaque_debug!(Encryptor);
