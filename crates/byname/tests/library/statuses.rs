//! Status lists, and the generations that they count.

use byname::{
    ErrorKind::*,
    Identity, IdentityKey, KeyUse, OsRandom, PublicParams, Recipient, SealOptions, VerifyOptions,
    embedded::{self, Bundle, ExportOptions, IdentityRef},
    status::{Change, Head, Status, StatusRef},
};

use crate::fixture::*;

const KIM_1: &str = r#"{"$generation":1,"id":"kim"}"#;
const KIM_2: &str = r#"{"$generation":2,"id":"kim"}"#;

fn changes() -> [Change; 2] {
    [Change::reissue("kim", 1, time("2026-03-01")), Change::revocation("lee", time("2026-04-01"))]
}

fn signed(head: Head) -> Status {
    ACME.sign_status(head, &changes(), &mut OsRandom).unwrap()
}

/// Both readers must agree.
pub fn is_accepted(params: &PublicParams, bytes: &[u8]) -> bool {
    let attached = Status::from_bytes(bytes).and_then(|status| params.with_status(&status));
    assert_eq!(attached.is_ok(), StatusRef::verify(&params.to_ref(), bytes).is_ok());
    attached.is_ok()
}

#[test]
fn a_generation_is_a_number_from_1_to_65535() {
    for typed in ["1", "1.0", "10e-1"] {
        assert_eq!(id(&format!(r#"{{"id":"kim","$generation":{typed}}}"#)).as_str(), KIM_1);
    }
    for value in ["0", "-1", "1.5", "65536", "\"1\"", "null", "true", "[1]"] {
        let text = KIM_1.replace('1', value);
        assert_fails(Identity::parse(&text), InvalidIdentity, "from 1 to 65535");
        assert_fails(IdentityRef::from_canonical(text.as_bytes()), InvalidIdentity, "65535");
    }
    // No other spelling may hide a generation from a status.
    for (from, to) in [("$", "\\u0024"), ("g", "\\u0067"), ("1", "1.0"), ("1", "1e0")] {
        assert!(IdentityRef::from_canonical(KIM_1.replace(from, to).as_bytes()).is_err(), "{to}");
    }
}

#[test]
fn a_device_writes_a_generation_where_the_canonical_form_has_it() {
    for attributes in ["", r#","$generation":77"#, r#"," ":{"$generation":1},"%":2,"epoch":"2027""#]
    {
        let before = id(&format!(r#"{{"id":"x"{attributes}}}"#));
        for generation in [0, 1, 9, 10, 1005, u16::MAX] {
            let after = before.with_generation(generation).unwrap();
            assert_eq!(after.generation(), generation);
            let (mut room, len) = (vec![0; before.as_str().len() + 20], after.as_str().len());
            let written = before.to_ref().with_generation(generation, &mut room[..len]);
            assert_eq!(written.unwrap(), after.to_ref());
            let written = before.to_ref().with_generation(generation, &mut room[..len - 1]);
            assert_fails(written, BufferTooSmall, "");
        }
    }
}

#[test]
fn every_changed_bit_and_every_other_length_is_refused() {
    let bytes = signed(lasting()).as_bytes().to_vec();
    assert!(is_accepted(params(), &bytes));
    for bit in 0..8 * bytes.len() {
        let mut changed = bytes.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert!(!is_accepted(params(), &changed), "{bit}");
    }
    assert!((0..bytes.len()).all(|len| !is_accepted(params(), &bytes[..len])));
    for ending in [&b"\0\0"[..], b"\x01\0\x07\0\0\0\0"] {
        assert!(!is_accepted(params(), &[&bytes[..bytes.len() - 1], ending].concat()));
    }
    assert_fails(Status::from_bytes(params().serialize()), WrongObject, "authority.pub");
    assert_fails(Status::from_bytes(vec![0xba; Status::MAX_LEN + 1]), TooLarge, "16 MiB");
}

#[test]
fn another_authoritys_status_is_refused_even_under_this_fingerprint() {
    let foreign = OTHER.sign_status(lasting(), &[], &mut OsRandom).unwrap();
    assert_fails(params().with_status(&foreign), WrongAuthority, "is of the authority");
    let mut relabelled = foreign.as_bytes().to_vec();
    relabelled[2..34].copy_from_slice(params().fingerprint().as_bytes());
    let relabelled = Status::from_bytes(relabelled).unwrap();
    assert_fails(params().with_status(&relabelled), InvalidStatus, "did not sign it");
}

#[test]
fn a_status_holds_from_five_minutes_before_its_issue_to_its_expiry() {
    let head = Head::new(time("2020-03-01T00:05:00Z"), time("2020-03-08"));
    head.check_at(time("2020-03-01")).unwrap();
    head.check_at(time("2020-03-08")).unwrap();
    assert_fails(head.check_at(time("2020-02-29T23:59:59Z")), InvalidStatus, "future");
    assert_fails(head.check_at(time("2020-03-08T00:00:01Z")), StaleStatus, "expired");

    assert_fails(params().with_status(&signed(head)), StaleStatus, "expired at 2020-03-08");
    let offline = params().with_status(&signed(head).ignoring_expiry()).unwrap();
    assert_fails(Recipient::new(&offline, &id("lee")), Revoked, "lee");
    let future = signed(Head::new(time("9000-01-01"), time("9000-01-08")));
    assert_fails(params().with_status(&future), InvalidStatus, "future");
    assert_fails(params().with_status(&future.ignoring_expiry()), InvalidStatus, "future");

    let later = following(&[]).check_obtainable(&id("kim"), time("9999-06-01"));
    assert_fails(later, StaleStatus, "expired");
}

#[test]
fn a_status_never_gives_way_to_an_older_one() {
    let in_order =
        [("2020-01-01", 5), ("2020-01-01", 6), ("2020-01-02", 0)].map(|(issued, serial)| {
            let mut head = lasting();
            (head.issued_at, head.serial) = (time(issued), serial);
            signed(head)
        });
    for (place, seen) in in_order.iter().enumerate() {
        let params = params().with_status(seen).unwrap();
        for older in &in_order[..place] {
            assert_fails(params.with_status(older), StaleStatus, "older");
        }
        for next in &in_order[place..] {
            assert_eq!(params.with_status(next).unwrap().status().unwrap().head(), next.head());
        }
    }
}

#[test]
fn a_revocation_can_be_lifted_but_a_generation_never_falls() {
    let reissue = |name, generation| Change::reissue(name, generation, time("2026-03-01"));
    let seen =
        following(&[reissue("kim", 1), reissue("kim", 2), reissue("max", 1), changes()[1].clone()]);
    let next = |changes: &[Change]| seen.with_status_of(&following(changes));
    let lifted = next(&[reissue("kim", 3), reissue("max", 1)]).unwrap();
    assert_eq!(lifted.standing(&id("lee")).revoked_at(), None);
    for changes in [&[][..], &[reissue("kim", 2)], &[reissue("kim", 1), reissue("max", 2)]] {
        assert_fails(next(changes), InvalidStatus, "lacks a reissue");
    }
    assert_fails(OTHER.public_params().with_status_of(&seen), WrongAuthority, "is needed");
}

#[test]
fn each_id_has_its_own_standing() {
    let day = |number: u16| time(&format!("2026-01-{number:02}"));
    let name = |number: u16| format!("\"é\\{number}");
    // The nth id was reissued n % 4 times. Some are revoked, and generation 2 has a new owner.
    let mut changes = Vec::new();
    for number in 0..300 {
        let reissue = |it| Change::reissue(name(number), it, day(it)).new_owner(it == 2);
        changes.extend((1..=number % 4).rev().map(reissue));
        changes.extend((number % 5 == 0).then(|| Change::revocation(name(number), day(9))));
    }
    let params = following(&changes);
    assert_eq!(params.status().unwrap().entry_count(), changes.len());
    for number in 0..300 {
        let identity = Identity::from_id(&name(number)).unwrap().with_attribute("a", "b").unwrap();
        let (standing, current) = (params.standing(&identity), number % 4);
        assert_eq!(standing.generation(), current);
        assert_eq!(standing.owned_since(), if current < 2 { 0 } else { 2 });
        assert_eq!(standing.revoked_at(), (number % 5 == 0).then(|| day(9)));
        for generation in 0..5 {
            let expected = (generation < current).then(|| day(generation + 1));
            assert_eq!(standing.ended_at(generation), expected);
        }
    }
}

#[test]
fn a_sender_adds_the_generation_and_refuses_what_has_ended() {
    let (params, [stolen, new]) = (following(&changes()), ["kim", KIM_1].map(key));
    let file = byname::encrypt(&[Recipient::new(&params, &id("kim")).unwrap()], b"hi").unwrap();
    let sealed = byname::seal(&params, &id("kim"), b"hi", SealOptions::new()).unwrap();
    assert_eq!(byname::decrypt(&new, &file).unwrap(), b"hi");
    assert_eq!(byname::open(&new, &sealed, b"").unwrap(), b"hi");
    assert!(
        byname::decrypt(&stolen, &file).is_err() && byname::open(&stolen, &sealed, b"").is_err()
    );

    let twice = following(&[Change::reissue("kim", 2, time("2026-05-01"))]);
    let mut head = lasting();
    head.is_retired = true;
    let retired = params.with_status(&signed(head)).unwrap();
    for (params, name, kind, cause) in [
        (&params, "lee", Revoked, r#"{"id":"lee"} is revoked as of 2026-04-01"#),
        (&twice, KIM_1, Revoked, "now has generation 2"),
        (&retired, "max", Retired, "get the new authority.pub"),
    ] {
        let to = id(name);
        assert_fails(Recipient::new(params, &to), kind, cause);
        assert_fails(byname::seal(params, &to, b"", SealOptions::new()), kind, cause);
        assert_fails(
            byname::seal_with_rng(params, &to, b"", SealOptions::new(), &mut OsRandom),
            kind,
            cause,
        );
        assert_fails(embedded::export(params, None, &[to], ExportOptions::new()), kind, cause);
    }
}

#[test]
fn a_kept_recipient_follows_a_status() {
    let params = following(&[Change::reissue("kim", 2, time("2026-05-01")), changes()[1].clone()]);
    for name in ["kim", KIM_1, KIM_2] {
        let followed = to(name).with_params(&params).unwrap();
        assert_eq!(followed.identity().unwrap().1.as_str(), KIM_2);
    }
    assert_fails(to("lee").with_params(&params), Revoked, "lee");
    assert_fails(to("kim").with_params(OTHER.public_params()), WrongAuthority, "is needed");
}

#[test]
fn a_verifier_refuses_an_ended_generation_and_takes_a_newer_one() {
    let mut head = lasting();
    head.is_retired = true;
    let params = params().with_status(&signed(head)).unwrap();
    for (name, counts) in [("kim", false), ("lee", false), (KIM_1, true), (KIM_2, true)] {
        let (key, options) = (key(name), VerifyOptions::at(time("2026-01-01")));
        let compact = sign_compact(&key, b"", b"").unwrap();
        let claimed = byname::sign(&key, b"", byname::SignOptions::at(time("2026-01-01"))).unwrap();
        for verdict in [
            byname::verify_compact(&params, key.identity(), b"", &compact, options),
            byname::verify(&params, None, b"", &claimed, options).map(drop),
            byname::verify(&params, None, b"", &claimed, VerifyOptions::at_signing_time())
                .map(drop),
        ] {
            assert_eq!(verdict.err().map(|it| it.kind()), (!counts).then_some(Revoked), "{name}");
        }
    }
}

#[test]
fn a_bundle_has_its_recipients_generations() {
    let (params, names) = (following(&changes()), ["kim", "max"].map(id));
    let flash = embedded::export(&params, Some(&key(KIM_2)), &names, ExportOptions::new()).unwrap();
    let bundle = Bundle::load(&flash).unwrap();
    assert_eq!(bundle.key().unwrap().identity().generation(), 2);
    assert!(bundle.recipients().map(IdentityRef::as_str).eq([KIM_1, r#"{"id":"max"}"#]));
}

#[test]
fn a_key_file_with_earlier_generations_has_one_current_key() {
    let file =
        |keys: &[IdentityKey]| keys.iter().map(|it| it.serialize().to_string()).collect::<String>();
    let current = IdentityKey::parse(file(&[KIM_1, KIM_2, "kim"].map(key))).unwrap();
    assert_eq!(current.identity().as_str(), KIM_2);
    for other in [key("lee"), OTHER.extract(&id("kim"), KeyUse::Both).unwrap()] {
        assert_fails(
            IdentityKey::parse(file(&[key(KIM_1), other])),
            WrongObject,
            "2 identity keys",
        );
    }
}
