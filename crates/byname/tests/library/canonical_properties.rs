//! Seeded properties of the canonical form, with `serde_json` as the independent reader.

use std::{collections::BTreeMap, fmt::Write};

use byname::{Epoch, Identity, Period, Timestamp, embedded::IdentityRef};
use proptest::prelude::*;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::fixture::seeded_cases;

/// Characters that NFC, escaping or the order of names treat specially.
const TEXT: &str = "[a-cA-Céǰ\u{212a}\u{301}\u{30c}\u{fb01}😀\"\\\\/\n\u{1}\u{7f} ]{0,5}";

fn members(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let name = TEXT.prop_map(|name| name.nfc().collect::<String>());
    prop::collection::btree_map(name, value, 0..4)
        .prop_map(|members: BTreeMap<_, _>| members.into_iter().collect())
}

/// Identities whose text is in NFC, and whose numbers are all doubles.
fn identities() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(|n| f64::from(n).into()),
        (-1.0..1.0f64, -30..15)
            .prop_map(|(mantissa, exponent)| (mantissa * 10f64.powi(exponent)).into()),
        TEXT.prop_map(|text| text.nfc().collect::<String>().into()),
    ];
    let value = leaf.prop_recursive(4, 20, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            members(inner)
        ]
    });
    members(value).prop_map(|mut identity| {
        identity["id"] = "x".into();
        identity
    })
}

/// The same value: members reversed, text decomposed and escaped, numbers with exponents.
fn respell(value: &Value) -> String {
    let string = |text: &str| {
        let decomposed: String = text.nfd().collect();
        decomposed.encode_utf16().fold(String::from('"'), |mut text, unit| {
            write!(text, "\\u{unit:04X}").unwrap();
            text
        }) + "\""
    };
    match value {
        Value::Object(members) => {
            let members = members
                .iter()
                .rev()
                .map(|(name, value)| format!("{} :\t{}", string(name), respell(value)));
            format!("{{ {}\r\n}}", members.collect::<Vec<_>>().join(" , "))
        }
        Value::Array(items) => {
            format!("[ {} ]", items.iter().map(respell).collect::<Vec<_>>().join(",\n"))
        }
        Value::String(text) => string(text),
        Value::Number(number) => format!("{:E}", number.as_f64().unwrap()),
        other => other.to_string(),
    }
}

proptest! {
    #![proptest_config(seeded_cases(4000))]

    #[test]
    fn the_canonical_form_keeps_the_value_and_forgets_the_spelling(value in identities()) {
        let identity = Identity::parse(&value.to_string()).unwrap();
        let reread: Value = serde_json::from_str(identity.as_str()).unwrap();
        prop_assert_eq!(respell(&reread), respell(&value));
        for spelling in [&respell(&value), identity.as_str(), &identity.to_string()] {
            prop_assert_eq!(&Identity::parse(spelling).unwrap(), &identity);
        }
        let received = IdentityRef::from_canonical(identity.as_str().as_bytes());
        prop_assert_eq!(received.unwrap(), identity.to_ref());
    }

    #[test]
    fn the_scanner_accepts_what_serde_json_does(
        text in r#"(true|null|1e1|[-+.01\[\]{},: "]|"a"|"b":|\\u00e9|\\n){1,6}"#,
    ) {
        let text = format!(r#"{{"id":"x","v":{text}}}"#);
        let is_json = serde_json::from_str::<Value>(&text).is_ok();
        match Identity::parse(&text) {
            Ok(_) => prop_assert!(is_json),
            Err(error) => prop_assert!(!is_json || !error.to_string().contains("not valid JSON")),
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(40_000))]

    #[test]
    fn canonicalising_an_id_twice_changes_nothing(
        id in prop_oneof![
            "(mailto:|J@b|[<>@ ,;?'\"{aJ\u{30c}\u{338}\u{212a}\u{37e}\u{2000}]){1,8}",
            "([0Aa]{1,2}[:-]){4,7}:?[0Aa]{1,3}",
            "\\PC{1,6}",
        ],
    ) {
        if let Ok(identity) = Identity::from_id(&id) {
            prop_assert_eq!(Identity::from_id(&identity.id()).unwrap(), identity);
        }
    }

    #[test]
    fn times_and_epochs_read_back(seconds in 0..253_402_300_800u64) {
        let time = Timestamp::from_unix(seconds).unwrap();
        prop_assert_eq!(time.to_string().parse::<Timestamp>().unwrap().to_unix(), seconds);
        for period in [Period::Year, Period::Month, Period::Day] {
            let epoch = Epoch::containing(time, period);
            prop_assert!(time.to_string().starts_with(&epoch.to_string()));
            prop_assert!((epoch.first_second()..=epoch.last_second()).contains(&time));
            prop_assert_eq!(epoch.to_string().parse::<Epoch>().unwrap(), epoch);
        }
    }
}
