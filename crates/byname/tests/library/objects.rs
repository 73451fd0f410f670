//! Authorities, keys, recipients and signatures as files.

use byname::{
    Authority, ErrorKind::*, IdentityKey, KeyUse, Keyring, Passphrase, PublicParams, Recipient,
    SetupOptions, SignOptions, Signature, VerifyOptions,
};

use crate::fixture::*;

pub type Reader = fn(&[u8]) -> byname::Result<String>;

/// Each text object, what errors call it, and a reader that writes it out again.
pub fn objects() -> [(String, &'static str, Reader); 5] {
    let signature = byname::sign(&key("é"), b"", SignOptions::at(time("2027-01-01"))).unwrap();
    [
        (params().serialize(), "authority.pub", |file| Ok(PublicParams::parse(file)?.serialize())),
        (ACME.serialize().to_string(), "authority.key", |file| {
            Ok(Authority::parse(file)?.serialize().to_string())
        }),
        (signature.serialize(), "a signature", |file| Ok(Signature::parse(file)?.serialize())),
        (key("é").serialize().to_string(), "an identity key", |file| {
            Ok(IdentityKey::parse(file)?.serialize().to_string())
        }),
        (to("é").serialize() + "\n", "a recipient string", |file| {
            Ok(Recipient::parse(file)?.serialize() + "\n")
        }),
    ]
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (text, _, read) in objects() {
        for file in resaved_or_pasted(&text) {
            assert_eq!(read(&file).unwrap(), text);
        }
    }
    let one_line = params().serialize().replace([' ', '\n'], "\u{a0}");
    assert_eq!(PublicParams::parse(one_line).unwrap().as_bytes(), params().as_bytes());
}

#[test]
fn the_wrong_object_is_named_beside_the_right_one() {
    for (text, given, _) in objects() {
        for (_, needed, read) in objects().into_iter().filter(|(_, needed, _)| *needed != given) {
            assert_fails(read(text.as_bytes()), WrongObject, given);
            assert_fails(read(text.as_bytes()), WrongObject, needed);
        }
    }
    for (_, needed, read) in objects() {
        assert_fails(read(b""), Malformed, "empty");
        assert_fails(read(b"Dear Kim,"), Malformed, needed);
        assert_fails(read(&vec![b' '; (128 << 20) + 1]), TooLarge, "128 MiB");
    }
}

#[test]
fn damage_to_the_text_is_noticed() {
    for (text, _, read) in objects() {
        assert!(read(&text.as_bytes()[..text.len() - 40]).is_err());
        let mut changed = text.into_bytes();
        let place = changed.iter().rposition(u8::is_ascii_digit).unwrap();
        changed[place] = if changed[place] == b'7' { b'8' } else { b'7' };
        assert!(read(&changed).unwrap_err().to_string().contains("damaged"));
    }
}

#[test]
fn extensions_are_kept_unless_critical() {
    for (text, _, read) in &objects()[..3] {
        let ending = |bytes: &[u8]| {
            rearmor(text, |object| drop(object.splice(object.len() - 1.., bytes.to_vec())))
        };
        let read = |text: String| read(text.as_bytes());
        let optional = ending(b"\x02\x00\x01\0\0\0\x01x\x7f\xff\0\0\0\0");
        assert_eq!(read(optional.clone()).unwrap(), optional);
        // Only a signature knows 0x8001.
        let unknown = if text.contains("SIGNATURE") { 2 } else { 1 };
        let cause = format!("critical extension 0x800{unknown}");
        assert_fails(read(ending(&[1, 0x80, unknown, 0, 0, 0, 0])), Unsupported, &cause);
        assert_fails(read(ending(b"\x02\0\x01\0\0\0\0\0\x01\0\0\0\0")), Malformed, "out of order");
        assert_fails(read(ending(b"\0\0")), Malformed, "more bytes");
        assert_fails(read(ending(b"")), Malformed, "cut short");
        assert_fails(read(rearmor(text, |object| object[1] = 2)), Unsupported, "version 2");
    }
}

#[test]
fn extensions_are_outside_the_fingerprint_but_under_a_signature() {
    let extend = |text: &str| {
        rearmor(text, |object| drop(object.splice(object.len() - 1.., *b"\x01\0\x01\0\0\0\0")))
    };
    let extended = PublicParams::parse(extend(&params().serialize())).unwrap();
    assert_eq!(extended.fingerprint(), params().fingerprint());

    let signature = Signature::parse(extend(&objects()[2].0)).unwrap();
    let verified =
        byname::verify(params(), None, b"", &signature, VerifyOptions::at_signing_time());
    assert_fails(verified, BadSignature, "is not valid");
}

#[test]
fn the_fingerprint_covers_the_period() {
    let yearly = PublicParams::parse(rearmor(&params().serialize(), |object| object[4] = 1));
    assert_ne!(yearly.unwrap().fingerprint(), params().fingerprint());
}

#[test]
fn secrets_are_verified_when_they_are_loaded() {
    let bytes = key("kim").to_bytes();
    assert_eq!(IdentityKey::from_bytes(&bytes).unwrap().identity(), &id("kim"));
    for place in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 1;
        assert!(IdentityKey::from_bytes(&changed).is_err(), "{place}");
    }
    for from_end in [10, 50] {
        let changed = rearmor(&ACME.serialize(), |object| {
            *object.iter_mut().nth_back(from_end).unwrap() ^= 1;
        });
        assert_fails(Authority::parse(changed), InvalidKey, "does not match the public part");
    }
}

