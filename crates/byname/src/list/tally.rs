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
    /// Entries that are no address, no JSON and no recipient string.
    others: Examples,
    long_numbers: Examples,
    /// The digits of those numbers after the kept ones: how many are zeros, and how many there are.
    tails: (usize, usize),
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
            Ok(Line::Blank) => return None,
            Err(fault) => Err(fault),
        };
        self.entries += 1;
        if let Ok(Row { text, .. }) = &row {
            match Shape::of(text) {
                Shape::Address => self.addresses += 1,
                Shape::Exact => {}
                _ => self.others.add(number, text),
            }
            if text.len() > KEPT_DIGITS && cell::is_digits(text) {
                let tail = &text[KEPT_DIGITS..];
                self.tails = (self.tails.0 + tail.matches('0').count(), self.tails.1 + tail.len());
                self.long_numbers.add(number, text);
            }
        }
        Some(row)
    }

    /// One or two zeros may be chance.
    pub(super) fn rounding(&self) -> Option<(usize, Error)> {
        let (number, first) = self.long_numbers.1.as_ref()?;
        let (zeros, digits) = self.tails;
        (zeros == digits && zeros > 2)
            .then(|| (*number, error!(InvalidList, "{}", cell::rounded(first))))
    }

    /// The notes for the user.
    pub(super) fn finish(self) -> Result<Vec<String>> {
        ensure!(self.entries > 0, InvalidList, "the list has no identities");
        let skipped =
            self.skipped.describe().map(|it| format!("skipped the title or comment {it}"));
        let others = self.others.describe().filter(|_| self.addresses >= self.others.0);
        let others =
            others.map(|it| format!("took as a name, although it is no email address: {it}"));
        Ok(skipped.into_iter().chain(others).collect())
    }
}
