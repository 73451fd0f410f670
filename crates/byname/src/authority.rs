//! The holder of the master secrets.

use alloc::{boxed::Box, string::String};
use core::fmt;

use byname_schemes::{Issuer, SecretBytes};
use zeroize::Zeroizing;

use crate::{
    Error, ErrorKind, Identity, IdentityKey, KeyUse, Period, PublicParams, RandomSource, Result,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader},
    },
    error::ensure,
    registry::{ENCRYPTION, SIGNATURE},
};

/// The choices that are fixed for an authority's life.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SetupOptions<'a> {
    encryption: Option<&'a str>,
    signature: Option<&'a str>,
    period: Option<Period>,
    allow_weak: bool,
}

impl<'a> SetupOptions<'a> {
    /// The default schemes, and no period.
    pub fn new() -> Self {
        Self::default()
    }

    /// One of the [`encryption_schemes`](crate::encryption_schemes), by name.
    pub fn encryption(self, name: &'a str) -> Self {
        Self { encryption: Some(name), ..self }
    }

    /// One of the [`signature_schemes`](crate::signature_schemes), by name.
    pub fn signature(self, name: &'a str) -> Self {
        Self { signature: Some(name), ..self }
    }

    /// Gives every identity an epoch of this length, so that keys run out.
    pub fn period(self, period: Period) -> Self {
        Self { period: Some(period), ..self }
    }

    /// Whether a scheme that is marked as weak may be chosen.
    pub fn allow_weak(self, allow_weak: bool) -> Self {
        Self { allow_weak, ..self }
    }
}

/// Issues identities their keys, and so can read and forge everything of theirs.
///
/// Its secrets are wiped when it is dropped.
pub struct Authority {
    params: PublicParams,
    bytes: SecretBytes,
    decryption: Box<dyn Issuer>,
    signing: Box<dyn Issuer>,
}

impl Authority {
    /// Makes a new authority.
    #[cfg(feature = "std")]
    pub fn generate(options: SetupOptions<'_>) -> Result<Self> {
        Self::generate_with_rng(options, &mut crate::os_random::OsRandom)
    }

    /// Makes a new authority with the caller's randomness.
    pub fn generate_with_rng(
        options: SetupOptions<'_>,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        let encryption = ENCRYPTION.by_name(options.encryption.unwrap_or(ENCRYPTION.default))?;
        let signature = SIGNATURE.by_name(options.signature.unwrap_or(SIGNATURE.default))?;
        for (name, weak) in [(encryption.name, encryption.weak), (signature.name, signature.weak)] {
            ensure!(options.allow_weak || !weak, WeakScheme, "{name} is too weak for real data");
        }

        let refuse = Error::refusing(ErrorKind::InvalidKey, "the new master key");
        let decryption = encryption.scheme.setup(rng).map_err(&refuse)?;
        let signing = signature.scheme.setup(rng).map_err(&refuse)?;
        let choices = [encryption.code, signature.code, options.period.map_or(0, Period::code)];
        let public = [&decryption.public[..], &signing.public];
        let params = wire::encode(Format::PUBLIC_PARAMS, &choices, &public, NO_EXTENSIONS);
        let fields = [&params[..], &decryption.secret, &signing.secret];
        Self::from_bytes(wire::encode(Format::AUTHORITY, &[], &fields, NO_EXTENSIONS))
    }

    /// Reads `authority.key`, in whatever text encoding it was saved. One that has a passphrase
    /// must first go through [`Passphrase::unprotect`](crate::Passphrase::unprotect).
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(Armor::AUTHORITY.read(file.as_ref())?)
    }

    /// The text of `authority.key`.
    pub fn serialize(&self) -> Zeroizing<String> {
        Armor::AUTHORITY.encode(&self.bytes).into()
    }

    fn from_bytes(bytes: SecretBytes) -> Result<Self> {
        let mut reader = Reader::new(Format::AUTHORITY, &bytes)?;
        let params = PublicParams::from_bytes(reader.field()?)?;
        let (decryption, signing) = (reader.field()?, reader.field()?);
        reader.finish()?;

        let public = params.to_ref();
        let refuse = Error::refusing(ErrorKind::InvalidKey, "the authority's secret key");
        let decryption = params.encryption().scheme.issuer(decryption, public.encryption_key);
        let signing = params.signature().scheme.issuer(signing, public.signature_key);
        let (decryption, signing) = (decryption.map_err(&refuse)?, signing.map_err(&refuse)?);
        Ok(Self { params, bytes, decryption, signing })
    }

    /// What the authority publishes.
    pub fn public_params(&self) -> &PublicParams {
        &self.params
    }

    /// Issues the key of `identity`, which is the same each time.
    ///
    /// It is for the caller to decide who gets it, and to honour `after`, `until` and `once`. Under
    /// an authority with a period, take the identity from [`PublicParams::resolve`].
    pub fn extract(&self, identity: &Identity, key_use: KeyUse) -> Result<IdentityKey> {
        identity.check_canonical()?;
        self.params.to_ref().check_period(identity.to_ref())?;

        let (params, to) = (&self.params, identity.to_ref());
        let issue = |wanted: bool, issuer: &dyn Issuer, binding| {
            let key = if wanted { issuer.extract(&binding) } else { Ok(SecretBytes::default()) };
            key.map_err(Error::refusing(ErrorKind::InvalidKey, "the authority's secret key"))
        };
        let binding = params.encryption().binding(params.fingerprint(), to);
        let decryption = issue(key_use.decrypts(), &*self.decryption, binding)?;
        let binding = params.signature().binding(params.fingerprint(), to);
        let signing = issue(key_use.signs(), &*self.signing, binding)?;

        let fields = [params.as_bytes(), identity.as_str().as_bytes(), &decryption, &signing];
        IdentityKey::unverified(params, wire::encode(Format::KEY, &[], &fields, NO_EXTENSIONS))
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Authority").field("public_params", &self.params).finish_non_exhaustive()
    }
}
