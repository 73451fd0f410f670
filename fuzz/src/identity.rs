//! Identities, times and epochs. An input is their text.

use byname::{Epoch, Identity, Timestamp, embedded::IdentityRef};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::{Outcome, Target, stored::Set};

/// The canonical form is a fixed point, and means to `serde_json` what the typed form means.
pub const TARGET: Target = Target { name: "identity", check, seeds };

fn seeds() -> Vec<Vec<u8>> {
    let stored = ["rich.json", "rich-as-typed.json"].map(|name| Set::get(0).file(name));
    let typed = [
        "Kim Lee <Kim@Example.ORG>",
        "'kim@example.org' <mailto:kim@example.org?subject=hello>",
        "J\u{30c}\u{212a}@example.org",
        "'kim@BÜCHER.example.'",
        "00-1A-2B-3C-4D-5E",
        "::FFFF:192.0.2.1",
        "2027-03-01T09:00:00.5+01:00",
        "2028-02",
        r#"{"$generation":65535,"id":"a"}"#,
        r#"{"id":"a","\u0024generation":1.0e1," ":0}"#,
        r#"{"id":"a","once":"AAAAAAAAAAAAAAAAAAAAAA","until":"2027-03-01 09:00z"}"#,
        r#"{"":[[[{"\"":[[[true,false,null]]]}]]],"id":"\\\/","\ufb33":"\b\f\n\r\t","😀":1e-400}"#,
        r#"{"\u0069d":"\ud83d\ude00","n":[-0,9007199254740992,1E-7]}"#,
    ];
    stored.into_iter().chain(typed.map(str::as_bytes)).map(Vec::from).collect()
}

fn check(input: &[u8]) -> Outcome {
    let received = check_received(input);
    let text = str::from_utf8(input).ok()?;
    if let Ok(epoch) = text.parse::<Epoch>() {
        assert_eq!(epoch.to_string(), text);
        assert_eq!(Epoch::containing(epoch.last_second(), epoch.period()), epoch);
    }
    if let Ok(time) = text.parse::<Timestamp>() {
        assert_eq!(time.to_string().parse::<Timestamp>().unwrap(), time);
    }
    check_typed(text).or(received)
}

fn check_received(bytes: &[u8]) -> Outcome {
    let identity = Identity::from(IdentityRef::from_canonical(bytes).ok()?);
    assert_eq!(identity.as_str().as_bytes(), bytes);
    serde_json::from_slice::<IgnoredAny>(bytes).unwrap();
    assert!(identity.matches(&identity));

    // A number may be beyond the range of a double.
    let members: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
    let string = |name: &str| members.get(name).map(|value| value.as_str().unwrap());
    assert_eq!(identity.attributes().count(), members.len());
    assert_eq!(Some(&*identity.id()), string("id"));
    assert_eq!(identity.epoch(), string("epoch").map(|text| text.parse().unwrap()));
    assert_eq!(identity.after(), string("after").map(|text| text.parse().unwrap()));
    assert_eq!(identity.until(), string("until").map(|text| text.parse().unwrap()));
    assert_eq!(identity.is_once(), members.contains_key("once"));
    let generation = members.get("$generation").map(|value| value.as_u64().unwrap());
    assert_eq!(generation, Some(identity.generation().into()).filter(|&it| it > 0));
    Some(())
}

fn check_typed(text: &str) -> Outcome {
    let json = serde_json::from_str::<Map<String, Value>>(text.trim());
    let identity = Identity::parse(text).inspect_err(|error| {
        assert!(json.is_err() || !error.to_string().starts_with("the identity is not valid JSON"));
    });
    let identity = identity.ok()?;
    check_received(identity.as_str().as_bytes()).unwrap();
    for spelling in [identity.as_str(), &identity.to_string()] {
        assert_eq!(Identity::parse(spelling).unwrap(), identity);
    }
    assert!(identity.attributes().all(|(name, _)| !name.starts_with('$') || name == "$generation"));
    for generation in [0, 407] {
        let mut room = vec![0; identity.as_str().len() + 20];
        let on_device =
            identity.to_ref().with_generation(generation, &mut room).map(Identity::from);
        assert_eq!(on_device.ok(), identity.with_generation(generation).ok());
    }

    if !text.trim().starts_with('{') {
        assert_eq!(Identity::from_id(&identity.id()).unwrap(), identity);
        assert!(identity.spellings().contains(&identity));
        return Some(());
    }
    let mut typed = json.unwrap();
    for (name, value) in &mut typed {
        match (&**name, value) {
            ("id", Value::String(id)) => *id = Identity::from_id(id).unwrap().id(),
            ("after" | "until", Value::String(time)) => {
                *time = time.parse::<Timestamp>().unwrap().to_string();
            }
            _ => {}
        }
    }
    let canonical = serde_json::from_str(identity.as_str()).unwrap();
    assert_eq!(meaning(typed.into()), meaning(canonical));
    Some(())
}

/// Text in NFC, and every number a double.
fn meaning(value: Value) -> Value {
    let nfc = |text: String| text.nfc().collect::<String>();
    match value {
        Value::Object(members) => members.into_iter().map(|(k, v)| (nfc(k), meaning(v))).collect(),
        Value::Array(items) => items.into_iter().map(meaning).collect(),
        Value::String(text) => nfc(text).into(),
        Value::Number(number) => number.as_f64().into(),
        other => other,
    }
}
