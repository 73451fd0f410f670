//! The binary form of a signature that names its signer, read in place.

use byname_schemes::{Digest, hash};

use crate::{
    Fingerprint, Result, Timestamp,
    embedded::{IdentityRef, PublicParamsRef},
    encoding::{
        object::Format,
        wire::{Extension, NO_EXTENSIONS, Reader},
    },
};

/// Nothing here is verified.
pub(crate) struct SignatureRef<'a> {
    /// The signature without its stamp.
    pub(crate) unstamped: &'a [u8],
    pub(crate) scheme_code: u8,
    pub(crate) authority: Fingerprint,
    pub(crate) signed_at: Timestamp,
    pub(crate) signer: IdentityRef<'a>,
    pub(crate) value: &'a [u8],
    pub(crate) extensions: &'a [u8],
    /// One of the extensions.
    pub(crate) message_rest: Option<&'a [u8]>,
    /// Its time, and the role key's signature.
    pub(crate) stamp: Option<(Timestamp, &'a [u8])>,
}

impl<'a> SignatureRef<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Result<Self> {
        let (mut unstamped, mut stamp) = (bytes, None);
        if bytes.starts_with(&[Format::STAMPED_SIGNATURE.tag]) {
            let mut reader = Reader::new(Format::STAMPED_SIGNATURE, bytes)?;
            let time = reader.time()?;
            (unstamped, stamp) = (reader.field()?, Some((time, reader.field()?)));
            // Nothing would sign an extension here.
            let is_plain = reader.finish()? == NO_EXTENSIONS;
            ensure!(is_plain, Unsupported, "the stamp has an extension that needs a newer Byname");
        }
        let mut reader = Reader::new(Format::SIGNATURE, unstamped)?;
        let [scheme_code] = *reader.array()?;
        Ok(Self {
            unstamped,
            scheme_code,
            authority: Fingerprint(*reader.array()?),
            signed_at: reader.time()?,
            signer: IdentityRef::from_canonical(reader.field()?)?,
            value: reader.field()?,
            extensions: reader.rest(),
            message_rest: reader.finish_finding(Some(Extension::MESSAGE_REST))?,
            stamp,
        })
    }
}

pub(crate) fn check_authority(
    needed: &Fingerprint,
    scheme_code: u8,
    params: &PublicParamsRef<'_>,
) -> Result<()> {
    let given = params.fingerprint();
    ensure!(
        needed == given,
        WrongAuthority,
        "the signature was made under the authority {needed}, but {given} was given"
    );
    ensure!(
        scheme_code == params.summary.signature_code,
        BadSignature,
        "the signature's scheme differs from its authority's scheme"
    );
    Ok(())
}

/// What gets a stamp. Under some schemes, a signer can make one signature that fits every message. So the
/// hash covers the statement too.
pub(crate) fn stamp_hash(unstamped: &[u8], statement: &Digest) -> Digest {
    hash("byname/v1/stamp/signature", &[unstamped, &**statement])
}

/// What a role key signs for a stamp.
pub(crate) fn stamp_statement(stamped: &[u8; 32], time: Timestamp) -> Digest {
    hash("byname/v1/stamp", &[stamped, &time.to_unix().to_be_bytes()])
}
