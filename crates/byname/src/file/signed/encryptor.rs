//! Writing a signed file, without I/O. Each state consumes itself and gives the next.

use alloc::vec::Vec;
use core::convert::Infallible;

use super::{
    one_time_key::SigningKey,
    preamble,
    segment::{Framing, SegmentSignature, Transcript},
};
use crate::{
    EncryptOptions, IdentityKey, PublicParams, RandomSource, Recipient, Result, Stamp,
    StampRequest, Timestamp,
    file::{
        encoder::Encoder,
        payload::{Chunker, Run},
        start::{FileStart, HeaderWriter},
    },
};

/// The start of a signed file, which waits for the first of its two stamps. With both, the file still
/// verifies after the sender's key has expired or was revoked.
///
/// ```
/// use byname::file::{LastSegment, SignedEncryptor, SignedHeader};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// # let lee = authority.extract(&"lee".parse()?, KeyUse::Decrypt)?;
/// let kim = authority.extract(&r#"{"id":"kim","epoch":"2027"}"#.parse()?, KeyUse::Sign)?;
/// let (to_lee, now) = (Recipient::new(params, lee.identity())?, "2027-12-30".parse()?);
/// // Usually the key server does this.
/// let stamp = |request: &StampRequest| authority.stamp(request.hash(), now, &mut OsRandom);
///
/// let header = SignedHeader::new(&[to_lee], &kim, now)?;
/// let first_stamp = stamp(header.stamp_request())?;
/// let mut encryptor: SignedEncryptor = header.start(Some(&first_stamp), EncryptOptions::new())?;
/// let (mut file, len) = (Vec::new(), encryptor.remaining_len(5));
/// encryptor.update(b"hello", &mut file);
/// let last: LastSegment = encryptor.end();
/// let second_stamp = last.stamp_request().map(stamp).transpose()?;
/// last.finish(second_stamp.as_ref(), &mut file)?;
/// assert_eq!(len, Some(file.len() as u64));
///
/// let years_later = VerifyOptions::at("2037-01-01".parse()?);
/// assert_eq!(decrypt_signed(&lee, params, None, &file, years_later)?.message, b"hello");
/// # Ok::<(), byname::Error>(())
/// ```
#[must_use]
pub struct SignedHeader {
    start: FileStart,
    one_time_key: SigningKey,
    message: Vec<u8>,
    params: PublicParams,
    request: StampRequest,
}

impl SignedHeader {
    /// Starts a file for at most 1,024 recipients. The sender claims the time `signed_at`, which is usually
    /// now.
    #[cfg(feature = "std")]
    pub fn new(
        recipients: &[Recipient],
        sender: &IdentityKey,
        signed_at: Timestamp,
    ) -> Result<Self> {
        let start = FileStart::on_every_core(recipients, true)?;
        Self::sign(start, sender, signed_at, &mut crate::OsRandom)
    }

    /// Starts a file with the caller's randomness.
    ///
    /// ```
    /// # use byname::{file::SignedHeader, *};
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let kim = authority.extract(&"kim".parse()?, KeyUse::Both)?;
    /// # let to = [Recipient::new(authority.public_params(), kim.identity())?];
    /// let header = SignedHeader::new_with_rng(&to, &kim, "2027-03-01".parse()?, &mut OsRandom)?;
    /// assert_eq!(header.stamp_request().signature().claimed_signer(), kim.identity());
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn new_with_rng(
        recipients: &[Recipient],
        sender: &IdentityKey,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Self::with_header(HeaderWriter::new(recipients.into(), rng)?, sender, signed_at, rng)
    }

    /// Signs this header, and wraps its key for the recipients that remain.
    pub fn with_header(
        header: HeaderWriter,
        sender: &IdentityKey,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Self::sign(header.finish(true, rng)?, sender, signed_at, rng)
    }

    fn sign(
        start: FileStart,
        sender: &IdentityKey,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        let one_time_key =
            SigningKey::generate(sender.public_params().signature().post_quantum, rng)?;
        let header_hash = preamble::hash_of_header(&start.header);
        let message = preamble::message(&header_hash, &one_time_key.public());
        let request = StampRequest::sign_preamble(sender, &message, signed_at, rng)?;
        Ok(Self { start, one_time_key, message, params: sender.public_params().clone(), request })
    }

    /// What the sender's authority must stamp, so that a reader can begin.
    pub fn stamp_request(&self) -> &StampRequest {
        &self.request
    }

