//! Reading a signed file, without I/O.

use alloc::{vec, vec::Vec};

use byname_schemes::Digest;
use zeroize::Zeroizing;

use super::{
    preamble::{self, Preamble},
    segment::{Framing, Opened, SEALED_FRAME_LEN, Transcript},
};
use crate::{
    Identity, PublicParams, Result, Signature, VerifyOptions,
    file::{
        FileKey, LockedFile,
        decryptor::Payload,
        payload::{Buffer, Run, SEALED_CHUNK_LEN, make_room},
    },
};

/// A step of reading a signed file, which is withheld until the sender is verified. A file has two: its start,
/// judged at the first stamp, and its last segment, judged at the stamp that dates the content.
///
/// ```
/// use byname::file::{HeaderProgress, HeaderReader, SignedDecryptor, Unverified};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, now) = (authority.public_params(), "2027-03-01".parse()?);
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// # let file = encrypt_signed(&[Recipient::new(params, key.identity())?], &key, now, &[7; 100_000])?;
/// let (start, rest) = file.split_at(70_000);
/// let HeaderProgress::Done(locked) = HeaderReader::new().update(start)? else { panic!() };
/// assert!(locked.header().is_signed());
/// let file_key = locked.header().file_key(&key)?;
///
/// let start: Unverified<SignedDecryptor> = locked.unlock_signed(&file_key)?;
/// assert_eq!(start.signature().authority(), params.fingerprint());
/// let (from, options) = ("kim".parse()?, VerifyOptions::at(now));
/// let (mut decryptor, mut plaintext) = (start.verify(params, Some(&from), options)?, Vec::new());
/// decryptor.update(rest, &mut plaintext)?;
/// let last = decryptor.finish(&mut plaintext)?;
/// plaintext.extend(last.verify(params, Some(&from), options)?.iter());
/// assert_eq!(plaintext, [7; 100_000]);
/// # Ok::<(), byname::Error>(())
/// ```
#[must_use]
pub struct Unverified<T> {
    withheld: T,
    signature: Signature,
    message: Vec<u8>,
    /// Present at the last segment, where the stamp is the trailer's.
    transcript: Option<Digest>,
}

impl<T> Unverified<T> {
    /// The sender, the authority and the stamp that the file claims.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Checks the sender as [`verify`](crate::verify) checks a signer. `params` are those of the sender's
    /// authority.
    pub fn verify(
        self,
        params: &PublicParams,
        from: Option<&Identity>,
        options: VerifyOptions<'_>,
    ) -> Result<T> {
        let transcript = self.transcript.as_ref();
        self.signature.verify_preamble(params, &self.message, transcript, from, options)?;
        Ok(self.withheld)
    }

    /// Goes on, and **proves no sender**. The segments are still checked against the file's one-time key.
    ///
    /// ```
    /// # use byname::{file::FileReader, *};
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
    /// # let to = Recipient::new(authority.public_params(), key.identity())?;
    /// # let file = encrypt_signed(&[to], &key, "2027-03-01".parse()?, b"hello")?;
    /// let ((locked, rest), mut plaintext) = (FileReader::new(&file[..])?.into_parts(), Vec::new());
    /// let file_key = locked.header().file_key(&key)?;
    /// let last = locked.unlock_signed(&file_key)?.skip_verification().stream(rest, &mut plaintext)?;
    /// plaintext.extend(last.skip_verification().iter());
    /// assert_eq!(plaintext, b"hello");
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn skip_verification(self) -> T {
        self.withheld
    }
}

