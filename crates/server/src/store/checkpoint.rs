//! Files outside the store that say how far its audit has come, so that an older store is noticed.
//!
//! A file's first line has a fixed length, and holds a [`Mark`]. Each further line holds an [`Entry`],
//! in JSON. Servers and operators' commands share the files, under a lock.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, Row, any::AnyRow};
use tokio::sync::Mutex;

use super::{AuditRecord, Digest, Store};
use crate::{Error, Result};

const MARK_LEN: usize = 128;

/// One audit record, by its number and its digest. The default comes before every record.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark {
    number: i64,
    digest: String,
}

/// A record whose effect must outlive a backup: a revocation, its undoing, a reissue or a one-time key.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub mark: Mark,
    pub record: AuditRecord,
}

impl Entry {
    /// The store's entries after `from`, up to `to`.
    pub async fn between(
        connection: &mut AnyConnection,
        from: &Mark,
        to: &Mark,
    ) -> Result<Vec<Self>> {
        const SQL: &str = r#"SELECT * FROM audit WHERE number > $1 AND number <= $2
            AND (event IN ('revoked', 'restored', 'reissued', 'reassigned') OR (event IN ('issued', 'recovered')
                AND key_use <> 'sign' AND identity LIKE '%"once":%'))
            ORDER BY number"#;
        /// Keeps each query within the database's time limit.
        const STRIDE: u16 = u16::MAX;

        let mut entries = Vec::new();
        for start in (from.number..to.number).step_by(STRIDE.into()) {
            let query = sqlx::query(SQL).bind(start).bind(to.number.min(start + i64::from(STRIDE)));
            for row in query.fetch_all(&mut *connection).await? {
                entries.push(Self::from_row(&row)?);
            }
        }
        Ok(entries)
    }

    fn from_row(row: &AnyRow) -> Result<Self> {
        let record = AuditRecord::from_row(row)?;
        let AuditRecord { time, event, identity, subject, .. } = &record;
        let time = time.to_string();
        let fields = [&time, event, identity, subject].map(String::as_bytes);
        let digest = Digest::of("audit", &fields).prefix().into();
        Ok(Self { mark: Mark { number: row.try_get("number")?, digest }, record })
    }
}

impl Mark {
    /// Records are never deleted, so a store that lacks one has gone back in time.
    pub async fn is_in(&self, connection: &mut AnyConnection) -> Result<bool> {
        if self.number == 0 {
            return Ok(true);
        }
        let query = sqlx::query("SELECT * FROM audit WHERE number = $1").bind(self.number);
        let found = query.fetch_optional(connection).await?;
        Ok(found.as_ref().map(Entry::from_row).transpose()?.is_some_and(|it| it.mark == *self))
    }

    pub async fn newest(connection: &mut AnyConnection) -> Result<Self> {
        let query = sqlx::query("SELECT * FROM audit ORDER BY number DESC LIMIT 1");
        let row = query.fetch_optional(connection).await?;
        Ok(row.as_ref().map(Entry::from_row).transpose()?.map(|it| it.mark).unwrap_or_default())
    }
}

/// An open checkpoint file.
pub struct CheckpointFile {
    path: PathBuf,
    file: File,
}

impl CheckpointFile {
    pub fn open(path: &Path, may_create: bool) -> io::Result<Self> {
        if may_create {
            let parent = path.parent().unwrap_or(path);
            byname_fs::create_private_folder(parent)?;
            byname_fs::touch_private(path)?;
            byname_fs::sync_folder(parent)?;
        }
        let file = File::options().read(true).write(true).open(path)?;
        Ok(Self { path: path.into(), file })
    }

