//! The two ciphers of sealed messages and channels.

use core::str::FromStr;

use super::{ChaCha, Nonce};
use crate::{Error, Result};

/// What encrypts and authenticates the data of a sealed message or of a channel.
///
/// ```
/// use byname::Cipher;
///
/// assert_eq!(Cipher::default().name(), "chacha20-poly1305");
/// assert_eq!("cham-hmac-sha256".parse::<Cipher>()?, Cipher::ChamHmacSha256);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cipher {
    /// RFC 8439.
    #[default]
    ChaCha20Poly1305 = 1,
    /// CHAM-128/256 in counter mode, with HMAC-SHA-256. It is slower and less studied, and needs the
    /// feature `cham`.
    ChamHmacSha256 = 2,
}

impl Cipher {
    const ALL: [Self; 2] = [Self::ChaCha20Poly1305, Self::ChamHmacSha256];

    /// `chacha20-poly1305` or `cham-hmac-sha256`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ChaCha20Poly1305 => "chacha20-poly1305",
            Self::ChamHmacSha256 => "cham-hmac-sha256",
        }
    }

    pub(crate) fn unsupported() -> Error {
        error!(Unsupported, "this build of Byname has no such cipher")
    }

    /// Only if this gives it may it be [keyed](Self::keyed).
    pub(crate) fn available(self) -> Result<Self> {
        let is_built = cfg!(feature = "cham") || self == Self::ChaCha20Poly1305;
        is_built.then_some(self).ok_or_else(Self::unsupported)
    }

    pub(crate) fn keyed(self, key: &[u8; 32]) -> Keyed {
        match self {
            #[cfg(feature = "cham")]
            Self::ChamHmacSha256 => Keyed::Cham(super::cham_hmac::ChamHmac::new(key)),
            _ => Keyed::ChaCha(ChaCha::new(key)),
        }
    }
}

impl FromStr for Cipher {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        (Self::ALL.into_iter().find(|cipher| cipher.name() == name)).ok_or_else(|| {
            error!(Unsupported, "the cipher must be chacha20-poly1305 or cham-hmac-sha256")
        })
    }
}

#[allow(clippy::large_enum_variant, reason = "there may be no allocator")]
pub(crate) enum Keyed {
    ChaCha(ChaCha),
    #[cfg(feature = "cham")]
    Cham(super::cham_hmac::ChamHmac),
}

impl Keyed {
    /// See [`ChaCha::seal`].
    pub(crate) fn seal(&self, nonce: Nonce, aad: &[u8], plaintext: &[u8], sealed: &mut [u8]) {
        match self {
            Self::ChaCha(cipher) => cipher.seal(nonce, aad, plaintext, sealed),
            #[cfg(feature = "cham")]
            Self::Cham(cipher) => cipher.seal(nonce, aad, plaintext, sealed),
        }
    }

    /// Whether `sealed` is authentic. If not, `plaintext` holds none of it.
    #[must_use]
    pub(crate) fn open(
        &self,
        nonce: Nonce,
        aad: &[u8],
        sealed: &[u8],
        plaintext: &mut [u8],
    ) -> bool {
        match self {
            Self::ChaCha(cipher) => cipher.open(nonce, aad, sealed, plaintext),
            #[cfg(feature = "cham")]
            Self::Cham(cipher) => cipher.open(nonce, aad, sealed, plaintext),
        }
    }
}
