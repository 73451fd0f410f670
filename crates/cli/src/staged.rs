//! Atomic writes: a file gets its name only when it is complete.
//!
//! Until then it has no name, so not even `kill -9` leaves anything behind. Where the system has no such
//! files, it has a hidden name, and is removed on a failure or a signal.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

use crate::signals::{stop_if_interrupted, unfinished};

pub struct StagedFile {
    pub file: File,
    hidden: Option<HiddenName>,
    target: PathBuf,
}

struct HiddenName {
    // Field order matters: the file must be removed before its entry among the unfinished files.
    path: TempPath,
    _entry: Entry,
}

struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        unfinished().files.remove(&self.0);
    }
}

impl HiddenName {
    fn make<F>(folder: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<(F, Self)> {
        let mut unfinished = unfinished();
        let made = tempfile::Builder::new().prefix(".byname-").make_in(folder, create);
        let (file, path) = made.map(NamedTempFile::into_parts)?;
        unfinished.files.insert(path.to_path_buf());
        Ok((file, Self { _entry: Entry(path.to_path_buf()), path }))
    }
}

impl StagedFile {
    /// A private file is for its owner alone. Any other file gets the owner and permissions of
    /// the file that it replaces, or else the defaults.
    pub fn create(target: &Path, private: bool) -> io::Result<Self> {
        // From here on, signals are watched.
        drop(unfinished());
        let target = follow_links(target)?;
        let folder = folder_of(&target);
        let staged = if let Ok(file) = unnamed::create(folder, private) {
            Self { file, hidden: None, target }
        } else {
            let (file, hidden) = HiddenName::make(folder, |path| byname_fs::create(path, private))?;
            Self { file, hidden: Some(hidden), target }
        };
        if !private && let Ok(replaced) = fs::metadata(&staged.target) {
            // Only root can change a file's owner, so a failure is ignored.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(&staged.file, Some(replaced.uid()), Some(replaced.gid()));
            }
            staged.file.set_permissions(replaced.permissions())?;
        }
        Ok(staged)
    }

    /// Gives the path that the file now has. Unless `replace` is set, this fails atomically if the target
    /// exists.
    pub fn commit(self, replace: bool) -> io::Result<PathBuf> {
        // Ctrl-C also ends the program that feeds this one, which looks like the end of the input.
        stop_if_interrupted();
        let Self { file, hidden, target } = self;
        let hidden = match hidden {
            Some(hidden) => hidden,
            None => match unnamed::link(&file, &target) {
                // Only a rename can replace a file.
                Err(error) if replace && error.kind() == io::ErrorKind::AlreadyExists => {
                    HiddenName::make(folder_of(&target), |path| unnamed::link(&file, path))?.1
                }
                linked => return linked.map(|()| target),
            },
        };
        drop(file);
        byname_fs::rename(hidden.path, &target, replace).map(|()| target)
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::{
        fs::File,
        io,
        os::{fd::AsRawFd, unix::fs::OpenOptionsExt},
        path::Path,
    };

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    pub fn create(folder: &Path, private: bool) -> io::Result<File> {
        // Without /proc, the file could never be given a name.
        std::fs::metadata("/proc/self/fd")?;
        let mode = if private { 0o600 } else { 0o666 };
        File::options()
            .write(true)
            .mode(mode)
            .custom_flags(OFlags::TMPFILE.bits().cast_signed())
            .open(folder)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(linkat(CWD, source, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path, _: bool) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Writing through a link replaces what it points to, which need not exist yet.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(pointee) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(pointee);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
