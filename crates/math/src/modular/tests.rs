//! Each back end against `num-bigint`.

use alloc::vec::Vec;

use num_bigint::BigUint;

use super::{Element, Field, MAX_BITS, backend};
use crate::fixture::{power_of_two, seeded};
use backend::Backend;

/// A random modulus, and those whose limbs are all ones or almost all zeros.
fn moduli(bits: usize) -> [BigUint; 3] {
    let least = power_of_two(bits - 1) + 1u8;
    [seeded(bits, bits) | &least, power_of_two(bits) - 1u8, least]
}

/// Random values, and those that make long chains of carries.
fn values(p: &BigUint, bits: usize) -> Vec<BigUint> {
    let small = [0u8, 1, 2].map(BigUint::from);
    let edges = [
        p - 1u8,
        p - 2u8,
        p >> 1,
        (p >> 1) + 1u8,
        power_of_two(bits - 1) - 1u8,
        power_of_two(bits / 2),
    ];
    small.into_iter().chain(edges).chain((0..3).map(|seed| seeded(seed, bits + 64) % p)).collect()
}

fn check_arithmetic<B: Backend>(bits: usize) {
    for p in moduli(bits) {
        let field = Field::<B>::new(&p.to_bytes_be()).unwrap();
        let (len, values) = (field.modulus.limbs.len(), values(&p, bits));
        // The limbs themselves are to be extreme, so the values go in and out without conversion.
        let raw = |value: &BigUint| Element::<B>::from_be_bytes(&value.to_bytes_be(), len);
        let value_of =
            |element: Element<B>| BigUint::from_bytes_be(&element.to_be_bytes(bits / 8 + 9));
        let check_product = |product: Element<B>, expected: BigUint| {
            let product = value_of(product);
            assert!(
                product < p && (product << (len * B::LIMB_BITS)) % &p == expected % &p,
                "{bits}"
            );
        };
        for a in &values {
            check_product(field.square(&raw(a)), a * a);
            assert_eq!(value_of(field.double(raw(a))), (a + a) % &p);
            if bits < 2000 {
                let r_squared = power_of_two(2 * len * B::LIMB_BITS);
                assert_eq!(
                    value_of(field.invert(&raw(a))),
                    a.modinv(&p).unwrap_or_default() * r_squared % &p
                );
            }
            for b in &values {
                check_product(field.mul(&raw(a), &raw(b)), a * b);
                assert_eq!(value_of(field.add(raw(a), &raw(b))), (a + b) % &p);
                assert_eq!(value_of(field.sub(raw(a), &raw(b))), (a + &p - b) % &p);
            }
        }
    }
}

fn check_conversions<B: Backend>(bits: usize) {
    let [p, ..] = moduli(bits);
    let field = Field::<B>::new(&p.to_bytes_be()).unwrap();
    let value_of = |element: &Element<B>| BigUint::from_bytes_be(&field.encode(element));
    assert_eq!((field.bits(), field.modulus()), (bits, p.to_bytes_be()));
    assert!(
        field.decode(&p.to_bytes_be()).is_none()
            && field.decode(&(&p << 8u8).to_bytes_be()).is_none()
    );
    for len in [1, bits - 1, bits + 1, 3 * bits] {
        assert_eq!(value_of(&field.reduce(&seeded(0, len).to_bytes_be())), seeded(0, len) % &p);
    }

    let exponent = seeded(9, 200) << 9u8;
    for value in values(&p, bits) {
        let element = field.decode(&[&[0; 9][..], &value.to_bytes_be()].concat()).unwrap();
        assert_eq!(value_of(&element), value);
        assert_eq!(
            value_of(&field.pow_vartime(&element, &exponent.to_bytes_be())),
            value.modpow(&exponent, &p)
        );
        assert_eq!(value_of(&field.invert(&element)), value.modinv(&p).unwrap_or_default());
    }
}

fn check<B: Backend>() {
    let levels =
        [512, 1024, 1536, 3840, 7680].into_iter().flat_map(|bits| [bits - 1, bits, bits + 1]);
    let small = [9, 28, 29, 56, 59, 60, 61, 62, 63, 64, 65, 122, 123, 124, 160];
    for bits in levels.chain(small) {
        check_arithmetic::<B>(bits);
        check_conversions::<B>(bits);
    }
    // Every number of limbs, since each enters the assembly at another place.
    (128..MAX_BITS).step_by(64).for_each(check_arithmetic::<B>);
}

#[test]
fn portable() {
    check::<backend::Portable>();
}

#[test]
fn unsaturated() {
    check::<backend::Unsaturated>();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn adx() {
    assert!(backend::Detected::default().has_adx(), "this processor cannot test the ADX back end");
    check::<backend::Detected>();
}

#[test]
fn unusable_moduli_are_refused() {
    let too_long = power_of_two(MAX_BITS) + 1u8;
    for modulus in [&[][..], &[0], &[1], &[255], &[1, 0], &too_long.to_bytes_be(), &[1; 5000]] {
        assert!(<Field>::new(modulus).is_none());
    }
}

#[test]
fn squares_are_those_of_eulers_criterion() {
    fn check<B: Backend>(p: &BigUint, count: usize) {
        let (field, bits) =
            (Field::<B>::new(&p.to_bytes_be()).unwrap(), usize::try_from(p.bits()).unwrap());
        for value in
            values(p, bits).into_iter().chain((0..count).map(|seed| seeded(seed, 1 + seed % bits)))
        {
            // The limbs are what the steps see, and R is a square.
            let element =
                Element::<B>::from_be_bytes(&(&value % p).to_bytes_be(), field.modulus.limbs.len());
            assert_eq!(
                bool::from(field.is_square(&element)),
                value.modpow(&(p >> 1), p) != p - 1u8,
                "{value}"
            );
        }
    }
    // Primes that are 1, 3, 5 and 7 modulo 8.
    for (bit, less, count) in
        [(16, 15u8, 3000), (89, 21, 3000), (255, 19, 3000), (127, 1, 3000), (1279, 1, 300)]
    {
        check::<backend::Portable>(&(power_of_two(bit) - less), count);
        check::<backend::Unsaturated>(&(power_of_two(bit) - less), count);
    }
}
