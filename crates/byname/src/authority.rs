//! The holder of the master secrets.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

use byname_schemes::{Digest, Issuer, SecretBytes};
use once_cell::race::OnceBox;
use zeroize::Zeroizing;

use crate::{
    Error, ErrorKind, Identity, IdentityKey, KeyUse, Period, PublicParams, RandomSource, Result,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader},
    },
    registry::{ENCRYPTION, SIGNATURE},
    role::Role,
    signature::owned::signer::sign_statement,
};

/// The choices for a new authority. They cannot be changed later.
///
/// ```
/// use byname::{Authority, ErrorKind, Period, SetupOptions};
///
/// let options = SetupOptions::new().signature("vbnn-p256").period(Period::Year);
/// let authority = Authority::generate(options)?;
/// assert_eq!(authority.public_params().signature_scheme().name, "vbnn-p256");
///
/// let weak = SetupOptions::new().encryption("bf-ss512");
/// assert_eq!(Authority::generate(weak).unwrap_err().kind(), ErrorKind::WeakScheme);
/// assert!(Authority::generate(weak.allow_weak(true))?.public_params().encryption_scheme().weak);
/// # Ok::<(), byname::Error>(())
/// ```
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

    /// Gives every identity an epoch of this length, so that keys expire.
    pub fn period(self, period: Period) -> Self {
        Self { period: Some(period), ..self }
    }

    /// Whether a scheme that is marked as weak may be chosen.
    pub fn allow_weak(self, allow_weak: bool) -> Self {
        Self { allow_weak, ..self }
    }
}

/// Issues keys to identities. It can therefore decrypt and sign as any of them.
///
/// Its secrets are wiped when it is dropped.
///
/// ```
/// use byname::{Authority, KeyUse, SetupOptions};
///
/// let authority = Authority::generate(SetupOptions::new())?;
/// let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
///
/// let restarted = Authority::parse(authority.serialize())?;
/// assert_eq!(restarted.extract(key.identity(), KeyUse::Both)?.to_bytes(), key.to_bytes());
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Authority {
    params: PublicParams,
    bytes: SecretBytes,
    issuers: Issuers,
    /// For stamps, and for all else. Each is issued on first use.
    role_keys: [OnceBox<IdentityKey>; 2],
}

impl Authority {
    /// Makes a new authority.
    #[cfg(feature = "std")]
    pub fn generate(options: SetupOptions<'_>) -> Result<Self> {
        Self::generate_with_rng(options, &mut crate::OsRandom)
    }

