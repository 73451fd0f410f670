//! Telling Valgrind what is secret, and asking it.

#![allow(unsafe_code)]

use byname::{RandomError, RandomSource};
use byname_known_answers::Seeded;

unsafe extern "C" {
    safe fn byname_classify(start: *const u8, len: usize);
    safe fn byname_is_classified(byte: &u8) -> bool;
    pub safe fn byname_assume_adx_in_blst();
}

/// Randomness that is secret, and the same in each run.
pub struct SecretRandom(Seeded);

impl SecretRandom {
    pub fn new() -> Self {
        // With this seed Shamir's setups refuse few candidates for their primes, which saves minutes.
        Self(Seeded::new(73))
    }
}

impl RandomSource for SecretRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        self.0.fill(bytes)?;
        byname_classify(bytes.as_mut_ptr(), bytes.len());
        Ok(())
    }
}

/// A plaintext or a key.
pub fn secret(len: usize) -> Vec<u8> {
    let mut bytes = Seeded::new(2).take(len);
    byname_classify(bytes.as_mut_ptr(), len);
    bytes
}

/// A copy, as it goes on the wire.
#[track_caller]
pub fn sent(bytes: &[u8]) -> Vec<u8> {
    assert_secret(bytes);
    known(bytes)
}

/// A copy that may decide branches.
pub fn known(bytes: &[u8]) -> Vec<u8> {
    let copy = bytes.to_vec();
    byname_math::declassify::bytes(&copy);
    copy
}

/// The same, with its last bit turned.
pub fn damaged(bytes: &[u8]) -> Vec<u8> {
    let mut copy = known(bytes);
    copy[bytes.len() - 1] ^= 1;
    copy
}

/// A check is worth nothing if the secrets have lost their marks on the way, or if Valgrind is not there.
#[track_caller]
pub fn assert_secret(bytes: &[u8]) {
    let count = bytes.iter().filter(|byte| byname_is_classified(byte)).count();
    assert!(count >= 16, "only {count} bytes count as secret");
}

/// What was decrypted is what was encrypted, and still counts as secret.
#[track_caller]
pub fn assert_same_secret(found: &[u8], expected: &[u8]) {
    assert_secret(found);
    assert_eq!(known(found), known(expected));
}

/// A line that is secret from `start` on.
pub fn secret_text(line: &str, start: usize) -> Vec<u8> {
    let mut bytes = line.as_bytes().to_vec();
    byname_classify(bytes[start..].as_mut_ptr(), line.len() - start);
    bytes
}
