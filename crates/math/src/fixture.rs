//! Integers for the tests.

use alloc::vec::Vec;

use num_bigint::BigUint;
use sha2::{Digest, Sha512};

/// One below 2^`bits`, which depends only on the arguments.
pub(crate) fn seeded(seed: usize, bits: usize) -> BigUint {
    let blocks = (0..bits.div_ceil(512))
        .flat_map(|block| Sha512::digest([seed, block].map(|n| (n as u64).to_be_bytes()).concat()));
    BigUint::from_bytes_be(&blocks.collect::<Vec<_>>()) % power_of_two(bits)
}

pub(crate) fn power_of_two(bit: usize) -> BigUint {
    BigUint::from(1u8) << bit
}
