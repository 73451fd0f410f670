use alloc::vec::Vec;

use crypto_bigint::BoxedUint;
use crypto_primes::{Flavor, is_prime};
use num_bigint::BigUint;

use super::{
    E, Factors, Powers, pow_e, primes::passes_miller_rabin, random_prime, vartime_pow_e_times,
};
use crate::{fixture::seeded, modular::Field};

fn source(mut seed: usize) -> impl FnMut(&mut [u8]) {
    move |bytes| {
        seed += 1;
        bytes.copy_from_slice(&seeded(seed, 8 * bytes.len() + 64).to_bytes_le()[..bytes.len()]);
    }
}

fn is_really_prime(number: &[u8]) -> bool {
    is_prime(Flavor::Any, &BoxedUint::from_be_slice_vartime(number))
}

fn number(bytes: &[u8]) -> BigUint {
    BigUint::from_bytes_be(bytes)
}

#[test]
fn e_is_the_first_prime_above_every_hash() {
    let candidates = (0u16..).map(|offset| ((BigUint::from(1u8) << 256u16) + offset).to_bytes_be());
    assert_eq!(candidates.into_iter().find(|bytes| is_really_prime(bytes)).unwrap(), E);
}

#[test]
fn primes_are_prime_and_have_their_bits() {
    let mut fill = source(0);
    for len in [64, 64, 64, 64, 128, 192] {
        let p = random_prime(len, &mut fill);
        assert!(is_really_prime(&p));
        assert_eq!((p.len(), p[0] >> 6, p[len - 1] & 3), (len, 3, 3));
    }
}

#[test]
fn a_carmichael_number_fails() {
    // 7·19·67, which is 3 modulo 4 and has as many strong liars as any number can.
    let (f, mut fill) = (Field::new(&8911u16.to_be_bytes()).unwrap(), source(0));
    let passed = (0..1000).filter(|_| passes_miller_rabin(&f, &mut fill)).count();
    assert!((150..250).contains(&passed), "{passed}");
}

#[test]
fn powers_and_roots_agree_with_num_bigint() {
    let mut fill = source(1 << 20);
    let (p, q) = (random_prime(64, &mut fill), random_prime(64, &mut fill));
    let (n, e) = (number(&p) * number(&q), number(&E));
    let d = e.modinv(&((number(&p) - 1u8) * (number(&q) - 1u8))).unwrap();
    for factors in [Factors::new(&p, &q).unwrap(), Factors::new(&q, &p).unwrap()] {
        let f = factors.modulus();
        assert_eq!(number(&f.modulus()), n);
        let edges = [0u8.into(), 1u8.into(), number(&p), number(&q), &n - 1u8];
        let values: Vec<_> = edges.into_iter().chain((0..8).map(|i| seeded(i, 1023))).collect();
        for (place, value) in values.iter().enumerate() {
            let (a, plain) = (f.reduce(&value.to_bytes_be()), |x| number(&f.encode(&x)));
            assert_eq!(plain(factors.root(&a).unwrap()), value.modpow(&d, &n));
            assert_eq!(plain(pow_e(f, &a)), value.modpow(&e, &n));

            let (powers, b) = (Powers::new(f, a.clone()), seeded(place + 99, 1023));
            assert_eq!(plain(powers.pow_vartime(f, &E)), value.modpow(&e, &n));
            let mut random = [0; 32];
            fill(&mut random);
            for h in [[0; 32], [0xff; 32], random] {
                assert_eq!(plain(powers.pow_vartime(f, &h)), value.modpow(&number(&h), &n));
                assert_eq!(
                    plain(vartime_pow_e_times(f, &a, &f.reduce(&b.to_bytes_be()), &h)),
                    value.modpow(&e, &n) * b.modpow(&number(&h), &n) % &n
                );
            }
        }
    }
}

#[test]
fn a_wrong_root_is_withheld() {
    let p = random_prime(64, &mut source(0));
    let composite = (number(&p) + 2u8).to_bytes_be();
    assert!(!is_really_prime(&composite));
    for q in [&composite, &*p] {
        let factors = Factors::new(&p, q).unwrap();
        assert!(factors.root(&factors.modulus().reduce(&[7; 100])).is_none());
    }
}
