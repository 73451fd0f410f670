//! The binary form of an identity's key.

use core::{fmt, str::FromStr};

use super::{IdentityRef, PublicParamsRef};
use crate::{
    Error, Result,
    encoding::{object::Format, wire::Reader},
};

/// What a key can do.
///
/// ```
/// use byname::KeyUse;
///
/// let signing: KeyUse = "sign".parse()?;
/// assert_eq!((signing.name(), signing.signs(), signing.decrypts()), ("sign", true, false));
/// assert!(KeyUse::Both.includes(signing) && !signing.includes(KeyUse::Both));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyUse {
    /// Decrypt files and open sealed messages.
    Decrypt,
    /// Sign.
    Sign,
    /// Decrypt and sign.
    Both,
}

impl KeyUse {
    pub(crate) fn of(decryption_key: &[u8], signing_key: &[u8]) -> Result<Self> {
        match (decryption_key, signing_key) {
            ([], []) => Err(error!(InvalidKey, "the key holds no secret")),
            (_, []) => Ok(Self::Decrypt),
            ([], _) => Ok(Self::Sign),
            _ => Ok(Self::Both),
        }
    }

    /// Whether this use allows everything that `other` allows.
    pub fn includes(self, other: Self) -> bool {
        self == Self::Both || self == other
    }

    /// Whether the key can decrypt.
    pub fn decrypts(self) -> bool {
        self != Self::Sign
    }

    /// Whether the key can sign.
    pub fn signs(self) -> bool {
        self != Self::Decrypt
    }

    /// `decrypt`, `sign` or `both`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Decrypt => "decrypt",
            Self::Sign => "sign",
            Self::Both => "both",
        }
    }
}

impl FromStr for KeyUse {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = [Self::Decrypt, Self::Sign, Self::Both].into_iter().find(|u| u.name() == name);
        found.ok_or_else(|| error!(WrongKeyUse, "the key use must be decrypt, sign or both"))
    }
}

/// An identity's key, borrowed. The caller must wipe the bytes.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let issued = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// let flash = issued.to_bytes();
/// let key = embedded::IdentityKeyRef::from_bytes(&flash)?;
/// assert_eq!((key.identity().as_str(), key.key_use()), (r#"{"id":"kim"}"#, KeyUse::Sign));
/// assert_eq!(key.public_params().fingerprint(), authority.public_params().fingerprint());
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct IdentityKeyRef<'a> {
    pub(crate) params: PublicParamsRef<'a>,
    pub(crate) identity: IdentityRef<'a>,
    pub(crate) key_use: KeyUse,
    pub(crate) decryption_key: &'a [u8],
    pub(crate) signing_key: &'a [u8],
}

impl<'a> IdentityKeyRef<'a> {
    /// Reads the bytes that `IdentityKey::to_bytes` gives. The key is not verified against its
    /// authority again.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::KEY, bytes)?;
        let params = PublicParamsRef::from_bytes(reader.field()?)?;
        let identity = IdentityRef::from_canonical(reader.field()?)?;
        let secrets = [reader.secret_field()?, reader.secret_field()?];
        reader.finish()?;
        Self::new(params, identity, secrets)
    }

    pub(crate) fn new(
        params: PublicParamsRef<'a>,
        identity: IdentityRef<'a>,
        [decryption_key, signing_key]: [&'a [u8]; 2],
    ) -> Result<Self> {
        let key_use = KeyUse::of(decryption_key, signing_key)?;
        Ok(Self { params, identity, key_use, decryption_key, signing_key })
    }

    /// The authority that issued the key.
    pub fn public_params(&self) -> &PublicParamsRef<'a> {
        &self.params
    }

    /// The identity that the key belongs to.
    pub fn identity(&self) -> IdentityRef<'a> {
        self.identity
    }

    /// Whether the key decrypts, signs or does both.
    pub fn key_use(&self) -> KeyUse {
        self.key_use
    }

    pub(crate) fn secrets(&self) -> [&'a [u8]; 2] {
        [self.decryption_key, self.signing_key]
    }

    pub(crate) fn decryption_key(&self) -> Result<&'a [u8]> {
        self.key_use.decrypts().then_some(self.decryption_key).ok_or_else(cannot_decrypt)
    }

    pub(crate) fn signing_key(&self) -> Result<&'a [u8]> {
        let cannot_sign = || error!(WrongKeyUse, "this key only decrypts; a signing key is needed");
        self.key_use.signs().then_some(self.signing_key).ok_or_else(cannot_sign)
    }
}

pub(crate) fn cannot_decrypt() -> Error {
    error!(WrongKeyUse, "this key only signs; a decryption key is needed")
}

impl fmt::Debug for IdentityKeyRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdentityKeyRef")
            .field("authority", self.params.fingerprint())
            .field("identity", &format_args!("{}", self.identity))
            .field("key_use", &self.key_use)
            .finish_non_exhaustive()
    }
}
