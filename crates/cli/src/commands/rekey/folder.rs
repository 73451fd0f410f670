//! Going through the files on every core, in constant memory, and reporting on each.

use std::{
    collections::BTreeSet,
    fs::{self, File, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use byname::{
    EncryptOptions, ObjectKind,
    file::{FileReader, RecipientInfo},
    text::Printable,
};
use walkdir::{DirEntry, WalkDir};

use super::{opener::Opener, plan::Planner};
use crate::{
    failure::{Failure, Result},
    input::Inputs,
    output,
    progress::Progress,
    staged::{StagedFile, folder_of, sync_folder},
    terminal, workers,
};

/// A worker spends much of its time waiting for the disk.
const WORKERS_PER_CORE: usize = 4;

pub struct Job<'a> {
    pub planner: Planner<'a>,
    pub opener: &'a Opener<'a>,
    pub may_break_signatures: bool,
    pub is_dry_run: bool,
}

enum Outcome {
    /// With the recipients that were dropped.
    Rekeyed(Vec<String>),
    NeedsNoChange,
    /// A link, a file that is not encrypted, or one that has a passphrase.
    NotForNames,
}

struct Tally {
    progress: Progress,
    rekeyed: u64,
    unchanged: u64,
    skipped: u64,
    left_alone: u64,
    hints: BTreeSet<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All but folders, and the files that are being written.
fn walk(paths: &[PathBuf]) -> impl Iterator<Item = walkdir::Result<DirEntry>> + Send {
    let is_passed_over = |entry: &DirEntry| {
        let is_folder = entry.file_type().is_dir() || (entry.depth() == 0 && entry.path().is_dir());
        is_folder || entry.file_name().as_encoded_bytes().starts_with(b".byname-")
    };
    paths
        .iter()
        .flat_map(WalkDir::new)
        .filter(move |entry| !entry.as_ref().is_ok_and(is_passed_over))
}

impl Job<'_> {
    pub fn run(&self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            fs::metadata(path).map_err(|error| Failure::reading(path.display(), &error))?;
        }
        let total = walk(paths).filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).sum();
        let (progress, hints) = (Progress::of_bytes(Some(total)), BTreeSet::new());
        let tally = Mutex::new(Tally {
            progress,
            rekeyed: 0,
            unchanged: 0,
            skipped: 0,
            left_alone: 0,
            hints,
        });
        let (entries, started) = (Mutex::new(walk(paths)), SystemTime::now());

        workers::on_every_core(WORKERS_PER_CORE, || {
            let (mut unsynced, next) = (None::<PathBuf>, || lock(&entries).next());
            while let Some(entry) = next() {
                let (path, outcome) = match entry {
                    Ok(entry) => (
                        entry.path().to_owned(),
                        self.visit(&entry, started, &tally, &mut unsynced),
                    ),
                    Err(error) => {
                        (error.path().unwrap_or(Path::new("")).into(), Err(Failure::new(error)))
                    }
                };
                outcome
                    .transpose()
                    .map(|outcome| self.report(&path, outcome, &mut lock(&tally)))
                    .transpose()?;
            }
            sync(unsynced)
        })?;
        self.summarize(tally.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// `None` is a file of this run, which some file systems list again once it is replaced.
    fn visit(
        &self,
        entry: &DirEntry,
        started: SystemTime,
        tally: &Mutex<Tally>,
        unsynced: &mut Option<PathBuf>,
    ) -> Result<Option<Outcome>> {
        let (path, is_named) = (entry.path(), entry.depth() == 0);
        let not_for_names = |why: &str| {
            if is_named { Err(Failure::new(why)) } else { Ok(Some(Outcome::NotForNames)) }
        };
        if !(entry.file_type().is_file() || (is_named && path.is_file())) {
            return not_for_names("it is not a plain file");
        }
        let file = File::open(path).map_err(|error| Failure::reading("it", &error))?;
        let before = file.metadata().map_err(|error| Failure::reading("it", &error))?;
        let reader = match FileReader::new(Counted { file, unread: before.len(), tally }) {
            Ok(reader) if reader.header().recipients() == [RecipientInfo::Passphrase] => {
                return not_for_names("it is encrypted to a passphrase");
            }
            Ok(reader) => reader,
            Err(_) if !seems_encrypted(path)? => {
                return not_for_names("it is not an encrypted file");
            }
            Err(error) => return Err(Failure::streaming(error, "its header", "")),
        };

        let header = reader.header();
        let has_hidden =
            header.recipients().iter().any(|it| matches!(it, RecipientInfo::Hidden { .. }));
        let hidden = if has_hidden { self.opener.hidden_recipients(header) } else { Vec::new() };
        let Some(plan) = self.planner.plan(header, &hidden)? else {
            let is_own = !is_named
                && before.modified().is_ok_and(|time| (started..SystemTime::now()).contains(&time));
            return Ok((!is_own).then_some(Outcome::NeedsNoChange));
        };
        self.check_unsigned(path)?;
        // A server records each key that it issues.
        if self.is_dry_run && matches!(self.opener, Opener::Server(_)) {
            return Ok(Some(Outcome::Rekeyed(plan.dropped)));
        }
        let file_key = self.opener.file_key(header)?;
        if self.is_dry_run {
            return Ok(Some(Outcome::Rekeyed(plan.dropped)));
        }

        let failed = |error| Failure::writing("the new file", &error);
        let mut staged = StagedFile::create(path, false).map_err(failed)?;
        let options = EncryptOptions::new().armor(reader.is_armored());
        (reader.reencrypt(&file_key, &plan.recipients, &mut staged.file, options))
            .map_err(|error| Failure::streaming(error, "its content", "the new file"))?;
        staged.file.sync_data().map_err(failed)?;
        if !fs::metadata(path).is_ok_and(|now| is_unchanged(&before, &now)) {
            return Err(Failure::new("another program changed it meanwhile"));
        }
        let written = staged.commit(true).map_err(failed)?;
        if unsynced.as_deref() != Some(folder_of(&written)) {
            sync(unsynced.replace(folder_of(&written).into()))?;
        }
        Ok(Some(Outcome::Rekeyed(plan.dropped)))
    }

    fn check_unsigned(&self, path: &Path) -> Result<()> {
        let mut signature = path.as_os_str().to_owned();
        signature.push(".sig");
        if self.may_break_signatures || !Path::new(&signature).exists() {
            return Ok(());
        }
        Err(Failure::new(format!("its signature {} would no longer verify", signature.display()))
            .hint("to change a signed file anyway, add --drop-signatures"))
    }

    fn report(&self, path: &Path, outcome: Result<Outcome>, tally: &mut Tally) -> Result<()> {
        let (path, would) =
            (path.display(), if self.is_dry_run { "would lose" } else { "has lost" });
        match outcome {
            Ok(Outcome::NeedsNoChange) => tally.unchanged += 1,
            Ok(Outcome::NotForNames) => tally.skipped += 1,
            Ok(Outcome::Rekeyed(dropped)) => {
                tally.rekeyed += 1;
                if !dropped.is_empty() {
                    tally.progress.suspend(|| {
                        terminal::warn(format_args!("{path} {would} {}", dropped.join("; ")));
                    });
                }
                if self.is_dry_run {
                    tally.progress.suspend(|| output::print(Printable(&path)))?;
                }
            }
            Err(mut failure) => {
                tally.left_alone += 1;
                tally.hints.extend(failure.take_hints());
                tally
                    .progress
                    .suspend(|| terminal::warn(format_args!("left {path} alone: {failure}")));
            }
        }
        Ok(())
    }

    fn summarize(&self, tally: Tally) -> Result<()> {
        let Tally { progress, rekeyed, unchanged, skipped, left_alone, hints } = tally;
        drop(progress);
        let done = if self.is_dry_run { "to rekey" } else { "rekeyed" };
        terminal::note(format_args!(
            "files {done}: {rekeyed}; needing no change: {unchanged}; left alone: {left_alone}; links and other files: {skipped}"
        ));
        if left_alone == 0 {
            return Ok(());
        }
        Err(hints.into_iter().fold(
            Failure::new("the files that were left alone still open with the old keys"),
            Failure::hint,
        ))
    }
}

/// The new names must survive a power cut, because the old keys may be destroyed next.
fn sync(folder: Option<PathBuf>) -> Result<()> {
    folder.map_or(Ok(()), |it| {
        sync_folder(&it).map_err(|error| Failure::writing(it.display(), &error))
    })
}

fn seems_encrypted(path: &Path) -> Result<bool> {
    let start = Inputs::default().open(path)?.read_up_to(ObjectKind::DETECT_LEN)?;
    Ok(ObjectKind::detect(&start) == Some(ObjectKind::EncryptedFile))
}

fn is_unchanged(before: &Metadata, now: &Metadata) -> bool {
    let marks = |it: &Metadata| (it.len(), it.modified().ok(), it.created().ok());
    marks(before) == marks(now)
}

/// A file that moves the progress bar as it is read, and by all the rest when it is dropped.
struct Counted<'a> {
    file: File,
    unread: u64,
    tally: &'a Mutex<Tally>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        self.unread = self.unread.saturating_sub(len as u64);
        lock(self.tally).progress.advance(len);
        Ok(len)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        lock(self.tally).progress.advance(self.unread.try_into().unwrap_or(usize::MAX));
    }
}
