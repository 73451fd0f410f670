//! One cell or line: what it looks like, and what a spreadsheet has done to it.

use alloc::{format, string::String};

use crate::{Result, identity::typed, text::Printable};

pub(super) const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// What a spreadsheet puts in the first cell of a row of sums.
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];

/// What programs write for a missing value.
const PLACEHOLDERS: [&str; 5] = ["null", "n/a", "nan", "(blank)", "-"];

/// Entries of one list are alike, and a heading is unlike them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Also a mistyped one.
    Address,
    /// JSON or a recipient string, which is never a heading.
    Exact,
    Phrase,
    /// One word with a digit, as a serial number is.
    Numbered,
    Word,
}

impl Shape {
    pub(super) fn of(text: &str) -> Self {
        if text.starts_with('{') || typed::is_recipient_string(text) {
            Self::Exact
        } else if text.contains(' ') && !(text.contains('<') && text.contains('@')) {
            Self::Phrase
        } else if text.trim_matches('@').contains('@') {
            Self::Address
        } else if text.contains(|it: char| it.is_numeric()) {
            Self::Numbered
        } else {
            Self::Word
        }
    }

    /// Whether only an identity looks like this.
    pub(super) fn is_certain(self) -> bool {
        matches!(self, Self::Address | Self::Exact)
    }
}

/// What a cell that is used says.
pub(super) fn value(cell: &str) -> Result<&str> {
    ensure!(
        !cell.contains(char::REPLACEMENT_CHARACTER),
        InvalidList,
        "{} is not UTF-8 text; save the list as UTF-8",
        quoted(cell)
    );
    ensure!(
        !is_spreadsheet_error(cell),
        InvalidList,
        "{cell} is a spreadsheet's error, not a value"
    );
    ensure!(!is_rounded(cell), InvalidList, "{}", rounded(cell));
    // Both forms keep a spreadsheet from taking digits for a number.
    let formula = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let marked = cell.strip_prefix('\'').filter(|rest| is_digits(rest));
    Ok(formula.filter(|text| !text.contains('"')).or(marked).unwrap_or(cell))
}

/// What a cell says that must be an identity.
pub(super) fn name(cell: &str) -> Result<&str> {
    let text = value(cell)?;
    ensure!(
        !text.starts_with('='),
        InvalidList,
        "{} is a spreadsheet's formula; save its value",
        quoted(text)
    );
    if is_total(text) || PLACEHOLDERS.iter().any(|it| it.eq_ignore_ascii_case(text)) {
        return Err(not_a_name(text));
    }
    Ok(text)
}

pub(super) fn is_total(text: &str) -> bool {
    TOTALS.iter().any(|total| total.eq_ignore_ascii_case(text.trim_end_matches(':')))
}

pub(super) fn not_a_name(text: &str) -> crate::Error {
    error!(
        InvalidList,
        "{} looks like a total, a note or a gap, not an identity; remove the row, or write the identity as JSON",
        quoted(text)
    )
}

pub(super) fn rounded(cell: &str) -> String {
    format!(
        "{} is a number that a spreadsheet has rounded; get the list from its source again, with this column as text",
        quoted(cell)
    )
}

/// Such as `#N/A`, `#REF!` and `#NAME?`, in any language. It would pass for a comment.
pub(super) fn is_spreadsheet_error(cell: &str) -> bool {
    let is_code = cell.len() < 24 && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    cell.strip_prefix("Err:").is_some_and(is_digits)
        || (is_code
            && (cell.starts_with("#N") || (cell.starts_with('#') && cell.ends_with(['!', '?']))))
}

/// Such as `3.56938E+14` and `3,57E14`. Without a sign or a point, it may be hexadecimal.
pub(super) fn is_rounded(cell: &str) -> bool {
    let Some((mantissa, exponent)) = cell.split_once(['E', 'e']) else { return false };
    let has_point =
        mantissa.split_once(['.', ',']).is_some_and(|(a, b)| is_digits(a) && is_digits(b));
    match exponent.strip_prefix('+') {
        Some(exponent) => is_digits(exponent) && (has_point || is_digits(mantissa)),
        None => is_digits(exponent) && has_point,
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Code fences and the rule under a heading count too: lists from a chat or a terminal have them.
pub(super) fn is_comment(line: &str) -> bool {
    let is_rule = line.contains("--") && line.chars().all(|it| "-|:+ \t\n".contains(it));
    (line.starts_with('#') && !is_spreadsheet_error(line)) || line.starts_with("```") || is_rule
}

/// A line without the white space and the separators with which a spreadsheet pads it.
pub(super) fn unpadded(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
}

/// A cell without its padding. The CSV reader leaves the quotes on a cell that follows a space.
pub(super) fn trimmed(cell: &str) -> &str {
    let text = cell.trim();
    let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).map_or(text, str::trim)
}

/// The start of `text`, for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", Printable(text.trim().chars().take(60).collect::<String>()))
}
