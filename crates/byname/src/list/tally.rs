//! What only a whole list shows.

use alloc::{format, string::String, vec::Vec};

use super::{
    Line, Row,
    cell::{self, Shape, quoted},
};
use crate::{Error, Result};

/// A spreadsheet keeps this many digits of a number, and writes zeros for the rest.
const KEPT_DIGITS: usize = 15;

#[derive(Default)]
pub(super) struct Tally {
    entries: usize,
    addresses: usize,
    skipped: Examples,
    surnames: Examples,
    /// Entries that are words, as a heading or a note is.
    words: Examples,
    /// Entries that are no address, no JSON and no recipient string.
    others: Examples,
    long_numbers: usize,
    /// Those with only zeros after the kept digits, and the count of these zeros.
    round_numbers: (Examples, usize),
}

/// How many lines there are of some kind, and the first with its number.
#[derive(Default)]
struct Examples(usize, Option<(usize, String)>);

impl Examples {
    fn add(&mut self, number: usize, text: &str) {
        self.0 += 1;
        self.1.get_or_insert_with(|| (number, text.into()));
    }

    fn describe(&self) -> Option<String> {
        let more = if self.0 > 1 { format!(", and {} more", self.0 - 1) } else { String::new() };
        self.1.as_ref().map(|(_, first)| quoted(first) + &more)
    }
}

impl Tally {
    /// Gives back an entry or a fault.
    pub(super) fn add(&mut self, number: usize, line: Result<Line>) -> Option<Result<Row>> {
        let row = match line {
            Ok(Line::Entry(row)) => Ok(row),
            Ok(Line::Skipped(text)) => {
                self.skipped.add(number, &text);
                return None;
            }
            Ok(Line::Surname(text)) => {
                self.surnames.add(number, &text);
                return None;
            }
            Ok(Line::Blank) => return None,
            Err(fault) => Err(fault),
        };
        self.entries += 1;
        if let Ok(Row { text, .. }) = &row {
            match Shape::of(text) {
                Shape::Address => self.addresses += 1,
                Shape::Exact => {}
                Shape::Numbered => self.others.add(number, text),
                Shape::Word | Shape::Phrase => [&mut self.others, &mut self.words]
                    .into_iter()
                    .for_each(|it| it.add(number, text)),
            }
            if text.len() > KEPT_DIGITS && cell::is_digits(text) {
                self.long_numbers += 1;
                if text[KEPT_DIGITS..].bytes().all(|digit| digit == b'0') {
                    self.round_numbers.0.add(number, text);
                    self.round_numbers.1 += text.len() - KEPT_DIGITS;
                }
            }
        }
        Some(row)
    }

    /// One zero, or a few such numbers among many, may be chance.
    pub(super) fn rounding(&self) -> Option<(usize, Error)> {
        let (Examples(count, first), zeros) = &self.round_numbers;
        let (number, first) =
            first.as_ref().filter(|_| 2 * count > self.long_numbers && *zeros > 1)?;
        Some((*number, error!(InvalidList, "{}", cell::rounded(first))))
    }

    /// The notes for the user.
    pub(super) fn finish(self, has_header: bool) -> Result<Vec<String>> {
        ensure!(self.entries > 0, InvalidList, "the list has no identities");
        let (odd, why) = if self.addresses >= self.others.0 {
            (self.others.describe(), "although it is no email address")
        } else if 2 * self.words.0 < self.entries {
            (self.words.describe(), "although it is unlike the others")
        } else {
            let first = self.words.1.filter(|_| !has_header && self.entries > 1);
            (first.map(|(_, text)| quoted(&text)), "and not as a heading")
        };
        let notes = [
            self.skipped.describe().map(|it| format!("skipped the title or comment {it}")),
            self.surnames
                .describe()
                .map(|it| format!("took as the surname of the address after it: {it}")),
            odd.map(|it| format!("took as a name, {why}: {it}")),
        ];
        Ok(notes.into_iter().flatten().collect())
    }
}
