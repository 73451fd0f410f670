//! Lists of identities as people have them: one on each line, a spreadsheet's table, or a mail's To line.
//!
//! No row is dropped and no heading becomes a name in silence. What can be read in two ways is refused.
//!
//! ```
//! use byname::list::{Columns, List};
//!
//! let list = List::parse(b"Name;E-Mail\r\nKim Lee;Kim@example.org\r\n", &Columns::default())?;
//! let mut ids = Vec::new();
//! let notes = list.for_each(|_line, row| row?.identity().map(|it| ids.push(it.id())))?;
//! assert_eq!(ids, ["kim@example.org"]);
//! assert_eq!(notes, [r#"took the identities from the column "E-Mail""#]);
//! # Ok::<(), byname::Error>(())
//! ```

mod addresses;
mod cell;
mod column;
mod header;
mod lines;
mod table;
mod tally;

use alloc::{string::String, vec::Vec};
use core::{mem, ops::ControlFlow};

use header::Header;
use table::Table;
use tally::Tally;

use crate::{Error, Identity, ObjectKind, Result, encoding::charset, identity::typed};

/// Which columns of a table to read, by their headings in any letter case.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The column of the identities. Without it, the headings and the content must show just one.
    pub id: Option<String>,
    /// Columns that become attributes, spelled as they are here.
    pub attributes: Vec<String>,
    /// A column to give as [`Row::extra`].
    pub extra: Option<String>,
}

/// A list whose layout is known, and whose rows are still to be read.
#[derive(Debug)]
pub struct List {
    /// With LF line endings.
    text: String,
    table: Option<Table>,
}

/// One entry of a list.
#[derive(Debug)]
pub struct Row {
    /// An identity as it was typed, or a recipient string.
    pub text: String,
    /// The cell of the column [`Columns::extra`].
    pub extra: String,
    attributes: Vec<(String, String)>,
}

/// What a line of a list holds.
enum Line {
    Entry(Row),
    /// A title, a comment, or a repeated header row.
    Skipped(String),
    /// Text before a comma, which was read as the surname of the next address.
    Surname(String),
    Blank,
}

/// Takes each line with its number.
type Visitor<'a> = &'a mut dyn FnMut(usize, Result<Line>) -> ControlFlow<()>;

impl Row {
    /// An entry with no other cells.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), extra: String::new(), attributes: Vec::new() }
    }

    /// Whether the text is meant as an `age1…` string, and not as a name.
    pub fn is_recipient_string(&self) -> bool {
        let text = typed::unquoted(&self.text);
        !text.contains('@') && ObjectKind::detect(text.as_bytes()) == Some(ObjectKind::Recipient)
    }

    /// The identity, with the row's attributes.
    pub fn identity(&self) -> Result<Identity> {
        self.add_attributes(Identity::parse(&self.text)?)
    }

    /// Adds the row's attributes to the identity of its recipient string.
    pub fn add_attributes(&self, identity: Identity) -> Result<Identity> {
        self.attributes
            .iter()
            .try_fold(identity, |it, (name, value)| it.with_attribute(name, value))
    }
}

impl List {
    /// The most bytes of a list.
    pub const MAX_LEN: usize = 256 << 20;

    /// The most bytes of a row, which takes many times its length in memory once it is split into cells.
    pub const MAX_ROW_LEN: usize = 1 << 20;

    /// Finds the layout of a list. Only the cells that are used need to be UTF-8, or UTF-16 with a byte
    /// order mark.
    pub fn parse(file: &[u8], columns: &Columns) -> Result<Self> {
        ensure!(file.len() <= Self::MAX_LEN, TooLarge, "too large: a list can be at most 256 MiB");
        let mut text = mem::take(&mut *charset::decode(file));
        check_is_a_list(file, &text)?;
        // Concatenated files can have a byte order mark on a later line.
        for ending in ["\r\n", "\r", "\n\u{feff}"] {
            if text.contains(ending) {
                text = text.replace(ending, "\n");
            }
        }
        let header = Header::find(&text, columns.id.as_deref())?;
        let wanted = columns.id.iter().chain(&columns.attributes).chain(&columns.extra).next();
        if let (None, Some(name)) = (&header, wanted) {
            return Err(error!(
                ColumnNeeded,
                "the list has no header row with a column of identities and the column {name} \
                 (at most {} lines may come before the header row)",
                Header::MAX_TITLES
            ));
        }
        let table = header.map(|header| Table::new(&text, header, columns)).transpose()?;
        Ok(Self { text, table })
    }

    /// The whole text, with the cells that are not used.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Gives each entry, or its fault, to `visit` with the number of its line. Returns what the user should be
    /// told: the column that was taken, and the lines that were skipped.
    ///
    /// Some faults show only at the end, so act on no entry before then.
    pub fn for_each<E: From<Error>>(
        &self,
        mut visit: impl FnMut(usize, Result<Row>) -> core::result::Result<(), E>,
    ) -> core::result::Result<Vec<String>, E> {
        let (mut tally, mut outcome) = (Tally::default(), Ok(()));
        let mut take = |number, line: Result<Line>| {
            outcome = tally.add(number, line).map_or(Ok(()), |row| visit(number, row));
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        _ = match &self.table {
            Some(table) => table.for_each(&self.text, &mut take),
            None => lines::for_each(&self.text, None, &mut take),
        };
        outcome?;
        if let Some((number, fault)) = tally.rounding() {
            visit(number, Err(fault))?;
        }
        Ok(self
            .table
            .iter()
            .filter_map(Table::note)
            .chain(tally.finish(self.table.is_some())?)
            .collect())
    }
}

fn check_is_a_list(file: &[u8], text: &str) -> Result<()> {
    if let Some(kind) = ObjectKind::detect(file).filter(|&kind| kind != ObjectKind::Recipient) {
        return Err(error!(WrongObject, "this is {kind}, but a list is needed"));
    }
    ensure!(
        !file.starts_with(b"PK\x03\x04") && !file.starts_with(b"\xd0\xcf\x11\xe0"),
        InvalidList,
        "this is a spreadsheet workbook, not a text file; save the sheet as CSV in UTF-8"
    );
    ensure!(!text.contains('\0'), InvalidList, "this is not UTF-8 text; save the list as UTF-8");
    for line in text.split(['\n', '\r']).take(Header::MAX_TITLES).map(cell::unpadded) {
        let begins =
            |start: &str| line.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        let kinds = [
            ("BEGIN:VCARD", "a vCard file of contacts"),
            ("dn: ", "an LDIF file of contacts"),
            ("<?xml", "an XML file"),
            ("<html", "an HTML file"),
            ("<!DOCTYPE", "an HTML file"),
            (r"{\rtf", "an RTF document"),
        ];
        if let Some((_, kind)) = kinds.iter().find(|(start, _)| begins(start)) {
            return Err(error!(
                InvalidList,
                "this is {kind}, not a list; export the addresses as CSV"
            ));
        }
    }
    Ok(())
}

fn check_row_len(len: usize) -> Result<()> {
    ensure!(
        len <= List::MAX_ROW_LEN,
        TooLarge,
        "too long: a line or row of a list can be at most 1 MiB"
    );
    Ok(())
}
