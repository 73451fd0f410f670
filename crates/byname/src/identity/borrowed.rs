//! A canonical identity, taken as received.

use core::fmt;

use super::{
    GENERATION, check_len,
    json::{Value, name_order},
    validity::Validity,
};
use crate::{Epoch, Result, Timestamp, printable::Printable};

/// An identity that is already in canonical form, as `byname identity` prints it.
///
/// Only the structure is checked, so no Unicode tables are needed. If the bytes are not canonical,
/// no authority will issue a key for them.
///
/// ```
/// use byname::embedded::IdentityRef;
///
/// let gateway = IdentityRef::from_canonical(br#"{"epoch":"2027","id":"gateway"}"#)?;
/// assert_eq!(gateway.epoch(), Some("2027".parse()?));
/// assert_eq!((gateway.after(), gateway.until()), (None, None));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IdentityRef<'a> {
    pub(super) text: &'a str,
    pub(crate) validity: Validity,
}

impl<'a> IdentityRef<'a> {
    /// Reads canonical bytes.
    pub fn from_canonical(bytes: &'a [u8]) -> Result<Self> {
        let not_canonical = || error!(InvalidIdentity, "the identity is not in canonical form");
        check_len(bytes.len())?;
        let text = core::str::from_utf8(bytes).map_err(|_| not_canonical())?;
        let object = Value::parse(text)?;
        if !text.starts_with('{') || !text.ends_with('}') || object.has_spacing() {
            return Err(not_canonical());
        }

        let (mut validity, mut has_id) = (Validity::default(), false);
        let mut previous: Option<Value<'_>> = None;
        for (name, value) in object.members() {
            // Ascending names cannot repeat. An escaped letter would hide a name from the match.
            let ascends = previous.is_none_or(|p| name_order(p.chars(), name.chars()).is_lt());
            let hides_letters = name.text().contains('\\')
                && name.chars().all(|c| c.is_ascii_alphabetic() || c == '$');
            if !ascends || hides_letters {
                return Err(not_canonical());
            }
            previous = Some(name);

            let string = value.raw_string().unwrap_or_default();
            match name.raw_string() {
                Some("id") => has_id = !string.is_empty(),
                Some("epoch") => validity.epoch = Some(string.parse()?),
                Some("after") => validity.after = Some(string.parse()?),
                Some("until") => validity.until = Some(string.parse()?),
                Some("once") => check_once(string)?,
                Some(GENERATION) => validity.generation = generation(value.text())?,
                _ => {}
            }
        }
        ensure!(has_id, InvalidIdentity, "the identity has no \"id\"");
        if let (Some(after), Some(until)) = (validity.after, validity.until) {
            ensure!(after <= until, InvalidTime, "until ({until}) comes before after ({after})");
        }
        Ok(Self { text, validity })
    }

    /// The canonical text.
    pub fn as_str(self) -> &'a str {
        self.text
    }

    /// The validity period, if the identity has one.
    pub fn epoch(self) -> Option<Epoch> {
        self.validity.epoch
    }

    /// The time before which no key is to be issued.
    pub fn after(self) -> Option<Timestamp> {
        self.validity.after
    }

    /// The time after which no key is to be issued.
    pub fn until(self) -> Option<Timestamp> {
        self.validity.until
    }

    /// How often the id had been reissued when this identity was made.
    pub fn generation(self) -> u16 {
        self.validity.generation
    }

    /// Whether the identity has every attribute of `pattern`, with the same value.
    pub fn matches(self, pattern: IdentityRef<'_>) -> bool {
        pattern.members().all(|wanted| self.members().any(|member| member == wanted))
    }

    /// For a signer or a sender.
    pub(crate) fn check_is(self, from: IdentityRef<'_>) -> Result<()> {
        ensure!(self.matches(from), WrongSigner, "the signer is {self}, not {from}");
        Ok(())
    }

    /// The value of `id`, as JSON.
    pub(crate) fn quoted_id(self) -> &'a str {
        let id = self.members().find(|(name, _)| name.raw_string() == Some("id"));
        id.map_or("", |(_, id)| id.text())
    }

    pub(super) fn members(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        Value::checked(self.text).members()
    }

    pub(crate) fn has_only_id_and_times(self) -> bool {
        let is_id_or_time = |(name, _): (Value<'_>, _)| {
            matches!(name.raw_string(), Some("id" | "epoch" | "after" | "until" | GENERATION))
        };
        self.members().all(is_id_or_time)
    }
}

fn generation(number: &str) -> Result<u16> {
    number.parse().ok().filter(|&generation| generation > 0).ok_or_else(|| {
        error!(
            InvalidIdentity,
            "\"$generation\" must be a whole number from 1 to 65535, without quotes"
        )
    })
}

fn check_once(value: &str) -> Result<()> {
    let is_base64url = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    // The last of 22 characters holds two bits, and four that must be zero.
    let is_canonical = value.len() == 22 && value.ends_with(['A', 'Q', 'g', 'w']);
    ensure!(
        is_canonical && value.bytes().all(is_base64url),
        InvalidIdentity,
        "\"once\" must be 128 random bits in base64url"
    );
    Ok(())
}

/// The same JSON value, with invisible characters escaped so that it is safe to show.
impl fmt::Display for IdentityRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(self.text).fmt(f)
    }
}
