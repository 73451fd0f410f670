//! `extract --batch`: many keys, on every core, each in a file with a safe name.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use byname::{Identity, ObjectKind, text::Printable};
use zeroize::Zeroizing;

use crate::{
    failure::{Failure, Result},
    file_name::{digest, file_stem},
    input::start_of,
    list::List,
    output,
    progress::Progress,
    staged::StagedFile,
    terminal, workers,
};

/// How many identities are held at a time, and reported together.
const BLOCK_LEN: usize = 1024;

pub struct Batch<'a> {
    /// Makes the text of an identity's key file.
    pub key_file: &'a (dyn Fn(&Identity) -> Result<Zeroizing<String>> + Sync),
    pub folder: &'a Path,
    pub force: bool,
}

impl Batch<'_> {
    /// Reads the list twice, so that an invalid line is found before any key is written. `resolve`
    /// adds the epoch, and checks the time lock and the status.
    pub fn issue(
        &self,
        list: &List,
        mut resolve: impl FnMut(Identity) -> Result<Identity>,
    ) -> Result<()> {
        let mut remaining = HashSet::new();
        let notes = list.for_each(|row| {
            let identity = resolve(row.identity()?)?;
            if remaining.insert(digest(&identity)) {
                self.check_may_write(&self.path_for(&identity))?;
            }
            Ok(())
        })?;
        notes.mention();

        output::create_private_folder(self.folder)?;

        let count = remaining.len();
        let (mut progress, mut block) = (Progress::of(count, "keys"), Vec::new());
        // Keep writing keys even if their list cannot be printed.
        let (mut written, mut reported) = (Ok(()), Ok(()));
        list.for_each(|row| {
            let identity = resolve(row.identity()?)?;
            if written.is_ok() && remaining.remove(&digest(&identity)) {
                block.push((self.path_for(&identity), identity));
            }
            if block.len() == BLOCK_LEN || (remaining.is_empty() && !block.is_empty()) {
                written = self.write_keys(&block);
                if written.is_ok() && reported.is_ok() {
                    reported = progress.suspend(|| output::print(describe(&block)));
                }
                progress.advance(block.len());
                block.clear();
            }
            Ok(())
        })?;
        drop(progress);
        written.map_err(|failure| {
            failure
                .hint("some keys were already written; add --force when you run the command again")
        })?;
        byname_fs::sync_folder(self.folder)
            .map_err(|error| Failure::writing(self.folder.display(), &error))?;
        terminal::note(format_args!("keys issued into {}: {count}", self.folder.display()));
        reported
    }

    fn path_for(&self, identity: &Identity) -> PathBuf {
        self.folder.join(file_stem(identity) + ".key")
    }

    fn check_may_write(&self, path: &Path) -> Result<()> {
        match path.symlink_metadata() {
            Ok(_) if self.force => {
                // The user did not choose this file name, so even --force replaces only a key.
                let start = start_of(path)?;
                if start.is_empty() || ObjectKind::detect(&start) == Some(ObjectKind::Key) {
                    return Ok(());
                }
                Err(Failure::new(format!(
                    "{} already exists, and --force replaces only identity keys \
                     that have no passphrase",
                    path.display()
                )))
            }
            Ok(_) => Err(Failure::new(format!("{} already exists", path.display()))
                .hint("add --force to replace existing keys")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Failure::writing(self.folder.display(), &error)),
        }
    }

    fn write_keys(&self, block: &[(PathBuf, Identity)]) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || -> Result<()> {
            while let Some((path, identity)) = block.get(next.fetch_add(1, Ordering::Relaxed)) {
                let key = (self.key_file)(identity)?;
                // No sync for each file: a key that a crash loses can be issued again.
                let written = StagedFile::create(path, true).and_then(|mut staged| {
                    staged.file.write_all(key.as_bytes())?;
                    staged.commit(self.force)
                });
                written.map_err(|error| Failure::writing(path.display(), &error))?;
            }
            Ok(())
        };
        workers::on_every_core(1, work)
    }
}

fn describe(block: &[(PathBuf, Identity)]) -> String {
    let lines =
        block.iter().map(|(path, identity)| format!("{}\t{identity}", Printable(path.display())));
    lines.collect::<Vec<_>>().join("\n")
}
