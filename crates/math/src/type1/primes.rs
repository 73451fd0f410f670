//! Finding and testing the primes of a curve. All of it is public.

use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};

use super::fp2::lucas_ladder;
use crate::{
    modular::{Element, Field},
    natural::{Natural, small_primes},
};

/// Candidates with a factor below this are dropped before any exponentiation.
const SIEVE_LIMIT: u32 = 1 << 18;

/// The Baillie-PSW test, which no known composite passes, of a big-endian integer. It is false for
/// an integer that no [`Field`] takes, such as one below 256.
pub fn is_prime_vartime(number: &[u8]) -> bool {
    Field::new(number).is_some_and(|field| {
        let n = Natural::from_be_bytes(number);
        passes_miller_rabin(&field, &n) && passes_lucas(&field, &n)
    })
}

/// d and s, where an even number other than 0 is d·2^s with d odd.
fn odd_part(mut even: Natural) -> (Vec<u8>, usize) {
    let mut twos = 0;
    while !even.bit(0) {
        (even, twos) = (even.div_rem_word(2).0, twos + 1);
    }
    (even.to_be_bytes(), twos)
}

/// To the base 2. With n − 1 = d·2^s: 2^d = 1, or 2^(d·2^r) = −1 for some r < s.
fn passes_miller_rabin(f: &Field, n: &Natural) -> bool {
    let (d, s) = odd_part(n.minus(&1.into()).expect("n is odd"));
    let (power, minus_one) = (f.pow_vartime(&f.reduce(&[2]), &d), f.neg(f.one()));
    power.ct_eq(f.one()).into() || reaches(&minus_one, power, s, |power| f.square(power))
}

/// The extra strong test (Grantham, "Frobenius pseudoprimes"), with Q = 1 and the first P ≥ 3 for
/// which P² − 4 is no square. With n + 1 = d·2^s: `V_d` = ±2 and `U_d` = 0, or `V_(d·2^r)` = 0 for
/// some r < s − 1.
fn passes_lucas(f: &Field, n: &Natural) -> bool {
    // For a prime, each P has an even chance. For a square, none has any. A 0 shows a factor.
    let mut symbols = (3..10_000u32).map(|p| (p, jacobi(p * p - 4, n)));
    let Some((p, -1)) = symbols.find(|&(_, symbol)| symbol != 1) else { return false };
    let (p, two) = (f.reduce(&p.to_be_bytes()), f.reduce(&[2]));
    let (d, s) = odd_part(n.plus(&1.into()));
    let [v, next] = lucas_ladder(f, &p, &d);
    // (P² − 4)·Uₖ = 2·Vₖ₊₁ − P·Vₖ.
    let u_is_zero: Choice = f.double(next).ct_eq(&f.mul(&p, &v));
    (u_is_zero & (v.ct_eq(&two) | v.ct_eq(&f.neg(&two)))).into()
        || reaches(&f.zero(), v, s - 1, |v| f.sub(f.square(v), &two))
}

/// Whether `target` is among the first `count` values of a sequence.
fn reaches(
    target: &Element,
    first: Element,
    count: usize,
    next: impl Fn(&Element) -> Element,
) -> bool {
    let values = core::iter::successors(Some(first), |value| Some(next(value)));
    values.take(count).any(|value| value.ct_eq(target).into())
}

/// The Jacobi symbol (a | n), for a > 0 and an odd n.
fn jacobi(mut a: u32, n: &Natural) -> i8 {
    // The symbol depends only on n modulo 4a.
    let (mut n, mut is_negative) = (n.div_rem_word(4 * a).1, false);
    while a != 0 {
        let twos = a.trailing_zeros();
        a >>= twos;
        is_negative ^= (twos % 2 == 1 && matches!(n % 8, 3 | 5)) ^ (a % 4 == 3 && n % 4 == 3);
        (a, n) = (n % a, a);
    }
    i8::from(n == 1) * if is_negative { -1 } else { 1 }
}

/// The first prime of the form 12·r·q − 1 with r > ⌊`start`/12q⌋, if there is one that is no longer
/// than `start`.
pub fn find_field_prime_vartime(q: &[u8], start: &[u8]) -> Option<Vec<u8>> {
    let (q, start) = (Natural::from_be_bytes(q), Natural::from_be_bytes(start));
    let step = Natural::default().plus_multiple(12, &q).filter(|step| step.bits() > 0)?;
    let mut candidate = start.minus(&start.div_rem(&step).1)?.plus(&step).minus(&1.into())?;

    let mut sieve: Vec<_> = small_primes(SIEVE_LIMIT)
        .map(|prime| (prime, candidate.div_rem_word(prime).1, step.div_rem_word(prime).1))
        .collect();
    while candidate.bits() <= start.bits() {
        if sieve.iter().all(|&(_, residue, _)| residue != 0) {
            let bytes = candidate.to_be_bytes();
            if is_prime_vartime(&bytes) {
                return Some(bytes);
            }
        }
        candidate = candidate.plus(&step);
        for (prime, residue, step) in &mut sieve {
            *residue = (*residue + *step) % *prime;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use crypto_bigint::BoxedUint;
    use crypto_primes::{Flavor, is_prime};

    use super::{
        Field, Natural, is_prime_vartime, passes_lucas, passes_miller_rabin, small_primes,
    };
    use crate::fixture::seeded;

    /// Each half passes every prime, and just the composites that the literature lists for it.
    #[test]
    fn each_half_has_its_known_pseudoprimes() {
        let primes: Vec<u32> = small_primes(32_000).collect();
        let mistakes = |test: fn(&Field, &Natural) -> bool| -> Vec<u32> {
            let passes = |n: u32| test(&Field::new(&n.to_be_bytes()).unwrap(), &n.into());
            (257..32_000)
                .step_by(2)
                .filter(|&n| passes(n) != primes.binary_search(&n).is_ok())
                .collect()
        };
        // OEIS A001262 and A217719.
        assert_eq!(mistakes(passes_miller_rabin), [2047, 3277, 4033, 4681, 8321, 15841, 29341]);
        assert_eq!(mistakes(passes_lucas), [989, 3239, 5777, 10877, 27971, 29681, 30739, 31631]);
    }

    #[test]
    fn the_squares_that_pass_miller_rabin_are_refused() {
        for wieferich in [1093u32, 3511] {
            let square = wieferich.pow(2);
            assert!(passes_miller_rabin(
                &Field::new(&square.to_be_bytes()).unwrap(),
                &square.into()
            ));
            assert!(!is_prime_vartime(&square.to_be_bytes()));
        }
    }

    #[test]
    fn agrees_with_crypto_primes() {
        let mut primes = 0;
        for seed in 0..6000 {
            let number =
                (seeded(seed, 64 + seed % 200) | num_bigint::BigUint::from(257u32)).to_bytes_be();
            let expected = is_prime(Flavor::Any, &BoxedUint::from_be_slice_vartime(&number));
            assert_eq!(is_prime_vartime(&number), expected);
            primes += usize::from(expected);
        }
        assert!(primes > 50);
    }
}
