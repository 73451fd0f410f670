//! A list as a spreadsheet saves it: a header row with an `id` column, perhaps under a title.

use std::{collections::HashSet, io::Read};

use csv::{ReaderBuilder, StringRecord};

use super::{
    Line, MAX_ROW_LEN, Row, SEPARATORS, check_row_len, excerpt, is_comment, is_phrase, lines,
    unpadded,
};
use crate::failure::{About, Failure, Result};

/// How many non-blank lines may come before the header row.
pub(super) const MAX_TITLE_ROWS: usize = 20;

/// How many column names an error message lists.
const MAX_COLUMNS_NAMED: usize = 50;

/// What a spreadsheet puts in the first cell of a row of sums.
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];

pub(super) struct Table {
    separator: u8,
    id_column: usize,
    /// The attributes that were asked for, with their columns.
    attributes: Vec<(String, usize)>,
    file_column: Option<usize>,
    header: StringRecord,
    pub(super) titles: Vec<String>,
    /// Where the line after the header row starts: its offset and its number.
    body: (usize, usize),
}

impl Table {
    pub(super) fn find(text: &str, attributes: &[String]) -> Result<Option<Self>> {
        let (mut offset, mut titles) = (0, Vec::<&str>::new());
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            offset += line.len();
            check_row_len(line.trim_end_matches('\n').len())
                .about(format_args!("line {number}"))?;
            let title = unpadded(line);
            if title.is_empty() {
                continue;
            }
            if let Some((separator, header)) = header_row(line) {
                if may_be_entries(&titles, separator, header.len()) {
                    return Err(Failure::new(format!(
                        "line {number} looks like a header row with an id column, \
                         but earlier lines look like identities"
                    )));
                }
                let attribute = |name: &String| Ok((attribute_name(name), column(&header, name)?));
                return Ok(Some(Self {
                    separator,
                    id_column: column(&header, "id")?,
                    attributes: attributes.iter().map(attribute).collect::<Result<_>>()?,
                    file_column: None,
                    header,
                    titles: titles.into_iter().map(String::from).collect(),
                    body: (offset, number + 1),
                }));
            }
            titles.push(title);
            if titles.len() > MAX_TITLE_ROWS {
                break;
            }
        }
        Ok(None)
    }

    pub(super) fn choose_file_column(&mut self, name: &str) -> Result<()> {
        let found = column(&self.header, name)?;
        if found == self.id_column {
            return Err(Failure::usage("the files need a column of their own, beside id"));
        }
        self.file_column = Some(found);
        Ok(())
    }

    pub(super) fn for_each(
        &self,
        text: &str,
        mut take: impl FnMut(usize, Result<Line>) -> Result<()>,
    ) -> Result<()> {
        let (body, mut number) = (&text[self.body.0..], self.body.1);
        if self.header.len() == 1 {
            return lines::for_each(body, number, take);
        }
        let mut reader = reader(Read::take(body.as_bytes(), 0), self.separator);
        let (mut record, mut start) = (StringRecord::new(), 0);
        loop {
            let rest = body[start..].trim_start_matches('\n');
            if rest.is_empty() {
                return Ok(());
            }
            // Limit the reader to just over one row's maximum, so that a huge row is not buffered.
            let blank_lines = body.len() - start - rest.len();
            reader.get_mut().set_limit((blank_lines + MAX_ROW_LEN + 2) as u64);
            let outcome = reader.read_record(&mut record);
            let end = usize::try_from(reader.position().byte()).unwrap_or(body.len());
            let bytes = &body.as_bytes()[start + blank_lines..end];
            if let Err(failure) = check_row_len(bytes.strip_suffix(b"\n").unwrap_or(bytes).len()) {
                return take(number + blank_lines, Err(failure));
            }
            if !outcome.map_err(Failure::new)? {
                return Ok(());
            }
            let raw = &body[start + blank_lines..end];
            take(number + blank_lines, self.read(raw, &record))?;
            (start, number) = (end, number + blank_lines + raw.matches('\n').count());
        }
    }

    fn read(&self, raw: &str, record: &StringRecord) -> Result<Line> {
        // A stray quote swallows later rows into one cell, which then is not properly quoted.
        let after_quoted =
            record.iter().filter(|cell| cell.contains('\n')).try_fold(raw, |rest, cell| {
                rest.split_once(&format!("\"{}\"", cell.replace('"', "\"\"")))
                    .map(|(_, after)| after)
            });
        if after_quoted.is_none() {
            return Err(Failure::new(
                "a quoted cell starts here, but its closing quote is missing or misplaced",
            ));
        }
        let cell = |column| record.get(column).map_or("", clean);
        let id = cell(self.id_column);
        if (0..record.len()).all(|column| cell(column).is_empty()) {
            Ok(Line::Blank)
        } else if is_spreadsheet_error(id) {
            Err(Failure::new(format!("{id} is a spreadsheet's error, not an identity")))
        } else if id.eq_ignore_ascii_case("id")
            || (is_comment(raw.trim_start())
                && (self.id_column == 0 || record.len() < self.header.len()))
        {
            Ok(Line::Skipped(raw.into()))
        } else if record.iter().any(|cell| clean(cell).eq_ignore_ascii_case("id"))
            && as_headings(&self.header).is_subset(&as_headings(record))
        {
            Err(Failure::new(
                "the header row is repeated here, with its columns in a different order",
            ))
        } else if (self.header.len()..record.len()).any(|column| !cell(column).is_empty()) {
            Err(Failure::new("this row has more cells than the header row"))
        } else if TOTALS.contains(&id.trim_end_matches(':').to_lowercase().as_str())
            || (record.len() == 1 && is_phrase(id))
        {
            let id = excerpt(id);
            Err(Failure::new(format!("\"{id}\" looks like a total or a note, not an identity"))
                .hint("remove the row, or write the identity as JSON"))
        } else if id.is_empty() {
            Err(Failure::new("this row has no id"))
        } else {
            let given = self.attributes.iter().filter(|(_, column)| !cell(*column).is_empty());
            let attributes = given.map(|(name, column)| (name.clone(), cell(*column).to_owned()));
            let file = self.file_column.map_or("", cell).to_owned();
            Ok(Line::Entry(Row { text: id.to_owned(), file, attributes: attributes.collect() }))
        }
    }
}

