//! An address with an international domain has several spellings, which all name one person.

use std::borrow::Cow;

use byname::Identity;

/// The usual spellings of a canonical `id`, with the ASCII one first.
pub fn all_of(id: &str) -> Vec<String> {
    match is_international(id).then(|| Identity::from_id(id)) {
        Some(Ok(identity)) => identity.spellings().iter().map(Identity::id).collect(),
        _ => vec![id.into()],
    }
}

/// The spelling by which `id`s are compared.
pub fn in_ascii(id: &str) -> Cow<'_, str> {
    if id.is_ascii() { id.into() } else { all_of(id).swap_remove(0).into() }
}

pub fn is_international(id: &str) -> bool {
    !id.is_ascii() || id.contains("xn--")
}