#[test]
fn a_key_file_may_hold_several_keys() {
    let (kim, lee) = (key("kim").serialize(), key("lee").serialize());
    let file = format!("{}\u{feff}{}{X25519_KEY}\nAGE-PLUGIN-OTHER-1QQQQQQ\n", *kim, *lee);
    let keyring = Keyring::parse(&file).unwrap();
    assert_eq!((keyring.identity_keys().len(), keyring.x25519_key_count()), (2, 1));
    assert_fails(IdentityKey::parse(&file), WrongObject, "2 identity keys");
    assert_fails(Keyring::parse("AGE-PLUGIN-OTHER-1QQQQQQ"), Unsupported, "plugin");

    let mut newer = key("kim").to_bytes();
    newer[1] = 2;
    let newer = bech32::encode_upper::<bech32::Bech32>(
        bech32::Hrp::parse("age-plugin-byname-").unwrap(),
        &newer,
    )
    .unwrap();
    assert_eq!(IdentityKey::parse(format!("{newer}\n{}", *lee)).unwrap().identity(), &id("lee"));
    assert_fails(IdentityKey::parse(newer), Unsupported, "version 2");

    let mut filtered = Keyring::new();
    filtered.add_file(&file, |key| key.identity().as_str().contains("lee")).unwrap();
    assert_eq!(
        filtered.identity_keys().iter().map(|key| key.identity().id()).collect::<Vec<_>>(),
        ["lee"]
    );
}

#[test]
fn a_passphrase_protects_a_secret_file_however_it_was_saved() {
    let passphrase = Passphrase::new("pass phrase").unwrap();
    let file = passphrase.protect(ACME.serialize()).unwrap();
    assert_fails(Authority::parse(&file), PassphraseRequired, "passphrase");
    assert_fails(PublicParams::parse(&file), WrongObject, "protected by a passphrase");
    assert_fails(Passphrase::new("other").unwrap().unprotect(&file), WrongPassphrase, "wrong");
    assert_fails(Passphrase::new(""), WrongPassphrase, "empty");

    assert!(resaved_or_pasted(&file).iter().all(Passphrase::protects));
    let large = passphrase.protect(data(200_000)).unwrap();
    assert!(resaved_or_pasted(&large).iter().all(Passphrase::protects));
    assert!(!Passphrase::protects(byname::encrypt(&[to("kim")], b"").unwrap()));
    let pasted = utf16(&format!("\u{feff}{file}").replace('\n', "\r\n  "), u16::to_le_bytes);
    assert_eq!(*passphrase.unprotect(pasted).unwrap(), ACME.serialize().as_bytes());
}

#[test]
fn debug_output_shows_no_secret() {
    let fingerprint = params().fingerprint();
    let key = ACME.extract(&id("kim"), KeyUse::Sign).unwrap();
    assert_eq!(
        format!("{key:?}"),
        format!(
            r#"IdentityKey {{ authority: {fingerprint:?}, identity: Identity({{"id":"kim"}}), key_use: Sign, .. }}"#
        )
    );
    assert_eq!(
        format!("{:?}", *ACME),
        format!("Authority {{ public_params: {:?}, .. }}", params())
    );
    assert_eq!(format!("{:?}", Passphrase::new("secret").unwrap()), "Passphrase { .. }");
    assert!(format!("{:?}", Keyring::parse(X25519_KEY).unwrap()).contains("[X25519Key { .. }]"));
}

#[test]
fn setup_refuses_unknown_schemes_and_a_failing_source() {
    assert_fails(
        Authority::generate(SetupOptions::new().encryption("rsa")),
        Unsupported,
        "bf-bls12381",
    );
    assert_fails(
        Authority::generate(SetupOptions::new().signature("bf-bls12381")),
        Unsupported,
        "vbnn",
    );
    assert_fails(Authority::generate_with_rng(SetupOptions::new(), &mut Broken), Random, "random");
}
