//! Signed files. A file stops at its start and at its last segment: for a stamp when it is written, and
//! for a verdict on its sender when it is read. Between the stops, `transform` carries the content.

use alloc::{boxed::Box, string::String, vec::Vec};

use byname::{
    EncryptOptions, Result, Signature, Timestamp,
    file::{LastSegment, SignedDecryptor, SignedEncryptor, SignedHeader, Unverified},
};
use zeroize::Zeroizing;

use super::{
    files::FileStream,
    records::Secret,
    signatures::{self, Claim, Verified},
};
use crate::{Handle, HostRandom, operations};

#[allow(clippy::large_enum_variant, reason = "`FileStream` boxes it")]
pub enum SignedFile {
    UnstampedStart(SignedHeader, EncryptOptions),
    Encrypting(SignedEncryptor),
    UnstampedEnd(LastSegment),
    UnverifiedStart(Unverified<SignedDecryptor>),
    Decrypting(SignedDecryptor),
    /// With the output that comes before the last segment.
    UnverifiedEnd(Vec<u8>, Unverified<Zeroizing<Vec<u8>>>),
    /// With the rest of the output.
    Ended(Vec<u8>),
}

operations!(
    fn start_signed_file(
        handle: Handle<FileStream>,
        armor: bool,
        key: Secret,
        now: u64,
    ) -> Result<()> {
        let FileStream::Wrapping(header) = handle.take() else { unreachable!() };
        let (key, now) = (signatures::unexpired(&key, now)?, Timestamp::from_unix(now)?);
        let header = SignedHeader::with_header(header, &key, now, &mut HostRandom)?;
        handle.put(SignedFile::UnstampedStart(header, EncryptOptions::new().armor(armor)).into());
        Ok(())
    }

    /// Passes a stop of the writer. `stamped` is the result of `stamp_signed_file`.
    fn add_stamp(handle: Handle<FileStream>, stamped: Option<&[u8]>) -> Result<()> {
        let stamped = stamped.map(Signature::parse).transpose()?;
        let stamp = stamped.as_ref().and_then(Signature::stamp);
        SignedFile::advance(&handle, |file| match file {
            SignedFile::UnstampedStart(header, options) => {
                header.start(stamp, options).map(SignedFile::Encrypting)
            }
            SignedFile::UnstampedEnd(last) => {
                let mut rest = Vec::new();
                last.finish(stamp, &mut rest).map(|()| SignedFile::Ended(rest))
            }
            _ => unreachable!(),
        })
    }

    fn unlock_signed(handle: Handle<FileStream>) -> Result<()> {
        let FileStream::Found(file, file_key) = handle.take() else { unreachable!() };
        handle.put(SignedFile::UnverifiedStart(file.unlock_signed(&file_key)?).into());
        Ok(())
    }

    /// The signature that a stop of the reader waits on, as a signature's file.
    fn claimed_signature(handle: Handle<FileStream>) -> String {
        let FileStream::Signed(file) = &*handle.get() else { unreachable!() };
        match &**file {
            SignedFile::UnverifiedStart(step) => step.signature().serialize(),
            SignedFile::UnverifiedEnd(_, step) => step.signature().serialize(),
            _ => unreachable!(),
        }
    }

    /// Passes a stop of the reader. `claim` holds the `claimed_signature`. Without it, no sender is proved.
    fn accept_sender(handle: Handle<FileStream>, claim: Option<Claim>) -> Result<Option<Verified>> {
        let mut verified = None;
        SignedFile::advance(&handle, |file| match file {
            SignedFile::UnverifiedStart(step) => {
                accept(step, claim, &mut verified).map(SignedFile::Decrypting)
            }
            SignedFile::UnverifiedEnd(mut rest, step) => {
                rest.extend_from_slice(&accept(step, claim, &mut verified)?);
                Ok(SignedFile::Ended(rest))
            }
            _ => unreachable!(),
        })?;
        Ok(verified)
    }

    /// Goes to the second stop, once the input has ended.
    fn end_signed_file(handle: Handle<FileStream>) -> Result<()> {
        SignedFile::advance(&handle, |file| match file {
            SignedFile::Encrypting(encryptor) => Ok(SignedFile::UnstampedEnd(encryptor.end())),
            SignedFile::Decrypting(decryptor) => {
                let mut rest = Vec::new();
                decryptor.finish(&mut rest).map(|last| SignedFile::UnverifiedEnd(rest, last))
            }
            _ => unreachable!(),
        })
    }
);

fn accept<T>(
    step: Unverified<T>,
    claim: Option<Claim>,
    verified: &mut Option<Verified>,
) -> Result<T> {
    let Some(claim) = claim else { return Ok(step.skip_verification()) };
    let (withheld, sender) = signatures::verify_sender(step, claim)?;
    *verified = Some(sender);
    Ok(withheld)
}

impl SignedFile {
    fn advance(handle: &Handle<FileStream>, step: impl FnOnce(Self) -> Result<Self>) -> Result<()> {
        let FileStream::Signed(file) = handle.take() else { unreachable!() };
        step(*file).map(|next| handle.put(next.into()))
    }

    pub fn transform(&mut self, piece: Option<&[u8]>) -> Result<Vec<u8>> {
        // Most pieces complete no segment, and give nothing.
        let mut output = Vec::new();
        match (self, piece) {
            (Self::Encrypting(encryptor), Some(piece)) => encryptor.update(piece, &mut output),
            (Self::Decrypting(decryptor), Some(piece)) => decryptor.update(piece, &mut output)?,
            (Self::Ended(rest), None) => output = core::mem::take(rest),
            _ => unreachable!(),
        }
        Ok(output)
    }

    pub fn output_length(&self, input_length: u64) -> Option<u64> {
        let Self::Encrypting(encryptor) = self else { return None };
        encryptor.remaining_len(input_length)
    }
}

impl From<SignedFile> for FileStream {
    fn from(file: SignedFile) -> Self {
        Self::Signed(Box::new(file))
    }
}

#[cfg(feature = "client")]
impl FileStream {
    /// What a stop of the writer waits on. Only a file with a first stamp gets a second.
    pub fn stamp_request(&self) -> byname::StampRequest {
        let Self::Signed(file) = self else { unreachable!() };
        match &**file {
            SignedFile::UnstampedStart(header, _) => Some(header.stamp_request()),
            SignedFile::UnstampedEnd(last) => last.stamp_request(),
            _ => None,
        }
        .expect("the file waits for a stamp")
        .clone()
    }
}
