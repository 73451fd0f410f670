use std::{fmt::Debug, sync::LazyLock};

use base64ct::{Base64, Encoding};
use byname::{
    Authority, ErrorKind, Identity, IdentityKey, KeyUse, Period, PublicParams, Recipient,
    SetupOptions, Timestamp,
    status::{Change, Head},
};
pub use byname_test_support::{Broken, Seeded};
use proptest::test_runner::{Config, RngSeed};

pub static ACME: LazyLock<Authority> = LazyLock::new(|| generate(SetupOptions::new(), 1));
pub static OTHER: LazyLock<Authority> = LazyLock::new(|| generate(SetupOptions::new(), 2));
pub static MONTHLY: LazyLock<Authority> =
    LazyLock::new(|| generate(SetupOptions::new().period(Period::Month), 3));
/// [`ACME`], naming a server that nothing contacts.
pub static NAMED: LazyLock<Authority> =
    LazyLock::new(|| generate(SetupOptions::new(), 1).with_server(URL).unwrap());

pub const URL: &str = "https://keys.invalid";
pub const X25519_KEY: &str =
    "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX";
pub const X25519_RECIPIENT: &str = "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj";

fn generate(options: SetupOptions<'_>, seed: u8) -> Authority {
    Authority::generate_with_rng(options, &mut Seeded::new(seed)).unwrap()
}

pub fn params() -> &'static PublicParams {
    ACME.public_params()
}

pub fn id(text: &str) -> Identity {
    text.parse().unwrap()
}

pub fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub fn key(identity: &str) -> IdentityKey {
    ACME.extract_ignoring_time_lock(&id(identity), KeyUse::Both).unwrap()
}

pub fn to(identity: &str) -> Recipient {
    Recipient::new(params(), &id(identity)).unwrap()
}

/// The head of a status that holds on any day.
pub fn lasting() -> Head {
    Head::new(time("2020-01-01"), time("9999-01-01"))
}

/// [`params`], with a status of these changes.
pub fn following(changes: &[Change]) -> PublicParams {
    params()
        .with_status(&ACME.sign_status(lasting(), changes, &mut Seeded::new(0)).unwrap())
        .unwrap()
}

pub fn data(len: usize) -> Vec<u8> {
    (0..=250).cycle().take(len).collect()
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: byname::Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
}

pub fn seeded_cases(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}

/// Armored text whose object was edited, with a checksum that holds.
pub fn rearmor(text: &str, edit: impl FnOnce(&mut Vec<u8>)) -> String {
    let lines: Vec<_> = text.lines().collect();
    let [begin, body @ .., end] = &lines[..] else { panic!("not armor") };
    let mut object = Base64::decode_vec(&body.concat()).unwrap();
    object.truncate(object.len() - 4);
    edit(&mut object);
    let checksum = byname_schemes::hash("byname/v1/checksum", &[&object]);
    let body = Base64::encode_string(&[&object, &checksum[..4]].concat());
    let body: Vec<_> = body.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
    format!("{begin}\n{}\n{end}\n", body.join("\n"))
}

pub fn utf16(text: &str, unit_to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit_to_bytes).collect()
}

/// A text file as editors and shells save it, without any change within its lines.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        text.replace('\n', "\r\n").into(),
        format!("\n \n{text}\n\t\n").into(),
        text.trim_end().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        windows.into(),
    ]
}

/// The same, and as it is pasted into mail or configuration files.
pub fn resaved_or_pasted(text: &str) -> Vec<Vec<u8>> {
    let pasted = ["\n    ", " \n\t", "\n\n", "\r", "\n\u{a0}"];
    let pasted = pasted.map(|line_break| format!("\n{text}").replace('\n', line_break).into());
    resaved(text).into_iter().chain(pasted).collect()
}

/// Whether a scheme is on one of the two longest curves, which only the slow tests use.
pub fn is_slow(scheme: &byname::SchemeInfo) -> bool {
    scheme.name.ends_with("-ss3840") || scheme.name.ends_with("-ss7680")
}

/// Runs `check(false)` as a test of the usual schemes, and `check(true)` as a slow test of all schemes.
macro_rules! usual_and_slow {
    ($check:ident) => {
        mod $check {
            #[test]
            fn usual_schemes() {
                super::$check(false);
            }

            #[test]
            fn slow_all_schemes() {
                super::$check(true);
            }
        }
    };
}
pub(crate) use usual_and_slow;

/// Unlike `byname::sign_compact`, this reads no clock, so a key of a fixed epoch works on any day.
pub fn sign_compact(key: &IdentityKey, message: &[u8], context: &[u8]) -> byname::Result<Vec<u8>> {
    let mut signer = byname::Signer::new(key, context)?;
    signer.update(message);
    signer.finish_compact_with_rng(&mut Seeded::new(0))
}
