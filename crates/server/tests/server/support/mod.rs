//! A test makes a [`Site`], starts an [`Instance`] there, and sends it [`Call`]s.

mod call;
mod clock;
mod instance;
#[allow(dead_code, reason = "the target `postgres` sends no mail")]
mod mailbox;
mod provider;
mod site;

pub use call::{Call, base64, decode};
pub use clock::DAY;
pub use instance::Instance;
pub use mailbox::Mailbox;
pub use provider::{Provider, SigningKey};
pub use site::{Flags, Site};

pub const KIM: &str = "kim@example.org";
pub const LEE: &str = "lee@example.org";
/// A value for the attribute `once`.
pub const ONCE: &str = "AAECAwQFBgcICQoLDA0ODw";
pub const RELEASE_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/compat/server-v1");

/// For a configuration whose test is not about rate limits.
pub const NO_LIMITS: &str = "
    limits.client_per_minute = 9999999
    limits.identity_per_minute = 9999999
    limits.audited_strangers_per_minute = 9999999
";

/// Asserts that an operator's error, or its hint, contains `cause`.
#[track_caller]
pub fn assert_fails<T>(result: byname_server::Result<T>, cause: &str) {
    let Err(error) = result else { panic!("expected the error {cause:?}") };
    let text = format!("{error}\n{}", error.hint().unwrap_or_default());
    assert!(text.contains(cause), "expected {cause:?} in {text:?}");
}
