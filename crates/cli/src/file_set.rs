//! Replacing several files of one folder at one instant.
//!
//! Each name first becomes a link through `.byname-set/current`, which leads to the old files. One rename
//! points `current` at the new files, and these then take the links' places. Wherever the process dies,
//! the names give either all the old files or all the new ones. The next replacement tidies up.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use byname_fs::sync_folder;

use crate::{
    failure::{Failure, Result},
    signals,
};

const WORK_NAME: &str = ".byname-set";

pub struct NewFile<'a> {
    pub name: String,
    pub content: &'a [u8],
    pub is_private: bool,
}

/// A folder that no other replacement touches while this exists.
pub struct FileSet {
    folder: PathBuf,
    _lock: Option<File>,
}

impl FileSet {
    /// Creates the folder if it is missing.
    pub fn open(folder: &Path) -> Result<Self> {
        let opened = fs::create_dir_all(folder).and_then(|()| {
            let set = Self { folder: folder.into(), _lock: byname_fs::lock_folder(folder) };
            set.settle().and_then(|()| sync_folder(&folder.join(".."))).map(|()| set)
        });
        opened.map_err(|error| Failure::writing(folder.display(), &error))
    }

    /// Writes `files`, and removes the files that are named in `old` and not written.
    pub fn replace(self, old: &[String], files: &[NewFile<'_>]) -> Result<()> {
        let added = files.iter().map(|file| &file.name).filter(|name| !old.contains(name));
        let names: Vec<_> = old.iter().chain(added).collect();
        for path in names.iter().map(|name| self.folder.join(name)) {
            if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
                return Err(Failure::new(format!("{} is not a plain file", path.display()))
                    .hint("choose a new folder"));
            }
        }
        let replaced = signals::uninterrupted(|| {
            let switched = self.write(files).and_then(|()| self.switch(old, &names));
            switched.and(self.settle())
        });
        replaced.map_err(|error| Failure::writing(self.folder.display(), &error))
    }

    fn work(&self, name: &str) -> PathBuf {
        self.folder.join(WORK_NAME).join(name)
    }

    fn write(&self, files: &[NewFile<'_>]) -> io::Result<()> {
        fs::create_dir_all(self.work("new"))?;
        for NewFile { name, content, is_private } in files {
            let path = self.work("new").join(name);
            let mut file = byname_fs::create(&path, *is_private)?;
            file.write_all(content).and_then(|()| byname_fs::sync(&file))?;
        }
        sync_folder(&self.work("new"))
    }

    fn switch(&self, old: &[String], names: &[&String]) -> io::Result<()> {
        if let Err(error) = symlink("old", self.work("current")) {
            if !old.is_empty() {
                let cause =
                    "replacing several files at once needs symbolic links; choose a new folder";
                return Err(io::Error::other(format!("{error}; {cause}")));
            }
            // As on FAT. With no old file to lose, one rename after another will do.
            return (names.iter()).try_for_each(|name| {
                fs::rename(self.work("new").join(name), self.folder.join(name))
            });
        }
        fs::create_dir(self.work("old"))?;
        for name in old {
            fs::hard_link(self.folder.join(name), self.work("old").join(name))?;
        }
        [&self.work("old"), &self.work(""), &self.folder]
            .into_iter()
            .try_for_each(|it| sync_folder(it))?;
        for name in names {
            self.put_link(&through_current(name), &self.folder.join(name))?;
        }
        sync_folder(&self.folder)?;
        self.put_link(Path::new("new"), &self.work("current"))?;
        sync_folder(&self.work(""))
    }

    fn put_link(&self, pointee: &Path, path: &Path) -> io::Result<()> {
        symlink(pointee, self.work("link")).and_then(|()| fs::rename(self.work("link"), path))
    }

    /// Puts the current files in their links' places, and removes all the others.
    fn settle(&self) -> io::Result<()> {
        if !self.work("").exists() {
            return Ok(());
        }
        for entry in fs::read_dir(&self.folder)?.collect::<io::Result<Vec<_>>>()? {
            let (path, pointee) = (entry.path(), through_current(entry.file_name()));
            if !fs::read_link(&path).is_ok_and(|found| found == pointee) {
                continue;
            }
            if path.try_exists()? {
                fs::rename(self.folder.join(pointee), path)?;
            } else {
                fs::remove_file(path)?;
            }
        }
        sync_folder(&self.folder)?;
        fs::remove_dir_all(self.work("")).and_then(|()| sync_folder(&self.folder))
    }
}

fn through_current(name: impl AsRef<Path>) -> PathBuf {
    Path::new(WORK_NAME).join("current").join(name)
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(not(unix))]
fn symlink(_: impl AsRef<Path>, _: impl AsRef<Path>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
