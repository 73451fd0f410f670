use std::collections::BTreeSet;

use byname::{
    ErrorKind, IdentityKey, KeyUse, PublicParams, Result,
    packet::{self, Packet, ReceiveOptions, Window},
    status::Change,
};
use proptest::prelude::*;

use crate::fixture::{OTHER, assert_fails, following, id, key, params, seeded_cases, time};

/// With and without an allocator, which must agree.
fn receive(bytes: &[u8], own: Option<&IdentityKey>, window: &mut Window) -> Result<Vec<u8>> {
    let (options, mut copy, mut room) = (ReceiveOptions::at(time("2027-03-31")), *window, [0; 64]);
    let packet = Packet::parse(&params().to_ref(), bytes)?;
    let lent = packet.receive(
        &params().to_ref(),
        own.map(IdentityKey::to_ref).as_ref(),
        options,
        &mut copy,
        &mut room,
    );
    let owned = packet
        .verify(params(), own.map_or(&[][..], std::slice::from_ref), options)
        .and_then(|it| it.accept(window));
    assert_eq!((lent.ok().map(|len| &room[..len]), copy), (owned.as_deref().ok(), *window));
    owned
}

#[test]
fn a_packet_adds_at_most_twelve_bytes() {
    let longest = key(r#"{"id":"sensor-17","epoch":"2027-03-31","$generation":65535}"#);
    for (key, counter, added) in [
        (&key("sensor-17"), 127, 3),
        (&longest, u32::MAX.into(), 12),
        (&longest, u64::MAX, packet::MAX_OVERHEAD),
    ] {
        let sent = packet::send(key, counter, b"21.5", None).unwrap();
        assert_eq!(sent.len(), "sensor-17".len() + 4 + 96 + added);
        let packet = Packet::parse(&params().to_ref(), &sent).unwrap();
        assert_eq!(
            (packet.claimed_sender(), packet.claimed_counter()),
            (key.identity().to_ref(), counter)
        );
        assert_eq!(receive(&sent, None, &mut Window::default()).unwrap(), b"21.5");
    }
}

#[test]
fn every_change_and_cut_is_dropped_and_leaves_the_window() {
    let (sensor, gateway) =
        (key(r#"{"id":"s","epoch":"2027-03","$generation":1}"#), key("gateway"));
    for to in [None, Some(gateway.identity())] {
        let (sent, mut window) =
            (packet::send(&sensor, 300, b"21.5", to).unwrap(), Window::default());
        for place in 0..sent.len() {
            let mut changed = sent.clone();
            changed[place] ^= 1 << (place % 8);
            assert!(receive(&changed, Some(&gateway), &mut window).is_err(), "{place}");
            assert!(receive(&sent[..place], Some(&gateway), &mut window).is_err(), "{place}");
        }
        assert_eq!(window, Window::default());
        assert_eq!(receive(&sent, Some(&gateway), &mut window).unwrap(), b"21.5");
    }
}

#[test]
fn a_sealed_packet_binds_both_names() {
    let (sensor, gateway, window) = (key("sensor"), key("gateway"), &mut Window::default());
    let sent = packet::send(&sensor, 1, b"21.5", Some(gateway.identity())).unwrap();
    assert_fails(receive(&sent, None, window), ErrorKind::NoMatchingKey, "sealed");
    assert_fails(
        receive(&sent, Some(&key("other")), window),
        ErrorKind::BadSignature,
        "another name",
    );
    // Its body is no sealed message.
    assert!(byname::open(&gateway, &sent[9..sent.len() - 96], &sent[..9]).is_err());
}

#[test]
fn forged_and_revoked_senders_fail() {
    let verify = |params: &PublicParams, key: &IdentityKey| {
        let sent = packet::send(key, u64::MAX, b"", None).unwrap();
        let params = params.lightly_prepared_for(key.identity());
        let packet = Packet::parse(&params.to_ref(), &sent).unwrap();
        // The second time, the signer's point is known.
        let [_, second] = [(); 2]
            .map(|()| packet.verify(&params, &[][..], ReceiveOptions::at(time("2027-03-01"))));
        second
    };
    let status = following(&[
        Change::revocation("lost", time("2020-01-01")),
        Change::reissue("stolen", 1, time("2020-01-01")),
    ]);
    assert_fails(
        verify(params(), &OTHER.extract(&id("sensor"), KeyUse::Sign).unwrap()),
        ErrorKind::BadSignature,
        "forged",
    );
    assert_fails(verify(&status, &key("lost")), ErrorKind::Revoked, "lost");
    assert_fails(verify(&status, &key("stolen")), ErrorKind::Revoked, "stolen");
    assert!(verify(&status, &key(r#"{"id":"stolen","$generation":1}"#)).is_ok());
}

proptest! {
    #![proptest_config(seeded_cases(100))]

    #[test]
    fn the_window_is_a_set_of_the_last_64(start in prop_oneof![Just(0), Just(u64::MAX - 200)], steps in prop::collection::vec(0..=200_u64, 40)) {
        let (sensor, mut window, mut seen) = (key("sensor"), Window::default(), BTreeSet::new());
        for counter in steps.into_iter().map(|step| start + step) {
            let is_recent = seen.last().is_none_or(|&highest: &u64| highest.saturating_sub(counter) < 64);
            let received = receive(&packet::send(&sensor, counter, b"", None).unwrap(), None, &mut window);
            prop_assert_eq!(received.is_ok(), is_recent && seen.insert(counter));
            window = Window::from_bytes(window.to_bytes());
        }
    }

    #[test]
    fn any_id_travels(text in "[ -~é😀]{1,60}") {
        let Ok(identity) = byname::Identity::from_id(&text) else { return Ok(()) };
        let sent = packet::send(&key(identity.as_str()), 0, b"", None).unwrap();
        prop_assert_eq!(byname::Identity::from(Packet::parse(&params().to_ref(), &sent).unwrap().claimed_sender()), identity);
    }
}
