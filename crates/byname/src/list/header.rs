//! Finding a table's header row, which may be under a title.

use alloc::{string::String, vec::Vec};
use core::cmp::Reverse;
use std::io::Read;

use csv::{ReaderBuilder, StringRecord};

use super::{
    cell::{self, Shape, is_comment, trimmed, unpadded},
    check_row_len,
};
use crate::Result;

/// The headings of a column of identities, whatever those look like.
const ID_HEADINGS: &str = "id identity recipient servicetag sn deviceid imei";

/// The words of the headings that stand over a single column.
const HEADING_WORDS: &str = "addresses address adressen adresse correo courriel device email emails identities \
    identity ids id mails mail names name number no primary principal recipients recipient smtp \
    upn users user work";

#[derive(Debug)]
pub(super) struct Header {
    pub(super) separator: u8,
    pub(super) cells: StringRecord,
    pub(super) titles: Vec<String>,
    /// Where the line after the header row starts: its offset and its number.
    pub(super) body: (usize, usize),
}

/// One of the first lines that are not blank.
struct TopLine<'a> {
    /// Without its padding.
    text: &'a str,
    whole: &'a str,
    number: usize,
    end: usize,
    separator: u8,
    cells: StringRecord,
}

impl Header {
    /// How many lines that are not blank may come before the header row.
    pub(super) const MAX_TITLES: usize = 20;

    /// The header row has the heading `wanted` or one that is known, or else it is the fullest row above the
    /// first address.
    pub(super) fn find(text: &str, wanted: Option<&str>) -> Result<Option<Self>> {
        let top = top_lines(text)?;
        let first_address =
            top.iter().position(|line| !is_comment(line.text) && line.has_identity());
        let rank = |(place, line): (usize, &TopLine<'_>)| {
            let (width, below) =
                (line.filled().count(), top[place + 1..].iter().find(|it| !is_comment(it.text)));
            let is_named = line.filled().any(|it| is_same(it, wanted.unwrap_or("id")));
            let is_known = match (width, below) {
                (1, Some(below)) => {
                    line.filled().all(is_heading)
                        && below
                            .filled()
                            .all(|it| !matches!(Shape::of(it), Shape::Word | Shape::Phrase))
                        && below.filled().count() == 1
                }
                _ => width > 1 && line.filled().any(is_id_heading),
            };
            let heads_addresses = first_address.is_some_and(|first| {
                let below = split(top[first].whole, line.separator);
                let fits = below.iter().skip(line.cells.len()).all(|it| trimmed(it).is_empty());
                place < first && width > 1 && below.len() > 1 && fits
            });
            let is_guess =
                (is_known || heads_addresses) && first_address.is_none_or(|it| place < it);
            // A column of row numbers is often called #.
            let is_guess =
                is_guess && (!is_comment(line.text) || line.filled().next() == Some("#"));
            ((is_named || is_guess) && !line.filled().any(|it| it.trim_matches('@').contains('@')))
                .then_some((is_named, width, Reverse(place)))
        };
        let candidates = top.iter().enumerate().take(Self::MAX_TITLES + 1).filter_map(rank);
        // A header row may be repeated with other columns, and then the first one counts.
        let best = candidates.max_by_key(|&(is_named, width, place)| {
            (is_named, if is_named { 0 } else { width }, place)
        });
        let Some((_, _, Reverse(place))) = best else { return Ok(None) };

        let (titles, line) = (&top[..place], &top[place]);
        ensure!(
            !may_be_entries(titles, line),
            InvalidList,
            "line {} looks like a header row, but earlier lines look like identities",
            line.number
        );
        Ok(Some(Self {
            separator: line.separator,
            cells: line.cells.iter().map(trimmed).collect(),
            titles: titles.iter().map(|it| it.text.into()).collect(),
            body: (line.end, line.number + 1),
        }))
    }

    pub(super) fn heading(&self, column: usize) -> &str {
        &self.cells[column]
    }

    pub(super) fn column(&self, name: &str) -> Result<usize> {
        let mut found = (0..self.cells.len()).filter(|&it| is_same(self.heading(it), name));
        match (found.next(), found.next()) {
            (Some(index), None) => Ok(index),
            (Some(_), Some(_)) => Err(error!(InvalidList, "two columns are called {name}")),
            (None, _) => Err(error!(
                InvalidList,
                "no column is called {name}; the columns are {}",
                self.describe(0..self.cells.len())
            )),
        }
    }

