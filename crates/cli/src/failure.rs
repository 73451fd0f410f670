//! Why a command failed, and what to do about it.

use std::{
    collections::BTreeMap,
    error::Error as _,
    fmt::Display,
    io,
    process::ExitCode,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use byname::ErrorKind;

use crate::terminal;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    /// Empty if there is nothing worth saying.
    message: String,
    hints: Vec<String>,
    status: u8,
}

impl Failure {
    pub const USAGE: u8 = 2;

    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), hints: Vec::new(), status: 1 }
    }

    /// The command line itself is wrong.
    pub fn usage(message: impl Display) -> Self {
        Self::new(message).into_usage()
    }

    pub fn reading(name: impl Display, error: &io::Error) -> Self {
        Self::new(format!("cannot read {name}: {error}"))
    }

    pub fn writing(name: impl Display, error: &io::Error) -> Self {
        // The reader has gone, as `head` does: the user need not be told.
        let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        Self::new(if is_closed { String::new() } else { format!("cannot write {name}: {error}") })
    }

    /// A failure of the library while it copied from one stream to another.
    pub fn streaming(error: byname::Error, input: &str, output: &str) -> Self {
        match (error.kind(), error.source().and_then(|source| source.downcast_ref())) {
            (ErrorKind::Read, Some(cause)) => Self::reading(input, cause),
            (ErrorKind::Write, Some(cause)) => Self::writing(output, cause),
            _ => Self::from(error).about(input),
        }
    }

    pub fn into_usage(self) -> Self {
        Self { status: Self::USAGE, ..self }
    }

    /// Names the file, line or flag that is at fault.
    pub fn about(mut self, subject: impl Display) -> Self {
        if !self.message.is_empty() {
            self.message = format!("{subject}: {}", self.message);
        }
        self
    }

    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hints.push(hint.to_string());
        self
    }

    /// For a command that reports many failures, and each hint once.
    pub fn take_hints(&mut self) -> Vec<String> {
        std::mem::take(&mut self.hints)
    }

    /// For a program that age or git runs, where the user can set variables and no flags.
    pub fn without_flags(mut self) -> Self {
        for hint in &mut self.hints {
            *hint = hint.replace("add --offline", "set BYNAME_OFFLINE=1");
        }
        // A whole command, in backquotes, can still be followed.
        self.hints.retain(|hint| !hint.split('`').step_by(2).any(|text| text.contains(" -")));
        self
    }

    /// The message and the hints, on one line.
    pub fn into_line(self) -> String {
        [vec![self.message], self.hints].concat().join("; ")
    }

    pub fn report(self) -> ExitCode {
        if !self.message.is_empty() {
            terminal::say(format_args!("byname: error: {}", self.message));
        }
        self.show_hints();
        self.status.into()
    }

    /// Reports a failure that the command can do without.
    pub fn warn(self) {
        terminal::warn(&self.message);
        self.show_hints();
    }

    /// Like [`warn`](Self::warn), unless the last hour had this warning, perhaps with other numbers.
    pub fn warn_hourly(self) {
        static SHOWN: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());
        let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
        shown.retain(|_, time| time.elapsed() < Duration::from_secs(3600));
        shown.entry(self.message.replace(char::is_numeric, "")).or_insert_with(|| {
            self.warn();
            Instant::now()
        });
    }

    fn show_hints(&self) {
        for hint in &self.hints {
            terminal::say(format_args!("byname: hint: {hint}"));
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<byname::Error> for Failure {
    fn from(error: byname::Error) -> Self {
        let hint = match error.kind() {
            ErrorKind::SeveralAddresses => {
                "give one identity for each address: one --to for each, or a list with --to-file"
            }
            ErrorKind::ColumnNeeded => "name the column of the identities with --id-column",
            ErrorKind::Mangled => {
                "ask the sender to write the file again with -o instead of >, or with --armor"
            }
            ErrorKind::Retired => {
                "give the new authority.pub with -a, or add it with `byname trust add`"
            }
            ErrorKind::WeakScheme => "add --allow-weak to use this scheme anyway",
            ErrorKind::WrongKeyUse => {
                "ask the authority for a key made with `byname extract --use both`"
            }
            _ => return Self::new(error),
        };
        Self::new(error).hint(hint)
    }
}

impl From<byname_server::Error> for Failure {
    fn from(error: byname_server::Error) -> Self {
        error.hint().into_iter().fold(Self::new(&error), Self::hint)
    }
}

/// [`Failure::about`], for a result.
pub trait About<T> {
    fn about(self, subject: impl Display) -> Result<T>;
}

impl<T, E: Into<Failure>> About<T> for std::result::Result<T, E> {
    fn about(self, subject: impl Display) -> Result<T> {
        self.map_err(|error| error.into().about(subject))
    }
}
