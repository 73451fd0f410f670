//! The state machine by itself.

use byname::{
    Authority, ErrorKind, KeyUse, SetupOptions,
    channel::{
        ChannelKey, ChannelOptions, Initiator, MAX_RECORD_DATA_LEN, RECORD_OVERHEAD, Received,
        Receiver, Responder, Sender, handshake_buffer_len,
    },
    embedded::IdentityKeyRef,
    encryption_schemes,
};

use super::wire::now;
use crate::fixture::*;

/// Kim calls the bank, each with a buffer of `len` bytes. Gives the frames too.
fn shake_hands(
    [kim, bank]: [ChannelKey<'_>; 2],
    len: usize,
) -> ([(Sender, Receiver); 2], [Vec<u8>; 2]) {
    let (mut there, mut back, rng) = (vec![0; len], vec![0; len], &mut Seeded::new(1));
    let (initiator, len) =
        Initiator::start(kim, id("bank").to_ref(), now(), rng, &mut there).unwrap();
    let hello = there[..len].to_vec();
    let allows = |peer: byname::embedded::IdentityRef<'_>| peer == id("kim").to_ref();
    let (responder, len) =
        Responder::start([kim, bank], &hello, allows, now(), rng, &mut back).unwrap();
    let (sender, receiver, proof_len) = initiator.finish(kim, &back[..len], &mut there).unwrap();
    let ends = [(sender, receiver), responder.finish(&there[..proof_len]).unwrap()];
    (ends, [hello, back[..len].to_vec()])
}

usual_and_slow!(every_scheme_gives_the_same_frames_from_borrowed_and_from_loaded_keys);
fn every_scheme_gives_the_same_frames_from_borrowed_and_from_loaded_keys(all: bool) {
    for scheme in encryption_schemes().filter(|scheme| all || !is_slow(scheme)) {
        let options = SetupOptions::new().encryption(scheme.name).allow_weak(true);
        let authority = Authority::generate_with_rng(options, &mut Seeded::new(1)).unwrap();
        let loaded = ["kim", "bank"].map(|it| authority.extract(&id(it), KeyUse::Decrypt).unwrap());
        let bytes = loaded.each_ref().map(byname::IdentityKey::to_bytes);
        let borrowed = bytes.each_ref().map(|it| IdentityKeyRef::from_bytes(it).unwrap());
        let params = borrowed[0].public_params();
        let len = handshake_buffer_len(params, r#"{"id":"kim"}"#.len()).unwrap();

        let ([(mut sender, _), _], frames) = shake_hands(loaded.each_ref().map(Into::into), len);
        let ([_, (_, mut receiver)], same) = shake_hands(borrowed.each_ref().map(Into::into), len);
        assert_eq!(frames, same);
        let exchange_len = if scheme.post_quantum { 65 + 1088 } else { 65 };
        assert_eq!(frames[1].len(), 4 + scheme.output_len + exchange_len + 16);
        // Even the longest name leaves a hello within its limit.
        assert!(frames[0].len() + 4096 <= 16 * 1024);
        let (mut record, mut text) = ([0; 22], [0; 2]);
        sender.send(b"hi", &mut record).unwrap();
        assert_eq!(
            (receiver.receive(&record, &mut text).unwrap(), &text),
            (Received::Data(2), b"hi")
        );
    }
}

#[test]
fn a_callers_mistake_spoils_nothing_and_a_peers_spoils_all() {
    let keys = [key("kim"), key("bank")];
    let ([(mut sender, own), (_, mut receiver)], _) =
        shake_hands(keys.each_ref().map(Into::into), 999);
    let (mut record, mut text) =
        (vec![0; MAX_RECORD_DATA_LEN + RECORD_OVERHEAD], vec![0; MAX_RECORD_DATA_LEN]);

    assert_fails(
        sender.send(&data(MAX_RECORD_DATA_LEN + 1), &mut record),
        ErrorKind::TooLarge,
        "64 KiB",
    );
    assert_fails(sender.send(b"x", &mut [0; 20]), ErrorKind::BufferTooSmall, "21 bytes");
    assert_fails(sender.confirm(&own, &mut record), ErrorKind::OutOfTurn, "both sides have closed");
    sender.send(&data(MAX_RECORD_DATA_LEN), &mut record).unwrap();
    assert_fails(receiver.receive(&record, &mut text[1..]), ErrorKind::BufferTooSmall, "65536");
    receiver.receive(&record, &mut text).unwrap();
    assert_eq!(text, data(MAX_RECORD_DATA_LEN));

    let len = sender.close(&mut record).unwrap();
    assert_fails(sender.send(b"x", &mut [0; 21]), ErrorKind::OutOfTurn, "closed");
    assert_fails(
        receiver.receive(&record[..len - 1], &mut text),
        ErrorKind::Malformed,
        "does not match its length prefix",
    );
    assert_fails(
        receiver.receive(&record[..len], &mut text),
        ErrorKind::DecryptionFailed,
        "earlier",
    );
    assert_fails(receiver.check_ended(), ErrorKind::DecryptionFailed, "earlier");
}

#[test]
fn a_hello_needs_a_decryption_key_and_plain_names_and_opens_as_nothing_else() {
    let mut hello = [0; 999];
    let mut start = |key: &byname::IdentityKey, to: &str| {
        Initiator::start(key, id(to).to_ref(), now(), &mut Seeded::new(1), &mut hello)
            .map(|it| it.1)
    };
    let (signing, boss) =
        (ACME.extract(&id("kim"), KeyUse::Sign).unwrap(), r#"{"id":"lee","role":"boss"}"#);
    assert_fails(start(&signing, "bank"), ErrorKind::WrongKeyUse, "only signs");
    assert_fails(start(&key("kim"), boss), ErrorKind::InvalidIdentity, "has more");
    assert_fails(start(&key(boss), "bank"), ErrorKind::InvalidIdentity, "has more");
    let handed_on = key(r#"{"id":"kim","once":"AAAAAAAAAAAAAAAAAAAAAA"}"#);
    assert_fails(start(&handed_on, "bank"), ErrorKind::InvalidIdentity, "has more");
    let len = start(&key("kim"), "bank").unwrap();
    assert_fails(byname::open(&key("bank"), &hello[4..len], b""), ErrorKind::DecryptionFailed, "");
}

#[test]
fn a_responder_takes_only_valid_keys_of_one_authority() {
    let answer = |keys: &[&byname::IdentityKey], to: &str, options| {
        let (mut hello, rng) = ([0; 999], &mut Seeded::new(1));
        let (_, len) = Initiator::start(&key("kim"), id(to).to_ref(), now(), rng, &mut hello)?;
        let keys = keys.iter().copied();
        let started = Responder::start(keys, &hello[..len], |_| true, options, rng, &mut [0; 999]);
        started.map_err(|refusal| refusal.error)
    };
    let other = Authority::generate_with_rng(SetupOptions::new(), &mut Seeded::new(77)).unwrap();
    let (own, foreign) = (key("bank"), other.extract(&id("bank"), KeyUse::Decrypt).unwrap());
    for keys in [[&own, &foreign], [&foreign, &own]] {
        assert_fails(answer(&keys, "bank", now()), ErrorKind::WrongAuthority, "only one authority");
    }

    let brief = r#"{"id":"bank","until":"2027-04-01"}"#;
    answer(&[&key(brief), &own], brief, now()).unwrap();
    let later = ChannelOptions::at(time("2027-05-01"));
    assert_fails(
        answer(&[&key(brief)], brief, later),
        ErrorKind::Expired,
        "the listener's own key",
    );
}

#[test]
fn a_time_locked_caller_is_refused_unless_the_listener_asks_for_such() {
    let (kim, bank) = (key(r#"{"id":"kim","after":"2001-01-01"}"#), key("bank"));
    let (mut there, mut back, rng) = ([0; 999], [0; 999], &mut Seeded::new(1));
    let (_, len) = Initiator::start(&kim, id("bank").to_ref(), now(), rng, &mut there).unwrap();
    let mut answer = |options| {
        Responder::start([&bank], &there[..len], |_| true, options, rng, &mut back)
            .map_err(|it| it.error)
    };
    assert_fails(answer(now()), ErrorKind::WrongPeer, "time-locked");
    answer(now().allow_time_locks(true)).unwrap();
}
