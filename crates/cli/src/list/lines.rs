//! A list with one entry on each line.

use super::{Line, Row, SEPARATORS};
use crate::failure::{Failure, Result};

/// Headings that would otherwise become a recipient.
const HEADINGS: [&str; 9] = [
    "email",
    "emailaddress",
    "mail",
    "address",
    "identity",
    "name",
    "recipient",
    "serial",
    "serialnumber",
];

pub(super) fn for_each(
    text: &str,
    first_number: usize,
    mut take: impl FnMut(usize, Result<Line>) -> Result<()>,
) -> Result<()> {
    let mut may_be_heading = first_number == 1;
    for (number, text) in (first_number..).zip(text.lines()) {
        let mut line = read(text);
        if let Ok(Line::Entry(row)) = &line {
            if may_be_heading && is_heading(&row.text) {
                line = Err(Failure::new(format!("\"{}\" looks like a heading", row.text))
                    .hint("call the column id, or put a line that says id above this one"));
            } else if row.text.eq_ignore_ascii_case("id") {
                line = Ok(Line::Comment);
            }
            may_be_heading = false;
        }
        take(number, line)?;
    }
    Ok(())
}

fn read(line: &str) -> Result<Line> {
    // A spreadsheet pads its rows with separators, and quotes a cell that has one.
    let line = line.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    let quoted = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if let Some(cell) = quoted.filter(|cell| !cell.replace("\"\"", "").contains('"')) {
        let is_empty = cell.trim().is_empty();
        return Ok(if is_empty {
            Line::Nothing
        } else {
            Line::Entry(Row::new(cell.replace("\"\"", "\"")))
        });
    }
    if line.is_empty() {
        Ok(Line::Nothing)
    } else if is_comment(line) {
        Ok(Line::Comment)
    } else if line.contains(SEPARATORS) && !line.starts_with('{') && !line.ends_with('>') {
        Err(Failure::new("this line has several fields, but no header row has a column called id")
            .hint("put one identity on each line, or name the column of identities id"))
    } else {
        Ok(Line::Entry(Row::new(line)))
    }
}

/// A fence comes along when a list is copied from a chat or a wiki.
pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("```")
}

fn is_heading(text: &str) -> bool {
    let word = text.to_ascii_lowercase().replace([' ', '-', '_'], "");
    HEADINGS.iter().any(|heading| matches!(word.strip_prefix(heading), Some("" | "s" | "es")))
}
