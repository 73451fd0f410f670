use byname::{PublicParams, Timestamp};
use byname_client::{
    ErrorKind::{self, CutOff, WrongAuthority},
    Scope, TrustList,
};

use crate::fixture::*;

pub const STORED: &str = include_str!("../../../../tests/compat/status-v1/trust.json");

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn domain(name: &str) -> Scope {
    Scope::Domain(name.into())
}

/// `new` is the default, and took `example.org` from `old` on 1 March. `old` still has `example.net`.
fn rotated() -> (TrustList, [PublicParams; 2]) {
    let [old, new] = [(); 2].map(|()| authority().public_params().clone());
    let mut list = TrustList::default();
    list.add(&old, Some(&url(0)), &["example.org", "example.net"].map(domain), time("2027-01-01"));
    list.add(&new, None, &[domain("example.org"), Scope::Default], time("2027-03-01"));
    (TrustList::parse(list.serialize().as_bytes()).unwrap(), [old, new])
}

fn holder_of(list: &TrustList, name: &str) -> Option<String> {
    list.holder(&list.scope_of(&id(name))).map(|it| it.fingerprint().into())
}

#[test]
fn an_address_goes_to_the_authority_of_its_exact_domain() {
    let (list, [old, new]) = rotated();
    for (name, holder, other_may_be_given) in [
        ("Kim@EXAMPLE.org", &new, false),
        ("kim@example.net", &old, false),
        ("kim@sub.example.net", &new, true),
        ("example.net", &new, true),
    ] {
        assert_eq!(holder_of(&list, name), Some(holder.fingerprint().to_string()));
        list.check_recipient(holder.fingerprint(), &id(name)).unwrap();
        let other = if holder.fingerprint() == old.fingerprint() { &new } else { &old };
        match list.check_recipient(other.fingerprint(), &id(name)) {
            Ok(()) => assert!(other_may_be_given),
            Err(error) => {
                let names =
                    |it: &PublicParams| error.to_string().contains(&it.fingerprint().to_string());
                assert!(!other_may_be_given && names(&old) && names(&new), "{error}");
            }
        }
    }
}

#[test]
fn a_signer_counts_only_under_an_authority_of_its_domain_and_before_the_cut_off() {
    let ((list, [old, new]), unlisted) = (rotated(), authority().public_params().clone());
    for (authority, has_chosen, signer, at, refusal) in [
        (&new, false, KIM, "2027-02-01", None),
        (&new, false, "sensor-17", "2037-01-01", None),
        (&new, true, "kim@example.net", "2027-02-01", Some(WrongAuthority)),
        (&old, false, KIM, "2027-02-28T23:59:59Z", None),
        (&old, false, KIM, "2027-03-01", Some(CutOff)),
        (&old, true, KIM, "2027-03-01", Some(CutOff)),
        (&old, false, "kim@example.net", "2037-01-01", None),
        (&old, false, "sensor-17", "2027-02-01", Some(WrongAuthority)),
        (&unlisted, false, "sensor-17", "2027-02-01", Some(WrongAuthority)),
        (&unlisted, true, "sensor-17", "2027-02-01", None),
        (&unlisted, true, KIM, "2027-02-01", Some(WrongAuthority)),
    ] {
        let verdict = list.check_signer(authority.fingerprint(), has_chosen, &id(signer), time(at));
        assert_eq!(verdict.err().map(|it| it.kind()), refusal, "{signer} at {at}");
    }
}