impl LockedFile {
    /// [`unlock`](Self::unlock), for a signed file. A file with no signature is refused.
    pub fn unlock_signed(self, file_key: &FileKey) -> Result<Unverified<SignedDecryptor>> {
        let header_hash = preamble::hash_of_header(&self.header().text);
        let (key, decoder, pending) = self.authenticate(file_key, true)?;

        // The first chunk is opened again with its frame.
        let bytes = &pending[..pending.len().min(SEALED_CHUNK_LEN)];
        let chunk = Run { first_index: 0, bytes, ends_file: bytes.len() == pending.len() };
        let mut plaintext = Buffer(vec![0; bytes.len()]);
        let (len, outcome) = key.open(chunk, &mut plaintext.0);
        let (preamble, bytes) =
            outcome.and_then(|()| Preamble::parse(&plaintext.0[..len], &header_hash))?;

        let (framing, transcript) =
            Framing::new(key, bytes, preamble.one_time_key.signature_len(), &preamble.signature);
        let (signature, message) = (preamble.signature.clone(), preamble.message.clone());
        let opening = Opening { framing, preamble, preamble_len: bytes.len() };
        let payload = Payload::new(decoder, pending, SEALED_FRAME_LEN);
        let withheld = SignedDecryptor { opening, payload, transcript };
        Ok(Unverified { withheld, signature, message, transcript: None })
    }
}

/// Decrypts the rest of a signed file as it arrives, holding back at most 1 MiB. [`Unverified`] has an example.
///
/// All output was signed, but only the last segment shows that the output is complete, and when it was signed.
#[must_use = "the file may be cut short until `finish` succeeds"]
pub struct SignedDecryptor {
    pub(super) opening: Opening,
    pub(super) payload: Payload,
    pub(super) transcript: Transcript,
}

/// All that a core needs for one frame.
pub(super) struct Opening {
    framing: Framing,
    preamble: Preamble,
    preamble_len: usize,
}

impl Opening {
    /// Leaves the frame's content at the start of `output`, and gives its length.
    pub(super) fn open(&self, frame: Run<'_>, output: &mut [u8]) -> Result<(usize, Opened)> {
        let opened = self.framing.open(&self.preamble.one_time_key, frame, output)?;
        if frame.first_index > 0 {
            return Ok((opened.segment_len, opened));
        }
        let (start, end) = (self.preamble_len, opened.segment_len);
        ensure!(start <= end, BadSignature, "the file's first segment ends within its preamble");
        output.copy_within(start..end, 0);
        Ok((end - start, opened))
    }

    fn append(&self, frame: Run<'_>, plaintext: &mut Vec<u8>) -> Result<Opened> {
        let start = plaintext.len();
        let outcome = self.open(frame, make_room(plaintext, frame.bytes.len()));
        plaintext.truncate(start + outcome.as_ref().map_or(0, |(len, _)| *len));
        outcome.map(|(_, opened)| opened)
    }
}

impl SignedDecryptor {
    /// Takes the next piece of the file, and appends to `plaintext` whatever is ready. After a failure, every
    /// call fails.
    pub fn update(&mut self, piece: &[u8], plaintext: &mut Vec<u8>) -> Result<()> {
        self.advance(Some(piece), plaintext)
    }

    /// Call this when the file has ended. Appends to `plaintext` all but the last segment, which is returned.
    pub fn finish(mut self, plaintext: &mut Vec<u8>) -> Result<Unverified<Zeroizing<Vec<u8>>>> {
        self.advance(None, plaintext)?;
        self.last_segment()
    }

    fn advance(&mut self, piece: Option<&[u8]>, plaintext: &mut Vec<u8>) -> Result<()> {
        self.payload.advance(piece, |frame| {
            self.opening.append(frame, plaintext).map(|it| self.transcript.add(&it.signature))
        })
    }

    pub(super) fn last_segment(mut self) -> Result<Unverified<Zeroizing<Vec<u8>>>> {
        let mut withheld = Zeroizing::default();
        let opened = self.opening.append(self.payload.chunker.last(), &mut withheld)?;
        self.transcript.add(&opened.signature);
        let (preamble, transcript) = (self.opening.preamble, Some(self.transcript.0));
        let (message, signature) =
            (preamble.message, preamble.signature.with_trailer(opened.stamp));
        Ok(Unverified { withheld, signature, message, transcript })
    }
}

opaque_debug!(Unverified<T>, SignedDecryptor);
