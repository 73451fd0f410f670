use byname::{ErrorKind::*, KeyUse, SignOptions, Signature, Signer, VerifyOptions};

use crate::fixture::*;

const KIM: &str = r#"{"dept":"audit","epoch":"2027-01","id":"kim"}"#;

fn signature() -> Signature {
    byname::sign(&key(KIM), b"report", SignOptions::at(time("2027-01-15")).context(b"c")).unwrap()
}

fn in_january() -> VerifyOptions<'static> {
    VerifyOptions::at(time("2027-01-20")).context(b"c")
}

#[test]
fn the_signer_must_have_every_attribute_asked_for() {
    let verify =
        |from| byname::verify(params(), Some(&id(from)), b"report", &signature(), in_january());
    for from in ["kim", r#"{"id":"kim","dept":"audit"}"#, KIM] {
        assert_eq!(verify(from).unwrap(), id(KIM));
    }
    for from in ["lee", r#"{"id":"kim","dept":"sales"}"#, r#"{"id":"kim","room":1}"#] {
        assert_fails(verify(from), WrongSigner, KIM);
    }
}

#[test]
fn the_signer_must_be_valid_at_the_time_asked_for() {
    let verify = |options: VerifyOptions<'_>| {
        byname::verify(params(), None, b"report", &signature(), options.context(b"c"))
    };
    assert_fails(verify(VerifyOptions::at(time("2027-02-01"))), Expired, "2027-01-31T23:59:59Z");
    assert_fails(verify(VerifyOptions::at(time("2026-12-31"))), NotYetValid, "2027-01-01");
    assert_fails(verify(VerifyOptions::during("2027-02".parse().unwrap())), Expired, "");
    verify(VerifyOptions::during("2027".parse().unwrap())).unwrap();
    verify(VerifyOptions::at_signing_time()).unwrap();
}

#[test]
fn an_expired_key_makes_no_signature() {
    let never = r#"{"id":"kim","epoch":"2027-01","after":"2027-06-01"}"#;
    for (signer, signed_at) in [(KIM, "2027-02-01"), (never, "2027-01-15")] {
        assert_fails(
            byname::sign(&key(signer), b"", SignOptions::at(time(signed_at))),
            Expired,
            "cannot sign",
        );
    }
    assert_fails(
        byname::sign_compact(&key(r#"{"id":"kim","epoch":"2001"}"#), b"", b""),
        Expired,
        "cannot sign",
    );

    // A key of the future can sign, but the time that it claims is not valid.
    let early = byname::sign(&key(KIM), b"", SignOptions::at(time("2026-12-31"))).unwrap();
    assert_fails(
        byname::verify(params(), None, b"", &early, VerifyOptions::at_signing_time()),
        NotYetValid,
        "",
    );
}

#[test]
fn another_message_context_or_authority_fails() {
    let signature = signature();
    let verify =
        |params, message, options| byname::verify(params, None, message, &signature, options);
    assert_fails(verify(params(), b"retort", in_january()), BadSignature, "message");
    assert_fails(verify(params(), b"report", in_january().context(b"")), BadSignature, "context");
    let needed = params().fingerprint().to_string();
    assert_fails(verify(OTHER.public_params(), b"report", in_january()), WrongAuthority, &needed);
}

#[test]
fn every_bit_of_a_detached_signature_counts() {
    let text = signature().serialize();
    let verify = |text: &str| {
        byname::verify(params(), None, b"report", &Signature::parse(text)?, in_january())
    };
    verify(&text).unwrap();
    let mut len = 0;
    rearmor(&text, |object| len = object.len());
    for bit in 0..8 * len {
        assert!(verify(&rearmor(&text, |object| object[bit / 8] ^= 1 << (bit % 8))).is_err());
    }
}

#[test]
fn a_compact_signature_needs_the_whole_identity() {
    let compact = sign_compact(&key(KIM), b"report", b"c").unwrap();
    assert_eq!(compact.len(), 96);
    let verify = |signer, options| {
        byname::verify_compact(params(), &id(signer), b"report", &compact, options)
    };
    verify(KIM, in_january()).unwrap();
    assert_fails(verify("kim", in_january()), BadSignature, "signer");
    assert_fails(verify(KIM, in_january().context(b"d")), BadSignature, "context");
    assert_fails(verify(KIM, VerifyOptions::at(time("2028-01-01")).context(b"c")), Expired, "");
    assert_fails(
        verify(KIM, VerifyOptions::at_signing_time().context(b"c")),
        InvalidTime,
        "no signing time",
    );
}

#[test]
fn one_form_does_not_pass_for_the_other() {
    let mut value = Vec::new();
    rearmor(&signature().serialize(), |object| value = object[object.len() - 97..][..96].to_vec());
    let verified = byname::verify_compact(params(), &id(KIM), b"report", &value, in_january());
    assert_fails(verified, BadSignature, "is not valid");
}

#[test]
fn signing_needs_a_signing_key_and_a_working_source() {
    let decrypting = ACME.extract(&id("kim"), KeyUse::Decrypt).unwrap();
    assert_fails(byname::sign_compact(&decrypting, b"", b""), WrongKeyUse, "only decrypts");
    let signed = Signer::new(&key("kim"), b"").unwrap().finish_compact_with_rng(&mut Broken);
    assert_fails(signed, Random, "random");
}
