use curve25519_dalek::{RistrettoPoint, Scalar as Theirs, ristretto::CompressedRistretto};
use num_bigint::BigUint;
use sha2::{Digest, Sha512};

use super::{Curve, Element, GroupLaw, PrimeOrder, Ristretto255 as Own};
use crate::fixture::seeded;

#[test]
fn the_field_agrees_with_long_integers_up_to_its_bounds() {
    let power = |bit: usize| BigUint::from(1u8) << bit;
    let p = &(power(255) - 19u8);
    let near = [
        BigUint::from(2u8),
        power(224),
        power(255),
        p.clone(),
        2u8 * p,
        power(256) - 2u8,
        power(256) - power(224),
    ];
    let edges = near.iter().flat_map(|it| [it - 2u8, it - 1u8, it.clone(), it + 1u8]);
    let numbers: alloc::vec::Vec<_> = edges.chain((0..20).map(|it| seeded(it, 256))).collect();
    let element =
        |it: &BigUint| Element(core::array::from_fn(|i| it.iter_u32_digits().nth(i).unwrap_or(0)));
    let check = |found: Element, expected: BigUint| {
        assert_eq!(BigUint::from_slice(&found.canonical()), expected % p);
    };
    for a in &numbers {
        check(element(a).square_by_rows(), a * a);
        for b in &numbers {
            let (x, y) = (element(a), element(b));
            check(x.add(&y), a + b);
            check(x.sub(&y), a + 4u8 * p - b);
            check(x.mul(&y), a * b);
        }
    }
}

#[test]
fn the_group_is_that_of_dalek() {
    let small = (0..20).flat_map(|it: u8| [Theirs::from(it), -Theirs::from(it)]);
    let small =
        small.map(|it| core::array::from_fn(|i| it.as_bytes().get(i).copied().unwrap_or(0)));
    let random = (0..=255).map(|seed| Sha512::digest([seed]).into());
    for wide in small.chain(random).chain([[0xff; 64]]) {
        let (own, theirs) = (Own::reduce(&wide), Theirs::from_bytes_mod_order_wide(&wide));
        let combined = Own::mul_add(&own, &own, &Own::negate_scalar(&own));
        assert_eq!(Own::encode_scalar(&combined), (theirs * theirs - theirs).to_bytes());
        let encoded =
            |point: RistrettoPoint| Some(point.compress().to_bytes()).filter(|it| *it != [0; 32]);
        assert_eq!(
            Own::encode_point(&Own::mul_generator(&own)).ok(),
            encoded(RistrettoPoint::mul_base(&theirs))
        );

        for top in [0xff, 0x7f, 0x0f] {
            let mut bytes: [u8; 32] = wide[..32].try_into().unwrap();
            bytes[31] &= top;
            assert_eq!(
                Own::decode_scalar(&bytes).is_some(),
                bool::from(Theirs::from_canonical_bytes(bytes).is_some())
            );
            let twice = Own::decode_point_vartime(&bytes)
                .and_then(|it| Own::encode_point(&Own::double(&it)));
            assert_eq!(
                twice.ok(),
                CompressedRistretto(bytes).decompress().and_then(|it| encoded(it + it))
            );
        }
    }
}
