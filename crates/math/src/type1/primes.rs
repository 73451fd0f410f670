//! Finding and testing the primes of a curve. All of it is public.

use alloc::{vec, vec::Vec};

use crypto_bigint::{BoxedUint, Resize};
use crypto_primes::Flavor;
use subtle::ConstantTimeEq;

use super::small;
use crate::modular::{Field, encoding::public_integer};

/// Candidates with a factor below this are dropped before any exponentiation.
const SIEVE_LIMIT: u32 = 1 << 18;

/// The Baillie-PSW test, which no known composite passes, of a big-endian integer.
pub fn is_prime_vartime(number: &[u8]) -> bool {
    public_integer(number).is_some_and(|number| crypto_primes::is_prime(Flavor::Any, &number))
}

/// The first prime of the form 12·r·q − 1 with r > ⌊`start`/12q⌋, if there is one that is no longer
/// than `start`.
pub fn find_field_prime_vartime(q: &[u8], start: &[u8]) -> Option<Vec<u8>> {
    let start = public_integer(start)?;
    let (bits, precision) = (start.bit_width_vartime(), start.bits_precision() + 1);
    let step = public_integer(q)?
        .try_resize(precision)?
        .checked_mul(BoxedUint::from(12u8))
        .into_option()?;
    let start = start.resize(precision);
    let below = start.wrapping_sub(start.rem_vartime(&step.to_nz().into_option()?));
    let mut candidate = below.wrapping_add(&step).wrapping_sub(BoxedUint::one());

    let residue = |number: &BoxedUint, prime| u64::from(number.rem_limb(small(prime)));
    let mut sieve: Vec<_> = small_primes()
        .map(|prime| (u64::from(prime), residue(&candidate, prime), residue(&step, prime)))
        .collect();
    while candidate.bit_width_vartime() <= bits {
        if sieve.iter().all(|&(_, residue, _)| residue != 0) {
            let bytes = candidate.to_be_bytes_trimmed_vartime().into_vec();
            if passes_fermat(&bytes) && is_prime_vartime(&bytes) {
                return Some(bytes);
            }
        }
        candidate = candidate.wrapping_add(&step);
        for (prime, residue, step) in &mut sieve {
            *residue = (*residue + *step) % *prime;
        }
    }
    None
}

/// 2^n = 2 modulo n. It drops nearly every composite, on this crate's faster arithmetic.
fn passes_fermat(number: &[u8]) -> bool {
    <Field>::new(number).is_some_and(|field| {
        let two = field.double(field.one().clone());
        field.pow_vartime(&two, number).ct_eq(&two).into()
    })
}

fn small_primes() -> impl Iterator<Item = u32> {
    let mut is_composite = vec![false; SIEVE_LIMIT as usize];
    (2..SIEVE_LIMIT).filter(move |&number| {
        let is_prime = !is_composite[number as usize];
        if is_prime {
            is_composite.iter_mut().step_by(number as usize).for_each(|multiple| *multiple = true);
        }
        is_prime
    })
}
