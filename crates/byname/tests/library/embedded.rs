//! The forms without an allocator give the same bytes as the others.

use byname::{
    ErrorKind::*,
    SealOptions, Signer, VerifyOptions,
    embedded::{self, IdentityKeyRef, PublicParamsRef},
};

use crate::fixture::*;

const SENSOR: &str = r#"{"epoch":"2027","id":"sensor"}"#;

#[test]
fn sealed_messages_are_the_same() {
    let (bytes, options) = (key(SENSOR).to_bytes(), SealOptions::new().aad(b"aad"));
    let key = IdentityKeyRef::from_bytes(&bytes).unwrap();
    let seal = |rng: &mut dyn byname::RandomSource, output: &mut [u8]| {
        embedded::seal(key.public_params(), key.identity(), b"21.5", options, rng, output)
    };
    let (mut packet, mut plaintext) = ([0; 200], [9; 10]);
    let len = seal(&mut Seeded::new(0), &mut packet).unwrap();
    assert_eq!(len, embedded::sealed_len(key.public_params(), 4).unwrap());
    let expected =
        byname::seal_with_rng(params(), &id(SENSOR), b"21.5", options, &mut Seeded::new(0));
    assert_eq!(packet[..len], expected.unwrap());

    assert_eq!(embedded::open(&key, &packet[..len], b"aad", &mut plaintext).unwrap(), 4);
    assert_eq!(&plaintext[..4], b"21.5");
    assert_fails(embedded::open(&key, &packet[..len], b"", &mut plaintext), DecryptionFailed, "");
    assert_eq!(plaintext[..4], [0; 4]);

    assert_fails(
        embedded::open(&key, &packet[..len], b"aad", &mut [0; 3]),
        BufferTooSmall,
        "4 bytes",
    );
    assert_fails(seal(&mut Seeded::new(0), &mut packet[..len - 1]), BufferTooSmall, "162 bytes");
    assert_fails(seal(&mut Broken, &mut packet), Random, "random");
}

#[test]
fn compact_signatures_are_the_same() {
    let owned = key(SENSOR);
    let bytes = owned.to_bytes();
    let key = IdentityKeyRef::from_bytes(&bytes).unwrap();
    let mut signature = [0; 96];
    assert_eq!(
        embedded::sign_compact(&key, b"21.5", b"c", &mut Seeded::new(0), &mut signature).unwrap(),
        96
    );
    let mut signer = Signer::new(&owned, b"c").unwrap();
    signer.update(b"21.5");
    assert_eq!(signer.finish_compact_with_rng(&mut Seeded::new(0)).unwrap(), signature);

    let verify = |message, epoch: &str| {
        let options = VerifyOptions::during(epoch.parse().unwrap()).context(b"c");
        embedded::verify_compact(key.public_params(), key.identity(), message, &signature, options)
    };
    verify(b"21.5", "2027-06").unwrap();
    assert_fails(verify(b"31.5", "2027-06"), BadSignature, "");
    assert_fails(verify(b"21.5", "2028"), Expired, "");
    assert_fails(
        embedded::sign_compact(&key, b"", b"", &mut Seeded::new(0), &mut [0; 95]),
        BufferTooSmall,
        "96",
    );
}

#[test]
fn an_unknown_scheme_matters_only_when_it_is_used() {
    let mut bytes = params().as_bytes().to_vec();
    bytes[3] = 200;
    let borrowed = PublicParamsRef::from_bytes(&bytes).unwrap();
    assert_eq!(embedded::sealed_len(&borrowed, 0).unwrap(), 158);
    let options = VerifyOptions::at(time("2027-01-01"));
    let verified = embedded::verify_compact(&borrowed, id("x").to_ref(), b"", &[0; 96], options);
    assert_fails(verified, Unsupported, "no signature scheme 200");
}
