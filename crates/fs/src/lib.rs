//! Files that only their owner can read, and that survive a power cut. Internal and unstable.

#![forbid(unsafe_code)]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    fs::{self, File},
    io,
    path::Path,
};

pub use system::{
    create_private, create_private_folder, keep_to_owner, lock_folder, raise_file_limit, sync,
    sync_folder,
};

/// Creates a file for writing. It must not exist yet.
pub fn create(path: &Path, is_private: bool) -> io::Result<File> {
    if is_private { create_private(path) } else { File::create_new(path) }
}

/// Creates an empty private file, unless the file exists.
pub fn touch_private(path: &Path) -> io::Result<()> {
    match create_private(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        created => created.map(drop),
    }
}

/// Gives a temporary file its name, or else removes it. Unless `replace` is set, this fails atomically if
/// the target exists.
pub fn rename(mut file: tempfile::TempPath, target: &Path, replace: bool) -> io::Result<()> {
    if !replace {
        return Ok(file.persist_noclobber(target)?);
    }
    // Unlike `persist`, this takes long paths on Windows, and replaces a file that others are reading.
    fs::rename(&file, target).map(|()| file.disable_cleanup(true))
}
