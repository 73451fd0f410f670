//! For callers who pass the same parameters and key with every call, as CryptID's do.

use alloc::vec::Vec;

use subtle::ConstantTimeEq;

use super::{Coordinates, EncodedParameters, Parameters, PrivateKey};
use crate::{Result, declassify};

/// Each set of parameters, and each key, can hold a few MiB of tables.
const CAPACITY: usize = 4;

/// The parameters that were used last, already validated.
#[derive(Default)]
pub struct Remembered(Vec<(EncodedParameters, Known)>);

/// Valid parameters, and the keys that were used last with them.
pub struct Known {
    parameters: Parameters,
    keys: Vec<(Coordinates, PrivateKey)>,
}

impl Remembered {
    /// Nothing yet.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Validates `encoded`, unless exactly the same was validated lately.
    pub fn validate_vartime(&mut self, encoded: &EncodedParameters) -> Result<&mut Known> {
        recall(&mut self.0, encoded, PartialEq::eq, || {
            Ok(Known { parameters: Parameters::validate_vartime(encoded)?, keys: Vec::new() })
        })
    }

    /// Wipes every key, and keeps the parameters.
    pub fn forget_keys(&mut self) {
        self.0.iter_mut().for_each(|(_, known)| known.keys.clear());
    }
}

impl Known {
    /// The parameters.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The parameters and a key of theirs. The time shows only whether the key was used lately.
    pub fn with_key(&mut self, key: &Coordinates) -> Result<(&Parameters, &PrivateKey)> {
        let is_same = |[x, y]: &Coordinates, other: &Coordinates| {
            declassify::verdict(x.ct_eq(&other[0]) & y.ct_eq(&other[1]))
        };
        let key = recall(&mut self.keys, key, is_same, || self.parameters.private_key(key))?;
        Ok((&self.parameters, key))
    }
}

/// Finds or makes the entry for `name`, and puts it first.
fn recall<'a, N: Clone, T>(
    entries: &'a mut Vec<(N, T)>,
    name: &N,
    is_same: impl Fn(&N, &N) -> bool,
    make: impl FnOnce() -> Result<T>,
) -> Result<&'a mut T> {
    let entry = match entries.iter().position(|(known, _)| is_same(known, name)) {
        Some(index) => entries.remove(index),
        None => (name.clone(), make()?),
    };
    entries.truncate(CAPACITY - 1);
    entries.insert(0, entry);
    Ok(&mut entries[0].1)
}
