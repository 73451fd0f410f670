//! Decrypting a file, without I/O. Each state consumes itself and gives the next.

use alloc::{boxed::Box, vec::Vec};
use core::mem;

use zeroize::Zeroizing;

use super::{
    FileKey, Header,
    decoder::{Decoder, TextAround},
    header::Parser,
    payload::{Chunker, PayloadKey, PayloadNonce, Run, SEALED_CHUNK_LEN, make_room},
};
use crate::{Keys, Result, aead::TAG_LEN};

/// Decrypts a file that is in memory, binary or armored. A signed file needs
/// [`decrypt_signed`](crate::decrypt_signed).
pub fn decrypt<'k>(keys: impl Into<Keys<'k>>, file: &[u8]) -> Result<Vec<u8>> {
    Ok(mem::take(&mut *decrypt_into(HeaderReader::new(), keys.into(), file)?))
}

pub(super) fn decrypt_into(
    reader: HeaderReader,
    keys: Keys<'_>,
    mut file: &[u8],
) -> Result<Zeroizing<Vec<u8>>> {
    // Growing would leave copies of a secret behind.
    let mut plaintext = Zeroizing::new(Vec::with_capacity(file.len()));
    let locked = LockedFile::read(reader, &mut file)?;
    let file_key = locked.header().file_key(keys)?;
    let mut decryptor = locked.unlock(&file_key)?;
    file.chunks(SEALED_CHUNK_LEN).try_for_each(|piece| decryptor.update(piece, &mut plaintext))?;
    decryptor.finish(&mut plaintext)?;
    Ok(plaintext)
}

/// Reads a file, binary or armored, up to the end of its header. Of a signed file it also reads the first
/// 64 KiB of the payload, which name the sender.
#[must_use]
pub struct HeaderReader(Box<Reading>);

struct Reading {
    decoder: Decoder,
    parser: Parser,
    header: Option<Header>,
    /// Decoded bytes that the parser has not taken.
    pending: Vec<u8>,
}

/// How far a [`HeaderReader`] has come.
#[derive(Debug)]
#[must_use]
pub enum HeaderProgress {
    /// The header is incomplete. Give the reader the next piece, or [finish](HeaderReader::finish)
    /// it.
    NeedsMore(HeaderReader),
    /// The header is complete. Later pieces go to the [`Decryptor`].
    Done(LockedFile),
}

impl HeaderReader {
    /// Starts at the first byte of a file. Armor must be exactly as age specifies.
    pub fn new() -> Self {
        Self::with(Decoder::new(false))
    }

    /// [`new`](Self::new) for a file that a person supplies. Its armor may be quoted, indented or wrapped
    /// anew, and may have other text around it, of which at most 64 KiB come first.
    pub fn pasted() -> Self {
        Self::with(Decoder::new(true))
    }

    fn with(decoder: Decoder) -> Self {
        let parser = Parser::default();
        Self(Box::new(Reading { decoder, parser, header: None, pending: Vec::new() }))
    }

    /// Takes the next piece of the file.
    pub fn update(mut self, piece: &[u8]) -> Result<HeaderProgress> {
        self.0.decoder.update(piece, &mut self.0.pending)?;
        self.advance(false)
    }

    /// Call this when the file has ended.
    pub fn finish(mut self) -> Result<LockedFile> {
        self.0.decoder.finish(&mut self.0.pending)?;
        match self.advance(true)? {
            HeaderProgress::Done(locked) => Ok(locked),
            HeaderProgress::NeedsMore(_) => {
                Err(error!(InvalidHeader, "the file is cut short within its header"))
            }
        }
    }

    fn advance(mut self, has_ended: bool) -> Result<HeaderProgress> {
        let state = &mut *self.0;
        if state.header.is_none() {
            let mut rest = &state.pending[..];
            state.header = state.parser.update(&mut rest)?;
            state.pending = rest.to_vec();
        }
        let needs_chunk = !has_ended && state.header.as_ref().is_some_and(Header::is_signed);
        let start = state.pending.split_first_chunk();
        let Some((&nonce, rest)) = start.filter(|it| !needs_chunk || it.1.len() > SEALED_CHUNK_LEN)
        else {
            return Ok(HeaderProgress::NeedsMore(self));
        };
        let pending = rest.to_vec();
        Ok(match state.header.take() {
            Some(header) => {
                HeaderProgress::Done(LockedFile { header, nonce, decoder: self.0.decoder, pending })
            }
            None => HeaderProgress::NeedsMore(self),
        })
    }
}

impl Default for HeaderReader {
    fn default() -> Self {
        Self::new()
    }
}

/// A file whose header has been read, and whose key is still to be found.
pub struct LockedFile {
    header: Header,
    nonce: PayloadNonce,
    decoder: Decoder,
    /// Decoded bytes of the payload that came with the header.
    pending: Vec<u8>,
}

impl LockedFile {
    /// Takes the header, and perhaps some more, off the front of a file that is in memory.
    pub(super) fn read(mut reader: HeaderReader, file: &mut &[u8]) -> Result<Self> {
        for piece in file.chunks(SEALED_CHUNK_LEN) {
            *file = &file[piece.len()..];
            match reader.update(piece)? {
                HeaderProgress::NeedsMore(next) => reader = next,
                HeaderProgress::Done(locked) => return Ok(locked),
            }
        }
        reader.finish()
    }

    /// The header, which lists the recipients and finds the file key.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether the file is armored text.
    pub fn is_armored(&self) -> bool {
        matches!(self.decoder, Decoder::Armored(_))
    }

    /// Tells, now or after decrypting, whether the armor has other text around it.
    pub fn text_around(&self) -> TextAround {
        match &self.decoder {
            Decoder::Armored(armored) => armored.text_around.clone(),
            _ => TextAround::default(),
        }
    }

