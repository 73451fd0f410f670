//! From JSON to canonical bytes: RFC 8785, over normalised text.

use alloc::{
    borrow::ToOwned,
    format,
    string::{String, ToString},
    vec::Vec,
};

use icu_normalizer::ComposingNormalizerBorrowed;
use unicode_general_category::{GeneralCategory, get_general_category};

use super::{
    GENERATION,
    json::{Value, name_order},
    name::canonical_id,
    quote::quote,
};
use crate::{Result, Timestamp};

/// Spacing and escapes make the typed form longer than the canonical one, but not without end.
const MAX_TYPED_LEN: usize = 64 * 1024;

/// 2⁵³, up to which a double holds every integer.
const MAX_INTEGER: f64 = 9_007_199_254_740_992.0;

/// The canonical text of a JSON object. Its length and the values of `epoch`,
/// `once` and `$generation` are left to the reader of canonical text to check.
pub(super) fn canonicalize(typed: &str) -> Result<String> {
    check_typed_len(typed)?;
    let members = sorted_members(Value::parse(typed.trim())?)?;
    ensure!(
        members.iter().any(|(name, _)| name == "id"),
        InvalidIdentity,
        "the identity has no \"id\"; write it as {{\"id\":\"kim@example.org\"}}"
    );
    object(&members, attribute)
}

pub(super) fn check_typed_len(typed: &str) -> Result<()> {
    ensure!(typed.len() <= MAX_TYPED_LEN, TooLarge, "an identity has at most 4 KiB");
    Ok(())
}

/// The value of a top-level member, where some names have a meaning.
fn attribute(name: &str, value: Value<'_>) -> Result<String> {
    ensure!(
        !name.starts_with('$') || name == GENERATION,
        InvalidIdentity,
        "attribute names that start with $ are reserved: \"{name}\""
    );
    if !matches!(name, "id" | "epoch" | "after" | "until" | "once") {
        return free_value(value);
    }
    ensure!(
        value.raw_string().is_some(),
        InvalidIdentity,
        "\"{name}\" must be a string, in quotes"
    );
    let text = string(value)?;
    Ok(quote(&match name {
        "id" => canonical_id(&text)?,
        "after" | "until" => text.parse::<Timestamp>()?.to_string(),
        _ => text,
    }))
}

fn free_value(value: Value<'_>) -> Result<String> {
    match value.text().as_bytes() {
        [b'{', ..] => object(&sorted_members(value)?, |_, value| free_value(value)),
        [b'[', ..] => {
            let items = value.children().map(free_value).collect::<Result<Vec<_>>>()?;
            Ok(format!("[{}]", items.join(",")))
        }
        [b'"', ..] => Ok(quote(&string(value)?)),
        b"true" | b"false" | b"null" => Ok(value.text().to_owned()),
        _ => number(value.text()),
    }
}

fn sorted_members(object: Value<'_>) -> Result<Vec<(String, Value<'_>)>> {
    let members = object.members().map(|(name, value)| Ok((string(name)?, value)));
    let mut members = members.collect::<Result<Vec<_>>>()?;
    members.sort_unstable_by(|(left, _), (right, _)| name_order(left.chars(), right.chars()));
    match members.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(error!(InvalidIdentity, "the identity has \"{}\" twice", pair[0].0)),
        None => Ok(members),
    }
}

fn object(
    members: &[(String, Value<'_>)],
    encode: fn(&str, Value<'_>) -> Result<String>,
) -> Result<String> {
    let members = members
        .iter()
        .map(|(name, value)| Ok(format!("{}:{}", quote(name), encode(name, *value)?)));
    Ok(format!("{{{}}}", members.collect::<Result<Vec<_>>>()?.join(",")))
}

/// RFC 8785, §3.2.2.3: as ECMAScript prints the nearest double.
fn number(literal: &str) -> Result<String> {
    // Numbers just above 2⁵³ round down to it, so there only its own digits pass.
    let is_the_limit = || {
        let mantissa = literal.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "");
        mantissa.trim_matches('0') == "9007199254740992"
    };
    match literal.parse::<f64>() {
        Ok(value)
            if value.abs() < MAX_INTEGER || (value.abs() <= MAX_INTEGER && is_the_limit()) =>
        {
            Ok(ryu_js::Buffer::new().format(value).to_owned())
        }
        _ => Err(error!(InvalidIdentity, "the number {literal} is beyond 2^53; make it a string")),
    }
}

fn string(value: Value<'_>) -> Result<String> {
    normalize(&value.chars().collect::<String>())
}

/// NFC, which no later Unicode changes for the characters that 15.0 assigns.
pub(super) fn normalize(text: &str) -> Result<String> {
    if text.is_ascii() {
        return Ok(text.to_owned());
    }
    match text.chars().find(|&c| get_general_category(c) == GeneralCategory::Unassigned) {
        Some(unassigned) => {
            let code = u32::from(unassigned);
            Err(error!(InvalidIdentity, "U+{code:04X} is not a character of Unicode 15.0"))
        }
        None => Ok(ComposingNormalizerBorrowed::new_nfc().normalize_iter(text.chars()).collect()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_repertoire_is_that_of_unicode_15() {
        assert_eq!(unicode_general_category::UNICODE_VERSION, (15, 0, 0));
    }
}
