//! Randomness, which always comes from the caller.

use core::fmt;

use zeroize::Zeroizing;

/// A cryptographically secure source of random bytes.
///
/// This is a trait of Byname's own so that no upgrade of a dependency can change it.
pub trait RandomSource {
    /// Fills all of `bytes`, or fails. A failure ends the operation that asked.
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError>;
}

/// The failure of a [`RandomSource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomError;

impl RandomError {
    pub(crate) const MESSAGE: &str = "the random source failed";
}

impl fmt::Display for RandomError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::MESSAGE)
    }
}

impl core::error::Error for RandomError {}

/// `N` secret random bytes.
pub fn random_bytes<const N: usize>(
    rng: &mut dyn RandomSource,
) -> Result<Zeroizing<[u8; N]>, RandomError> {
    let mut bytes = Zeroizing::new([0; N]);
    rng.fill(&mut *bytes)?;
    Ok(bytes)
}
