//! The trust list. An input is its file.

use byname_client::{Scope, TrustList};

use crate::{
    Outcome, Target,
    reference::text,
    stored::{Set, now, of_status_set},
};

/// A list that parses is written and read back unchanged, and has one authority for each scope.
pub const TARGET: Target = Target { name: "trust_list", check, seeds };

fn seeds() -> Vec<Vec<u8>> {
    let short = br#"{"authorities":[{"fingerprint":"","public_file":"","server":null,
        "scopes":[{"names":"default","until":"2027-03-01"},{"names":{"domain":"\u0065"}}]}]}"#;
    [&text::spellings(&of_status_set("trust.json"))[..], &[short.into()]].concat()
}

fn check(file: &[u8]) -> Outcome {
    let parsed = TrustList::parse(file);
    let mut list =
        parsed.inspect_err(|it| assert!(!it.to_string().contains(char::is_control))).ok()?;
    check_list(&list);

    // No list stops the user from giving a domain to another authority.
    let (key, scopes) = (&Set::get(0).key, [Scope::Domain("example.org".into()), Scope::Default]);
    let (params, kim) = (key.public_params(), key.identity());
    list.add(params, None, &scopes, now());
    check_list(&list);
    let holder = list.holder(&list.scope_of(kim)).unwrap();
    assert_eq!(holder.params().unwrap().fingerprint(), params.fingerprint());
    list.check_signer(params.fingerprint(), false, kim, now()).unwrap();
    Some(())
}

fn check_list(list: &TrustList) {
    let written = list.serialize();
    assert_eq!(TrustList::parse(written.as_bytes()).unwrap().serialize(), written);
    for listed in list.authorities() {
        _ = listed.server();
        if let Ok(params) = listed.params() {
            // Otherwise `find` would see some of an authority's scopes, and `remove` leave the others.
            assert!(std::ptr::eq(list.find(params.fingerprint()).unwrap(), listed));
        }
        for (scope, _) in listed.scopes().filter(|(_, until)| until.is_none()) {
            assert!(std::ptr::eq(list.holder(scope).unwrap(), listed));
        }
    }
}
