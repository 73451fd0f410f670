//! The reader of lists.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{
    Result,
    list::{Columns, List, Row},
};

use crate::{operations, records};

records!(
    /// `text` is a canonical identity, a recipient string, or with an `error_code` a message.
    struct Entry {
        line: usize,
        text: String,
        error_code: Option<String>,
    }

    struct Entries {
        entries: Vec<Entry>,
        notes: Vec<String>,
    }
);

operations!(
    fn read_list(file: &[u8], id_column: Option<String>, columns: Vec<String>) -> Result<Entries> {
        let has_attributes = !columns.is_empty();
        let list = List::parse(file, &Columns { id: id_column, attributes: columns, extra: None })?;
        // A recipient string cannot take attributes here, because this module has no schemes to read it.
        let text_of = |row: Row| {
            if row.is_recipient_string() && !has_attributes {
                Ok(row.text)
            } else {
                Ok(row.identity()?.as_str().into())
            }
        };
        let mut entries = Vec::new();
        let notes = list.for_each(|line, row| -> Result<()> {
            entries.push(match row.and_then(text_of) {
                Ok(text) => Entry { line, text, error_code: None },
                Err(error) => Entry {
                    line,
                    text: error.to_string(),
                    error_code: Some(error.kind().code().into()),
                },
            });
            Ok(())
        })?;
        Ok(Entries { entries, notes })
    }
);
