//! The stored examples of `tests/compat`.

use std::{fs, path::Path, sync::OnceLock};

use byname::{Authority, IdentityKey, Timestamp, embedded::Bundle};

/// Their signatures' context, and their sealed messages' associated data.
pub const CONTEXT: &[u8] = b"example";

/// Each scheme and group, at its smallest size: the larger ones run the same code, but slowly.
///
/// An input names a set by its place, so add new ones at the end.
const NAMES: [&str; 15] = [
    "bf-bls12381+vbnn-ristretto255",
    "bf-ss512+hess-ss512",
    "lattice-legacy-512+vbnn-ristretto255",
    "lattice-legacy-1024+vbnn-ristretto255",
    "lattice-1024+vbnn-ristretto255",
    "hybrid+vbnn-ristretto255",
    "bf-bls12381+hess-bls12381",
    "bf-bls12381+tso-bls12381",
    "bf-bls12381+shamir-1024",
    "bf-bls12381+vbnn-p256",
    "bf-bls12381+vbnn-p384",
    "bf-bls12381+vbnn-curve1174",
    "bf-bls12381+vbnn-curve383187",
    "bf-bls12381+vbnn-ss1536",
    "bf-bls12381+hybrid",
];

/// The examples of one pair of schemes.
pub struct Set {
    pub number: u8,
    /// `both.key`, which is Kim's.
    pub key: IdentityKey,
    /// The same key, as a device has it.
    pub bundle: Bundle<'static>,
    pub message: Vec<u8>,
    files: Vec<(String, Vec<u8>)>,
}

impl Set {
    pub const ALL: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];
    pub const EACH_ENCRYPTION: [u8; 6] = [0, 1, 2, 3, 4, 5];
    pub const EACH_SIGNATURE: [u8; 11] = [0, 1, 6, 7, 8, 9, 10, 11, 12, 13, 14];

    pub fn get(number: u8) -> &'static Self {
        static SETS: [OnceLock<Set>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
        SETS[usize::from(number)].get_or_init(|| Self::load(number))
    }

    /// The set that an input's first byte names, and the rest of that input.
    pub fn named_by<'a>(input: &'a [u8], choices: &[u8]) -> Option<(&'static Self, &'a [u8])> {
        let (&number, rest) = input.split_first()?;
        choices.contains(&number).then(|| (Self::get(number), rest))
    }

    fn load(number: u8) -> Self {
        let folder = format!("v1/{}", NAMES[usize::from(number)]);
        let file = |name: &str| read(&format!("{folder}/{name}"));
        let entries = fs::read_dir(Path::new(COMPAT).join(&folder)).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().display().to_string());
        Self {
            number,
            key: IdentityKey::parse(file("both.key")).unwrap(),
            bundle: Bundle::load(file("device.bundle").leak()).unwrap(),
            message: file("message"),
            files: names.map(|name| (name.clone(), file(&name))).collect(),
        }
    }

    /// Not every set has every file.
    pub fn find(&self, name: &str) -> Option<&[u8]> {
        self.files.iter().find(|(found, _)| found == name).map(|(_, bytes)| &bytes[..])
    }

    pub fn file(&self, name: &str) -> &[u8] {
        self.find(name).unwrap()
    }

    pub fn authority(&self) -> Authority {
        Authority::parse(self.file("authority.key")).unwrap()
    }
}

const COMPAT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/compat");

pub fn read(path: &str) -> Vec<u8> {
    fs::read(Path::new(COMPAT).join(path)).unwrap()
}

/// An example of the authority that has a status and stamps.
pub fn of_status_set(name: &str) -> Vec<u8> {
    read(&format!("status-v1/{name}"))
}

/// A time at which all their identities are valid.
pub fn now() -> Timestamp {
    "2026-06-01".parse().unwrap()
}
