//! A list with one entry on each line, or with a mail's addresses.

use alloc::{borrow::Cow, vec, vec::Vec};
use core::ops::ControlFlow;

use super::{
    Line, List, Row, Visitor, addresses,
    cell::{self, SEPARATORS, Shape, is_comment, quoted, unpadded},
    check_row_len,
    header::{Header, is_heading, is_same},
};
use crate::Result;

/// `header` has a single column.
pub(super) fn for_each(text: &str, header: Option<&Header>, take: Visitor<'_>) -> ControlFlow<()> {
    let (start, first_number) = header.map_or((0, 1), |it| it.body);
    let heading = header.map_or("id", |it| it.heading(0));
    let entries = text[start..].lines().map(|it| unquoted(unpadded(it))).filter(|it| is_entry(it));
    let shapes = entries.map(|it| Shape::of(&it));
    let (all, certain) = shapes
        .clone()
        .fold((0, 0), |(all, certain), it| (all + 1, certain + usize::from(it.is_certain())));

    let labels = text[start..]
        .lines()
        .filter(|it| !is_comment(it) && addresses::split_label(it).is_some())
        .count();

    let (mut may_be_heading, mut rows) = (header.is_none(), 0);
    let mut lines = (first_number..).zip(text[start..].lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let (mut whole, mut last) = (Cow::from(line), line);
        while whole.len() <= List::MAX_ROW_LEN
            && let Some((_, next)) = lines.next_if(|(_, next)| addresses::continues(last, next))
        {
            whole.to_mut().extend([" ", next.trim()]);
            last = next;
        }
        let judge = |line| {
            let Line::Entry(Row { text, .. }) = &line else { return Ok(line) };
            if is_same(text, heading) {
                return Ok(Line::Skipped(text.clone()));
            }
            ensure!(
                !(core::mem::take(&mut may_be_heading) && is_unlike(text, shapes.clone().skip(1))),
                InvalidList,
                "{} may be a title or a heading; start the line with # to skip it, or, if it is an identity, \
                 add a first line that says id",
                quoted(text)
            );
            let is_note =
                Shape::of(text) == Shape::Phrase && !text.contains('@') && 2 * certain >= all;
            if is_note { Err(cell::not_a_name(text)) } else { Ok(line) }
        };
        let found = read(&whole, labels > 1).and_then(|found| {
            // A mail program puts a space after each address, and ends a wrapped line with a separator.
            let is_row = found.len() > 1
                && !whole.trim().contains(' ')
                && !whole.trim_end().ends_with(SEPARATORS);
            rows += usize::from(is_row);
            ensure!(
                !is_row || rows == 1,
                InvalidList,
                "this is a table of addresses, but it has no header row"
            );
            Ok(found)
        });
        match found {
            Ok(found) => found.into_iter().map(judge).try_for_each(|line| take(number, line))?,
            Err(fault) => take(number, Err(fault))?,
        }
    }
    ControlFlow::Continue(())
}

fn read(line: &str, is_among_labels: bool) -> Result<Vec<Line>> {
    check_row_len(line.len())?;
    let line = unpadded(line);
    let text = unquoted(line);
    let is_one_cell = text.len() < line.len() || text.starts_with('{') || cell::is_rounded(&text);
    if text.is_empty() {
        return Ok(vec![Line::Blank]);
    } else if is_comment(line) {
        ensure!(
            !(line.starts_with("--") && line.contains("- ") && !line.contains('|')),
            InvalidList,
            "this table's columns are lined up with spaces; export it as CSV"
        );
        return Ok(vec![Line::Skipped(line.into())]);
    }
    ensure!(
        line != "[" && !line.starts_with("[\"") && !line.starts_with("[{"),
        InvalidList,
        "this is a JSON array, not a list of lines; put one identity on each line"
    );
    if !text.starts_with('{') && addresses::is_list(&text) {
        return addresses::split(&text, is_among_labels);
    }
    ensure!(
        is_one_cell || !text.contains(SEPARATORS),
        ColumnNeeded,
        "this line has several fields, but no header row shows which is the identity (at most 20 lines may come before one); put one identity on each line"
    );
    Ok(vec![Line::Entry(Row::new(cell::name(&text)?))])
}

/// The text of a line that is one cell of CSV.
fn unquoted(line: &str) -> Cow<'_, str> {
    let inside = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let cell = inside.filter(|cell| !cell.replace("\"\"", "").contains('"'));
    cell.map_or(line.into(), |cell| cell.trim().replace("\"\"", "\"").into())
}

fn is_entry(line: &str) -> bool {
    !line.is_empty() && !is_comment(line)
}

/// Whether the first entry stands out, as a heading does in any language.
fn is_unlike(first: &str, mut others: impl Iterator<Item = Shape>) -> bool {
    let (own, Some(second)) = (Shape::of(first), others.next()) else { return is_heading(first) };
    let stands_out = match (own, second) {
        (Shape::Phrase, _) if first.contains('@') => false,
        (Shape::Phrase, _) => second != own,
        (Shape::Word | Shape::Numbered, Shape::Address)
        | (Shape::Word, Shape::Numbered | Shape::Phrase) => {
            // A few others may be mistyped.
            let (alike, all) = others
                .fold((1, 1), |(alike, all), it| (alike + usize::from(it == second), all + 1));
            2 * alike > all
        }
        _ => false,
    };
    stands_out || is_heading(first)
}
