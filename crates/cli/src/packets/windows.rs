//! The file of `--state`: every sender's window, in a log that is rewritten once it is mostly outdated.
//!
//! A record has 64 bytes, so none straddles a disk's sectors, and a crash leaves each one whole or absent.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File, TryLockError},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use byname::{
    Fingerprint, Identity,
    packet::{Verified, Window},
};
use sha2::{Digest, Sha256};

use crate::{
    failure::{About, Failure, Result},
    staged::{StagedFile, folder_of, follow_links},
    terminal,
};

const RECORD_LEN: usize = 64;
/// It stands in the first record, in place of a sender.
const TITLE: Sender = *b"byname packet windows, format 1\n";

/// The hash of an authority's fingerprint and an identity.
type Sender = [u8; 32];

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The last second of the sender's epoch.
    end: u64,
    window: Window,
}

fn encode(sender: &Sender, Entry { end, window }: Entry) -> Vec<u8> {
    let body = [&sender[..], &end.to_be_bytes(), &window.to_bytes()].concat();
    [&body[..], &Sha256::digest(&body)[..8]].concat()
}

fn decode(record: &[u8]) -> Option<(Sender, Entry)> {
    let (sender, rest) = record.split_first_chunk()?;
    let (end, rest) = rest.split_first_chunk()?;
    let entry =
        Entry { end: u64::from_be_bytes(*end), window: Window::from_bytes(*rest.first_chunk()?) };
    (encode(sender, entry) == record).then_some((*sender, entry))
}

pub struct Windows {
    path: PathBuf,
    _lock: File,
    entries: HashMap<Sender, Entry>,
    /// The windows of the epochs that ended by this second are forgotten, so their packets are refused whatever
    /// the clock and `--grace` say.
    horizon: u64,
    /// `None` until the file can be appended to.
    log: Option<File>,
    record_count: usize,
    unsaved: Vec<u8>,
}

impl Windows {
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") || path.metadata().is_ok_and(|it| !it.is_file()) {
            return Err(Failure::usage("the state must be a regular file").about(path.display()));
        }
        let path = follow_links(path).map_err(|error| Failure::reading(path.display(), &error))?;
        let mut windows = Self {
            _lock: lock(&path)?,
            path,
            entries: HashMap::new(),
            horizon: 0,
            log: None,
            record_count: 0,
            unsaved: Vec::new(),
        };
        match File::options().read(true).append(true).open(&windows.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(Failure::writing(windows.path.display(), &error)),
            Ok(file) => windows.load(file).about(windows.path.display())?,
        }
        if windows.record_count == 0 {
            terminal::note(format_args!(
                "{} is a new state, which has seen no packet",
                windows.path.display()
            ));
        }
        windows.compact(0).map(|()| windows)
    }

    fn load(&mut self, file: File) -> Result<()> {
        let (mut reader, mut record) = (BufReader::new(&file), Vec::new());
        loop {
            record.clear();
            reader
                .by_ref()
                .take(RECORD_LEN as u64)
                .read_to_end(&mut record)
                .map_err(Failure::new)?;
            match (decode(&record), self.record_count) {
                (None, 0) if record.is_empty() => return Ok(()),
                (Some((TITLE, title)), 0) => self.horizon = title.end,
                (_, 0) if !record.starts_with(&TITLE) => {
                    return Err(Failure::new("this is not the state of `packet receive`")
                        .hint("give --state the name of a new file, or of one that it wrote"));
                }
                (Some((sender, entry)), _) => _ = self.entries.insert(sender, entry),
                // A full disk or a power cut leaves these, of packets that were never passed on.
                (None, 1..) if record.len() < RECORD_LEN => break,
                (None, 1..) if record == [0; RECORD_LEN] => {}
                (None, _) => {
                    return Err(Failure::new("the state is damaged, so replays could not be told")
                        .hint("with a new file, each old packet of a current epoch can be accepted once more"));
                }
            }
            self.record_count += 1;
        }
        self.log = record.is_empty().then_some(file);
        Ok(())
    }

    /// Gives the payload, which must not be passed on before [`save`](Self::save).
    pub fn accept(&mut self, authority: &Fingerprint, packet: Verified) -> Result<Vec<u8>> {
        let sender =
            Sha256::new().chain_update(authority.as_bytes()).chain_update(packet.sender().as_str());
        let (sender, end) = (sender.finalize().into(), end_of(packet.sender()));
        if end <= self.horizon {
            return Err(Failure::new(
                "the sender's epoch is so old that the state has forgotten its counters",
            ));
        }
        let mut entry =
            self.entries.get(&sender).copied().unwrap_or(Entry { end, ..Entry::default() });
        let payload = packet.accept(&mut entry.window)?;
        self.entries.insert(sender, entry);
        self.unsaved.extend(encode(&sender, entry));
        Ok(payload)
    }

    /// Makes all that was accepted survive a power cut.
    pub fn save(&mut self) -> Result<()> {
        let unsaved = std::mem::take(&mut self.unsaved);
        if unsaved.is_empty() {
            return Ok(());
        }
        self.record_count += unsaved.len() / RECORD_LEN;
        let saved = self.log.as_ref().ok_or_else(|| io::ErrorKind::NotFound.into());
        let saved =
            saved.and_then(|mut log| log.write_all(&unsaved).and_then(|()| byname_fs::sync(log)));
        saved.map_err(|error| Failure::writing(self.path.display(), &error))
    }

    /// Rewrites the file if that is due, without the epochs that ended before the second `over`. The two latest
    /// epochs always stay, so a clock that has jumped ahead cannot shut the present out.
    pub fn compact(&mut self, over: u64) -> Result<()> {
        if self.log.is_some()
            && self.record_count < 4 * self.entries.len().max(1024)
            && self.path.exists()
        {
            return Ok(());
        }
        let ends: BTreeSet<_> =
            self.entries.values().map(|it| it.end).filter(|&it| it < u64::MAX).collect();
        self.horizon =
            ends.into_iter().rev().skip(2).find(|&end| end < over).unwrap_or(self.horizon);
        self.entries.retain(|_, entry| entry.end > self.horizon);
        self.record_count = 1 + self.entries.len();
        // Windows does not replace an open file.
        self.log = None;
        self.log =
            Some(self.rewrite().map_err(|error| Failure::writing(self.path.display(), &error))?);
        Ok(())
    }

    fn rewrite(&self) -> io::Result<File> {
        let mut records = encode(&TITLE, Entry { end: self.horizon, ..Entry::default() });
        records.extend(self.entries.iter().flat_map(|(sender, &entry)| encode(sender, entry)));
        let mut staged = StagedFile::create(&self.path, false)?;
        staged.file.write_all(&records).and_then(|()| byname_fs::sync(&staged.file))?;
        byname_fs::sync_folder(folder_of(&staged.commit(true)?))?;
        fs::OpenOptions::new().append(true).open(&self.path)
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
