//! For callers who pass the same parameters with every call, as CryptID's do.

use alloc::vec::Vec;

use super::{EncodedParameters, Parameters};
use crate::Result;

/// Each entry can hold a few MiB of tables.
const CAPACITY: usize = 4;

/// The parameters that were used last, already validated.
#[derive(Default)]
pub struct Remembered(Vec<(EncodedParameters, Parameters)>);

impl Remembered {
    /// Validates `encoded`, unless exactly the same was validated lately.
    pub fn validate_vartime(&mut self, encoded: &EncodedParameters) -> Result<&Parameters> {
        let entry = match self.0.iter().position(|(known, _)| known == encoded) {
            Some(index) => self.0.remove(index),
            None => (encoded.clone(), Parameters::validate_vartime(encoded)?),
        };
        self.0.truncate(CAPACITY - 1);
        self.0.insert(0, entry);
        Ok(&self.0[0].1)
    }
}
