//! Making a group: steps 3 and 4 of RFC 5091's `BFsetup1`.

use alloc::{vec, vec::Vec};

use byname_math::type1::{Curve, find_field_prime_vartime, is_prime_vartime};

use super::{Group, Level};
use crate::{Error, RandomSource, Result};

/// An attempt fails about once in 2¹⁰⁰, so more than this many mean a source that is stuck.
const ATTEMPTS: usize = 4;

impl Group {
    /// Makes a new curve and generator. Everything that `rng` gives becomes public.
    pub fn generate_vartime(level: Level, rng: &mut dyn RandomSource) -> Result<Self> {
        let q = solinas_prime(level.order_bits());
        for _ in 0..ATTEMPTS {
            let mut random = vec![0; 2 * level.field_bits() / 8];
            rng.fill(&mut random)?;
            random[0] |= 0x80;
            let (start, y) = random.split_at(level.field_bits() / 8);

            let Some(p) = find_field_prime_vartime(&q, start) else { continue };
            let Ok(curve) = Curve::from_primes(&p, &q, None) else { continue };
            if let Ok(generator) = curve.clear_cofactor(&curve.lift(y)) {
                return Ok(Self::new(curve, generator));
            }
        }
        Err(Error::Random)
    }
}

/// The RFC allows any Solinas prime. This is the largest of the form 2^bits − 2^b ± 1, with b > 1.
fn solinas_prime(bits: usize) -> Vec<u8> {
    let with_bits = |is_set: &dyn Fn(usize) -> bool| -> Vec<u8> {
        let byte = |index: usize| {
            (0..8).fold(0, |byte, bit| byte | u8::from(is_set(8 * index + bit)) << bit)
        };
        (0..bits / 8).rev().map(byte).collect()
    };
    (2..bits - 1)
        .flat_map(|b| [with_bits(&|bit| bit >= b || bit == 0), with_bits(&|bit| bit != b)])
        .find(|candidate| is_prime_vartime(candidate))
        .expect("every level has one")
}
