//! Detached and compact signatures.

pub(crate) mod signer;
pub(crate) mod verifier;

use alloc::{string::String, vec::Vec};

use crate::{
    Fingerprint, Identity, Result, SchemeInfo, Timestamp,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, Reader},
    },
    error::error,
    registry::SIGNATURE,
};

/// A detached signature. All that it says is only a claim until it is verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    scheme_code: u8,
    authority: Fingerprint,
    signed_at: Timestamp,
    signer: Identity,
    value: Vec<u8>,
    extensions: Vec<u8>,
}

impl Signature {
    /// Reads a signature file, in whatever text encoding it was saved.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        let bytes = Armor::SIGNATURE.read(file.as_ref())?;
        let mut reader = Reader::new(Format::SIGNATURE, &bytes)?;
        let [scheme_code] = *reader.array()?;
        Ok(Self {
            scheme_code,
            authority: Fingerprint(*reader.array()?),
            signed_at: Timestamp::from_unix(u64::from_be_bytes(*reader.array()?))
                .map_err(|_| error!(Malformed, "the signature's time is out of range"))?,
            signer: Identity::from_canonical(reader.field()?)?,
            value: reader.field()?.to_vec(),
            extensions: reader.finish()?.to_vec(),
        })
    }

    /// The text of a signature file.
    pub fn serialize(&self) -> String {
        let signed_at = self.signed_at.to_unix().to_be_bytes();
        let fixed = [&[self.scheme_code][..], self.authority.as_bytes(), &signed_at].concat();
        let fields = [self.signer.as_str().as_bytes(), &self.value];
        Armor::SIGNATURE.encode(&wire::encode(Format::SIGNATURE, &fixed, &fields, &self.extensions))
    }

    /// The signature scheme, if this build has it.
    pub fn scheme(&self) -> Result<SchemeInfo> {
        SIGNATURE.by_code(self.scheme_code).map(|entry| SIGNATURE.describe(entry))
    }

    /// The authority under which it is to be verified.
    pub fn authority(&self) -> &Fingerprint {
        &self.authority
    }

    /// Who it says made it.
    pub fn claimed_signer(&self) -> &Identity {
        &self.signer
    }

    /// When the signer says it was made. Verifying shows only that the signer said so.
    pub fn claimed_time(&self) -> Timestamp {
        self.signed_at
    }
}
