//! The canonical form of an `id`: addresses as people paste them become one spelling.

use alloc::{
    borrow::ToOwned,
    string::{String, ToString},
};
use core::net::IpAddr;

use super::canonical::normalize;
use crate::{Result, encoding::bech32::Prefix, printable::is_invisible};

/// What may not appear in either half of an e-mail address, besides white space.
const NOT_IN_ADDRESS: &[char] = &['@', '<', '>', '(', ')', '[', ']', ',', ';', ':', '\\', '"'];

/// `id` must be in NFC.
pub(super) fn canonical_id(id: &str) -> Result<String> {
    let id = id.trim();
    ensure!(!id.is_empty(), InvalidIdentity, "the identity's id is empty");
    // An identity is written into files for all to read.
    let is_secret = Prefix::is_any_secret(id) && id.len() >= 64 && !id.contains('@');
    ensure!(!is_secret, InvalidIdentity, "this is a secret key, not an identity");
    check_one_address(id)?;
    if let Some(invisible) = id.chars().find(|&character| is_invisible(character)) {
        let code = u32::from(invisible);
        return Err(error!(
            InvalidIdentity,
            "the id has a control or invisible character, U+{code:04X}"
        ));
    }

    Ok(if let Some(address) = email_address(id)? {
        // A small letter can compose where its capital does not, as in ǰ.
        normalize(&address.to_ascii_lowercase())?
    } else if is_hardware_address(id) {
        // Tried first, since an EUI-64 with colons also reads as IPv6.
        id.to_ascii_lowercase().replace('-', ":")
    } else if let Ok(address) = id.parse::<IpAddr>() {
        address.to_string()
    } else {
        id.to_owned()
    })
}

/// The address in `a@b`, `mailto:a@b` or `Name <a@b>`.
fn email_address(id: &str) -> Result<Option<&str>> {
    let bracketed = id.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let text = bracketed.map_or(id, |(_, inside)| inside.trim());
    let link =
        text.split_at_checked(7).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("mailto:"));
    let Some((_, target)) = link else { return Ok(is_address(text).then_some(text)) };

    let address = target.split_once('?').map_or(target, |(address, _query)| address).trim();
    ensure!(
        !address.contains('%'),
        InvalidIdentity,
        "the mailto: link is percent-encoded; write the address itself"
    );
    Ok(is_address(address).then_some(address))
}

pub(crate) fn is_address(text: &str) -> bool {
    let is_half = |half: &str| !half.is_empty() && !half.contains(ends_address);
    text.split_once('@').is_some_and(|(local, domain)| is_half(local) && is_half(domain))
}

fn ends_address(character: char) -> bool {
    character.is_whitespace() || NOT_IN_ADDRESS.contains(&character)
}

/// Refuses a list of addresses, and what is left of one. Mail programs repeat the address as the
/// name before it, which is no list.
fn check_one_address(id: &str) -> Result<()> {
    let words = id
        .split(|c: char| c != '@' && (ends_address(c) || matches!(c, '?' | '&')))
        .map(|word| word.trim_matches('\''));
    // Whatever else joins two addresses leaves one word with an @ inside each.
    let is_joined = |word: &str| word.split('@').filter(|part| !part.is_empty()).count() > 2;
    let mut addresses = words.clone().filter(|word| is_address(word));
    let is_one = match (addresses.next(), addresses.next()) {
        _ if words.clone().any(is_joined) => false,
        (None, _) => true,
        (Some(_), None) => !id.starts_with([',', ';']) && !id.ends_with([',', ';']),
        (Some(first), Some(second)) => {
            first.eq_ignore_ascii_case(second) && addresses.next().is_none() && id.ends_with('>')
        }
    };
    ensure!(is_one, SeveralAddresses, "an identity is one address, but this is a list of them");
    Ok(())
}

/// A MAC address or an EUI-64: six or eight groups of two hexadecimal digits.
fn is_hardware_address(id: &str) -> bool {
    let is_group = |group: &str| group.len() == 2 && group.bytes().all(|b| b.is_ascii_hexdigit());
    matches!(id.len(), 17 | 23) && [':', '-'].into_iter().any(|mark| id.split(mark).all(is_group))
}