    /// Makes a new authority with the caller's randomness.
    pub fn generate_with_rng(
        options: SetupOptions<'_>,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        let encryption = ENCRYPTION.by_name(options.encryption.unwrap_or(ENCRYPTION.default))?;
        let signature = SIGNATURE.by_name(options.signature.unwrap_or(SIGNATURE.default))?;
        for (name, weak) in
            [(encryption.name, encryption.is_weak()), (signature.name, signature.is_weak())]
        {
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

    /// Reads `authority.key`, in whatever text encoding it was saved. A file that has a passphrase
    /// must first be decrypted with [`Passphrase::unprotect`](crate::Passphrase::unprotect).
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(Armor::AUTHORITY.read(file.as_ref())?)
    }

    /// The text of `authority.key`.
    pub fn serialize(&self) -> Zeroizing<String> {
        Armor::AUTHORITY.encode(&self.bytes).into()
    }

    pub(crate) fn from_bytes(bytes: SecretBytes) -> Result<Self> {
        let (params, secrets) = read(&bytes)?;
        let params = PublicParams::from_bytes(params)?;
        let public = params.to_ref();
        let issuers =
            Issuers::load(&params, secrets, [public.encryption_key, public.signature_key])?;
        Ok(Self { params, bytes, issuers, role_keys: Default::default() })
    }

    /// For decrypting and for signing.
    pub(crate) fn secrets(&self) -> Result<[&[u8]; 2]> {
        Ok(read(&self.bytes)?.1)
    }

    /// The authority's public parameters.
    pub fn public_params(&self) -> &PublicParams {
        &self.params
    }

    /// Issues the key of `identity`, which is the same each time.
    ///
    /// It fails before the identity's `after` and past its `until`, by the system's clock. Where
    /// there is no clock, it fails for every identity that has either.
    ///
    /// The caller must decide who gets the key, and must enforce `once`. Under an authority with a
    /// period, take the identity from [`PublicParams::resolve`].
    pub fn extract(&self, identity: &Identity, key_use: KeyUse) -> Result<IdentityKey> {
        identity.check_issuable()?;
        self.extract_ignoring_time_lock(identity, key_use)
    }

    /// Issues a key whatever its `after` and `until`. If you have a clock of your own, call
    /// [`Identity::check_issuable_at`] first.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// let locked = Identity::parse("kim")?.with_after("2999-01-01".parse()?)?;
    /// let refusal = authority.extract(&locked, KeyUse::Decrypt).unwrap_err();
    /// assert_eq!(refusal.kind(), ErrorKind::NotYetValid);
    /// authority.extract_ignoring_time_lock(&locked, KeyUse::Decrypt)?;
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn extract_ignoring_time_lock(
        &self,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<IdentityKey> {
        let params = &self.params;
        let [decryption, signing] = &self.issuers.issue(params, identity, key_use)?;
        IdentityKey::from_secrets(params, identity, [decryption, signing])
    }

    pub(crate) fn sign_as(
        &self,
        role: Role,
        statement: &Digest,
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>> {
        let slot = &self.role_keys[usize::from(!matches!(role, Role::Stamp))];
        let key = slot.get_or_try_init(|| {
            let (params, identity) = (&self.params, role.identity()?);
            let binding = params.signature().binding(params.fingerprint(), identity);
            let secret = self.issuers.0[1](&binding).map_err(refuse)?;
            IdentityKey::from_secrets(params, &identity.into(), [&[], &secret]).map(Box::new)
        })?;
        sign_statement(key, role.purpose(), &[], statement, rng)
    }
}

/// The public parameters and the two secrets.
fn read(bytes: &[u8]) -> Result<(&[u8], [&[u8]; 2])> {
    let mut reader = Reader::new(Format::AUTHORITY, bytes)?;
    let parts = (reader.field()?, [reader.secret_field()?, reader.secret_field()?]);
    reader.finish().map(|_| parts)
}

/// The loaded secrets of an authority, or of one share. Each pair here is for decrypting and for signing.
pub(crate) struct Issuers([Issuer; 2]);

impl Issuers {
    pub(crate) fn load(
        params: &PublicParams,
        secret: [&[u8]; 2],
        public: [&[u8]; 2],
    ) -> Result<Self> {
        Ok(Self([
            params.encryption().scheme.issuer(secret[0], public[0]).map_err(refuse)?,
            params.signature().scheme.issuer(secret[1], public[1]).map_err(refuse)?,
        ]))
    }

    /// A key that is not wanted is empty.
    pub(crate) fn issue(
        &self,
        params: &PublicParams,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<[SecretBytes; 2]> {
        identity.check_canonical()?;
        params.to_ref().check_period(identity.to_ref())?;

        let (authority, to) = (params.fingerprint(), identity.to_ref());
        let issue = |wanted: bool, issuer: &Issuer, binding| {
            if wanted { issuer(&binding).map_err(refuse) } else { Ok(SecretBytes::default()) }
        };
        Ok([
            issue(key_use.decrypts(), &self.0[0], params.encryption().binding(authority, to))?,
            issue(key_use.signs(), &self.0[1], params.signature().binding(authority, to))?,
        ])
    }
}

fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the authority's secret key")(cause)
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Authority").field("public_params", &self.params).finish_non_exhaustive()
    }
}
