//! The keys with which an authority itself signs, and the server's URL that one of them signs.

use byname::{
    Authority,
    ErrorKind::*,
    Identity, IdentityKey, KeyUse, OsRandom, PublicParams, Recipient, SetupOptions, Signature,
    Stamp, VerifyOptions,
    embedded::{self, Bundle, ExportOptions, IdentityRef},
    split,
    status::{Change, Status},
};

use crate::{fixture::*, stamps, statuses::is_accepted};

const ROLES: [&str; 2] =
    [r#"{"$role":"status","id":"authority"}"#, r#"{"$role":"stamp","id":"authority"}"#];

/// As it could come in a file's header.
fn received(text: &str) -> Identity {
    IdentityRef::from_canonical(text.as_bytes()).unwrap().into()
}

#[test]
fn no_call_issues_a_role_key() {
    let whole = Authority::generate(SetupOptions::new().signature("hess-bls12381")).unwrap();
    let share = &split::deal(&whole, 2, 2).unwrap()[0];
    assert_fails(id("authority").with_attribute("$role", "stamp"), InvalidIdentity, "reserved");
    for role in ROLES {
        for typed in [role, &role.replace('$', "\\u0024")] {
            assert_fails(Identity::parse(typed), InvalidIdentity, "reserved");
        }
        let role = received(role);
        for identity in [role.with_generation(0).unwrap(), role] {
            for key_use in [KeyUse::Sign, KeyUse::Decrypt, KeyUse::Both] {
                for issued in [
                    whole.extract(&identity, key_use).map(drop),
                    whole.extract_ignoring_time_lock(&identity, key_use).map(drop),
                    share.extract(&identity, key_use).map(drop),
                    share.extract_ignoring_time_lock(&identity, key_use).map(drop),
                ] {
                    assert_fails(issued, InvalidIdentity, "");
                }
            }
        }
    }
}

#[test]
fn no_signature_stands_for_one_of_another_kind() {
    let (params, request) = (NAMED.public_params(), stamps::request(&key("kim"), b"report"));
    let status = NAMED.sign_status(lasting(), &[], &mut OsRandom).unwrap().as_bytes().to_vec();
    let stamp = NAMED.stamp(request.hash(), time("2026-01-02"), &mut OsRandom).unwrap();
    let (status_end, url_end) = (status.len() - 1, params.as_bytes().len() - URL.len());
    let values = [
        &status[status_end - 96..status_end],
        &params.as_bytes()[url_end - 96..url_end],
        stamp.signature(),
        &sign_compact(&key("authority"), request.hash(), b"").unwrap(),
    ];
    for (own_place, value) in values.into_iter().enumerate() {
        let within = |bytes: &[u8], end| [&bytes[..end - 96], value, &bytes[end..]].concat();
        let (signer, options) = (id("authority"), VerifyOptions::at(stamp.time()));
        let is_by =
            |signer| byname::verify_compact(params, signer, request.hash(), value, options).is_ok();
        let verdicts = [
            is_accepted(params, &within(&status, status_end)),
            PublicParams::from_bytes(&within(params.as_bytes(), url_end)).is_ok(),
            request.finish(params, Stamp::new(stamp.time(), value.into())).is_ok(),
            is_by(&signer),
        ];
        assert_eq!(verdicts, [0, 1, 2, 3].map(|place| place == own_place));
        assert!(!ROLES.map(received).iter().any(is_by));
    }
}

usual_and_slow!(every_scheme_signs_statuses_stamps_and_urls);
fn every_scheme_signs_statuses_stamps_and_urls(all: bool) {
    for scheme in byname::signature_schemes().filter(|scheme| all || !is_slow(scheme)) {
        let options = SetupOptions::new().signature(scheme.name).allow_weak(true);
        let authority = Authority::generate_with_rng(options, &mut Seeded::new(1)).unwrap();
        let authority = authority.with_server(URL).unwrap();
        let params = PublicParams::parse(authority.public_params().serialize()).unwrap();
        assert_eq!(params.server(), Some(URL));

        let changes = [Change::reissue("kim", 1, time("2026-03-01"))];
        let status = authority.sign_status(lasting(), &changes, &mut OsRandom).unwrap();
        let mut bytes = status.as_bytes().to_vec();
        assert!(is_accepted(&params, &bytes), "{}", scheme.name);
        bytes[70] ^= 1;
        assert!(!is_accepted(&params, &bytes), "{}", scheme.name);

        let params = params.with_status(&Status::from_bytes(status.as_bytes()).unwrap()).unwrap();
        let request =
            stamps::request(&authority.extract(&id("kim"), KeyUse::Sign).unwrap(), b"report");
        let text = stamps::stamp(&authority, &request, "2026-01-02").unwrap().serialize();
        stamps::verify(&params, &Signature::parse(&text).unwrap()).unwrap();
        let moved = Signature::parse(rearmor(&text, |object| object[9] ^= 1)).unwrap();
        assert_fails(stamps::verify(&params, &moved), BadSignature, "the stamp");
    }
}

#[test]
fn no_changed_bit_leads_to_a_server() {
    let bytes = NAMED.public_params().as_bytes();
    let value_start = bytes.len() - URL.len() - 96;
    for bit in 0..8 * bytes.len() {
        let mut changed = bytes.to_vec();
        changed[bit / 8] ^= 1 << (bit % 8);
        // Another tag makes an unknown extension, which is the same as none.
        if let Ok(params) = PublicParams::from_bytes(&changed) {
            assert!(
                params.server().is_none()
                    && (value_start - 6..value_start - 4).contains(&(bit / 8))
            );
        }
    }
    let own = OTHER.public_params().as_bytes();
    let borrowed = [&own[..own.len() - 1], &bytes[own.len() - 1..]].concat();
    assert_fails(PublicParams::from_bytes(&borrowed), InvalidKey, "URL was changed");
}

#[test]
fn naming_a_server_changes_nothing_else() {
    let rename = |url: &str| Authority::parse(NAMED.serialize()).unwrap().with_server(url);
    assert_eq!(rename(URL).unwrap().serialize(), NAMED.serialize());
    let moved = rename("http://moved.invalid").unwrap();
    assert_eq!(moved.public_params().server(), Some("http://moved.invalid"));
    assert_eq!(moved.public_params().without_server().as_bytes(), params().as_bytes());

    for url in ["", "keys.invalid", "ftp://keys.invalid", "https://a b", "https://é", "https://a\n"]
    {
        assert_fails(rename(url), Malformed, "a server's URL");
    }
    rename(&format!("https://{}", "a".repeat(1016))).unwrap();
    assert_fails(rename(&format!("https://{}", "a".repeat(1017))), TooLarge, "1024");
}

#[test]
fn a_key_names_the_server_but_a_recipient_and_a_bundle_never_do() {
    let named = NAMED.public_params();
    let key =
        IdentityKey::parse(NAMED.extract(&id("kim"), KeyUse::Both).unwrap().serialize()).unwrap();
    assert_eq!(key.public_params().server(), Some(URL));
    let flash = embedded::export(named, Some(&key), &[], ExportOptions::new()).unwrap();
    assert_eq!(Bundle::load(&flash).unwrap().public_params().as_bytes(), params().as_bytes());

    let plain = to("kim").serialize();
    assert_eq!(Recipient::new(named, &id("kim")).unwrap().serialize(), plain);
    assert_eq!(to("kim").with_params(named).unwrap().serialize(), plain);
    let (prefix, mut bytes) = bech32::decode(&plain).unwrap();
    let len = u32::try_from(named.as_bytes().len()).unwrap().to_be_bytes();
    bytes.splice(3..7 + params().as_bytes().len(), [&len, named.as_bytes()].concat());
    let crafted =
        Recipient::parse(bech32::encode::<bech32::Bech32>(prefix, &bytes).unwrap()).unwrap();
    assert_eq!((crafted.identity().unwrap().0.server(), crafted.serialize()), (None, plain));
}
