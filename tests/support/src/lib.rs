//! Sources of randomness for tests and benchmarks. None of them is secret.

use byname_schemes::{RandomError, RandomSource, hash};
use sha2::{Digest, Sha256};

/// One stream of bytes for each seed, however it is cut. Known answers depend on these streams.
pub struct Seeded {
    seed: u8,
    used: u64,
}

impl Seeded {
    /// The stream of this seed, from its start.
    pub fn new(seed: u8) -> Self {
        Self { seed, used: 0 }
    }

    /// The next bytes.
    pub fn take(&mut self, len: usize) -> Vec<u8> {
        let byte = |_| {
            self.used += 1;
            Sha256::new().chain_update([self.seed]).chain_update(self.used.to_le_bytes()).finalize()
                [0]
        };
        (0..len).map(byte).collect()
    }
}

impl RandomSource for Seeded {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        bytes.copy_from_slice(&self.take(bytes.len()));
        Ok(())
    }
}

/// Hashes of a counter, with a new block at every call. The stored channels of `tests/compat` were
/// made with this source.
pub struct HashedCounter(pub u64);

impl RandomSource for HashedCounter {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        for block in bytes.chunks_mut(32) {
            self.0 += 1;
            block.copy_from_slice(&hash("test", &[&self.0.to_be_bytes()])[..block.len()]);
        }
        Ok(())
    }
}

/// Gives these bytes, repeated as needed, at every call.
pub struct Stuck<'a>(pub &'a [u8]);

impl RandomSource for Stuck<'_> {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        bytes.iter_mut().zip(self.0.iter().cycle()).for_each(|(byte, value)| *byte = *value);
        Ok(())
    }
}

/// Always fails.
pub struct Broken;

impl RandomSource for Broken {
    fn fill(&mut self, _: &mut [u8]) -> Result<(), RandomError> {
        Err(RandomError)
    }
}
