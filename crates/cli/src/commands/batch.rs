//! `--batch`: a file for each of many identities, made on every core, each with a safe name.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use byname::{Identity, text::Printable};
use zeroize::Zeroizing;

use crate::{
    failure::{Failure, Result},
    file_name::{digest, file_stem},
    input::{STANDARD_STREAM, start_of},
    output,
    progress::Progress,
    staged::StagedFile,
    terminal, workers,
};

/// How many identities are held at a time, and reported together.
const BLOCK_LEN: usize = 1024;

/// What a batch writes.
pub struct Kind {
    /// In the plural.
    pub name: &'static str,
    pub verb: &'static str,
    pub extension: &'static str,
    /// Whether a file that starts like this is of this kind.
    pub recognises: fn(&[u8]) -> bool,
}

/// Every file is planned first, so that an invalid line is found before any file is written.
pub struct Batch<'a> {
    kind: &'a Kind,
    folder: &'a Path,
    force: bool,
    planned: HashSet<[u8; 16]>,
}

impl<'a> Batch<'a> {
    pub fn new(kind: &'a Kind, folder: Option<&'a Path>, force: bool) -> Result<Self> {
        let folder = folder.filter(|&it| it != Path::new(STANDARD_STREAM));
        let folder = folder
            .ok_or_else(|| Failure::usage("--batch writes files, so -o must name a folder"))?;
        Ok(Self { kind, folder, force, planned: HashSet::new() })
    }

    pub fn plan(&mut self, identity: &Identity) -> Result<()> {
        if !self.planned.insert(digest(identity)) {
            return Ok(());
        }
        let (path, name) = (self.path_for(identity), self.kind.name);
        match path.symlink_metadata() {
            Ok(_) if self.force => {
                // The user did not choose this file name, so even --force replaces only its own kind.
                let start = start_of(&path)?;
                (start.is_empty() || (self.kind.recognises)(&start)).then_some(()).ok_or_else(|| {
                    Failure::new(format!(
                        "{} already exists, and --force replaces only {name} that have no passphrase",
                        path.display()
                    ))
                })
            }
            Ok(_) => Err(Failure::new(format!("{} already exists", path.display()))
                .hint(format_args!("add --force to replace existing {name}"))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Failure::writing(self.folder.display(), &error)),
        }
    }

    /// `list` gives each planned identity again, with whatever else `make` needs for its file.
    pub fn write<T: Sync>(
        mut self,
        list: impl FnOnce(&mut dyn FnMut(Identity, T)) -> Result<()>,
        make: impl Fn(&Identity, &T) -> Result<Zeroizing<Vec<u8>>> + Sync,
    ) -> Result<()> {
        output::create_private_folder(self.folder)?;
        let (mut remaining, Kind { name, verb, .. }) =
            (std::mem::take(&mut self.planned), self.kind);
        let count = remaining.len();
        let (mut progress, mut block) = (Progress::of(count, name), Vec::new());
        // Keep writing files even if their list cannot be printed.
        let (mut written, mut reported) = (Ok(()), Ok(()));
        list(&mut |identity, item| {
            if written.is_ok() && remaining.remove(&digest(&identity)) {
                block.push((self.path_for(&identity), identity, item));
            }
            if block.len() == BLOCK_LEN || (remaining.is_empty() && !block.is_empty()) {
                written = self.write_block(&block, &make);
                if written.is_ok() && reported.is_ok() {
                    reported = progress.suspend(|| output::print(describe(&block)));
                }
                progress.advance(block.len());
                block.clear();
            }
        })?;
        drop(progress);
        written.map_err(|failure| {
            failure.hint(format_args!(
                "some {name} were already written; add --force when you run the command again"
            ))
        })?;
        byname_fs::sync_folder(self.folder)
            .map_err(|error| Failure::writing(self.folder.display(), &error))?;
        terminal::note(format_args!("{name} {verb} into {}: {count}", self.folder.display()));
        reported
    }

    fn path_for(&self, identity: &Identity) -> PathBuf {
        self.folder.join(file_stem(identity) + self.kind.extension)
    }

    fn write_block<T: Sync>(
        &self,
        block: &[(PathBuf, Identity, T)],
        make: &(impl Fn(&Identity, &T) -> Result<Zeroizing<Vec<u8>>> + Sync),
    ) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<()> {
            while let Some((path, identity, item)) = block.get(next.fetch_add(1, Ordering::Relaxed))
            {
                let content = make(identity, item).map_err(|it| it.about(identity))?;
                // No sync for each file: what a crash loses can be made again.
                let written = StagedFile::create(path, true).and_then(|mut staged| {
                    staged.file.write_all(&content)?;
                    staged.commit(self.force)
                });
                written.map_err(|error| Failure::writing(path.display(), &error))?;
            }
            Ok(())
        };
        workers::on_every_core(1, work)
    }
}

fn describe<T>(block: &[(PathBuf, Identity, T)]) -> String {
    let lines = block
        .iter()
        .map(|(path, identity, _)| format!("{}\t{identity}", Printable(path.display())));
    lines.collect::<Vec<_>>().join("\n")
}
