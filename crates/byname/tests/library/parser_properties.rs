//! Seeded damage to every format: no parser panics, and whatever parses is what was meant.

use std::sync::LazyLock;

use byname::{
    EncryptOptions, Epoch, IdentityKey, ObjectKind, PublicParams, Recipient, SealOptions,
    Signature, Timestamp, embedded::IdentityRef, file::Encryptor, status::Change,
};
use proptest::{prelude::*, sample::Index};

use crate::{
    fixture::*,
    objects::{Reader, objects},
    stamps, statuses,
    streams::decrypt_in_pieces,
};

static OBJECTS: LazyLock<[(String, &str, Reader); 5]> = LazyLock::new(objects);
static KEY: LazyLock<IdentityKey> = LazyLock::new(|| key("kim"));

/// Each edit replaces a few bytes at some place with a few others.
type Edits = Vec<(Index, usize, Vec<u8>)>;

pub fn edits() -> impl Strategy<Value = Edits> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\0\x01\n\r -=#1Aa\"\\"[..])];
    prop::collection::vec((any::<Index>(), 0..3usize, prop::collection::vec(byte, 0..3)), 1..3)
}

pub fn edited(original: &[u8], edits: &Edits) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for (place, removed, inserted) in edits {
        let start = place.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + removed), inserted.iter().copied());
    }
    bytes
}

proptest! {
    #![proptest_config(seeded_cases(1500))]

    #[test]
    fn damaged_text_gives_the_same_object_or_none(edits in edits()) {
        for (text, _, read) in &*OBJECTS {
            if let Ok(reread) = read(&edited(text.as_bytes(), &edits)) {
                prop_assert_eq!(&reread, text);
            }
        }
    }

    #[test]
    fn whatever_parses_encodes_to_the_same_bytes(edits in edits()) {
        for (text, _, read) in &OBJECTS[..3] {
            let changed = rearmor(text, |object| *object = edited(object, &edits));
            if let Ok(reread) = read(changed.as_bytes()) {
                prop_assert_eq!(reread, changed);
            }
        }
        let bytes = edited(&KEY.to_bytes(), &edits);
        prop_assert_eq!(IdentityKey::from_bytes(&bytes).is_ok(), bytes == *KEY.to_bytes());

        let (prefix, bytes) = bech32::decode(OBJECTS[4].0.trim()).unwrap();
        let changed = bech32::encode::<bech32::Bech32>(prefix, &edited(&bytes, &edits)).unwrap();
        if let Ok(recipient) = Recipient::parse(&changed) {
            prop_assert_eq!(recipient.serialize(), changed);
        }
    }

    #[test]
    fn only_the_original_ciphertext_opens(edits in edits(), piece_len in 1..300usize, armor: bool) {
        let (options, rng) = (SealOptions::new(), &mut Seeded::new(0));
        let sealed = byname::seal_with_rng(params(), &id("kim"), b"hi", options, rng).unwrap();
        let changed = edited(&sealed, &edits);
        prop_assert_eq!(byname::open(&*KEY, &changed, b"").is_ok(), changed == sealed);

        let (options, mut file) = (EncryptOptions::new().armor(armor), Vec::new());
        Encryptor::new_with_rng(&[to("kim")], options, rng).unwrap().finish(&mut file);
        let changed = edited(&file, &edits);
        let essence = |file: &[u8]| -> Vec<u8> {
            file.iter().copied().filter(|byte| !(armor && byte.is_ascii_whitespace())).collect()
        };
        if decrypt_in_pieces((&*KEY).into(), &changed, piece_len).0.is_ok() {
            prop_assert_eq!(essence(&changed), essence(&file));
        } else {
            prop_assert_ne!(changed, file);
        }
    }

    #[test]
    fn damaged_identities_and_times_are_refused_or_read_whole(edits in edits()) {
        let text = edited(r#"{"a":["é\n",1.5],"epoch":"2027-01","id":"x"}"#.as_bytes(), &edits);
        if let Ok(identity) = IdentityRef::from_canonical(&text) {
            let value: serde_json::Value = serde_json::from_slice(&text).unwrap();
            prop_assert_eq!(value["epoch"].as_str().map(String::from), identity.epoch().map(|e| e.to_string()));
        }
        let text = String::from_utf8_lossy(&edited(b"2027-01-31", &edits)).into_owned();
        if let Ok(epoch) = text.parse::<Epoch>() {
            prop_assert_eq!(epoch.to_string(), text);
        }
        let text = String::from_utf8_lossy(&edited(b"2027-01-31T09:00:00Z", &edits)).into_owned();
        if let Ok(time) = text.parse::<Timestamp>() {
            prop_assert_eq!(&time.to_string()[..10], &text[..10]);
        }
    }

    #[test]
    fn only_what_the_authority_signed_is_taken(edits in edits()) {
        let followed = following(&[Change::revocation("lee", time("2026-03-01"))]);
        let status = followed.status().unwrap().as_bytes();
        let changed = edited(status, &edits);
        prop_assert_eq!(statuses::is_accepted(params(), &changed), changed == status);

        let named = NAMED.public_params().as_bytes();
        let changed = edited(named, &edits);
        let has_server = PublicParams::from_bytes(&changed).is_ok_and(|it| it.server().is_some());
        prop_assert_eq!(has_server, changed == named);

        let stamped = stamps::stamp(&ACME, &stamps::request(&KEY, b"report"), "2026-01-02");
        let stamped = stamped.unwrap().serialize();
        let changed = rearmor(&stamped, |object| *object = edited(object, &edits));
        if let Ok(signature) = Signature::parse(&changed) {
            prop_assert_eq!(stamps::verify(params(), &signature).is_ok(), changed == stamped);
            prop_assert_eq!(signature.serialize(), changed);
        }
    }

    #[test]
    fn a_damaged_generation_is_refused_or_read_whole(edits in edits()) {
        let text = edited(br#"{"$generation":6553,"id":"x"}"#, &edits);
        if let Ok(identity) = IdentityRef::from_canonical(&text) {
            let value: serde_json::Value = serde_json::from_slice(&text).unwrap();
            let generation = Some(u64::from(identity.generation())).filter(|&it| it > 0);
            prop_assert_eq!(value.get("$generation").cloned(), generation.map(Into::into));
        }
    }

    #[test]
    fn noise_is_no_object(noise in prop::collection::vec(any::<u8>(), 0..100)) {
        prop_assert!(OBJECTS.iter().all(|(_, _, read)| read(&noise).is_err()));
        prop_assert!(byname::decrypt(&*KEY, &noise).is_err());
        prop_assert_ne!(ObjectKind::detect(&noise), Some(ObjectKind::EncryptedFile));
    }
}
