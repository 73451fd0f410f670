use byname_client::{Credential, ErrorKind, ServerUrl};
use proptest::{prelude::*, test_runner::RngSeed};
use url::{Host, Url};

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
}
