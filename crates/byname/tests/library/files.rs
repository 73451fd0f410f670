//! Recipients and headers.

use byname::{
    EncryptOptions,
    ErrorKind::*,
    KeyUse, Keyring, Keys, Recipient, SealOptions,
    file::{Encryptor, FileKey, FileReader, HeaderProgress, HeaderReader, RecipientInfo, Stanza},
};

use crate::fixture::*;

fn replace(file: &[u8], from: &str, to: &str) -> Vec<u8> {
    let start = file.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    [&file[..start], to.as_bytes(), &file[start + from.len()..]].concat()
}

#[test]
fn each_recipient_can_decrypt_and_the_header_says_who() {
    let foreign = Recipient::new(OTHER.public_params(), &id("max")).unwrap();
    let x25519 = Recipient::parse(X25519_RECIPIENT).unwrap();
    let file =
        byname::encrypt(&[to("lee").hidden(true), to("kim"), foreign, x25519], b"hello").unwrap();

    for key in [key("kim"), key("lee"), OTHER.extract(&id("max"), KeyUse::Decrypt).unwrap()] {
        assert_eq!(byname::decrypt(&key, &file).unwrap(), b"hello");
    }
    assert_eq!(byname::decrypt(&Keyring::parse(X25519_KEY).unwrap(), &file).unwrap(), b"hello");

    let reader = FileReader::new(&file[..]).unwrap();
    let [
        RecipientInfo::Hidden { .. },
        RecipientInfo::Identity { authority, identity, .. },
        _,
        RecipientInfo::X25519,
    ] = reader.header().recipients()
    else {
        panic!("{:?}", reader.header().recipients());
    };
    assert_eq!((authority, identity), (params().fingerprint(), &id("kim")));
}

#[test]
fn a_hidden_stanza_has_only_the_version_and_the_scheme() {
    let hidden = Recipient::parse(to("kim").hidden(true).serialize()).unwrap();
    let stanza = hidden.wrap(&FileKey::from_bytes(&[0; 16])).unwrap();
    assert_eq!(stanza.arguments(), ["v1", "bf-bls12381"]);
}

#[test]
fn a_wrong_key_is_explained() {
    let kim = r#"{"epoch":"2027","id":"kim"}"#;
    let file = byname::encrypt(&[to(kim)], b"").unwrap();
    let other_epoch = kim.replace("2027", "2028");
    let both = format!("is for {kim}, but was given the key of {other_epoch}");
    assert_fails(byname::decrypt(&key(&other_epoch), &file), NoMatchingKey, &both);

    let foreign = OTHER.extract(&id(kim), KeyUse::Both).unwrap();
    for authority in [params(), OTHER.public_params()] {
        assert_fails(
            byname::decrypt(&foreign, &file),
            NoMatchingKey,
            &authority.fingerprint().to_string(),
        );
    }
    let signing = ACME.extract(&id(kim), KeyUse::Sign).unwrap();
    assert_fails(byname::decrypt(&signing, &file), WrongKeyUse, "only signs");
}

#[test]
fn every_byte_of_a_file_counts() {
    let (file, key) = (byname::encrypt(&[to("kim"), to("lee")], b"hello").unwrap(), key("kim"));
    for place in 0..file.len() {
        let mut changed = file.clone();
        changed[place] ^= 1 << (place % 8);
        assert!(byname::decrypt(&key, &changed).is_err(), "{place}");
        assert!(byname::decrypt(&key, &file[..place]).is_err(), "{place}");
    }
    let grafted = replace(&file, "\n---", "\n-> extra\n\n---");
    assert_fails(byname::decrypt(&key, &grafted), HeaderChanged, "MAC");
}

#[test]
fn stanzas_of_later_releases_do_not_hide_ours() {
    let ours = to("kim").wrap(&FileKey::from_bytes(&[7; 16])).unwrap();
    let authority = &ours.arguments()[2];
    for arguments in [
        &["v2", "bf-bls12381"][..],
        &["v1", "future"],
        &["v1", "future", "AAAA"],
        &["v1", "bf-bls12381", authority, "AAAA"],
    ] {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let stanzas = [Stanza::new("byname".into(), arguments, vec![0; 160]), ours.clone()];
        assert_eq!(
            Keys::from(&key("kim")).unwrap_file_key(&stanzas).unwrap().expose_secret(),
            &[7; 16]
        );
    }
}

#[test]
fn an_encapsulation_serves_one_purpose() {
    use byname_schemes::{
        Binding, Context, DynKem, Public, boneh_franklin::BonehFranklin, pairing::Bls12381,
    };

    let (key, kim) = (key("kim"), id("kim"));
    let bytes = key.to_bytes();
    let secret = &bytes[bytes.len() - 1 - 68 - 48..][..48];
    let opens_for = |purpose: &str, encapsulation: &[u8]| {
        let authority = params().fingerprint().as_bytes();
        let binding =
            Binding { scheme: "bf-bls12381", authority, identity: kim.as_str().as_bytes() };
        let context = Context { binding, purpose: purpose.as_bytes() };
        BonehFranklin(Bls12381)
            .decapsulate(Public::of(&[]), secret, &context, &encapsulation[..128])
            .is_ok()
    };
    let stanza = to("kim").wrap(&FileKey::from_bytes(&[0; 16])).unwrap();
    let sealed = byname::seal(params(), &kim, b"", SealOptions::new()).unwrap();
    assert!(opens_for("file", stanza.body()) && !opens_for("sealed-message", stanza.body()));
    assert!(opens_for("sealed-message", &sealed[14..]) && !opens_for("file", &sealed[14..]));
}