#[test]
fn a_cut_off_stays_until_its_authority_is_added_again() {
    let (mut list, [old, new]) = rotated();
    let cut_offs = |list: &TrustList| -> Vec<_> {
        list.find(old.fingerprint()).unwrap().scopes().map(|(_, until)| until).collect()
    };
    list.add(&new, None, &["example.org", "example.net"].map(domain), time("2027-05-01"));
    assert_eq!(cut_offs(&list), ["2027-03-01", "2027-05-01"].map(|it| Some(time(it))));
    assert!(list.find(old.fingerprint()).unwrap().is_replaced());

    // The domain falls back neither to its earlier authority nor to the default.
    list.remove(&new.fingerprint().to_string()).unwrap();
    list.add(authority().public_params(), None, &[Scope::Default], time("2027-06-01"));
    assert_eq!(holder_of(&list, KIM), None);
    list.add(&old, None, &[domain("example.org")], time("2027-07-01"));
    assert_eq!(holder_of(&list, KIM), Some(old.fingerprint().to_string()));
    assert_eq!(list.server_of(&old).unwrap(), Some(url(0)));
}

#[test]
fn an_earlier_authority_counts_before_its_cut_off_for_the_names_that_it_had() {
    let [oldest, old, new] = [(); 3].map(|()| authority().public_params().clone());
    let mut list = TrustList::default();
    list.add(&old, None, &[Scope::Default], time("2027-01-01"));
    // Until now, this domain was the default's.
    list.add(&new, None, &[domain("example.org"), Scope::Default], time("2027-03-01"));
    list.add_earlier(&oldest, None, &[domain("example.org")], time("2027-03-01"));
    assert_eq!(holder_of(&list, KIM), Some(new.fingerprint().to_string()));
    for earlier in [oldest, old] {
        let check = |at| list.check_signer(earlier.fingerprint(), false, &id(KIM), time(at));
        check("2027-02-28").unwrap();
        assert_eq!(check("2027-03-01").unwrap_err().kind(), CutOff);
    }
}

#[test]
fn the_lists_server_comes_before_the_one_that_the_authority_names() {
    let named = authority().with_server(url(1).as_str()).unwrap();
    let (mut list, params) = (TrustList::default(), named.public_params());
    assert_eq!(list.server_of(params).unwrap(), Some(url(1)));
    list.add(params, Some(&url(2)), &[], time("2027-01-01"));
    assert_eq!(list.server_of(params).unwrap(), Some(url(2)));

    let plain = named.with_server("http://keys.invalid").unwrap();
    let refusal = TrustList::default().server_of(plain.public_params()).unwrap_err();
    assert!(refusal.to_string().contains("plain HTTP"), "{refusal}");
}

#[test]
fn a_list_that_was_edited_wrongly_is_refused() {
    let stored = TrustList::parse(STORED.as_bytes()).unwrap();
    let fingerprint = |place: usize| stored.authorities()[place].fingerprint();
    for (from, to, cause) in [
        ("\"until\"", "\"untill\"", "unknown field"),
        ("2026-06-01T00:00:01Z", "June", "malformed"),
        ("example.net", "Example.net", "not a domain in lower case"),
        ("example.net", "", "not a domain"),
        (
            "{\n            \"domain\": \"example.net\"\n          }",
            "\"default\"",
            "two authorities for default",
        ),
        ("example.net", "example.org", "has example.org twice"),
        (fingerprint(1), fingerprint(0), "twice"),
        ("a9b88045", "a9b88046", "another authority's file"),
    ] {
        let list = TrustList::parse(STORED.replace(from, to).as_bytes());
        let error = list.and_then(|it| it.authorities()[0].params()).unwrap_err();
        assert!(
            error.kind() == ErrorKind::TrustList && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn the_stored_list_says_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", STORED.replace('\n', "\r\n"));
    for file in [
        STORED.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ] {
        let list = TrustList::parse(&file).unwrap();
        assert_eq!(list.serialize(), STORED);
        let [new, old] = [0, 1].map(|place| list.authorities()[place].params().unwrap());
        for (name, holder) in [(KIM, &new), ("sensor-17", &new), ("kim@example.net", &old)] {
            assert_eq!(holder_of(&list, name), Some(holder.fingerprint().to_string()));
        }
        let check = |at| list.check_signer(old.fingerprint(), false, &id(KIM), time(at));
        check("2026-06-01").unwrap();
        assert_eq!(check("2026-06-02").unwrap_err().kind(), CutOff);
    }
}
