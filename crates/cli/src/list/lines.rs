//! A list with one entry on each line.

use super::{
    Line, MAX_TITLE_ROWS, Row, SEPARATORS, check_row_len, excerpt, is_comment, is_phrase, unpadded,
};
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
    for (number, line) in (first_number..).zip(text.lines()) {
        let mut line = read(line);
        if let Ok(Line::Entry(row)) = &line {
            if may_be_heading && (is_heading(&row.text) || is_lone_phrase(text, &row.text)) {
                line = Err(Failure::new(format!(
                    "\"{}\" looks like a title or a heading",
                    excerpt(&row.text)
                ))
                .hint(
                    "start the line with # to skip it; \
                       if it is an identity, add a first line that says id",
                ));
            } else if row.text.eq_ignore_ascii_case("id") {
                line = Ok(Line::Skipped(row.text.clone()));
            }
            may_be_heading = false;
        }
        take(number, line)?;
    }
    Ok(())
}

fn read(line: &str) -> Result<Line> {
    check_row_len(line.len())?;
    let line = unpadded(line);
    let quoted = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if let Some(cell) = quoted.filter(|cell| !cell.replace("\"\"", "").contains('"')) {
        let is_empty = cell.trim().is_empty();
        return Ok(if is_empty {
            Line::Blank
        } else {
            Line::Entry(Row::new(cell.replace("\"\"", "\"")))
        });
    }
    if line.is_empty() {
        Ok(Line::Blank)
    } else if is_comment(line) {
        Ok(Line::Skipped(line.into()))
    } else if line == "[" || line.starts_with("[\"") || line.starts_with("[{") {
        Err(Failure::new("this is a JSON array, not a list of lines")
            .hint("put one identity on each line"))
    } else if line.contains(SEPARATORS) && !line.starts_with('{') && !line.ends_with('>') {
        let cause = format!(
            "this line has several fields, but the list has no header row with a column called id \
             (at most {MAX_TITLE_ROWS} lines may come before the header row)"
        );
        Err(Failure::new(cause)
            .hint("put one identity on each line, or give the identity column the heading \"id\""))
    } else {
        Ok(Line::Entry(Row::new(line)))
    }
}

/// Whether the first entry has several words and the second does not, which suggests a title.
fn is_lone_phrase(text: &str, first: &str) -> bool {
    let mut entries =
        text.lines().map(unpadded).filter(|line| !line.is_empty() && !is_comment(line));
    is_phrase(first) && entries.nth(1).is_some_and(|second| !is_phrase(second))
}

fn is_heading(text: &str) -> bool {
    let word = text.to_ascii_lowercase().replace([' ', '-', '_'], "");
    HEADINGS.iter().any(|heading| matches!(word.strip_prefix(heading), Some("" | "s" | "es")))
}
