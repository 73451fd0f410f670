//! From a name that was typed as plain text to the `id` that it means.
//!
//! Any text is a valid `id`, so a slip would name someone who does not exist. None of this applies to
//! JSON, which therefore reaches every `id`.

use alloc::{borrow::Cow, format, string::String};

use idna::AsciiDenyList;

use super::{
    canonical::{check_typed_len, normalize},
    name::{canonical_id, is_address},
};
use crate::{Result, encoding::bech32::Prefix};

const QUOTES: &[char] = &['\'', '"', '`', '‘', '’', '‚', '“', '”', '„', '«', '»', '「', '」'];

pub(crate) fn id_of(typed: &str) -> Result<String> {
    check_typed_len(typed)?;
    let text = unquoted(typed);
    check_is_a_name(text)?;
    let id = canonical_id(&normalize(text)?)?;
    let Some((local, domain)) = id.split_once('@').filter(|_| is_address(&id)) else {
        return check_no_broken_address(&id).map(|()| id);
    };
    let ascii = ascii_domain(domain).unwrap_or_default();
    let domain = ascii.strip_suffix('.').unwrap_or(&ascii);
    let is_whole = !domain.split('.').any(str::is_empty)
        && !domain.contains(['\'', '`', '!', '*'])
        && !domain.ends_with('/')
        && !local.starts_with(QUOTES)
        && !local.contains("..")
        && !id.contains(|it| it != '。' && is_typographic(it))
        && !id.contains(['?', '|', '{']);
    if is_whole { Ok(format!("{local}@{domain}")) } else { Err(broken_address(&id)) }
}

/// What editors put in place of ASCII: curly quotes, dashes, bullets, ligatures and full-width forms.
fn is_typographic(character: char) -> bool {
    matches!(character, '«' | '»' | '\u{2010}'..='\u{2027}' | '\u{3001}'..='\u{301f}' | '\u{fb00}'..='\u{fb06}' | '\u{ff01}'..='\u{ff65}')
}

/// A domain as DNS has it (UTS 46).
pub(super) fn ascii_domain(domain: &str) -> Option<Cow<'_, str>> {
    if domain.is_ascii() {
        return Some(domain.into());
    }
    idna::domain_to_ascii_cow(domain.as_bytes(), AsciiDenyList::URL).ok()
}

/// Without the quotes that a shell or a document left around it, and an address without a full stop.
pub(crate) fn unquoted(typed: &str) -> &str {
    let text = typed.trim();
    let text = if text.contains('@') {
        text.strip_suffix('.').filter(|it| !it.ends_with('.')).unwrap_or(text)
    } else {
        text
    };
    let inside = text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES));
    inside.map_or(text, str::trim)
}

pub(crate) fn is_recipient_string(text: &str) -> bool {
    !text.contains('@') && Prefix::is_any_recipient(text.trim_start_matches(QUOTES))
}

fn check_is_a_name(text: &str) -> Result<()> {
    // The Windows command prompt passes single quotes on, and drops double ones.
    ensure!(
        !text.trim_start_matches(QUOTES).starts_with('{'),
        InvalidIdentity,
        "the identity is JSON inside quotes; it must arrive as {{\"id\":\"kim@example.org\"}}"
    );
    ensure!(
        !text.split(' ').any(is_recipient_string),
        InvalidIdentity,
        "this is a recipient string, but an identity is needed"
    );
    let is_ssh_key = ["ssh-", "ecdsa-", "sk-"].iter().any(|start| text.starts_with(start));
    ensure!(
        !(is_ssh_key && text.contains(" AAAA")),
        InvalidIdentity,
        "this is an SSH key, which is neither an identity nor a recipient; to encrypt to it and to a name, run: \
         age -r \"$(byname recipient NAME)\" -R SSH_KEY.pub"
    );
    ensure!(
        !text.contains(char::REPLACEMENT_CHARACTER),
        InvalidIdentity,
        "a letter of this name was lost in decoding; save the text as UTF-8"
    );
    Ok(())
}

/// Names such as `@kim`, `sip:kim@example.org` and `Room 4 @ HQ` pass.
fn check_no_broken_address(id: &str) -> Result<()> {
    let is_stray = |it: char| it.is_whitespace() || ",;<>(){\"".contains(it);
    let is_prose = id.contains(" @ ") && !id.contains('.');
    let has_strays =
        id.contains('@') && !is_prose && (id.contains(is_stray) || id.starts_with('['));
    let is_broken = has_strays || id.contains("@@") || id.contains('＠') || id.ends_with('@');
    let start = id
        .split_once(':')
        .filter(|_| id.contains('@'))
        .map(|(start, _)| start.to_ascii_lowercase());
    let has_label =
        start.is_some_and(|it| id.ends_with(':') || matches!(&*it, "to" | "cc" | "bcc" | "smtp"));
    if is_broken || has_label { Err(broken_address(id)) } else { Ok(()) }
}

fn broken_address(id: &str) -> crate::Error {
    error!(
        InvalidIdentity,
        "\"{id}\" is a mistyped email address, or has other text beside it; write the address alone or as \
         Name <address>, or write {{\"id\":\"TEXT\"}} for the exact text"
    )
}
