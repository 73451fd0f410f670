//! The operating system's randomness.

use crate::{RandomError, RandomSource};

/// The operating system's randomness, for the functions that take a [`RandomSource`].
#[derive(Clone, Copy, Debug, Default)]
pub struct OsRandom;

impl RandomSource for OsRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        getrandom::fill(bytes).map_err(|_| RandomError)
    }
}
