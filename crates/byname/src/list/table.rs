//! The rows of a table.

use alloc::{format, string::String, vec::Vec};
use core::ops::ControlFlow;
use std::io::Read;

use csv::StringRecord;

use super::{
    Columns, Line, List, Row, Visitor,
    cell::{self, Shape, is_comment, quoted, trimmed},
    check_row_len, column,
    header::{Header, is_same, reader},
    lines,
};
use crate::Result;

#[derive(Debug)]
pub(super) struct Table {
    header: Header,
    id_column: usize,
    /// Whether the column was taken for its addresses, so that any other cell in it is a slip.
    needs_addresses: bool,
    /// Whether the user has not named the column.
    is_chosen: bool,
    attributes: Vec<(String, usize)>,
    extra_column: Option<usize>,
}

impl Table {
    pub(super) fn new(text: &str, header: Header, columns: &Columns) -> Result<Self> {
        let attribute = |name: &String| Ok((attribute_name(name), header.column(name)?));
        let attributes = columns.attributes.iter().map(attribute).collect::<Result<Vec<_>>>()?;
        let extra_column = columns.extra.as_ref().map(|name| header.column(name)).transpose()?;
        let taken = attributes.iter().filter(|(name, _)| name != "id").map(|it| it.1);
        let (id_column, needs_addresses) = match &columns.id {
            Some(name) => (header.column(name)?, false),
            None if header.cells.len() == 1 => (0, false),
            None => column::choose(text, &header, &taken.chain(extra_column).collect::<Vec<_>>())?,
        };
        ensure!(
            extra_column != Some(id_column),
            InvalidList,
            "the column {} has the identities, and cannot serve for anything else",
            quoted(header.heading(id_column))
        );
        Ok(Self {
            header,
            id_column,
            needs_addresses,
            is_chosen: columns.id.is_none(),
            attributes,
            extra_column,
        })
    }

    pub(super) fn note(&self) -> Option<String> {
        let heading = self.header.heading(self.id_column);
        (self.is_chosen && !is_same(heading, "id"))
            .then(|| format!("took the identities from the column {}", quoted(heading)))
    }

    pub(super) fn for_each(&self, text: &str, take: Visitor<'_>) -> ControlFlow<()> {
        for title in &self.header.titles {
            take(1, Ok(Line::Skipped(title.clone())))?;
        }
        if self.header.cells.iter().filter(|it| !trimmed(it).is_empty()).count() == 1
            && self.id_column == 0
        {
            return lines::for_each(text, Some(&self.header), take);
        }
        for_each_record(text, &self.header, &mut |number, record| {
            take(number, record.and_then(|(raw, record)| self.read(raw, record)))
        })
    }

