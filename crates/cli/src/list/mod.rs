//! Lists of identities: one on each line, or a table with an `id` column.

mod lines;
mod table;
#[cfg(test)]
mod tests;

use std::{mem, path::Path};

use byname::{Identity, ObjectKind};
use table::{MAX_TITLE_ROWS, Table};

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    names, terminal,
};

const MAX_LEN: usize = 256 << 20;
/// A row takes many times its length in memory once it is split into cells.
const MAX_ROW_LEN: usize = 1 << 20;
const SEPARATORS: [char; 3] = [',', ';', '\t'];

#[derive(clap::Args)]
pub struct ColumnArgs {
    /// CSV columns to add to each identity as attributes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub columns: Vec<String>,
}

pub struct List {
    name: String,
    /// With LF line endings.
    text: String,
    table: Option<Table>,
}

/// One entry, still unparsed: it may be an identity or a recipient string.
pub struct Row {
    pub text: String,
    /// The cell of the [file column](List::with_file_column).
    pub file: String,
    attributes: Vec<(String, String)>,
}

/// What a line of a list holds.
enum Line {
    Entry(Row),
    /// A comment, or a repeated header row.
    Skipped(String),
    Blank,
}

impl Row {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), file: String::new(), attributes: Vec::new() }
    }

    pub fn identity(&self) -> Result<Identity> {
        self.add_attributes(names::parse(&self.text)?)
    }

    pub fn add_attributes(&self, identity: Identity) -> Result<Identity> {
        let add = |identity: Identity, (name, value): &(String, String)| {
            identity.with_attribute(name, value)
        };
        Ok(self.attributes.iter().try_fold(identity, add)?)
    }
}

impl List {
    pub fn read(inputs: &Inputs, path: &Path, columns: &ColumnArgs) -> Result<Self> {
        let (mut input, mut file) = (inputs.open(path)?, Vec::new());
        loop {
            input.check_len(MAX_LEN, "a list")?;
            // Even in UTF-16, no row is as long as this. So an endless line is refused at once.
            let piece = input.read_up_to(4 * MAX_ROW_LEN)?;
            let is_last = piece.len() < 4 * MAX_ROW_LEN;
            if !is_last && !piece.iter().any(|byte| b"\r\n".contains(byte)) {
                let number = file.split(|&byte| byte == b'\n').count();
                check_row_len(piece.len()).about(format_args!("{}, line {number}", input.name))?;
            }
            let grown = file.try_reserve_exact(piece.len());
            grown.map_err(|error| Failure::reading(&input.name, &error.into()))?;
            file.extend_from_slice(&piece);
            if is_last {
                break;
            }
        }
        input.check_len(MAX_LEN, "a list")?;
        Self::parse(name_of(path), &file, &columns.columns).about(name_of(path))
    }

    fn parse(name: String, file: &[u8], columns: &[String]) -> Result<Self> {
        match ObjectKind::detect(file) {
            None | Some(ObjectKind::Recipient) => {}
            Some(kind) => {
                return Err(Failure::new(format!("this is {kind}, but a list is needed")));
            }
        }
        if file.starts_with(b"PK\x03\x04") {
            return Err(Failure::new("this is a spreadsheet workbook, not a text file")
                .hint("save the sheet as CSV in UTF-8"));
        }
        let mut text = mem::take(&mut *byname::text::decode(file)?);
        // Concatenated files can have a byte order mark on a later line.
        for ending in ["\r\n", "\r", "\n\u{feff}"] {
            if text.contains(ending) {
                text = text.replace(ending, "\n");
            }
        }
        let table = Table::find(&text, columns)?;
        if table.is_none() && !columns.is_empty() {
            return Err(Failure::new(format!(
                "--columns needs a header row with a column called id \
                 (at most {MAX_TITLE_ROWS} lines may come before the header row)"
            )));
        }
        Ok(Self { name, text, table })
    }

    pub fn with_file_column(mut self, name: &str) -> Result<Self> {
        let no_table =
            || Failure::new(format!("it needs a header row with the columns id and {name}"));
        let chosen =
            self.table.as_mut().ok_or_else(no_table).and_then(|it| it.choose_file_column(name));
        chosen.about(&self.name).map(|()| self)
    }

    /// Calls `visit` for each entry, and returns the skipped lines. A failure names its line.
    pub fn for_each(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<SkippedLines<'_>> {
        let (mut entries, mut skipped) =
            (0, SkippedLines { list: &self.name, lines: 0, first: None });
        self.table.iter().flat_map(|table| &table.titles).for_each(|title| skipped.add(title));
        let mut read = |line: Result<Line>| {
            match line? {
                Line::Entry(row) => {
                    entries += 1;
                    return visit(row);
                }
                Line::Skipped(text) => skipped.add(&text),
                Line::Blank => {}
            }
            Ok(())
        };
        let take = |number, line| read(line).about(format_args!("{}, line {number}", self.name));
        match &self.table {
            Some(table) => table.for_each(&self.text, take)?,
            None => lines::for_each(&self.text, 1, take)?,
        }
        if entries == 0 {
            return Err(Failure::new("the list has no identities").about(&self.name));
        }
        Ok(skipped)
    }
}

/// Titles and comments. The user is told of them, in case one was meant as an identity.
pub struct SkippedLines<'a> {
    list: &'a str,
    lines: usize,
    first: Option<String>,
}

impl SkippedLines<'_> {
    fn add(&mut self, line: &str) {
        self.lines += 1;
        self.first.get_or_insert_with(|| excerpt(line));
    }

    pub fn mention(&self) {
        if let Self { list, lines, first: Some(first) } = self {
            let more = if *lines > 1 { format!(", and {} more", lines - 1) } else { String::new() };
            terminal::tell(format_args!("{list}: skipped the title or comment \"{first}\"{more}"));
        }
    }
}

fn check_row_len(len: usize) -> Result<()> {
    if len > MAX_ROW_LEN {
        return Err(Failure::new("too long: a line or row of a list can be at most 1 MiB"));
    }
    Ok(())
}

/// The start of `text`, short enough to quote in a message.
fn excerpt(text: &str) -> String {
    text.trim().chars().take(60).collect()
}

/// Markdown code fences count as comments: lists copied from a chat or a wiki often include them.
fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("```")
}

/// Whether `text` has several words, and is neither `Name <address>` nor JSON.
fn is_phrase(text: &str) -> bool {
    text.contains(' ') && !text.ends_with(['>', '}'])
}

/// A line without the white space and the separators with which a spreadsheet pads it.
fn unpadded(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
}
