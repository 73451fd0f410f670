//! Secret primes.
//!
//! Each candidate is drawn afresh, so the time that it takes to refuse one says nothing of the next.
//! The one that passes goes through the same steps whatever its value.

use alloc::{vec, vec::Vec};

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    declassify,
    modular::Field,
    natural::{Natural, small_primes},
};

/// Candidates with a factor below this are dropped before any exponentiation.
const SIEVE_LIMIT: u32 = 1 << 13;

/// For random candidates of 512 bits or more, this many rounds leave an error below 2⁻¹⁰⁰ (Damgård,
/// Landrock and Pomerance, "Average case error estimates for the strong probable prime test").
const ROUNDS: usize = 8;

/// A big-endian prime of `len` bytes, from 64 to 960. Its top two bits are set, so that a product of
/// two has all its bits. `fill` gives uniform bytes.
#[expect(clippy::missing_panics_doc, reason = "a candidate is odd and of a supported length")]
pub fn random_prime(len: usize, fill: &mut dyn FnMut(&mut [u8])) -> Zeroizing<Vec<u8>> {
    let small_factors = primorial();
    let mut candidate = Zeroizing::new(vec![0; len]);
    loop {
        fill(&mut candidate);
        candidate[0] |= 0xc0;
        candidate[len - 1] |= 3;
        let f: Field = Field::new(&candidate).expect("the length is supported");
        // A gcd, since the time of a division can depend on its operands.
        let has_small_factor = declassify::verdict(f.invert(&f.reduce(&small_factors)).is_zero());
        if !has_small_factor && (0..ROUNDS).all(|_| passes_miller_rabin(&f, fill)) {
            return candidate;
        }
    }
}

fn primorial() -> Vec<u8> {
    let times = |product: Natural, prime: u32| {
        Natural::default().plus_multiple(i16::try_from(prime).ok()?, &product)
    };
    let product = small_primes(SIEVE_LIMIT).try_fold(1.into(), times);
    product.expect("each prime fits in 15 bits").to_be_bytes()
}

/// For n ≡ 3 (mod 4) the test has no loop whose length would show: a^((n−1)/2) must be ±1.
pub(super) fn passes_miller_rabin(f: &Field, fill: &mut dyn FnMut(&mut [u8])) -> bool {
    let mut base = Zeroizing::new(vec![0; f.byte_len() + 16]);
    fill(&mut base);
    let minus_one = f.neg(f.one());
    // −1/2 is (n − 1)/2.
    let exponent = f.encode(&f.invert(&f.double(minus_one.clone())));
    let power = f.pow(&f.reduce(&base), &exponent);
    declassify::verdict(power.ct_eq(f.one()) | power.ct_eq(&minus_one))
}
