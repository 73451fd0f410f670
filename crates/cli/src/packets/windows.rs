//! Every sender's window, in a file that is appended to, and rewritten once it is mostly outdated.

use std::{
    collections::BTreeSet,
    fs::{File, TryLockError},
    io::{BufReader, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use byname::{Fingerprint, Identity, packet::Verified};
use sha2::{Digest, Sha256};

use super::log::{self, Entry, Fault, Log, RECORD_LEN};
use crate::{
    failure::{About, Failure, Result},
    staged::{StagedFile, folder_of, follow_links},
    terminal,
};

pub struct Windows {
    path: PathBuf,
    lock: File,
    log: Log,
    file: File,
    record_count: usize,
    unsaved: Vec<u8>,
}

impl Windows {
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") || path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(Failure::usage("the state must be a regular file").about(path.display()));
        }
        let path = follow_links(path).map_err(|error| Failure::reading(path.display(), &error))?;
        let (lock, opened) =
            (lock(&path)?, File::options().read(true).append(true).create(true).open(&path));
        let opened = opened.and_then(|file| {
            Ok((usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX), file))
        });
        let (len, file) = opened.map_err(|error| Failure::writing(path.display(), &error))?;
        let log = Log::read(BufReader::new(&file)).map_err(explain).about(path.display())?;
        if len == 0 {
            terminal::note(format_args!(
                "{} is a new state, which has seen no packet",
                path.display()
            ));
        }
        let windows =
            Self { path, lock, log, file, record_count: len / RECORD_LEN, unsaved: Vec::new() };
        if len == 0 || len % RECORD_LEN != 0 { windows.rewrite() } else { Ok(windows) }
    }

    /// Gives the payload, which must not be passed on before [`save`](Self::save).
    pub fn accept(&mut self, authority: &Fingerprint, packet: Verified) -> Result<Vec<u8>> {
        let sender =
            Sha256::new().chain_update(authority.as_bytes()).chain_update(packet.sender().as_str());
        let (sender, end) = (sender.finalize().into(), end_of(packet.sender()));
        if end <= self.log.horizon {
            return Err(Failure::new(
                "the sender's epoch is so old that the state has forgotten its counters",
            ));
        }
        let mut entry =
            self.log.entries.get(&sender).copied().unwrap_or(Entry { end, ..Entry::default() });
        let payload = packet.accept(&mut entry.window)?;
        self.log.entries.insert(sender, entry);
        self.unsaved.extend(log::encode(&sender, entry));
        Ok(payload)
    }

    /// Makes all that was accepted survive a power cut.
    pub fn save(&mut self) -> Result<()> {
        let unsaved = std::mem::take(&mut self.unsaved);
        if unsaved.is_empty() {
            return Ok(());
        }
        self.record_count += unsaved.len() / RECORD_LEN;
        let saved = self.file.write_all(&unsaved).and_then(|()| byname_fs::sync(&self.file));
        saved.map_err(|error| Failure::writing(self.path.display(), &error))
    }

    /// Rewrites the file if that is due, without the epochs that ended before the second `over`. The two latest
    /// epochs always stay, so a clock that has jumped ahead cannot shut the present out.
    pub fn compact(mut self, over: u64) -> Result<Self> {
        let Log { entries, horizon } = &mut self.log;
        if self.record_count < 4 * entries.len().max(1024) && self.path.exists() {
            return Ok(self);
        }
        let ends: BTreeSet<_> =
            entries.values().map(|it| it.end).filter(|&it| it < u64::MAX).collect();
        *horizon = ends.into_iter().rev().skip(2).find(|&end| end < over).unwrap_or(*horizon);
        entries.retain(|_, entry| entry.end > *horizon);
        self.rewrite()
    }

    fn rewrite(self) -> Result<Self> {
        let Self { path, lock, log, file, unsaved, .. } = self;
        // Windows does not replace an open file.
        drop(file);
        let file = StagedFile::create(&path, false).and_then(|mut staged| {
            staged.file.write_all(&log.to_bytes()).and_then(|()| byname_fs::sync(&staged.file))?;
            byname_fs::sync_folder(folder_of(&staged.commit(true)?))?;
            File::options().append(true).open(&path)
        });
        let file = file.map_err(|error| Failure::writing(path.display(), &error))?;
        Ok(Self { path, lock, record_count: 1 + log.entries.len(), log, file, unsaved })
    }
}

fn explain(fault: Fault) -> Failure {
    match fault {
        Fault::Foreign => Failure::new("this is not the state of `packet receive`")
            .hint("give --state the name of a new file, or of one that it wrote"),
        Fault::Damaged => Failure::new("the state is damaged, so replays could not be recognised")
            .hint("with a new file, each old packet of a current epoch can be accepted once more"),
        Fault::Unreadable(error) => Failure::new(error),
    }
}

fn end_of(sender: &Identity) -> u64 {
    sender.epoch().map_or(u64::MAX, |epoch| epoch.last_second().to_unix())
}

/// The lock is on a file beside the state, which itself is replaced. A receiver that was just killed may hold it
/// for a moment more.
fn lock(state: &Path) -> Result<File> {
    let mut path = state.as_os_str().to_owned();
    path.push(".lock");
    let failed = |error| Failure::writing(path.display(), &error);
    let file = File::options().create(true).append(true).read(true).open(&path).map_err(failed)?;
    for _ in 0..200 {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
    }
    Err(Failure::new(format!("{} is in use by another `packet receive`", state.display())))
}
