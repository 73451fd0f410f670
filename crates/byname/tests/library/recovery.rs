//! Signatures that hold their message.

use byname::{
    Authority, ErrorKind::*, IdentityKey, KeyUse, MAX_EMBEDDED_LEN, SetupOptions, SignOptions,
    Signature, VerifyOptions, embedded,
};

use crate::fixture::*;

const SENSOR: &str = r#"{"epoch":"2027","id":"sensor"}"#;

fn sensor(scheme: &str) -> IdentityKey {
    let authority =
        Authority::generate_with_rng(SetupOptions::new().signature(scheme), &mut Seeded::new(0));
    authority.unwrap().extract(&id(SENSOR), KeyUse::Sign).unwrap()
}

fn embed(key: &IdentityKey, message: &[u8]) -> byname::Result<Signature> {
    byname::embed(key, message, SignOptions::at(time("2027-01-15")).context(b"c"))
}

fn at(moment: &str) -> VerifyOptions<'static> {
    VerifyOptions::at(time(moment)).context(b"c")
}

#[test]
fn a_message_of_any_length_comes_back_in_every_form() {
    for (scheme, signature_len) in [("tso-bls12381", 80), ("tso-ss1536", 224)] {
        let (key, options) = (sensor(scheme), at("2027-06-01"));
        let (params, bytes) = (key.public_params(), key.to_bytes());
        let borrowed = embedded::IdentityKeyRef::from_bytes(&bytes).unwrap();
        for len in [0, 1, 14, 15, 16, 17, 1000, MAX_EMBEDDED_LEN] {
            let message = data(len);
            let signature = Signature::parse(embed(&key, &message).unwrap().serialize()).unwrap();
            let found = byname::recover(params, Some(&id("sensor")), &signature, options).unwrap();
            assert!(
                signature.holds_message() && found.message == message && found.signer == id(SENSOR)
            );
            byname::verify(params, None, &message, &signature, options).unwrap();

            let signed =
                byname::embed_compact_with_rng(&key, &message, b"c", &mut Seeded::new(0)).unwrap();
            assert_eq!(signed.len(), signature_len + len.saturating_sub(15));
            assert!(
                byname::recover_compact(params, &id(SENSOR), &signed, options).unwrap() == message
            );

            let (mut packet, mut output) = (vec![0; signed.len() + 1], vec![0; len + 1]);
            let written = embedded::embed_compact(
                &borrowed,
                &message,
                b"c",
                &mut Seeded::new(0),
                &mut packet,
            );
            assert!(packet[..written.unwrap()] == signed);
            let (params, signer) = (borrowed.public_params(), borrowed.identity());
            let written = embedded::recover_compact(params, signer, &signed, options, &mut output);
            assert!(output[..written.unwrap()] == message);
        }
    }
}

#[test]
fn the_longest_survives_being_saved_and_a_longer_one_is_refused() {
    let key = sensor("tso-bls12381");
    let signature = embed(&key, &data(MAX_EMBEDDED_LEN)).unwrap();
    let saved = utf16(
        &format!("\u{feff}{}", signature.serialize()).replace('\n', "\r\n        "),
        u16::to_le_bytes,
    );
    assert!(Signature::parse(saved).unwrap() == signature);
    assert_fails(embed(&key, &data(MAX_EMBEDDED_LEN + 1)), TooLarge, "4 MiB");
    assert_fails(
        byname::embed_compact_with_rng(&key, &data(MAX_EMBEDDED_LEN + 1), b"", &mut Seeded::new(0)),
        TooLarge,
        "4 MiB",
    );
}