    /// Runs `work` on the file from its start, while no other process uses it.
    fn locked<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
        let outcome =
            self.file.lock().and_then(|()| (&self.file).rewind()).and_then(|()| work(&self.file));
        _ = self.file.unlock();
        outcome.map_err(|error| Error::new(error).about(self.path.display()))
    }

    pub fn mark(&self) -> Result<Mark> {
        self.locked(read_mark)
    }

    /// A line that a crash has cut short is left out. Its entry was appended again.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        self.locked(|mut file| {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let lines = bytes.split(|&byte| byte == b'\n').skip(1);
            Ok(lines.filter_map(|line| serde_json::from_slice(line).ok()).collect())
        })
    }

    pub fn clear(&self) -> Result<()> {
        self.locked(|file| file.set_len(0))
    }

    /// Moves the mark from `from` to `to`. Does nothing if another process has moved it meanwhile.
    fn advance(&self, from: &Mark, entries: &[Entry], to: &Mark) -> Result<()> {
        self.locked(|mut file| {
            if read_mark(file)? != *from {
                return Ok(());
            }
            let mut lines = Vec::new();
            for entry in entries {
                lines.push(b'\n');
                serde_json::to_writer(&mut lines, entry)?;
            }
            if !lines.is_empty() {
                file.seek(SeekFrom::Start(file.metadata()?.len().max(MARK_LEN as u64)))?;
                file.write_all(&lines).and_then(|()| byname_fs::sync(file))?;
            }
            file.rewind()?;
            file.write_all(format!("{:MARK_LEN$}", serde_json::to_string(to)?).as_bytes())?;
            // A mark that is behind after a power cut would hide these entries.
            if lines.is_empty() { Ok(()) } else { byname_fs::sync(file) }
        })
    }

    /// Adds what the store has recorded up to `newest`.
    async fn catch_up(&self, connection: &mut AnyConnection, newest: &Mark) -> Result<()> {
        loop {
            let from = self.mark()?;
            if from.number >= newest.number {
                return Ok(());
            }
            self.advance(&from, &Entry::between(connection, &from, newest).await?, newest)?;
        }
    }
}

/// A file whose first write was cut short counts as empty.
fn read_mark(file: &File) -> io::Result<Mark> {
    let mut line = Vec::new();
    file.take(MARK_LEN as u64).read_to_end(&mut line)?;
    if line.iter().all(|&byte| byte == 0) {
        return Ok(Mark::default());
    }
    serde_json::from_slice(&line)
        .map_err(|_| io::Error::other("this checkpoint is damaged; remove it"))
}

/// The files of one store. Until they are attached, nothing is checked or saved.
#[derive(Default)]
pub struct Checkpoint {
    files: OnceLock<Mutex<Vec<CheckpointFile>>>,
    /// The newest record that this process has seen, in case the files are restored too.
    seen: std::sync::Mutex<Mark>,
}

impl Checkpoint {
    pub fn attach(&self, files: Vec<CheckpointFile>) {
        _ = self.files.set(files.into());
    }

    /// Fails if the store lacks a record that it once had.
    pub async fn check(&self, connection: &mut AnyConnection) -> Result<()> {
        let Some(files) = self.files.get() else { return Ok(()) };
        let mut marks = vec![self.seen.lock().map_err(Error::new)?.clone()];
        for file in &*files.lock().await {
            marks.push(file.mark()?);
        }
        marks.dedup();
        for mark in marks {
            if !mark.is_in(connection).await? {
                return Err(older_store());
            }
        }
        Ok(())
    }
}

pub fn older_store() -> Error {
    Error::new(
        "this store is older than one that the server has used, so it may readmit revoked ids and replaced keys",
    )
    .with_hint(
        "if you restored a backup or lost the store, add --restored to one start of the server: that keeps \
         the revocations, and cancels open invitations",
    )
}

impl Store {
    /// Brings the checkpoint files up to date. It fails if the store is older than they are, or if none
    /// can be written.
    pub async fn save_checkpoint(&self) -> Result<()> {
        let Some(files) = self.checkpoint.files.get() else { return Ok(()) };
        let connection = &mut *self.pool.acquire().await?;
        self.checkpoint.check(connection).await?;
        let files = files.lock().await;
        // Whatever lasts is written under the exclusive lock, so none can appear behind this mark.
        let newest = Mark::newest(connection).await?;
        *self.checkpoint.seen.lock().map_err(Error::new)? = newest.clone();
        let mut outcomes = Vec::new();
        for file in &*files {
            outcomes.push(file.catch_up(connection, &newest).await);
        }
        outcomes.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }
}
