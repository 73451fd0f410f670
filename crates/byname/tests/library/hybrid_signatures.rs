use std::ops::Range;

use byname::{Authority, KeyUse, SetupOptions, VerifyOptions};

use crate::fixture::{Seeded, id, time};

/// vBNN's signature, the signer's ML-DSA key, its certificate, and ML-DSA's signature.
const PARTS: [Range<usize>; 4] = [0..96, 96..1408, 1408..3828, 3828..6248];

#[test]
fn no_part_can_be_changed_removed_or_borrowed() {
    let [own, other] = [1, 2].map(|seed| {
        Authority::generate_with_rng(
            SetupOptions::new().signature("hybrid"),
            &mut Seeded::new(seed),
        )
        .unwrap()
    });
    let sign = |authority: &Authority, name, message: &[u8]| {
        byname::sign_compact(&authority.extract(&id(name), KeyUse::Sign).unwrap(), message, b"")
            .unwrap()
    };
    let (right, kim) = (sign(&own, "kim", b"pay"), id("kim"));
    let donors = [
        sign(&own, "kim", b"pay"),
        sign(&own, "kim", b"owe"),
        sign(&own, "lee", b"pay"),
        sign(&other, "kim", b"pay"),
    ];

    let mut wrong = Vec::new();
    for part in PARTS.into_iter().chain([96..3828, 96..6248]) {
        let with = |bytes: &[u8]| [&right[..part.start], bytes, &right[part.end..]].concat();
        wrong.extend([with(&[]), with(&vec![0; part.len()])]);
        wrong.extend(
            donors.iter().map(|donor| with(&donor[part.clone()])).filter(|it| *it != right),
        );
        for place in [part.start, part.start + part.len() / 2, part.end - 1] {
            wrong.push(right.clone());
            wrong.last_mut().unwrap()[place] ^= 1;
        }
    }
    for params in [own.public_params().clone(), own.public_params().prepared_for(&kim)] {
        let holds = |signature: &[u8]| {
            byname::verify_compact(
                &params,
                &kim,
                b"pay",
                signature,
                VerifyOptions::at(time("2027-03-01")),
            )
            .is_ok()
        };
        // A prepared signer is tried both before and after its certificate is known.
        for _ in 0..2 {
            assert!(!wrong.iter().any(|it| holds(it)));
            assert!(holds(&right));
        }
    }
}
