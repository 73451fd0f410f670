//! Going through the files on every core, in constant memory, and replacing each.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError, atomic::Ordering},
    time::SystemTime,
};

use byname::{
    EncryptOptions, ErrorKind, ObjectKind, Signature, Verifier, VerifyOptions,
    file::{FileKey, FileReader, Header, RecipientInfo},
};
use walkdir::{DirEntry, WalkDir};

use super::{
    opener::Opener,
    outcome::{Outcome, Tally},
    plan::{Plan, Planner, hidden_count, named_in},
};
use crate::{
    failure::{Failure, Result},
    input::{Inputs, start_of},
    staged::{StagedFile, folder_of},
    terminal, workers,
};

const SIGNED_HINT: &str = "to change a signed file anyway, add --drop-signatures";

pub struct Job<'a> {
    pub planner: Planner<'a>,
    pub opener: &'a Opener<'a>,
    pub may_break_signatures: bool,
    pub is_dry_run: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All but folders, and the files that are being written.
fn walk(paths: &[PathBuf]) -> impl Iterator<Item = walkdir::Result<DirEntry>> + Send {
    let is_passed_over = |entry: &DirEntry| match entry.depth() {
        0 => entry.path().is_dir(),
        _ => {
            entry.file_type().is_dir()
                || entry.file_name().as_encoded_bytes().starts_with(b".byname-")
        }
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
        let tally = Mutex::new(Tally::new(total, self.is_dry_run));
        let (entries, started) = (Mutex::new(walk(paths)), SystemTime::now());

        workers::on_every_core(workers::PER_CORE_FOR_DISK, || {
            let (mut unsynced, next) = (None::<PathBuf>, || lock(&entries).next());
            while let Some(entry) = next() {
                let (path, outcome) = match &entry {
                    Ok(entry) => (entry.path(), self.visit(entry, &tally)),
                    Err(error) => (error.path().unwrap_or(Path::new("")), Err(Failure::new(error))),
                };
                let is_new = || {
                    fs::metadata(path)
                        .and_then(|it| it.modified())
                        .is_ok_and(|it| (started..SystemTime::now()).contains(&it))
                };
                match outcome {
                    // Some file systems list a file again once it is replaced.
                    Ok(Outcome::NeedsNoChange) if is_new() => continue,
                    Ok(Outcome::Rekeyed(_)) if unsynced.as_deref() != Some(folder_of(path)) => {
                        sync(unsynced.replace(folder_of(path).into()))?;
                    }
                    _ => {}
                }
                lock(&tally).report(path, outcome)?;
            }
            sync(unsynced)
        })?;
        let outcome = tally.into_inner().unwrap_or_else(PoisonError::into_inner).summarize();
        for unused in
            self.planner.removals.iter().filter(|it| !it.has_matched.load(Ordering::Relaxed))
        {
            terminal::warn(format_args!("--remove: no file names {}", unused.pattern));
        }
        outcome
    }

    fn visit(&self, entry: &DirEntry, tally: &Mutex<Tally>) -> Result<Outcome> {
        let (path, is_named) = (entry.path(), entry.depth() == 0);
        let skip = |outcome, why: &str| if is_named { Err(Failure::new(why)) } else { Ok(outcome) };
        if !(entry.file_type().is_file() || (is_named && path.is_file())) {
            return skip(Outcome::NotForNames, "it is not a plain file");
        }
        let file = File::open(path).map_err(|error| Failure::reading("it", &error))?;
        let before = file.metadata().map_err(|error| Failure::reading("it", &error))?;
        let reader = match FileReader::new(Counted { file, unread: before.len(), tally }) {
            Ok(reader) => reader,
            Err(error) => {
                return match ObjectKind::find(&start_of(path)?) {
                    Some(ObjectKind::EncryptedFile)
                        if error.kind() == byname::ErrorKind::InvalidArmor =>
                    {
                        Err(Failure::streaming(error, "its armor", "")
                            .hint("save pasted armor by itself, as it was written"))
                    }
                    Some(ObjectKind::EncryptedFile) => {
                        Err(Failure::streaming(error, "its header", ""))
                    }
                    Some(ObjectKind::SealedMessage) => Err(Failure::new(
                        "it is a sealed message, which does not name its recipient",
                    )),
                    _ => skip(Outcome::NotForNames, "it is not an encrypted file"),
                };
            }
        };
        let header = reader.header();
        if header.recipients() == [RecipientInfo::Passphrase] {
            return skip(Outcome::NotForNames, "it is encrypted to a passphrase");
        }
        if self.is_foreign(header) {
            return skip(
                Outcome::Foreign,
                "none of its recipients is of the authority that -m, -k or --server gave",
            );
        }
        let hidden = if hidden_count(header) > 0 {
            self.opener.hidden_recipients(header)?
        } else {
            Vec::new()
        };
        let Some(plan) = self.planner.plan(header, &hidden)? else {
            return Ok(Outcome::NeedsNoChange);
        };
        if header.is_signed() && !self.may_break_signatures {
            return Err(Failure::new(
                "it is signed for its present recipients, and would lose that signature",
            )
            .hint(SIGNED_HINT));
        }
        self.check_unsigned(path)?;

        // A server records each key that it issues.
        if !(self.is_dry_run && matches!(self.opener, Opener::Server(_))) {
            let file_key = self.opener.file_key(header)?;
            if !self.is_dry_run {
                replace(path, &before, reader, &file_key, &plan)?;
                #[cfg(unix)]
                if std::os::unix::fs::MetadataExt::nlink(&before) > 1 {
                    lock(tally).warn(format_args!(
                        "{} had another hard link, which keeps the old file",
                        path.display()
                    ));
                }
            }
        }
        Ok(Outcome::Rekeyed(plan.dropped))
    }

    fn is_foreign(&self, header: &Header) -> bool {
        hidden_count(header) == 0
            && !named_in(header).any(|name| self.planner.moves.concerns(name))
            && !matches!(self.opener, Opener::Keys(keyring) if header.file_key(*keyring).is_ok())
    }

    /// `report.age.sig` is taken to sign `report.age`. `report.sig` more often signs the plaintext, so it is tried.
    fn check_unsigned(&self, path: &Path) -> Result<()> {
        let mut appended = path.as_os_str().to_owned();
        appended.push(".sig");
        let signature = [appended.into(), path.with_extension("sig")];
        let signs = |place: usize, it: &PathBuf| {
            it.is_file() && (place == 0 || self.verifies(it, path) == Some(true))
        };
        match signature
            .iter()
            .enumerate()
            .find(|(place, it)| !self.may_break_signatures && signs(*place, it))
        {
            Some((_, signature)) => Err(Failure::new(format!(
                "its signature {} would no longer verify",
                signature.display()
            ))
            .hint(SIGNED_HINT)),
            None => Ok(()),
        }
    }

    fn verifies(&self, signature: &Path, file: &Path) -> Option<bool> {
        let (inputs, moves) = (Inputs::default(), &self.planner.moves);
        let signature = inputs.parse(signature, |file| Signature::parse(file)).ok()?;
        let known = moves
            .source(signature.authority())
            .cloned()
            .or_else(|| moves.trust.find(signature.authority()).ok()?)?;
        let mut verifier =
            Verifier::new(&known.params, None, &signature, VerifyOptions::at_signing_time())
                .ok()?;
        inputs.open(file).ok()?.for_each_chunk(|chunk| verifier.update(chunk)).ok()?;
        Some(verifier.finish().err().is_none_or(|error| error.kind() != ErrorKind::BadSignature))
    }
}

fn replace(
    path: &Path,
    before: &Metadata,
    reader: FileReader<Counted<'_>>,
    file_key: &FileKey,
    plan: &Plan,
) -> Result<()> {
    let failed = |error| Failure::writing("the new file", &error);
    let mut staged = StagedFile::create(path, false).map_err(failed)?;
    let options = EncryptOptions::new().armor(reader.is_armored());
    (reader.reencrypt(file_key, &plan.recipients, &mut staged.file, options))
        .map_err(|error| Failure::streaming(error, "its content", "the new file"))?;
    byname_fs::sync(&staged.file).map_err(failed)?;
    if !fs::metadata(path).is_ok_and(|now| is_unchanged(before, &now)) {
        return Err(Failure::new("another program changed it meanwhile"));
    }
    staged.commit(true).map(drop).map_err(failed)
}

/// The new names must survive a power cut, because the old keys may be destroyed next.
fn sync(folder: Option<PathBuf>) -> Result<()> {
    folder.map_or(Ok(()), |it| {
        byname_fs::sync_folder(&it).map_err(|error| Failure::writing(it.display(), &error))
    })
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
