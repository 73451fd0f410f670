//! The stored examples of `tests/compat`, and randomness that repeats.

#![allow(clippy::missing_panics_doc, reason = "a test or a benchmark ends at any failure")]

use std::{
    fs,
    path::{Path, PathBuf},
};

use byname::IdentityKey;
pub use byname_test_support::Seeded;

/// The examples of one pair of schemes.
pub struct Stored(PathBuf);

impl Stored {
    /// In the order of their names.
    pub fn all() -> Vec<Self> {
        let sets =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../compat/v1")).unwrap();
        let mut folders: Vec<_> = sets.map(|set| set.unwrap().path()).collect();
        folders.sort();
        folders.into_iter().map(Self).collect()
    }

    /// `ENCRYPTION+SIGNATURE`.
    pub fn name(&self) -> &str {
        self.0.file_name().unwrap().to_str().unwrap()
    }

    /// One of its files.
    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.join(file)).unwrap()
    }

    /// The one for both uses.
    pub fn key(&self) -> IdentityKey {
        IdentityKey::parse(self.read("both.key")).unwrap()
    }
}

/// The compact signature that this seed gives.
pub fn sign(key: &IdentityKey, message: &[u8], context: &[u8], seed: u8) -> Vec<u8> {
    let mut signer = byname::Signer::new(key, context).unwrap();
    signer.update(message);
    signer.finish_compact_with_rng(&mut Seeded::new(seed)).unwrap()
}
