//! A list as a spreadsheet saves it: a header row with an `id` column, perhaps under a title.

use csv::{ReaderBuilder, StringRecord};

use super::{Line, Row, SEPARATORS, lines};
use crate::failure::{Failure, Result};

/// How many lines that are not blank may stand above the header row.
const MAX_TITLE_ROWS: usize = 20;

/// What a spreadsheet puts in the first cell of a row of sums.
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];

pub(super) struct Table {
    separator: u8,
    width: usize,
    id_column: usize,
    /// The attributes that were asked for, with their columns.
    attributes: Vec<(String, usize)>,
    title_rows: usize,
    /// Where the line after the header row starts: its offset and its number.
    body: (usize, usize),
}

impl Table {
    pub(super) fn find(text: &str, attributes: &[String]) -> Result<Option<Self>> {
        let (mut offset, mut titles) = (0, Vec::<&str>::new());
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            offset += line.len();
            if let Some((separator, header)) = header_row(line) {
                // Above a lone `id`, only a phrase is surely a title and not an entry.
                let may_be_entry = |title: &&str| !lines::is_comment(title) && !is_phrase(title);
                if header.len() == 1 && titles.iter().any(may_be_entry) {
                    return Err(Failure::new(format!(
                        "line {number} is the heading id, but lines above it look like identities"
                    )));
                }
                let attribute =
                    |name: &String| Ok((name.trim().to_owned(), column(&header, name)?));
                return Ok(Some(Self {
                    separator,
                    width: header.len(),
                    id_column: column(&header, "id")?,
                    attributes: attributes.iter().map(attribute).collect::<Result<_>>()?,
                    title_rows: titles.len(),
                    body: (offset, number + 1),
                }));
            }
            let title = line.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
            titles.extend(Some(title).filter(|title| !title.is_empty()));
            if titles.len() > MAX_TITLE_ROWS {
                break;
            }
        }
        Ok(None)
    }

    pub(super) fn title_rows(&self) -> usize {
        self.title_rows
    }

    pub(super) fn for_each(
        &self,
        text: &str,
        mut take: impl FnMut(usize, Result<Line>) -> Result<()>,
    ) -> Result<()> {
        let (body, mut number) = (&text[self.body.0..], self.body.1);
        if self.width == 1 {
            return lines::for_each(body, number, take);
        }
        let (mut reader, mut record, mut start) =
            (reader(body, self.separator), StringRecord::new(), 0);
        while reader.read_record(&mut record).map_err(Failure::new)? {
            let end = usize::try_from(reader.position().byte()).unwrap_or(body.len());
            let with_blank_lines = &body[start..end];
            let raw = with_blank_lines.trim_start_matches('\n');
            take(number + with_blank_lines.len() - raw.len(), self.read(raw, &record))?;
            (start, number) = (end, number + with_blank_lines.matches('\n').count());
        }
        Ok(())
    }

    fn read(&self, raw: &str, record: &StringRecord) -> Result<Line> {
        // An open quote swallows every later row into one cell.
        if raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(Failure::new("a quote is opened here and never closed"));
        }
        let cell = |column| record.get(column).map_or("", clean);
        let id = cell(self.id_column);
        if (0..record.len()).all(|column| cell(column).is_empty()) {
            Ok(Line::Nothing)
        } else if id.eq_ignore_ascii_case("id")
            || (lines::is_comment(raw) && record.len() < self.width)
        {
            Ok(Line::Comment)
        } else if (self.width..record.len()).any(|column| !cell(column).is_empty()) {
            Err(Failure::new("this row has more cells than the header row"))
        } else if TOTALS.contains(&id.trim_end_matches(':').to_lowercase().as_str())
            || (record.len() == 1 && is_phrase(id))
        {
            Err(Failure::new(format!("\"{id}\" looks like a total or a note, not an identity"))
                .hint("remove the row, or write the identity as JSON"))
        } else if id.is_empty() {
            Err(Failure::new("this row has no id"))
        } else {
            let given = self.attributes.iter().filter(|(_, column)| !cell(*column).is_empty());
            let attributes = given.map(|(name, column)| (name.clone(), cell(*column).to_owned()));
            Ok(Line::Entry(Row { text: id.to_owned(), attributes: attributes.collect() }))
        }
    }
}

/// Several words, and not `Name <address>` or JSON.
fn is_phrase(text: &str) -> bool {
    text.contains(' ') && !text.ends_with(['>', '}'])
}

/// The separator that finds an `id` among the most cells, and those cells.
fn header_row(line: &str) -> Option<(u8, StringRecord)> {
    if line.trim_start().starts_with('{') {
        return None;
    }
    (SEPARATORS.into_iter().filter_map(|separator| u8::try_from(separator).ok()))
        .filter_map(|separator| Some((separator, reader(line, separator).records().next()?.ok()?)))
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
            let names: Vec<_> = header.iter().map(clean).collect();
            Err(Failure::new(format!("no column is called {name}; there are {}", names.join(", "))))
        }
    }
}

/// A cell without its padding. The CSV reader leaves the quotes on a cell that follows a space.
fn clean(cell: &str) -> &str {
    let trimmed = cell.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}
