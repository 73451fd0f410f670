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

use crate::{
    Fingerprint, Identity, IdentityKey, PublicParams, Result, SchemeInfo, Timestamp, VerifyOptions,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, Extension, NO_EXTENSIONS, Reader},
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
        if !bytes.starts_with(&[Format::STAMPED_SIGNATURE.tag]) {
            return Self::from_unstamped_bytes(bytes);
        }
        let mut reader = Reader::new(Format::STAMPED_SIGNATURE, bytes)?;
        let (time, unstamped, value) = (reader.time()?, reader.field()?, reader.field()?);
        // Nothing would sign an extension here.
        let is_plain = reader.finish()? == NO_EXTENSIONS;
        ensure!(is_plain, Unsupported, "the stamp has an extension that needs a newer Byname");
        Ok(Self {
            stamp: Some(Stamp::new(time, value.into())),
            ..Self::from_unstamped_bytes(unstamped)?
        })
    }

    fn from_unstamped_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::SIGNATURE, bytes)?;
        let [scheme_code] = *reader.array()?;
        Ok(Self {
            scheme_code,
            authority: Fingerprint(*reader.array()?),
            signed_at: reader.time()?,
            signer: Identity::from_canonical(reader.field()?)?,
            value: reader.field()?.to_vec(),
            extensions: reader.rest().to_vec(),
            message_rest: reader.finish_finding(Some(Extension::MESSAGE_REST))?.map(<[u8]>::to_vec),
            stamp: None,
        })
    }

    /// The text of a signature file.
    pub fn serialize(&self) -> String {
        Armor::SIGNATURE.encode(&self.to_bytes())
    }

    pub(crate) fn to_bytes(&self) -> zeroize::Zeroizing<Vec<u8>> {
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
        let (needed, given) = (&self.authority, params.fingerprint());
        ensure!(
            needed == given,
            WrongAuthority,
            "the signature was made under the authority {needed}, but {given} was given"
        );
        let is_same_scheme = self.scheme_code == params.signature().code;
        ensure!(
            is_same_scheme,
            BadSignature,
            "the signature's scheme differs from its authority's scheme"
        );
        Ok(())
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
        if let Some(from) = from {
            ensure!(signer.matches(from), WrongSigner, "the signer is {signer}, not {from}");
        }
        params.check_holder(signer.to_ref(), stamped_at)?;
        let options = stamped_at.map_or(options, |time| options.stamped_at(time));
        options.check_validity(signer.to_ref(), Some(self.signed_at)).map(|()| signer)
    }
}