/// Such as `#N/A`, `#REF!` and `#NAME?`, in any language. It would pass for a comment.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_code = cell.len() < 24 && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    is_code && (cell.starts_with("#N") || (cell.starts_with('#') && cell.ends_with(['!', '?'])))
}

fn as_headings(record: &StringRecord) -> HashSet<String> {
    record.iter().map(|cell| clean(cell).to_ascii_lowercase()).collect()
}

/// Whether lines above a header row of `width` cells could be rows themselves.
fn may_be_entries(titles: &[&str], separator: u8, width: usize) -> bool {
    titles.iter().filter(|title| !is_comment(title)).any(|title| {
        let cells: Vec<_> = title.split(char::from(separator)).map(str::trim).collect();
        let is_address = |cell: &&str| cell.contains('@') && !is_phrase(cell);
        // One word alone, above a lone `id`, is a title.
        let fits = cells.len() == width && (width > 1 || titles.len() > 1);
        title.starts_with('{')
            || cells.iter().any(is_address)
            || (fits && !cells.iter().any(|cell| is_phrase(cell)))
    })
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

/// Splits `line` with each separator, and returns the longest split that has an `id` cell.
fn header_row(line: &str) -> Option<(u8, StringRecord)> {
    if line.trim_start().starts_with('{') {
        return None;
    }
    (SEPARATORS.into_iter().filter_map(|separator| u8::try_from(separator).ok()))
        .filter_map(|separator| {
            Some((separator, reader(line.as_bytes(), separator).records().next()?.ok()?))
        })
        .filter(|(_, cells)| cells.iter().any(|cell| clean(cell).eq_ignore_ascii_case("id")))
        .max_by_key(|(_, cells)| cells.len())
}

fn column(header: &StringRecord, name: &str) -> Result<usize> {
    let wanted = name.trim().to_lowercase();
    let mut found =
        (0..header.len()).filter(|&index| clean(&header[index]).to_lowercase() == wanted);
    match (found.next(), found.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => Err(Failure::new(format!("two columns are called {name}"))),
        (None, _) => {
            let names: Vec<_> =
                header.iter().take(MAX_COLUMNS_NAMED).map(clean).map(excerpt).collect();
            Err(Failure::new(format!(
                "no column is called {name}; the columns are {}",
                names.join(", ")
            )))
        }
    }
}

/// A cell without its padding. The CSV reader leaves the quotes on a cell that follows a space.
fn clean(cell: &str) -> &str {
    let trimmed = cell.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}
