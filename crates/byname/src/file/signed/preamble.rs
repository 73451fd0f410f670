//! The start of a signed file's payload: the sender's signature over the header and a one-time key.

use alloc::vec::Vec;

use byname_schemes::{Digest, hash};

use super::one_time_key::VerifyingKey;
use crate::{
    Result, Signature,
    encoding::{
        object::Format,
        wire::{Reader, length_of},
    },
};

/// For whoever opens the file with plain age.
const FIRST_LINE: &[u8] =
    b"byname signed file v1: to get its content, run `byname decrypt` on the encrypted file\n";

pub(super) struct Preamble {
    /// What the sender signed, which starts with the header's hash.
    pub(super) message: Vec<u8>,
    pub(super) one_time_key: VerifyingKey,
    pub(super) signature: Signature,
}

pub(super) fn hash_of_header(header: &[u8]) -> Digest {
    hash("byname/v1/signed-file/header", &[header])
}

/// What the sender signs.
pub(super) fn message(header_hash: &[u8; 32], one_time_key: &[u8]) -> Vec<u8> {
    [&header_hash[..], &length_of(one_time_key), one_time_key].concat()
}

pub(super) fn encode(message: &[u8], signature: &Signature) -> Vec<u8> {
    let signature = signature.to_bytes();
    [FIRST_LINE, message, &length_of(&signature), &signature].concat()
}

impl Preamble {
    /// Reads the start of `chunk`, and also gives the bytes that it took.
    pub(super) fn parse<'a>(chunk: &'a [u8], header_hash: &Digest) -> Result<(Self, &'a [u8])> {
        let (preamble, rest) = Self::read(chunk).map_err(|it| it.about("the file's preamble"))?;
        ensure!(
            preamble.message.starts_with(&**header_hash),
            BadSignature,
            "the file was signed for other recipients, and passed on by one of them"
        );
        Ok((preamble, &chunk[..chunk.len() - rest.len()]))
    }

    fn read(chunk: &[u8]) -> Result<(Self, &[u8])> {
        let fields = chunk.strip_prefix(FIRST_LINE);
        let fields =
            fields.ok_or_else(|| error!(Unsupported, "it is missing, or needs a newer Byname"))?;
        let mut reader = Reader::within(Format::SIGNATURE, fields);
        let (header_hash, key) = (reader.array()?, reader.field()?);
        let one_time_key = VerifyingKey::decode(key)?;
        let signature = Signature::from_bytes(reader.field()?)?;
        ensure!(!signature.holds_message(), Malformed, "its signature holds a message");
        let is_weaker =
            signature.scheme().is_ok_and(|it| it.post_quantum) && !one_time_key.is_post_quantum();
        ensure!(!is_weaker, Malformed, "its sender is post-quantum, but its one-time key is not");
        Ok((Self { message: message(header_hash, key), one_time_key, signature }, reader.rest()))
    }
}