    /// Authenticates the header with the key from [`Header::file_key`]. A signed file needs
    /// [`unlock_signed`](Self::unlock_signed).
    pub fn unlock(self, file_key: &FileKey) -> Result<Decryptor> {
        let (key, decoder, pending) = self.authenticate(file_key, false)?;
        Ok(Decryptor { key, payload: Payload::new(decoder, pending, SEALED_CHUNK_LEN) })
    }

    /// The payload's key, its decoder, and its bytes that came with the header.
    pub(super) fn authenticate(
        self,
        file_key: &FileKey,
        must_be_signed: bool,
    ) -> Result<(PayloadKey, Decoder, Vec<u8>)> {
        self.header.authenticate(file_key)?;
        match (self.header.is_signed(), must_be_signed) {
            (true, false) => Err(error!(
                SignedFile,
                "the file is signed, and opens only with its sender's authority, or as unverified"
            )),
            (false, true) => {
                Err(error!(Unsigned, "the file is not signed, so anyone may have sent it"))
            }
            _ => Ok((PayloadKey::new(file_key, &self.nonce), self.decoder, self.pending)),
        }
    }
}

/// Decrypts the rest of a file as it arrives.
///
/// All output is authentic, but only [`finish`](Self::finish) shows that the output is complete.
///
/// ```
/// use byname::file::{Encryptor, HeaderProgress, HeaderReader};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// # let kim = Recipient::new(authority.public_params(), key.identity())?;
///
/// let (data, mut file) = (vec![7; 100_000], Vec::new());
/// let mut encryptor = Encryptor::new_with_rng(&[kim], EncryptOptions::new(), &mut OsRandom)?;
/// let file_len = encryptor.remaining_len(100_000);
/// encryptor.update(&data, &mut file);
/// encryptor.finish(&mut file);
/// assert_eq!(file_len, Some(file.len() as u64));
///
/// let (start, rest) = file.split_at(1000);
/// let HeaderProgress::Done(locked) = HeaderReader::new().update(start)? else { panic!() };
/// assert!(!locked.is_armored());
/// let file_key = locked.header().file_key(&key)?;
/// let (mut decryptor, mut plaintext) = (locked.unlock(&file_key)?, Vec::new());
/// assert_eq!(decryptor.remaining_len(rest.len() as u64), Some(100_000));
/// decryptor.update(rest, &mut plaintext)?;
/// decryptor.finish(&mut plaintext)?;
/// assert_eq!(plaintext, data);
/// # Ok::<(), byname::Error>(())
/// ```
#[must_use = "the file may be cut short until `finish` succeeds"]
pub struct Decryptor {
    key: PayloadKey,
    payload: Payload,
}

impl Decryptor {
    /// How many more bytes of plaintext will come if `file_len` intact bytes of the file remain.
    /// Use it to reserve memory. It is `None` for an armored file.
    pub fn remaining_len(&self, file_len: u64) -> Option<u64> {
        let Payload { decoder, pending, chunker, .. } = &self.payload;
        let len = file_len.checked_add(chunker.held_len() + pending.len() as u64)?;
        let tags = len.div_ceil(SEALED_CHUNK_LEN as u64) * TAG_LEN as u64;
        matches!(decoder, Decoder::Binary).then(|| len.saturating_sub(tags))
    }

    /// Takes the next piece of the file, and appends to `plaintext` whatever is ready. After a
    /// failure, every call fails.
    pub fn update(&mut self, piece: &[u8], plaintext: &mut Vec<u8>) -> Result<()> {
        self.payload.advance(Some(piece), |chunk| append_chunk(&self.key, chunk, plaintext))
    }

    /// Call this when the file has ended. Appends the rest to `plaintext`.
    pub fn finish(mut self, plaintext: &mut Vec<u8>) -> Result<()> {
        self.payload.advance(None, |chunk| append_chunk(&self.key, chunk, plaintext))?;
        append_chunk(&self.key, self.payload.chunker.last(), plaintext)
    }
}

fn append_chunk(key: &PayloadKey, chunk: Run<'_>, plaintext: &mut Vec<u8>) -> Result<()> {
    let (start, len) = (plaintext.len(), chunk.bytes.len().saturating_sub(TAG_LEN));
    let (written, outcome) = key.open(chunk, make_room(plaintext, len));
    plaintext.truncate(start + written);
    outcome
}

/// A file after its header, decoded and cut up as it arrives.
pub(super) struct Payload {
    pub(super) decoder: Decoder,
    pub(super) pending: Vec<u8>,
    pub(super) chunker: Chunker,
    has_failed: bool,
}

impl Payload {
    pub(super) fn new(decoder: Decoder, pending: Vec<u8>, chunk_len: usize) -> Self {
        Self { decoder, pending, chunker: Chunker::new(chunk_len), has_failed: false }
    }

    /// No piece means that the file has ended.
    pub(super) fn advance(
        &mut self,
        piece: Option<&[u8]>,
        process: impl FnMut(Run<'_>) -> Result<()>,
    ) -> Result<()> {
        self.check_intact()?;
        self.has_failed = true;
        match piece {
            Some(piece) => self.decoder.update(piece, &mut self.pending)?,
            None => self.decoder.finish(&mut self.pending)?,
        }
        self.chunker.update(&self.pending, process)?;
        self.pending.clear();
        self.has_failed = false;
        Ok(())
    }

    pub(super) fn check_intact(&self) -> Result<()> {
        ensure!(!self.has_failed, DecryptionFailed, "an earlier part of the file failed");
        Ok(())
    }
}

opaque_debug!(HeaderReader, LockedFile, Decryptor);
