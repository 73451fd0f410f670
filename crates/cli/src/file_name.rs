//! Naming a file after an identity.

use byname::Identity;
use sha2::{Digest, Sha256};

pub fn digest(identity: &Identity) -> [u8; 16] {
    let mut start = [0; 16];
    start.copy_from_slice(&Sha256::digest(identity.as_str())[..16]);
    start
}

/// `ID` or `ID~EPOCH` if that name is unique to the identity and safe on every file system,
/// even one that ignores case. Otherwise `START-OF-ID~HASH`.
pub fn file_stem(identity: &Identity) -> String {
    let id = identity.id();
    let stem = safe_start(&id);
    let is_unique = stem == id
        && !id.contains(|c: char| c.is_ascii_uppercase())
        && identity.attributes().all(|(name, _)| name == "id" || name == "epoch");
    match identity.epoch() {
        None if is_unique => stem,
        Some(epoch) if is_unique => format!("{stem}~{epoch}"),
        _ => format!("{stem}~{}", hex::encode(&digest(identity)[..10])),
    }
}

/// The start of `id`, in a form that is safe as a file's name on every system.
fn safe_start(id: &str) -> String {
    /// Names that mean something else on Windows, or to Byname.
    const RESERVED: [&str; 7] = ["con", "prn", "aux", "nul", "com", "lpt", "authority"];

    let is_safe = |c: char| c.is_ascii_alphanumeric() || "@._+-".contains(c);
    let mut stem: String = id.chars().take(80).map(|c| if is_safe(c) { c } else { '_' }).collect();
    let first_word = stem.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let first_word = first_word.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(&first_word);
    if stem.starts_with(['.', '-']) || RESERVED.contains(&first_word) {
        stem.insert(0, '_');
    }
    stem
}
