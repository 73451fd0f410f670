//! SHA-256 (FIPS 180-4), and HMAC with it (RFC 2104).

use byname_schemes::declassify;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Digest;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::Result;

/// The hash of `data`.
///
/// ```
/// assert_eq!(byname::primitives::sha256(b"abc")[..4], [0xba, 0x78, 0x16, 0xbf]);
/// ```
pub fn sha256(data: &[u8]) -> [u8; 32] {
    sha2::Sha256::digest(data).into()
}

/// The tag of `data`. To check one, use [`HmacSha256::verify`].
pub fn hmac_sha256(key: &[u8], data: &[u8]) -> [u8; 32] {
    let mut hmac = HmacSha256::new(key);
    hmac.update(data);
    hmac.finish()
}

/// SHA-256 of data that comes in pieces. It is wiped on drop.
///
/// ```
/// use byname::primitives::{Sha256, sha256};
///
/// let mut hash = Sha256::new();
/// hash.update(b"two ");
/// hash.update(b"pieces");
/// assert_eq!(hash.finish(), sha256(b"two pieces"));
/// ```
#[derive(Clone, Default)]
pub struct Sha256(sha2::Sha256);

impl Sha256 {
    /// Starts a hash.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a piece.
    pub fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    /// The hash of all the pieces.
    pub fn finish(self) -> [u8; 32] {
        self.0.finalize().into()
    }
}

/// HMAC-SHA-256 of data that comes in pieces. It is wiped on drop.
///
/// ```
/// use byname::primitives::{HmacSha256, hmac_sha256};
///
/// let mut hmac = HmacSha256::new(b"key");
/// hmac.update(b"two ");
/// hmac.update(b"pieces");
/// let tag = hmac.clone().finish();
/// assert_eq!(tag, hmac_sha256(b"key", b"two pieces"));
/// hmac.verify(&tag)?;
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone)]
pub struct HmacSha256(Hmac<sha2::Sha256>);

impl HmacSha256 {
    /// A key may have any length. 32 random bytes are best.
    #[expect(clippy::missing_panics_doc, reason = "it cannot")]
    pub fn new(key: &[u8]) -> Self {
        Self(Hmac::new_from_slice(key).expect("HMAC takes any key"))
    }

    /// Adds a piece.
    pub fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    /// The tag of all the pieces.
    pub fn finish(self) -> [u8; 32] {
        self.0.finalize().into_bytes().into()
    }

    /// Checks a whole tag, in constant time.
    pub fn verify(self, tag: &[u8]) -> Result<()> {
        let holds = declassify::verdict(Zeroizing::new(self.finish()).ct_eq(tag));
        ensure!(holds, BadSignature, "the tag does not match the key and the data");
        Ok(())
    }
}

opaque_debug!(Sha256, HmacSha256);