    /// Whether a record is blank, a comment with too few cells for a row, or this header row again.
    pub(super) fn is_no_row(&self, raw: &str, record: &StringRecord) -> bool {
        let cells = || record.iter().map(trimmed);
        cells().all(str::is_empty)
            || (is_comment(raw.trim()) && (record.len() < self.cells.len() || !raw.contains('#')))
            || (record.len() >= self.cells.len()
                && self.cells.iter().zip(cells()).all(|(own, it)| is_same(own, it)))
    }

    pub(super) fn describe(&self, columns: impl Iterator<Item = usize>) -> String {
        columns.take(50).map(|it| cell::quoted(self.heading(it))).collect::<Vec<_>>().join(", ")
    }
}

impl TopLine<'_> {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trimmed).filter(|it| !it.is_empty())
    }

    fn has_identity(&self) -> bool {
        self.filled().any(|it| Shape::of(it).is_certain())
    }
}

/// Each is split at the separator that gives the most cells.
fn top_lines(text: &str) -> Result<Vec<TopLine<'_>>> {
    let (mut top, mut end) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        end += line.len();
        check_row_len(line.trim_end_matches('\n').len())
            .map_err(|it| it.about(format_args!("line {number}")))?;
        let text = unpadded(line);
        if text.is_empty() {
            continue;
        }
        // A line of JSON is one cell.
        let separators = if text.starts_with('{') { &b"\0"[..] } else { b"|\t;," };
        let splits = separators.iter().map(|&separator| (separator, split(line, separator)));
        let (separator, cells) =
            splits.max_by_key(|(_, cells)| cells.len()).expect("there is a separator");
        top.push(TopLine { text, whole: line, number, end, separator, cells });
        if top.len() > Header::MAX_TITLES + 1 {
            break;
        }
    }
    Ok(top)
}

/// Whether lines above a header row could be rows themselves.
fn may_be_entries(titles: &[TopLine<'_>], header: &TopLine<'_>) -> bool {
    let width = header.filled().count();
    titles.iter().filter(|title| !is_comment(title.text)).any(|title| {
        // One word alone, above a lone heading, is a title.
        let is_title = width == 1 && titles.len() == 1 && Shape::of(title.text) == Shape::Word;
        let fits = title.filled().count() == width
            && (width == 1 || title.separator == header.separator)
            && !is_title;
        title.has_identity() || (fits && title.filled().all(|it| Shape::of(it) != Shape::Phrase))
    })
}

pub(super) fn is_same(heading: &str, name: &str) -> bool {
    let folded = |text| str::chars(text).flat_map(char::to_lowercase);
    folded(heading).eq(folded(name.trim()))
}

pub(super) fn is_id_heading(text: &str) -> bool {
    let letters = letters_of(text);
    ID_HEADINGS.split(' ').any(|heading| heading == letters)
        || (!letters.contains(char::is_numeric)
            && ["serial", "seriennummer", "serienummer"].iter().any(|it| letters.contains(it)))
}

/// Such as `E-mail Address` and `Primary Email`.
pub(super) fn is_mail_heading(text: &str) -> bool {
    is_heading(text) && letters_of(text).contains("mail")
}

/// Such as `E-mail`, `Serial no.` and `UserPrincipalName`.
pub(super) fn is_heading(text: &str) -> bool {
    let letters = letters_of(text);
    let mut rest = &*letters;
    while let Some(shorter) = HEADING_WORDS
        .split(' ')
        .filter_map(|word| rest.strip_prefix(word))
        .min_by_key(|it| it.len())
    {
        rest = shorter;
    }
    is_id_heading(text) || (rest.is_empty() && !letters.is_empty())
}

fn letters_of(text: &str) -> String {
    text.to_lowercase().replace([' ', '-', '_', '.', ':'], "")
}

fn split(line: &str, separator: u8) -> StringRecord {
    reader(line.as_bytes(), separator)
        .records()
        .next()
        .and_then(core::result::Result::ok)
        .unwrap_or_default()
}

pub(super) fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}
