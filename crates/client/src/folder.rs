//! A [`Host`] that keeps its storage in files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
    vec::Vec,
};

use byname::Timestamp;
use etcetera::BaseStrategy;
use zeroize::Zeroizing;

use crate::{Error, Host, Result, Slot, error::error};

/// A server repeats a key for one day.
const TRANSPORT_KEY_LIFETIME: Duration = Duration::from_secs(2 * 24 * 3600);

/// A [`Host`] that keeps transport keys, pins, logins and statuses in this folder, for their owner alone.
#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

impl Folder {
    /// The folder that the command line uses: `$XDG_STATE_HOME/byname`, or on Windows `%APPDATA%\byname`.
    pub fn of_user() -> Result<Self> {
        let base = etcetera::choose_base_strategy().map_err(|cause| error!(Storage, "{cause}"))?;
        Ok(Self(base.state_dir().unwrap_or_else(|| base.data_dir()).join("byname")))
    }

    fn path_of(&self, slot: &Slot) -> PathBuf {
        self.0.join(slot.kind).join(&slot.name)
    }
}

impl Host for Folder {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let path = self.path_of(slot);
        let bytes = path.is_file().then(|| fs::read(&path).map(Zeroizing::new));
        bytes.transpose().map_err(failed("read", &path))
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        let path = self.path_of(slot);
        write(&path, bytes, true).map_err(failed("write", &path))
    }

    async fn load_or_save(&self, slot: &Slot, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let path = self.path_of(slot);
        remove_stale_beside(&path);
        // The file is never replaced, so two programs at once agree on its content.
        let written = write(&path, bytes, false);
        _ = mark_in_use(&path, SystemTime::now());
        let saved = fs::read(&path).map_err(|error| written.err().unwrap_or(error));
        saved.map(Zeroizing::new).map_err(failed("write", &path))
    }

    async fn keep_until(&self, slot: &Slot, end: Timestamp) -> Result<()> {
        let path = self.path_of(slot);
        mark_in_use(&path, UNIX_EPOCH + Duration::from_secs(end.to_unix()))
            .map_err(failed("write", &path))
    }

    async fn remove(&self, slot: &Slot) {
        _ = fs::remove_file(self.path_of(slot));
    }
}

fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| error!(Storage, "cannot {action} {}: {cause}", path.display())
}

/// The file is on the disk, under its name, when this returns.
fn write(path: &Path, bytes: &[u8], replace: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    byname_fs::create_private_folder(folder)?;
    let (mut file, name) =
        tempfile::Builder::new().make_in(folder, byname_fs::create_private)?.into_parts();
    file.write_all(bytes).and_then(|()| byname_fs::sync(&file))?;
    drop(file);
    byname_fs::rename(name, path, replace)?;
    byname_fs::sync_folder(folder)
}

/// A file's time of modification stands for its last use, which may lie in the future.
fn mark_in_use(path: &Path, time: SystemTime) -> io::Result<()> {
    let file = File::options().append(true).open(path)?;
    file.set_modified(time.max(file.metadata()?.modified()?))
}

fn remove_stale_beside(path: &Path) {
    for entry in fs::read_dir(path.parent().unwrap_or(path)).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|it| it.modified());
        if modified.ok().and_then(|time| time.elapsed().ok()) > Some(TRANSPORT_KEY_LIFETIME) {
            _ = fs::remove_file(entry.path());
        }
    }
}
