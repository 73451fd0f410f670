//! Stamped signatures.

use byname::{
    Authority, ErrorKind::*, Identity, IdentityKey, KeyUse, OsRandom, PublicParams, SetupOptions,
    SignOptions, Signature, Signer, StampRequest, Verifier, VerifyOptions, status::Change,
};

use crate::fixture::*;

pub fn request(key: &IdentityKey, message: &[u8]) -> StampRequest {
    let mut signer = Signer::new(key, b"").unwrap();
    signer.update(message);
    signer.finish_for_stamp(time("2026-01-01"), &mut Seeded::new(0)).unwrap()
}

pub fn stamp(authority: &Authority, request: &StampRequest, at: &str) -> byname::Result<Signature> {
    let stamp = authority.stamp(request.hash(), time(at), &mut Seeded::new(0))?;
    request.finish(authority.public_params(), stamp)
}

/// Ten years on.
pub fn verify(params: &PublicParams, signature: &Signature) -> byname::Result<Identity> {
    byname::verify(params, None, b"report", signature, VerifyOptions::at(time("2036-01-01")))
}

#[test]
fn every_changed_byte_is_refused() {
    let text = stamp(&ACME, &request(&key("kim"), b"report"), "2026-01-02").unwrap().serialize();
    let check = |text: String| verify(params(), &Signature::parse(text)?);
    let mut len = 0;
    check(rearmor(&text, |object| len = object.len())).unwrap();
    for place in 0..len {
        assert!(check(rearmor(&text, |it| it[place] ^= 1 << (place % 8))).is_err(), "{place}");
        assert!(check(rearmor(&text, |it| it.truncate(place))).is_err(), "{place}");
    }
    let extended = rearmor(&text, |it| drop(it.splice(len - 1.., *b"\x01\0\x07\0\0\0\0")));
    assert_fails(check(extended), Unsupported, "extension");
    let stamped_twice = rearmor(&text, |it| {
        let len = u32::try_from(len).unwrap().to_be_bytes();
        *it = [&it[..10], &len, it, &it[it.len() - 101..]].concat();
    });
    assert!(Signature::parse(stamped_twice).is_err());
}

#[test]
fn a_stamp_is_for_one_signature_under_one_authority() {
    let [own, other] = [&b"report"[..], b"retort"].map(|message| request(&key("kim"), message));
    let by = |authority: &Authority, request: &StampRequest| {
        authority.stamp(request.hash(), time("2026-01-02"), &mut OsRandom).unwrap()
    };
    assert_fails(own.finish(params(), by(&ACME, &other)), BadSignature, "another signature");
    assert_fails(own.finish(params(), by(&OTHER, &own)), BadSignature, "the stamp");
    assert_fails(own.finish(OTHER.public_params(), by(&OTHER, &own)), WrongAuthority, "authority");
}

#[test]
fn a_stamp_outlasts_its_key_and_is_never_made_for_an_invalid_one() {
    let key = key(r#"{"id":"kim","after":"2026-01-01","until":"9000-01-01"}"#);
    let (request, at_the_end) = (request(&key, b"report"), VerifyOptions::at(time("9999-01-01")));
    let verify = |it: &Signature| byname::verify(params(), None, b"report", it, at_the_end);
    verify(&stamp(&ACME, &request, "9000-01-01").unwrap()).unwrap();
    assert_fails(verify(request.signature()), Expired, "9000");
    assert_fails(stamp(&ACME, &request, "9000-01-01T00:00:01Z"), Expired, "cannot stamp");
    assert_fails(stamp(&ACME, &request, "2025-12-31T23:59:59Z"), NotYetValid, "cannot stamp");
}

#[test]
fn a_stamp_must_be_earlier_than_every_change_that_applies() {
    let reissue = |generation, since| Change::reissue("kim", generation, time(since));
    let revocation = |since| Change::revocation("kim", time(since));
    // In each case, the key ends as of 1 March.
    for (generation, changes) in [
        (0, vec![revocation("2026-03-01")]),
        (0, vec![reissue(1, "2026-03-01"), reissue(2, "2026-05-01")]),
        (0, vec![reissue(1, "2026-05-01"), reissue(2, "2026-03-01")]),
        (0, vec![reissue(1, "2026-03-01").new_owner(true), revocation("2026-05-01")]),
        (1, vec![reissue(1, "2026-02-01"), reissue(2, "2026-03-01")]),
        (2, vec![reissue(1, "2026-02-01"), revocation("2026-03-01")]),
    ] {
        let key = key(id("kim").with_generation(generation).unwrap().as_str());
        let (params, request) = (following(&changes), request(&key, b"report"));
        let [before, at] =
            ["2026-02-28T23:59:59Z", "2026-03-01"].map(|at| stamp(&ACME, &request, at).unwrap());
        assert_eq!(&verify(&params, &before).unwrap(), key.identity());
        for late in [&at, request.signature()] {
            assert_fails(verify(&params, late), Revoked, "is revoked as of");
            // The signature claims 1 January.
            for options in [VerifyOptions::at_signing_time(), VerifyOptions::at(time("2026-01-01"))]
            {
                assert_fails(
                    byname::verify(&params, None, b"report", late, options),
                    Revoked,
                    "kim",
                );
            }
        }
    }
}

#[test]
fn an_existing_signature_is_verified_and_then_stamped_once() {
    let (first, options) = (request(&key("kim"), b"report"), VerifyOptions::at(time("2026-01-02")));
    let again = |signature, message: &[u8]| {
        let mut verifier = Verifier::new(params(), None, signature, options).unwrap();
        verifier.update(message);
        verifier.finish_for_stamp()
    };
    assert_eq!(again(first.signature(), b"report").unwrap().hash(), first.hash());
    assert_fails(again(first.signature(), b"retort"), BadSignature, "is not valid");
    let stamped = stamp(&ACME, &first, "2026-01-02").unwrap();
    assert_fails(again(&stamped, b"report"), WrongObject, "already has a stamp");
}

#[test]
fn an_embedded_message_is_judged_by_its_stamp() {
    let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381")).unwrap();
    let key = authority.extract(&id("kim"), KeyUse::Sign).unwrap();
    let changes = [Change::revocation("kim", time("2026-03-01"))];
    let status = authority.sign_status(lasting(), &changes, &mut OsRandom).unwrap();
    let params = authority.public_params().with_status(&status).unwrap();
    let (signing, options) =
        (SignOptions::at(time("2026-01-01")), VerifyOptions::at(time("2036-01-01")));

    let request = byname::embed_for_stamp(&key, b"report", signing, &mut OsRandom).unwrap();
    let [early, late] =
        ["2026-01-02", "2026-03-01"].map(|at| stamp(&authority, &request, at).unwrap());
    assert_eq!(byname::recover(&params, None, &early, options).unwrap().message, b"report");
    verify(&params, &early).unwrap();
    assert_fails(byname::recover(&params, None, &late, options), Revoked, "kim");
    let compact = byname::embed_compact(&key, b"report", b"").unwrap();
    assert_fails(byname::recover_compact(&params, &id("kim"), &compact, options), Revoked, "kim");
}
