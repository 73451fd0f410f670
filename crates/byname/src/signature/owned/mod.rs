//! Detached and compact signatures.

pub(crate) mod embed;
pub(crate) mod recover;
mod sender;
pub(crate) mod signer;
pub(crate) mod stamp;
pub(crate) mod verifier;

use alloc::{string::String, vec::Vec};

use byname_schemes::Digest;
use stamp::Stamp;

use super::borrowed::{self, SignatureRef};
use crate::{
    Fingerprint, Identity, IdentityKey, PublicParams, Result, SchemeInfo, Timestamp, VerifyOptions,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS},
    },
    registry::SIGNATURE,
};

/// A signature that names its signer: a detached one, or one that [holds its
/// message](crate::embed). Do not trust its contents until it is verified.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// # let now = "2027-03-01".parse()?;
/// let file = byname::sign(&key, b"report", SignOptions::at(now))?.serialize();
///
/// let signature = Signature::parse(file)?;
/// assert_eq!((signature.claimed_signer(), signature.claimed_time()), (key.identity(), now));
/// assert_eq!(signature.authority(), params.fingerprint());
/// assert_eq!((signature.scheme()?.name, signature.holds_message()), ("vbnn-ristretto255", false));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    scheme_code: u8,
    authority: Fingerprint,
    signed_at: Timestamp,
    signer: Identity,
    value: Vec<u8>,
    extensions: Vec<u8>,
    /// One of the extensions.
    message_rest: Option<Vec<u8>>,
    stamp: Option<Stamp>,
}

impl Signature {
    fn new(key: &IdentityKey, signed_at: Timestamp, value: Vec<u8>, extensions: Vec<u8>) -> Self {
        Self {
            scheme_code: key.public_params().signature().code,
            authority: *key.public_params().fingerprint(),
            signed_at,
            signer: key.identity().clone(),
            value,
            extensions,
            message_rest: None,
            stamp: None,
        }
    }

    /// Reads a signature file, in whatever text encoding it was saved.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(&Armor::SIGNATURE.read(file.as_ref())?)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let view = SignatureRef::read(bytes)?;
        Ok(Self {
            scheme_code: view.scheme_code,
            authority: view.authority,
            signed_at: view.signed_at,
            signer: view.signer.into(),
            value: view.value.into(),
            extensions: view.extensions.into(),
            message_rest: view.message_rest.map(Into::into),
            stamp: view.stamp.map(|(time, value)| Stamp::new(time, value.into())),
        })
    }

    /// The text of a signature file.
    pub fn serialize(&self) -> String {
        Armor::SIGNATURE.encode(&self.to_bytes())
    }

    /// The binary form, which a device [verifies](crate::embedded::verify).
    pub fn to_bytes(&self) -> zeroize::Zeroizing<Vec<u8>> {
        let unstamped = self.unstamped_bytes();
        let Some(Stamp { time, signature }) = &self.stamp else { return unstamped };
        let (time, fields) = (time.to_unix().to_be_bytes(), [&unstamped[..], signature]);
        wire::encode(Format::STAMPED_SIGNATURE, &time, &fields, NO_EXTENSIONS)
    }

    fn unstamped_bytes(&self) -> zeroize::Zeroizing<Vec<u8>> {
        let signed_at = self.signed_at.to_unix().to_be_bytes();
        let fixed = [&[self.scheme_code][..], self.authority.as_bytes(), &signed_at].concat();
        let fields = [self.signer.as_str().as_bytes(), &self.value];
        wire::encode(Format::SIGNATURE, &fixed, &fields, &self.extensions)
    }

    /// The signature scheme, if this build has it.
    pub fn scheme(&self) -> Result<SchemeInfo> {
        SIGNATURE.by_code(self.scheme_code).map(|entry| SIGNATURE.describe(entry))
    }

    /// The fingerprint of the authority that is needed to verify the signature.
    pub fn authority(&self) -> &Fingerprint {
        &self.authority
    }

    /// The signer that the signature names. This is not verified.
    pub fn claimed_signer(&self) -> &Identity {
        &self.signer
    }

    /// The signing time that the signer claims. Verifying does not show that the time is true.
    pub fn claimed_time(&self) -> Timestamp {
        self.signed_at
    }

    /// The signature's [stamp](crate::StampRequest). Its time is true once the signature is verified.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.stamp.as_ref()
    }

    /// Whether the signature holds its message. If so, [`recover`](crate::recover) returns the
    /// message.
    pub fn holds_message(&self) -> bool {
        self.message_rest.is_some()
    }

    fn check_authority(&self, params: &PublicParams) -> Result<()> {
        borrowed::check_authority(&self.authority, self.scheme_code, &params.to_ref())
    }

    /// The signer, if it has every attribute of `from`, and is valid and not revoked at the time.
    /// `stamped` is the hash that a stamp must cover.
    fn check_signer(
        &self,
        params: &PublicParams,
        stamped: &Digest,
        from: Option<&Identity>,
        options: VerifyOptions<'_>,
    ) -> Result<&Identity> {
        if let Some(stamp) = &self.stamp {
            stamp.verify(params, stamped)?;
        }
        let (signer, stamped_at) = (&self.signer, self.stamp().map(Stamp::time));
        from.map_or(Ok(()), |from| signer.to_ref().check_is(from.to_ref()))?;
        params.check_holder(signer.to_ref(), stamped_at)?;
        let options = stamped_at.map_or(options, |time| options.stamped_at(time));
        options.check_validity(signer.to_ref(), Some(self.signed_at)).map(|()| signer)
    }
}