#[test]
fn every_bit_and_every_byte_counts() {
    let (key, options) = (sensor("tso-bls12381"), at("2027-06-01"));
    let (params, message) = (key.public_params(), b"carried in part, and the rest");
    let text = embed(&key, message).unwrap().serialize();
    let mut len = 0;
    rearmor(&text, |object| len = object.len());
    for bit in 0..8 * len {
        let changed = Signature::parse(rearmor(&text, |object| object[bit / 8] ^= 1 << (bit % 8)));
        assert!(
            changed.and_then(|changed| byname::recover(params, None, &changed, options)).is_err()
        );
    }

    let signed = byname::embed_compact_with_rng(&key, message, b"c", &mut Seeded::new(0)).unwrap();
    let flipped = (0..8 * signed.len()).map(|bit| {
        let mut changed = signed.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        changed
    });
    let cut = (0..signed.len()).map(|len| signed[..len].to_vec());
    for changed in flipped.chain(cut).chain([[&signed[..], &[0]].concat()]) {
        assert_fails(
            byname::recover_compact(params, &id(SENSOR), &changed, options),
            BadSignature,
            "",
        );
    }
}

#[test]
fn no_message_is_given_unless_everything_holds() {
    let key = sensor("tso-bls12381");
    let (ours, signature) = (key.public_params(), embed(&key, b"21.5").unwrap());
    let recover =
        |params, from, options| byname::recover(params, Some(&id(from)), &signature, options);
    assert_fails(recover(ours, "other", at("2027-06-01")), WrongSigner, SENSOR);
    assert_fails(recover(ours, "sensor", at("2028-01-01")), Expired, "");
    assert_fails(recover(ours, "sensor", at("2027-06-01").context(b"")), BadSignature, "context");
    assert_fails(recover(params(), "sensor", at("2027-06-01")), WrongAuthority, "");
    let verdict = byname::verify(ours, None, b"31.5", &signature, at("2027-06-01"));
    assert_fails(verdict, BadSignature, "holds another message");

    let signed = byname::embed_compact_with_rng(&key, b"21.5", b"c", &mut Seeded::new(0)).unwrap();
    assert_fails(
        byname::recover_compact(ours, &id(SENSOR), &signed, at("2028-01-01")),
        Expired,
        "",
    );
    let (signer, mut output) = (key.identity().to_ref(), [0; 4]);
    let mut recover = |moment, len| {
        embedded::recover_compact(&ours.to_ref(), signer, &signed, at(moment), &mut output[..len])
    };
    assert_fails(recover("2028-01-01", 4), Expired, "");
    assert_fails(recover("2027-01-01", 3), BufferTooSmall, "4 bytes");
    assert_eq!(output, [0; 4]);
}

#[test]
fn an_ordinary_signature_and_one_with_a_message_do_not_pass_for_each_other() {
    let (key, options) = (sensor("tso-bls12381"), at("2027-06-01"));
    let params = key.public_params();
    // With an empty message, only the purposes differ.
    let (ordinary, holding) = (
        sign_compact(&key, b"", b"c").unwrap(),
        byname::embed_compact_with_rng(&key, b"", b"c", &mut Seeded::new(0)).unwrap(),
    );
    assert_fails(
        byname::recover_compact(params, &id(SENSOR), &ordinary, options),
        BadSignature,
        "",
    );
    assert_fails(
        byname::verify_compact(params, &id(SENSOR), b"", &holding, options),
        BadSignature,
        "",
    );

    let detached = byname::sign(&key, b"", SignOptions::at(time("2027-01-15"))).unwrap();
    assert!(!detached.holds_message());
    assert_fails(
        byname::recover(params, None, &detached, options),
        WrongObject,
        "holds no message",
    );
}

#[test]
fn other_schemes_say_that_they_cannot() {
    let cause = "vbnn-ristretto255 has no message recovery";
    assert_fails(embed(&key("kim"), b""), Unsupported, cause);
    assert_fails(byname::embed_compact(&key("kim"), b"", b""), Unsupported, cause);
    assert_fails(
        byname::recover_compact(params(), &id("kim"), &[0; 96], at("2027-01-01")),
        Unsupported,
        cause,
    );
}
