//! What the store keeps in place of a secret, or of text that is too long for an index.

use sha2::{Digest as _, Sha256};

/// A labelled SHA-256, in hexadecimal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Digest(pub(super) String);

impl Digest {
    pub(super) const PREFIX_LEN: usize = 16;

    pub(crate) fn of(label: &str, fields: &[&[u8]]) -> Self {
        let mut state = Sha256::new();
        for field in [b"byname/v1/store", label.as_bytes()].iter().chain(fields) {
            state.update((field.len() as u64).to_be_bytes());
            state.update(field);
        }
        Self(base16ct::lower::encode_string(&state.finalize()))
    }

    /// Enough digits to tell digests apart in the audit.
    pub(crate) fn prefix(&self) -> &str {
        &self.0[..Self::PREFIX_LEN]
    }
}
