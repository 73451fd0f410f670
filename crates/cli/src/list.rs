//! Reading a list of identities from a file.

use std::path::Path;

use byname::list::{self, Columns, Row};

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    terminal,
};

#[derive(clap::Args)]
pub struct ColumnArgs {
    /// CSV column that has the identities [default: the one that is called id or has addresses]
    #[arg(long, value_name = "NAME")]
    pub id_column: Option<String>,

    /// CSV columns to add to each identity as attributes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub columns: Vec<String>,
}

pub struct List {
    name: String,
    list: list::List,
}

impl List {
    /// Each row's [`Row::extra`] is its cell of `extra_column`.
    pub fn read(
        inputs: &Inputs,
        path: &Path,
        args: &ColumnArgs,
        extra_column: Option<&str>,
    ) -> Result<Self> {
        // Even in UTF-16, no row is as long as this. So an endless line is refused at once.
        const PIECE_LEN: usize = 4 * list::List::MAX_ROW_LEN;
        let (mut input, mut file) = (inputs.open(path)?, Vec::new());
        loop {
            input.check_len(list::List::MAX_LEN, "a list")?;
            let piece = input.read_up_to(PIECE_LEN)?;
            let grown = file.try_reserve_exact(piece.len());
            grown.map_err(|error| Failure::reading(&input.name, &error.into()))?;
            file.extend_from_slice(&piece);
            if piece.len() < PIECE_LEN {
                break;
            }
            if !piece.iter().any(|byte| b"\r\n".contains(byte)) {
                let number = file.split(|&byte| byte == b'\n').count();
                let cause = "too long: a line or row of a list can be at most 1 MiB";
                return Err(
                    Failure::new(cause).about(format_args!("{}, line {number}", input.name))
                );
            }
        }
        let columns = Columns {
            id: args.id_column.clone(),
            attributes: args.columns.clone(),
            extra: extra_column.map(Into::into),
        };
        Ok(Self { list: list::List::parse(&file, &columns).about(&input.name)?, name: input.name })
    }

    /// Their prefix is followed by that of an uncompressed point.
    pub fn has_enrolment_requests(&self) -> bool {
        ["enrol104", "ENROL104"].iter().any(|start| self.list.as_str().contains(start))
    }

    /// Calls `visit` for each entry, and returns what to tell the user. A failure names its line.
    pub fn for_each(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<Notes> {
        let mut place = self.name.clone();
        let notes = self.list.for_each(|number, row| {
            let visited = row.map_err(Failure::from).and_then(&mut visit);
            visited.inspect_err(|_| place = format!("{}, line {number}", self.name))
        });
        Ok(Notes(notes.about(place)?.iter().map(|note| format!("{}: {note}", self.name)).collect()))
    }
}

pub struct Notes(Vec<String>);

impl Notes {
    pub fn mention(&self) {
        self.0.iter().for_each(terminal::tell);
    }
}
