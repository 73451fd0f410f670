//! Values that no honest party sends, and the cause for which each is refused.

use byname_schemes::{
    Error,
    PointError::{Encoding, Neutral, NotInSubgroup, NotOnCurve},
};
use num_bigint::BigUint;

use super::{Case, stuck};
use crate::{
    fixture::KIM,
    reference::{
        arithmetic::{big_endian, little_endian, power_of_2},
        groups::Group,
        pairings::Pairing,
    },
};

type Refusals = Vec<(Vec<u8>, Error)>;

fn bad_numbers(modulus: &BigUint, len: usize, is_little_endian: bool) -> Refusals {
    let encode = if is_little_endian { little_endian } else { big_endian };
    let values =
        [vec![0; len], encode(modulus, len), encode(&(modulus + 1u8), len), vec![0xff; len]];
    values.map(|value| (value, Error::Scalar)).into()
}

/// `good` is an honest point, to which those of small order are added.
fn bad_points(curve: &str, good: &[u8]) -> Refusals {
    let len = good.len();
    let tagged = |tag: u8, x: u8| [vec![tag], big_endian(&x.into(), len - 1)].concat();
    let refusals = match curve {
        "ristretto255" => {
            let [one, p] = [1u8.into(), power_of_2(255) - 19u8].map(|s| little_endian(&s, len));
            vec![(vec![0; len], Neutral), (one, Encoding), (p, Encoding)]
        }
        "p256" | "p384" => vec![
            (vec![0; len], Neutral),
            (tagged(2, 1), NotOnCurve),
            ([&[2], &vec![0xff; len - 1][..]].concat(), Encoding),
            ([&[4], &good[1..]].concat(), Encoding),
            ([&[5], &good[1..]].concat(), Encoding),
        ],
        "curve1174" | "curve383187" => {
            let (p, sign) = (Group::named(curve).generator.unwrap().0.p, power_of_2(8 * len - 1));
            // Adding (0, −1) negates both coordinates.
            let packed = BigUint::from_bytes_le(good);
            let shifted = (&*p - &packed % &sign) + (&sign - (packed & &sign));
            let values = [
                (1u8.into(), Neutral),
                (&sign + 1u8, Encoding),
                (&*p + 1u8, Encoding),
                (&*p - 1u8, NotInSubgroup),
                (0u8.into(), NotInSubgroup),
                (shifted, NotInSubgroup),
                (if len == 32 { 3u8 } else { 2 }.into(), NotOnCurve),
            ];
            values.map(|(value, cause)| (little_endian(&value, len), cause)).into()
        }
        "bls12381" => vec![
            (tagged(0xc0, 0), Neutral),
            ([&[good[0] & 0x7f], &good[1..]].concat(), Encoding),
            (tagged(0x80, 1), NotOnCurve),
            (tagged(0x80, if len == 48 { 4 } else { 2 }), NotInSubgroup),
        ],
        // The points of order 2, 3 and 6.
        _ => {
            let pairing = Pairing::named(curve);
            let (small, good) = ([0, 1, 3].map(|y| pairing.decode(&[y])), pairing.decode(good));
            let sums = small.each_ref().map(|small| pairing.curve.add(&good, small));
            let encoded = small.iter().chain(&sums).flatten().map(|(_, y)| big_endian(&y.re, len));
            let p = (big_endian(&pairing.field.p, len), Encoding);
            encoded.map(|point| (point, NotInSubgroup)).chain([p]).collect()
        }
    };
    let all_ones = (vec![0xff; len], Encoding);
    refusals.into_iter().chain([all_ones]).map(|(value, cause)| (value, cause.into())).collect()
}

impl Case {
    /// The bad values of each part of a signature, in order.
    fn bad_parts(&self, signature: &[u8]) -> Vec<Refusals> {
        let (family, curve) = self.name.split_once('-').unwrap();
        let (sizes, scalar_len) = (self.scheme.sizes(), self.master.secret.len());
        let points = |len| bad_points(curve, &signature[..len]);
        match family {
            "vbnn" => {
                let group = Group::named(curve);
                let scalars = bad_numbers(&group.order, scalar_len, group.is_little_endian);
                vec![points(sizes.public), scalars.clone(), scalars]
            }
            "hess" => vec![
                points(sizes.key),
                bad_numbers(&Pairing::named(curve).order, scalar_len, false),
            ],
            "tso" => {
                // r₂ may exceed q, so r₂ ± q gives the same point. It must not give a second signature.
                let (q, r2) =
                    (Pairing::named(curve).order, BigUint::from_bytes_be(&signature[sizes.key..]));
                let congruent =
                    Some(if r2 > q { &r2 - &q } else { &r2 + &q }).filter(|r2| r2.bits() <= 256);
                let congruent = congruent.map(|r2| (big_endian(&r2, 32), Error::Rejected));
                vec![
                    points(sizes.key),
                    bad_numbers(&q, 32, false).into_iter().take(2).chain(congruent).collect(),
                ]
            }
            _ => {
                let n = BigUint::from_bytes_be(&self.master.public);
                let p = BigUint::from_bytes_be(&self.master.secret[..scalar_len / 2]);
                let mut numbers = bad_numbers(&n, sizes.key, false);
                numbers.push((big_endian(&p, sizes.key), Error::Rejected));
                vec![numbers; 2]
            }
        }
    }

    pub(super) fn degenerate_values_are_refused(&self) {
        let (signature, judge, mut offset) = (self.sign(b"", &mut stuck()), self.judge(), 0);
        for part in self.bad_parts(&signature) {
            for (value, cause) in &part {
                let mut changed = signature.clone();
                changed[offset..][..value.len()].copy_from_slice(value);
                assert_eq!(judge(&KIM, b"", &changed), Err(*cause), "{}", hex::encode(value));
            }
            offset += part[0].0.len();
        }
        assert_eq!(offset, signature.len());

        let public = &self.master.public;
        let bad_public_keys = match self.name.split_once('-').unwrap() {
            ("shamir", _) => {
                let (even, short) =
                    ([&public[1..], &[2]].concat(), [&[0x7f], &public[1..]].concat());
                [even, short, vec![0; public.len()]].map(|n| (n, Error::Modulus)).into()
            }
            (_, curve) => bad_points(curve, public),
        };
        for (value, cause) in
            bad_public_keys.into_iter().chain([(public[1..].into(), Error::Length)])
        {
            assert_eq!(self.scheme.verifier(&value).err(), Some(cause), "{}", hex::encode(&value));
            assert_eq!(self.scheme.verify(&value, &KIM, b"", &signature), Err(cause));
        }
    }
}