#[test]
fn a_malformed_stanza_is_an_error() {
    for (arguments, len) in
        [(&["v1"][..], 160), (&["v1", "bf-bls12381"], 159), (&["v1", "bf-bls12381", "A", "A"], 160)]
    {
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let stanza = Stanza::new("byname".into(), arguments, vec![0; len]);
        assert_fails(
            Keys::from(&key("kim")).unwrap_file_key(&[stanza]),
            InvalidHeader,
            "malformed",
        );
    }
}

#[test]
fn the_limits_hold_for_writing_and_for_reading() {
    let x25519 = Recipient::parse(X25519_RECIPIENT).unwrap();
    let full =
        byname::encrypt(&[vec![x25519.clone(); 1023], vec![to("kim")]].concat(), b"hello").unwrap();
    assert_eq!(byname::decrypt(&key("kim"), &full).unwrap(), b"hello");

    let read = |file: &[u8]| byname::decrypt(&key("kim"), file);
    assert_fails(read(&replace(&full, "\n---", "\n-> extra\n\n---")), TooLarge, "1024 recipients");
    assert_fails(read(&replace(&full, "X25519", &["x"; 129].join(" "))), TooLarge, "128 arguments");
    let endless = std::io::Read::chain(&b"age-encryption.org/v1\n-> "[..], std::io::repeat(b'x'));
    assert_fails(FileReader::new(endless).map(drop), TooLarge, "2 MiB");

    assert_fails(byname::encrypt(&vec![x25519; 1025], b""), TooLarge, "1024 recipients");
    assert_fails(byname::encrypt(&vec![to(&"x".repeat(4000)); 400], b""), TooLarge, "2 MiB");
    assert_fails(byname::encrypt(&[], b""), InvalidRecipient, "at least one");
}

#[test]
fn bad_recipients_and_a_failing_source_are_errors() {
    let encode = |prefix, data: &[u8]| {
        bech32::encode::<bech32::Bech32>(bech32::Hrp::parse(prefix).unwrap(), data).unwrap()
    };
    let small_order = Recipient::parse(encode("age", &[0; 32])).unwrap();
    assert_fails(byname::encrypt(&[small_order], b""), InvalidRecipient, "small order");
    assert_fails(Recipient::parse(encode("age", &[9; 33])), InvalidRecipient, "damaged");
    assert_fails(
        Recipient::parse(encode("age1other", &[9; 33])),
        Unsupported,
        "another age plugin",
    );
    let encryptor = Encryptor::new_with_rng(&[to("kim")], EncryptOptions::new(), &mut Broken);
    assert_fails(encryptor.map(drop), Random, "random");
}

#[test]
fn a_text_redirect_is_named_as_the_cause() {
    let file = byname::encrypt(&[to("kim")], b"hello").unwrap();
    let text = String::from_utf8_lossy(&file);
    for mangled in [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
    ] {
        assert_fails(byname::decrypt(&key("kim"), &mangled), Mangled, "text redirect");
    }
}

#[test]
fn the_remaining_length_is_exact_except_for_armor() {
    let (recipients, key) = ([to("kim")], key("kim"));
    for (len, split) in [(0, 0), (1, 1), (65_536, 9), (65_537, 65_536), (200_000, 140_000)] {
        let (plaintext, mut file) = (data(len), Vec::new());
        let mut encryptor = Encryptor::new(&recipients, EncryptOptions::new()).unwrap();
        encryptor.update(&plaintext[..split], &mut file);
        let expected = file.len() as u64 + encryptor.remaining_len((len - split) as u64).unwrap();
        assert_eq!(encryptor.remaining_len(u64::MAX), None);
        encryptor.update(&plaintext[split..], &mut file);
        encryptor.finish(&mut file);
        assert_eq!(file.len() as u64, expected);

        let (start, rest) = file.split_at(file.len() - split);
        let HeaderProgress::Done(locked) = HeaderReader::new().update(start).unwrap() else {
            panic!()
        };
        let file_key = locked.header().file_key(&key).unwrap();
        let decryptor = locked.unlock(&file_key).unwrap();
        assert_eq!(decryptor.remaining_len(rest.len() as u64), Some(len as u64));
    }
    let armoring = Encryptor::new(&recipients, EncryptOptions::new().armor(true)).unwrap();
    assert_eq!(armoring.remaining_len(5), None);
}

#[test]
fn a_passphrase_that_costs_too_much_is_still_known_as_one() {
    let [salt, zeros] = [22, 43].map(|len| "A".repeat(len));
    let file = format!("age-encryption.org/v1\n-> scrypt {salt} 21\n{zeros}\n--- {zeros}\n{zeros}");
    assert!(byname::Passphrase::protects(&file));
    assert_fails(byname::Passphrase::new("a").unwrap().unprotect(&file), TooLarge, "2^21");
}

#[test]
fn post_quantum_recipients_share_a_file_only_with_each_other() {
    let options = byname::SetupOptions::new().encryption("lattice-1024");
    let authority = byname::Authority::generate(options).unwrap();
    let prepared = authority.public_params().prepared_for(&id("kim"));
    let [kim, lee] = ["kim", "lee"].map(|name| Recipient::new(&prepared, &id(name)).unwrap());
    let file = byname::encrypt(&[kim.clone(), lee], b"hello").unwrap();
    for name in ["kim", "lee"] {
        let key = authority.extract(&id(name), KeyUse::Decrypt).unwrap();
        assert_eq!(byname::decrypt(&key, &file).unwrap(), b"hello");
    }

    let x25519 = Recipient::parse(X25519_RECIPIENT).unwrap();
    assert_fails(byname::encrypt(&[kim.clone(), x25519], b""), InvalidRecipient, "X25519");
    let streamed =
        byname::encrypt_stream(&[to("lee"), kim], &b""[..], Vec::new(), EncryptOptions::new());
    assert_fails(streamed, InvalidRecipient, "bf-bls12381");
}
