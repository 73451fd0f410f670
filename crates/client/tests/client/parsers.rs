use byname_client::{
    Credential, ErrorKind, ServerUrl, TrustList,
    protocol::{StampReply, StampRequest, parse_request},
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::Value;
use url::{Host, Url};

use crate::trust_list::STORED;

const CODE: &str = "byn-00112233-44556677-8899aabb-ccddeeff";

#[test]
fn a_credential_is_told_by_its_form() {
    let link = format!("https://keys.example.org/#invite={CODE}");
    for text in [CODE, &format!(" {}\r\n", CODE.to_uppercase()), &link] {
        let parsed = Credential::parse(text);
        assert!(matches!(parsed, Ok(Credential::Invitation(code)) if *code.text() == CODE));
    }
    assert!(matches!(Credential::parse("e30.e30.e30\n"), Ok(Credential::Token(_))));
    for text in ["", "byn-1234", "e30.e30", "a.b.c"] {
        assert_eq!(Credential::parse(text).unwrap_err().kind(), ErrorKind::Unauthenticated);
    }
    let cut = Credential::parse(&link[..link.len() - 1]).unwrap_err();
    assert!(cut.to_string().starts_with("an invitation is"), "{cut}");
    assert!(!format!("{:?}", Credential::parse(CODE)).contains("00112233"));
}

/// Replaces a few bytes at some place with a few others.
fn edits_of(original: &'static str) -> impl Strategy<Value = Vec<u8>> {
    (any::<Index>(), 0..3usize, r#"[ -~\n"\\{}\[\]]{0,2}"#).prop_map(
        move |(place, removed, inserted)| {
            let (mut bytes, start) = (Vec::from(original), place.index(original.len()));
            bytes.splice(start..original.len().min(start + removed), inserted.bytes());
            bytes
        },
    )
}

fn value_of(json: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(json.as_ref()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 4096, failure_persistence: None, ..ProptestConfig::default() })]

    /// These URLs are only parsed.
    #[test]
    fn a_url_is_accepted_exactly_when_the_url_crate_finds_it_safe(
        typed in r"(http|https|HTTP|ftp)://(kim(:pw)?@)?(localhost|127\.0\.0\.1|127\.1|\[::1\]|\[::2\]|keys\.invalid)([.:@/\\?#]|80|localhost|invalid){0,3}"
    ) {
        let is_safe = Url::parse(&typed).is_ok_and(|url| {
            let is_loopback = match url.host() {
                Some(Host::Ipv4(address)) => address.is_loopback(),
                Some(Host::Ipv6(address)) => address.is_loopback(),
                host => host == Some(Host::Domain("localhost")),
            };
            (url.scheme() == "https" || url.scheme() == "http" && is_loopback)
                && (url.username(), url.password(), url.query(), url.fragment()) == ("", None, None, None)
        });
        prop_assert_eq!(typed.parse::<ServerUrl>().is_ok(), is_safe);
    }

    #[test]
    fn a_damaged_trust_list_gives_a_listed_authority_or_none(file in edits_of(STORED)) {
        let Ok(list) = TrustList::parse(&file) else { return Ok(()) };
        let again = TrustList::parse(list.serialize().as_bytes()).unwrap();
        prop_assert_eq!(again.serialize(), list.serialize());
        for params in list.authorities().iter().filter_map(|it| it.params().ok()) {
            prop_assert!(STORED.contains(&params.fingerprint().to_string()));
        }
    }

    #[test]
    fn a_damaged_stamp_request_or_reply_is_refused_or_read_whole(
        request in edits_of(r#"{"fingerprint":"a9b8","hash":"AAECAwQ"}"#),
        reply in edits_of(r#"{"time":"2027-03-01T08:00:00Z","signature":"AAECAwQ"}"#),
    ) {
        if let Ok(read) = parse_request::<StampRequest>(&request) {
            prop_assert_eq!(serde_json::to_value(read).unwrap(), value_of(request));
        }
        if let Ok(read) = serde_json::from_slice::<StampReply>(&reply) {
            let sent = value_of(reply);
            prop_assert_eq!(read.time.0, sent["time"].as_str().unwrap().parse().unwrap());
            prop_assert_eq!(&serde_json::to_value(read.signature).unwrap(), &sent["signature"]);
        }
    }
}
