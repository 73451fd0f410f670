use byname::{ErrorKind::*, Identity, KeyUse, Recipient, SealOptions, embedded::IdentityRef};

use crate::fixture::{ACME, X25519_KEY, assert_fails, id, params, time};

#[test]
fn spellings_of_one_id_are_one_identity() {
    for (canonical, spellings) in [
        (
            "kim@example.org",
            &[
                " Kim@Example.ORG ",
                "\u{a0}kim@example.org\u{3000}\r\n",
                "Kim Lee <kim@example.org>",
                "\"Lee, Kim\" < KIM@example.org >",
                "'Kim@example.org' <kim@example.org>",
                "<mailto:kim@example.org>",
                "mailto:kim@example.org",
                "MAILTO:Kim@example.org?subject=Hello",
                "\u{212a}im@example.org",
                r#" { "id" : "Kim <\u006bim@example.org>" } "#,
            ][..],
        ),
        ("Émile@example.org", &["ÉMILE@EXAMPLE.org", "E\u{301}mile@example.org"]),
        ("ǰ@example.org", &["J\u{30c}@example.org"]),
        ("o'brien+x@example.org", &["O'Brien+X@example.org"]),
        ("2001:db8::1", &["2001:DB8:0:0:0:0:0:1", "2001:0db8::0001"]),
        ("2001:db8::1:0:0:1", &["2001:db8:0:0:1:0:0:1"]),
        ("2001:db8:0:1:1:1:1:1", &["2001:db8::1:1:1:1:1"]),
        ("::ffff:192.0.2.1", &["::FFFF:c000:201"]),
        ("::c000:201", &["::192.0.2.1"]),
        ("aa:bb:cc:00:11:22", &["AA-BB-CC-00-11-22", "AA:bb:CC:00:11:22"]),
        ("aa:bb:cc:00:11:22:33:04", &["AA-BB-CC-00-11-22-33-04", "AA:BB:CC:00:11:22:33:04"]),
    ] {
        for spelling in spellings.iter().chain([&canonical]) {
            assert_eq!(id(spelling).as_str(), format!(r#"{{"id":"{canonical}"}}"#));
        }
    }
}

#[test]
fn any_other_id_is_kept_as_it_is() {
    for text in [
        "SN-00A7",
        "Kim Lee",
        "Room 4 @ HQ",
        "sip:Kim@example.org",
        "@Kim@example.org",
        "mailto:Kim",
        "Kim <Lee>",
        "192.168.001.1",
        "AA-BB:CC-00-11-22",
        "../x",
        "age-plugin-team",
        "[1]",
    ] {
        assert_eq!(id(text).id(), text);
    }
    assert_eq!(Identity::from_id("{x").unwrap().as_str(), r#"{"id":"{x"}"#);
}

#[test]
fn json_takes_the_form_of_rfc_8785() {
    let typed = r#"{"n": [1.0, -0, 4.50, 2e-3, 1E-7, 333333333.33333329, 1e15, -9007199254740992],
        "s": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/e\u0301", "id": "x",
        "o": {"\ufb01": 1, "\ud83d\ude00": {}, "10": [], "9": null, "$": true}}"#;
    let canonical = concat!(
        r#"{"id":"x","n":[1,0,4.5,0.002,1e-7,333333333.3333333,1000000000000000,-9007199254740992],"#,
        r#""o":{"$":true,"10":[],"9":null,"😀":{},"ﬁ":1},"s":"€$\u000f\nA'B\"\\\\\"/é"}"#
    );
    assert_eq!(id(typed).as_str(), canonical);
}

#[test]
fn times_are_stored_in_utc() {
    let identity = id(r#"{"id":"x","after":"2027-03-01T09:00:00.9+01:00","until":"2027-03-02"}"#);
    assert_eq!(
        identity.as_str(),
        r#"{"after":"2027-03-01T08:00:00Z","id":"x","until":"2027-03-02T00:00:00Z"}"#
    );
}

#[test]
fn each_refusal_names_its_cause() {
    for (typed, kind, cause) in [
        (" ", InvalidIdentity, "empty"),
        (r#"{"id":""}"#, InvalidIdentity, "empty"),
        (r#"{"email":"kim@example.org"}"#, InvalidIdentity, r#"{"id":"kim@example.org"}"#),
        ("{id:kim@example.org}", InvalidIdentity, r#"'{"id":"kim@example.org"}'"#),
        ("'{id:kim@example.org}'", InvalidIdentity, "inside quotes"),
        (r#"{"id":7}"#, InvalidIdentity, "must be a string"),
        (r#"{"id":"x"} y"#, InvalidIdentity, "text after the JSON value"),
        (r#"{"id":"x",}"#, InvalidIdentity, "not valid JSON"),
        ("kim\x1b[2J", InvalidIdentity, "U+001B"),
        ("kim\u{200b}@example.org", InvalidIdentity, "U+200B"),
        ("kim\u{202e}", InvalidIdentity, "U+202E"),
        ("\u{3164}", InvalidIdentity, "U+3164"),
        ("\u{2ffc}", InvalidIdentity, "U+2FFC is not a character of Unicode 15.0"),
        (r#"{"id":"x","\uffff":1}"#, InvalidIdentity, "U+FFFF"),
        ("a@example.org, b@example.org", SeveralAddresses, "list"),
        ("a@example.org b@example.org", SeveralAddresses, "list"),
        ("A <a@example.org>; B <b@example.org>", SeveralAddresses, "list"),
        ("boss@example.org <thief@example.com>", SeveralAddresses, "list"),
        ("mailto:a@example.org?cc=b@example.org", SeveralAddresses, "list"),
        ("a@example.org，b@example.org", SeveralAddresses, "list"),
        ("a@example.org|b@example.org <c@example.org>", SeveralAddresses, "list"),
        ("a@example.org;", SeveralAddresses, "list"),
        ("mailto:a%2Bb@example.org", InvalidIdentity, "percent-encoded"),
        (X25519_KEY, InvalidIdentity, "secret key"),
        (r#"{"id":"a","id":"a"}"#, InvalidIdentity, r#""id" twice"#),
        (r#"{"id":"a","o":{"é":1,"e\u0301":2}}"#, InvalidIdentity, r#""é" twice"#),
        (r#"{"id":"a","$v":1}"#, InvalidIdentity, "reserved"),
        (r#"{"id":"\ud800"}"#, InvalidIdentity, "lone surrogate"),
        (r#"{"id":"\ud800\u0041"}"#, InvalidIdentity, "lone surrogate"),
        (r#"{"id":"\udc00"}"#, InvalidIdentity, "lone surrogate"),
        (r#"{"id":"a","n":9007199254740993}"#, InvalidIdentity, "2^53"),
        (r#"{"id":"a","n":-9007199254740993.0}"#, InvalidIdentity, "2^53"),
        (r#"{"id":"a","n":1e999}"#, InvalidIdentity, "2^53"),
        (r#"{"id":"a","epoch":2027}"#, InvalidIdentity, "must be a string"),
        (r#"{"id":"a","epoch":"2027-1"}"#, InvalidTime, "2027-01"),
        (r#"{"id":"a","after":"2027-03-01T09:00"}"#, InvalidTime, "no zone"),
        (r#"{"id":"a","after":"2027-03-02","until":"2027-03-01"}"#, InvalidTime, "comes before"),
        (r#"{"id":"a","once":"AAAAAAAAAAAAAAAAAAAAAB"}"#, InvalidIdentity, "128 random bits"),
    ] {
        assert_fails(Identity::parse(typed), kind, cause);
    }
}

#[test]
fn the_limits_are_exact() {
    assert_eq!(id(&"x".repeat(4087)).as_str().len(), 4096);
    assert_fails(Identity::parse(&"x".repeat(4088)), TooLarge, "4 KiB");
    assert_fails(Identity::parse(&"x".repeat(50 << 20)), TooLarge, "4 KiB");

    let nested = |depth| format!(r#"{{"a":{}{},"id":"x"}}"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(id(&nested(7)).as_str(), nested(7));
    assert_fails(Identity::parse(&nested(8)), TooLarge, "8 levels");
    assert_fails(Identity::parse(&nested(30_000)), TooLarge, "8 levels");
}

#[test]
fn attributes_are_added_but_never_replaced() {
    let kim = id("kim")
        .with_attribute("dept", "e\u{301}")
        .unwrap()
        .with_until(time("2027-01-01"))
        .unwrap();
    assert_eq!(kim.as_str(), r#"{"dept":"é","id":"kim","until":"2027-01-01T00:00:00Z"}"#);
    assert_eq!(kim.with_attribute("dept", "é").unwrap(), kim);
    assert_fails(kim.with_attribute("dept", "x"), InvalidIdentity, "cannot also have");
    assert_fails(kim.with_after(time("2028-01-01")), InvalidTime, "comes before");

    let once = kim.with_once().unwrap();
    assert!(once.is_once() && !kim.is_once());
    assert_ne!(once, kim.with_once().unwrap());
    assert!(once.matches(&kim) && once.matches(&id("kim")) && !kim.matches(&once));
}

#[test]
fn what_is_shown_is_the_same_identity_without_invisible_characters() {
    let identity = id(r#"{"id":"x","a":"\u001b[2J\u009b\u202e\u007f\udb40\udc41"}"#);
    assert_eq!(identity.to_string(), r#"{"a":"\u001b[2J\u009b\u202e\u007f\udb40\udc41","id":"x"}"#);
    assert_eq!(id(&identity.to_string()), identity);
}

#[test]
fn received_bytes_must_be_unambiguous() {
    for text in [
        r#"{"id": "x"}"#,
        r#" {"id":"x"}"#,
        r#"{"a":[ ],"id":"x"}"#,
        r#"{"id":"x","a":1}"#,
        r#"{"id":"x","id":"y"}"#,
        r#"{"\u0065poch":"1999","id":"x"}"#,
        r#"["id"]"#,
    ] {
        assert_fails(IdentityRef::from_canonical(text.as_bytes()), InvalidIdentity, "canonical");
    }
}

#[test]
fn nothing_is_issued_or_encrypted_to_received_bytes_that_are_not_canonical() {
    let received = IdentityRef::from_canonical(br#"{"id":"Kim@example.org"}"#).unwrap();
    let issued = ACME.extract(&received.into(), KeyUse::Both);
    assert_fails(issued, InvalidIdentity, "canonical");

    let to = Recipient::new(params(), &received.into()).unwrap();
    assert_fails(byname::encrypt(&[to], b""), InvalidIdentity, "canonical");
    assert_fails(
        byname::seal(params(), &received.into(), b"", SealOptions::new()),
        InvalidIdentity,
        "canonical",
    );
}