    fn read(&self, raw: &str, record: &StringRecord) -> Result<Line> {
        // A stray quote swallows later rows into one cell, which then is not properly quoted.
        let after_quoted =
            record.iter().filter(|cell| cell.contains('\n')).try_fold(raw, |rest, cell| {
                rest.split_once(&format!("\"{}\"", cell.replace('"', "\"\"")))
                    .map(|(_, after)| after)
            });
        // Two stray quotes, as in ditto marks, make a proper cell of the rows between them.
        let is_row = |line: &str| {
            let id = line.split(char::from(self.header.separator)).nth(self.id_column).map(trimmed);
            id != record.get(self.id_column).map(trimmed)
                && line.split(char::from(self.header.separator)).count() == record.len()
                && id.is_some_and(|it| Shape::of(it) == Shape::Address)
        };
        ensure!(
            after_quoted.is_some() && !raw.lines().skip(1).any(is_row),
            InvalidList,
            "a quoted cell starts here, but its closing quote is missing or misplaced"
        );
        let (cell, header) = (|column| record.get(column).map_or("", trimmed), &self.header);
        let is_blank = |from| (from..record.len()).all(|column| cell(column).is_empty());
        if is_blank(0) {
            return Ok(Line::Blank);
        }
        let id = cell::name(cell(self.id_column))?;
        // What a spreadsheet writes for an error, in any language, or for a cell that is too narrow.
        let is_error = id.starts_with('#')
            && !id.contains(|it: char| it.is_lowercase() || it.is_numeric() || it == ' ');
        if header.is_no_row(raw, record) || (self.id_column == 0 && is_comment(id) && !is_error) {
            return Ok(Line::Skipped(raw.into()));
        }
        ensure!(!is_error, InvalidList, "{} is a spreadsheet's error, not a value", quoted(id));
        if cell::is_total(cell(0)) {
            return Err(cell::not_a_name(cell(0)));
        }
        let heading = header.heading(self.id_column);
        ensure!(
            !record.iter().any(|it| is_same(trimmed(it), heading))
                || !is_header_again(header, record),
            InvalidList,
            "the header row is repeated here, with other columns or in another order"
        );
        ensure!(
            is_blank(header.cells.len()),
            InvalidList,
            "this row has more cells than the header row"
        );
        ensure!(
            !id.is_empty(),
            InvalidList,
            "this row has nothing in the column {}",
            quoted(heading)
        );
        ensure!(
            !self.needs_addresses || id.contains('@') || Shape::of(id).is_certain(),
            InvalidList,
            "{} is not an email address, as the others in the column {} are",
            quoted(id),
            quoted(heading)
        );
        if record.len() == 1 && Shape::of(id) == Shape::Phrase {
            return Err(cell::not_a_name(id));
        }
        let given = self.attributes.iter().filter(|(_, column)| !cell(*column).is_empty());
        let attributes =
            given.map(|(name, column)| Ok((name.clone(), cell::value(cell(*column))?.into())));
        let extra = cell::value(self.extra_column.map_or("", cell))?.into();
        Ok(Line::Entry(Row {
            text: id.into(),
            extra,
            attributes: attributes.collect::<Result<_>>()?,
        }))
    }
}

/// Whether `record` has the first few headings. All of them would take quadratic time.
fn is_header_again(header: &Header, record: &StringRecord) -> bool {
    header
        .cells
        .iter()
        .take(3)
        .all(|heading| record.iter().any(|it| is_same(trimmed(it), trimmed(heading))))
}

/// A row's text, and its cells.
type Record<'a> = (&'a str, &'a StringRecord);

/// Gives each record below the header row, with the number of its line.
pub(super) fn for_each_record(
    text: &str,
    header: &Header,
    take: &mut dyn FnMut(usize, Result<Record<'_>>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (body, mut number) = (&text[header.body.0..], header.body.1);
    let mut reader = reader(Read::take(body.as_bytes(), 0), header.separator);
    let (mut record, mut start) = (StringRecord::new(), 0);
    loop {
        let blank_lines = body[start..].bytes().take_while(|&byte| byte == b'\n').count();
        (start, number) = (start + blank_lines, number + blank_lines);
        if start == body.len() {
            return ControlFlow::Continue(());
        }
        // Limit the reader to just over one row's maximum, so that a huge row is not buffered.
        reader.get_mut().set_limit((blank_lines + List::MAX_ROW_LEN + 2) as u64);
        let outcome =
            reader.read_record(&mut record).map_err(|error| error!(InvalidList, "{error}"));
        let end = usize::try_from(reader.position().byte()).unwrap_or(body.len());
        let bytes = &body.as_bytes()[start..end];
        if let Err(fault) =
            check_row_len(bytes.strip_suffix(b"\n").unwrap_or(bytes).len()).and(outcome)
        {
            return take(number, Err(fault));
        }
        let raw = &body[start..end];
        take(number, Ok((raw, &record)))?;
        (start, number) = (end, number + raw.matches('\n').count());
    }
}

/// Keeps the case that the user typed, except for reserved attributes, which must be lower case.
fn attribute_name(column: &str) -> String {
    let lower = column.trim().to_lowercase();
    if ["id", "epoch", "after", "until", "once"].contains(&&*lower) {
        lower
    } else {
        column.trim().into()
    }
}
