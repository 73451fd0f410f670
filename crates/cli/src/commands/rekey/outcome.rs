//! What happened to each file, and the summary.

use std::{collections::BTreeSet, fmt::Display, path::Path};

use byname::text::Printable;

use crate::{
    failure::{Failure, Result},
    output,
    progress::Progress,
    terminal,
};

pub enum Outcome {
    /// With the recipients that were dropped.
    Rekeyed(Vec<String>),
    NeedsNoChange,
    /// None of its recipients is of an authority that this run is about.
    Foreign,
    /// A link, a file that is not encrypted, or one that has a passphrase.
    NotForNames,
}

pub struct Tally {
    pub progress: Progress,
    is_dry_run: bool,
    rekeyed: u64,
    unchanged: u64,
    foreign: u64,
    skipped: u64,
    left_alone: u64,
    hints: BTreeSet<String>,
}

impl Tally {
    pub fn new(total_bytes: u64, is_dry_run: bool) -> Self {
        let (progress, hints) = (Progress::of_bytes(Some(total_bytes)), BTreeSet::new());
        Self {
            progress,
            is_dry_run,
            rekeyed: 0,
            unchanged: 0,
            foreign: 0,
            skipped: 0,
            left_alone: 0,
            hints,
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.progress.suspend(|| terminal::warn(message));
    }

    pub fn report(&mut self, path: &Path, outcome: Result<Outcome>) -> Result<()> {
        let path = path.display();
        match outcome {
            Ok(Outcome::NeedsNoChange) => self.unchanged += 1,
            Ok(Outcome::Foreign) => self.foreign += 1,
            Ok(Outcome::NotForNames) => self.skipped += 1,
            Ok(Outcome::Rekeyed(dropped)) => {
                if !dropped.is_empty() {
                    let loses = if self.is_dry_run { "would lose" } else { "has lost" };
                    self.warn(format!("{path} {loses} {}", dropped.join("; ")));
                }
                self.rekeyed += 1;
                if self.is_dry_run {
                    self.progress.suspend(|| output::print(Printable(&path)))?;
                }
            }
            Err(mut failure) => {
                self.warn(format!("left {path} alone: {failure}"));
                self.left_alone += 1;
                self.hints.extend(failure.take_hints());
            }
        }
        Ok(())
    }

    pub fn summarize(self) -> Result<()> {
        let Self { progress, is_dry_run, rekeyed, unchanged, foreign, skipped, left_alone, hints } =
            self;
        drop(progress);
        let done = if is_dry_run { "to rekey" } else { "rekeyed" };
        terminal::note(format_args!(
            "files {done}: {rekeyed}; needing no change: {unchanged}; left alone: {left_alone}; \
             of other authorities: {foreign}; links and other files: {skipped}"
        ));
        if left_alone > 0 {
            let failure =
                Failure::new("some files were left as they were, with their old recipients");
            return Err(hints.into_iter().fold(failure, Failure::hint));
        }
        if foreign > 0 && rekeyed + unchanged == 0 {
            return Err(Failure::new("no file is of the authority that -m, -k or --server gave")
                .hint("`byname inspect FILE` shows a file's authority"));
        }
        Ok(())
    }
}
