//! The labelled hash that every scheme and format uses.

use hkdf::Hkdf;
use sha2::{Digest as _, Sha256};
use zeroize::Zeroizing;

/// A hash value. Many are keys, so all are wiped.
pub type Digest = Zeroizing<[u8; 32]>;

/// SHA-256 of a label and some fields, each after its length in 8 big-endian bytes.
///
/// A label always takes the same number of fields. No input is then a prefix of another, which
/// rules out length extension and makes the hash a PRF of any secret field.
pub fn hash(label: &str, fields: &[&[u8]]) -> Digest {
    hash_all(label, &[], fields)
}

fn hash_all(label: &str, binding: &[&[u8]], fields: &[&[u8]]) -> Digest {
    let mut state = Sha256::new();
    for field in [label.as_bytes()].iter().chain(binding).chain(fields) {
        state.update((field.len() as u64).to_be_bytes());
        state.update(field);
    }
    let mut digest = Digest::default();
    // Not by value: a move would leave a copy of the state that is not wiped.
    state.finalize_into_reset((&mut *digest).into());
    digest
}

/// HKDF-Expand, to at most 8,160 bytes.
pub(crate) fn expand(key: &Digest, output: &mut [u8]) {
    Hkdf::<Sha256>::from_prk(&**key)
        .expect("a digest is a whole key")
        .expand(&[], output)
        .expect("no scheme asks for more than a field element");
}

/// For whom an operation is done. A scheme hashes only through this, so nothing made for one
/// scheme, authority or identity serves another.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    /// The scheme's name.
    pub scheme: &'a str,
    /// The authority's fingerprint, which commits to its master public keys.
    pub authority: &'a [u8; 32],
    /// The identity's canonical bytes.
    pub identity: &'a [u8],
}

impl Binding<'_> {
    /// [`hash`], with the scheme, the authority and the identity as its first fields.
    pub fn hash(&self, label: &str, fields: &[&[u8]]) -> Digest {
        hash_all(label, &[self.scheme.as_bytes(), self.authority, self.identity], fields)
    }

    /// The same hash in 64 bytes, to be reduced to a scalar without bias.
    pub fn hash_wide(&self, label: &str, fields: &[&[u8]]) -> Zeroizing<[u8; 64]> {
        let mut wide = Zeroizing::new([0; 64]);
        self.expand(label, fields, &mut *wide);
        wide
    }

    /// The same hash stretched by [`expand`].
    pub(crate) fn expand(&self, label: &str, fields: &[&[u8]], output: &mut [u8]) {
        expand(&self.hash(label, fields), output);
    }

    /// Tells this binding from all others, to find what was prepared for it.
    pub fn digest(&self) -> Digest {
        self.hash("byname/v1/binding", &[])
    }
}
