//! The key of one file, and what age derives from it.

use alloc::{vec, vec::Vec};

use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::aead::{ChaCha, TAG_LEN, ZERO_NONCE};

/// The secret that each stanza of a file carries to its recipient. It is wiped when it is dropped.
pub struct FileKey(pub(super) Zeroizing<[u8; Self::LEN]>);

impl FileKey {
    const LEN: usize = 16;
    pub(super) const WRAPPED_LEN: usize = Self::LEN + TAG_LEN;

    /// A file key that an age client handed to a plugin.
    pub fn from_bytes(bytes: &[u8; 16]) -> Self {
        Self(Zeroizing::new(*bytes))
    }

    /// The secret itself, for a plugin to hand to an age client.
    pub fn expose_secret(&self) -> &[u8; 16] {
        &self.0
    }

    /// `wrapping_key` must be used only this once.
    pub(super) fn wrap(&self, wrapping_key: &[u8; 32]) -> Vec<u8> {
        let mut wrapped = vec![0; Self::WRAPPED_LEN];
        ChaCha::new(wrapping_key).seal(ZERO_NONCE, &[], &*self.0, &mut wrapped);
        wrapped
    }

    pub(super) fn unwrap(wrapping_key: &[u8; 32], wrapped: &[u8]) -> Option<Self> {
        let mut key = Self(Zeroizing::default());
        ChaCha::new(wrapping_key).open(ZERO_NONCE, &[], wrapped, &mut *key.0).then_some(key)
    }
}

opaque_debug!(FileKey);

/// HKDF-SHA-256, with the one output length that age uses.
pub(super) fn derive_key(secret: &[u8], salt: &[u8], info: &str) -> Zeroizing<[u8; 32]> {
    let mut key = Zeroizing::new([0; 32]);
    let hkdf = Hkdf::<Sha256>::new(Some(salt), secret);
    hkdf.expand(info.as_bytes(), &mut *key).expect("one block is within HKDF's limit");
    key
}