    /// Goes on to the content. Without a stamp here, the file has none.
    pub fn start(self, stamp: Option<&Stamp>, options: EncryptOptions) -> Result<SignedEncryptor> {
        let Self { start, one_time_key, message, params, request } = self;
        let stamped = stamp.map(|stamp| request.finish(&params, stamp.clone())).transpose()?;
        let signature = stamped.as_ref().unwrap_or(request.signature());
        let preamble = preamble::encode(&message, signature);

        let (encoder, key) = Encoder::new(start, options.armor);
        let (framing, transcript) =
            Framing::new(key, &preamble, one_time_key.signature_len(), signature);
        let chunker = Chunker::new(framing.segment_len());
        let signing = Signing { framing, one_time_key };
        let mut encryptor =
            SignedEncryptor { signing, chunker, transcript, encoder, params, request };
        encryptor.update(&preamble, &mut Vec::new());
        Ok(encryptor)
    }
}

/// Signs and encrypts data that arrives in pieces, holding back at most 1 MiB. [`SignedHeader`] has an example.
#[must_use = "the file is incomplete until its last segment is finished"]
pub struct SignedEncryptor {
    pub(super) signing: Signing,
    pub(super) chunker: Chunker,
    pub(super) transcript: Transcript,
    pub(super) encoder: Encoder,
    params: PublicParams,
    request: StampRequest,
}

/// All that a core needs for one segment.
pub(super) struct Signing {
    pub(super) framing: Framing,
    one_time_key: SigningKey,
}

impl Signing {
    /// For any segment but the last.
    pub(super) fn seal(&self, segment: Run<'_>, output: &mut [u8]) -> SegmentSignature {
        let signature = self.framing.sign(&self.one_time_key, segment);
        self.framing.seal(segment, &signature, None, output);
        signature
    }
}

impl SignedEncryptor {
    /// As [`Encryptor::remaining_len`](crate::file::Encryptor::remaining_len).
    pub fn remaining_len(&self, plaintext_len: u64) -> Option<u64> {
        let len = self.chunker.held_len().checked_add(plaintext_len)?;
        self.encoder.remaining_len(self.signing.framing.framed_len(len)?)
    }

    /// Takes the next piece of plaintext, and appends to `file` whatever is ready.
    pub fn update(&mut self, plaintext: &[u8], file: &mut Vec<u8>) {
        let Self { signing, chunker, transcript, encoder, .. } = self;
        let Ok(()) = chunker.update::<Infallible>(plaintext, |segment| {
            let len = signing.framing.sealed_len(segment);
            transcript.add(&encoder.append(file, len, |sealed| signing.seal(segment, sealed)));
            Ok(())
        });
    }

    /// Signs the last segment, and wipes the one-time key.
    pub fn end(self) -> LastSegment {
        let Self { signing, chunker, mut transcript, encoder, params, request } = self;
        let Signing { framing, one_time_key } = signing;
        let signature = framing.sign(&one_time_key, chunker.last());
        transcript.add(&signature);
        let request = request.for_trailer(&transcript.0);
        LastSegment { framing, chunker, signature, encoder, params, request }
    }
}

/// The end of a signed file, which waits for the stamp that dates the content.
#[must_use = "the file is incomplete until `finish` is called"]
pub struct LastSegment {
    framing: Framing,
    chunker: Chunker,
    signature: SegmentSignature,
    encoder: Encoder,
    params: PublicParams,
    request: StampRequest,
}

impl LastSegment {
    /// What the sender's authority must stamp. It is `None` if the file got no first stamp.
    pub fn stamp_request(&self) -> Option<&StampRequest> {
        self.framing.has_trailer().then_some(&self.request)
    }

    /// Appends the rest to `file`. Without a stamp here, the file counts as unstamped.
    pub fn finish(mut self, stamp: Option<&Stamp>, file: &mut Vec<u8>) -> Result<()> {
        if let Some(stamp) = stamp {
            ensure!(self.framing.has_trailer(), WrongObject, "the file got no first stamp");
            self.request.finish(&self.params, stamp.clone())?;
        }
        let segment = self.chunker.last();
        self.encoder.append(file, self.framing.sealed_len(segment), |sealed| {
            self.framing.seal(segment, &self.signature, stamp, sealed);
        });
        self.encoder.finish(file);
        Ok(())
    }
}

opaque_debug!(SignedHeader, SignedEncryptor, LastSegment);
