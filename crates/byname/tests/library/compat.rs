//! The protocols' messages, statuses, stamps and signed files, as releases made them. See `tests/compat/README.md`.

use std::{fs, path::Path};

use byname::{
    Authority, Cipher, ErrorKind, IdentityKey, KeyUse, PublicParams, Signature, VerifyOptions,
    channel::{ChannelOptions, Initiator, Receiver, Responder, Sender},
    renewal::{self, Challenge},
    split::{self, PartialKey, Share},
    status::Status,
    transport::TransportKey,
};
use byname_test_support::HashedCounter;
use sha2::{Digest, Sha256};

use crate::fixture::*;

/// Writes one side's next frame.
type Step = fn(&mut (Sender, Receiver), &mut [u8]) -> byname::Result<usize>;

/// One for each kind of exchange, and for each cipher.
const SETS: [(&str, Cipher); 2] = [
    ("bf-bls12381+vbnn-ristretto255", Cipher::ChaCha20Poly1305),
    ("hybrid+vbnn-ristretto255", Cipher::ChamHmacSha256),
];
const GATEWAY: &str = r#"{"id":"gateway","epoch":"2026"}"#;

fn stored(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/compat").join(path)).unwrap()
}

fn kims_key(set: &str) -> IdentityKey {
    IdentityKey::parse(stored(&format!("v1/{set}/both.key"))).unwrap()
}

/// Kim calls the gateway. Gives every frame, in the order in which they are sent.
fn converse(set: &str, cipher: Cipher, is_allowed: bool) -> Vec<u8> {
    let authority = Authority::parse(stored(&format!("v1/{set}/authority.key"))).unwrap();
    let (kim, gateway) = (kims_key(set), authority.extract(&id(GATEWAY), KeyUse::Decrypt).unwrap());
    let options = ChannelOptions::at(time("2026-06-01")).cipher(cipher);
    let (mut room, mut opened, rng) = (vec![0; 1 << 15], [0; 8], &mut HashedCounter(1));

    let to = gateway.identity().to_ref();
    let (initiator, len) = Initiator::start(&kim, to, options, rng, &mut room).unwrap();
    let hello = room[..len].to_vec();
    let started = Responder::start([&gateway], &hello, |_| is_allowed, options, rng, &mut room);
    let len = started.as_ref().map_or_else(|refusal| refusal.reply_len, |(_, len)| *len);
    let answer = room[..len].to_vec();
    let finished = initiator.finish(&kim, &answer, &mut room);
    let mut frames = [hello, answer].concat();
    if !is_allowed {
        assert_fails(finished.map(drop), ErrorKind::WrongPeer, "does not allow");
        return frames;
    }

    let (sender, receiver, len) = finished.unwrap();
    frames.extend(&room[..len]);
    let mut sides = [(sender, receiver), started.unwrap().0.finish(&room[..len]).unwrap()];
    let steps: [Step; 3] = [
        |(sender, _), room| sender.send(b"21.5", room),
        |(sender, _), room| sender.close(room),
        |(sender, receiver), room| sender.confirm(receiver, room),
    ];
    for step in steps {
        for from in 0..2 {
            let len = step(&mut sides[from], &mut room).unwrap();
            sides[1 - from].1.receive(&room[..len], &mut opened).unwrap();
            frames.extend(&room[..len]);
        }
    }
    frames
}

#[test]
fn a_channel_has_the_same_frames() {
    for (set, cipher) in SETS {
        for (file, is_allowed) in [("channel", true), ("refused-channel", false)] {
            let path = format!("protocols-v1/{set}/{file}");
            assert!(converse(set, cipher, is_allowed) == stored(&path), "{path}");
        }
    }
}

#[test]
fn a_saved_transport_key_unwraps_its_reply_and_its_renewal_holds() {
    for (set, _) in SETS {
        let file = |name| stored(&format!("protocols-v1/{set}/{name}"));
        let (key, transport) = (kims_key(set), TransportKey::from_bytes(&file("transport-key")));
        let transport = transport.unwrap();
        assert!(transport.unwrap_key(&file("wrapped-key")).unwrap() == key.to_bytes());

        let challenge = Challenge::new(b"example", transport.public_key());
        renewal::verify(key.public_params(), key.identity(), challenge, &file("renewal")).unwrap();

        let challenge = challenge.with_decryption(true);
        renewal::verify(
            key.public_params(),
            key.identity(),
            challenge,
            &file("renewal-to-decrypt"),
        )
        .unwrap();
        assert!(
            transport.unwrap_renewed_key(&key, &file("renewed-key")).unwrap() == key.to_bytes()
        );
    }
}

#[test]
fn a_partial_key_combines_with_a_new_one() {
    let key = IdentityKey::parse(stored("server-v1/split/kim.key")).unwrap();
    let share = Share::parse(stored("server-v1/split/share-3.key")).unwrap();
    let parts = [
        PartialKey::from_bytes(share.public_params(), &stored("protocols-v1/partial-key-1")),
        share.extract(key.identity(), KeyUse::Both),
    ];
    assert!(split::combine(&parts.map(Result::unwrap)).unwrap().to_bytes() == key.to_bytes());
}

fn of_status_set(name: &str) -> Vec<u8> {
    stored(&format!("status-v1/{name}"))
}

fn following_stored_status() -> PublicParams {
    let status = Status::from_bytes(of_status_set("authority.status")).unwrap();
    PublicParams::parse(of_status_set("authority.pub")).unwrap().with_status(&status).unwrap()
}

#[test]
fn a_status_says_the_same_and_leads_to_the_same_keys() {
    let params = following_stored_status();
    let [kim, lee, pat] = ["kim", "lee", "pat"].map(|name| id(&format!("{name}@example.org")));
    assert_eq!(params.standing(&kim).ended_at(0), Some(time("2026-06-05")));
    assert_eq!(params.standing(&lee).revoked_at(), Some(time("2026-06-06")));
    assert_eq!([&kim, &pat].map(|it| params.standing(it).owned_since()), [0, 1]);

    let authority = Authority::parse(of_status_set("authority.key")).unwrap();
    let authority = authority.with_server(params.server().unwrap()).unwrap();
    assert_eq!(authority.public_params().as_bytes(), params.as_bytes());
    let current = params.resolve(&kim, time("2026-07-01")).unwrap();
    for (generation, identity) in [current.with_generation(0).unwrap(), current].iter().enumerate()
    {
        let file = |ending| of_status_set(&format!("generation-{generation}.{ending}"));
        let key = IdentityKey::parse(file("key")).unwrap();
        assert!(key.to_bytes() == authority.extract(identity, KeyUse::Both).unwrap().to_bytes());
        assert_eq!(byname::decrypt(&key, &file("age")).unwrap(), of_status_set("message"));
    }
}

#[test]
fn a_stamp_from_before_the_reissue_still_holds() {
    let (params, message) = (following_stored_status(), of_status_set("message"));
    let options = VerifyOptions::at(time("2126-01-01")).context(b"example");
    let [detached, embedded, late] =
        ["stamped.sig", "stamped-embedded.sig", "stamped-too-late.sig"]
            .map(|name| Signature::parse(of_status_set(name)).unwrap());
    byname::verify(&params, None, &message, &detached, options).unwrap();
    assert_eq!(byname::recover(&params, None, &embedded, options).unwrap().message, message);
    let verdict = byname::verify(&params, None, &message, &late, options);
    assert_fails(verdict, ErrorKind::Revoked, "as of 2026-06-05");
}

#[test]
fn a_signed_file_has_the_same_sender_and_content() {
    let (key, with_status) = (kims_key(SETS[0].0), following_stored_status());
    let file = |name| stored(&format!("signed-v1/{name}"));
    let open = |file: &[u8], params, at| {
        let (kim, options) = (id("kim@example.org"), VerifyOptions::at(time(at)));
        byname::decrypt_signed(&key, params, Some(&kim), file, options).map(|it| it.message)
    };
    for (name, params, at) in [
        ("unstamped.age", key.public_params(), "2026-06-01"),
        ("hidden.age", key.public_params(), "2026-06-01"),
        ("stamped.age", &with_status, "2126-01-01"),
    ] {
        assert_eq!(open(&file(name), params, at).unwrap(), of_status_set("message"));
    }
    for name in ["stamped-too-late.age", "stamped-once.age"] {
        assert_fails(open(&file(name), &with_status, "2026-06-01"), ErrorKind::Revoked, "kim");
        assert_eq!(
            byname::decrypt_unverified(&key, &file(name)).unwrap(),
            of_status_set("message")
        );
    }

    // gzip's header has 10 bytes.
    let long = miniz_oxide::inflate::decompress_to_vec(&file("two-segments.age.gz")[10..]).unwrap();
    let digest = Sha256::digest(open(&long, &with_status, "2126-01-01").unwrap());
    assert!(file("two-segments.sha256").starts_with(hex::encode(digest).as_bytes()));
}

#[test]
fn a_stored_enrolment_still_finishes() {
    use byname::embedded::{Bundle, Enrolment};

    let read = |name: &str| {
        std::fs::read(format!("{}/../../tests/compat/fleet-v1/{name}", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
    };
    let (shared, device, mut room) =
        (read("shared.bin"), crate::fixture::id("sensor-17"), [0; 2048]);
    let (shared, enrolment) = (
        Bundle::load(&shared).unwrap(),
        Enrolment::from_bytes(&read("enrolment").try_into().unwrap()).unwrap(),
    );
    let len = enrolment.write_request(&shared, device.to_ref(), &mut room).unwrap();
    assert!(read("requests.csv").trim_ascii().ends_with(&room[..len]));
    let len = enrolment
        .finish(&shared, device.to_ref(), &read("answer.wrapped"), &mut byname::OsRandom, &mut room)
        .unwrap();
    assert!(Bundle::load(&room[..len]).unwrap().key().unwrap().identity().matches(device.to_ref()));
}
