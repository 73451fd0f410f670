//! `encrypt --batch`: each row's file to that row's name, on every core.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use byname::{Identity, Recipient, text::Printable};

use super::{Encrypt, encryption::Encryption, recipients::RecipientList};
use crate::{
    failure::{Failure, Result},
    file_name::file_stem,
    input::{Inputs, STANDARD_STREAM},
    list::List,
    output::{self, Content, Destination},
    progress::Progress,
    staged::folder_of,
    terminal, workers,
};

/// The limit of most file systems.
const MAX_NAME_LEN: usize = 255;

pub struct Batch<'a> {
    folder: &'a Path,
    force: bool,
    jobs: Vec<Job>,
}

struct Job {
    /// The row's name first, then the backups.
    recipients: Vec<Recipient>,
    /// The row's name, as it is printed.
    name: String,
    input: PathBuf,
    output_name: OsString,
}

impl<'a> Batch<'a> {
    /// Checks every row, and writes nothing.
    pub fn check(
        command: &'a Encrypt,
        inputs: &Inputs,
        mut recipients: RecipientList<'_>,
    ) -> Result<Self> {
        let (Some(path), Some(column), Some(folder)) =
            (&command.batch, &command.file_column, &command.output.output)
        else {
            unreachable!("--batch requires the others")
        };
        if folder == STANDARD_STREAM || folder.is_file() {
            return Err(Failure::usage("with --batch, -o must name a folder"));
        }
        let list = List::read(inputs, path, &command.columns, Some(column))?;
        let (mut jobs, mut base, mut readers) = (Vec::new(), None, HashMap::new());
        let notes = list.for_each(|row| {
            recipients.add(&row)?;
            let (recipients, input) = (recipients.take()?, locate(&row.extra, path, &mut base)?);
            let name = recipients[0].identity().map_or(row.text.clone(), |(_, it)| it.to_string());
            let readers: &mut HashSet<_> = readers.entry(check_readable(&input)?).or_default();
            // A row that is there twice is done once. `--once` would make its names differ.
            if readers.insert(row.identity().map_or(row.text, |it| it.to_string())) {
                let mut output_name = input.file_name().unwrap_or_default().to_owned();
                output_name.push(".age");
                jobs.push(Job { recipients, name, input, output_name });
            }
            Ok(())
        })?;
        notes.mention();
        recipients.finish()?;
        if let Some((file, names)) =
            readers.iter().filter(|(_, it)| it.len() > 1).min_by_key(|it| it.0)
        {
            terminal::warn(format_args!(
                "the list gives {} to {} names",
                file.display(),
                names.len()
            ));
        }

        tell_apart(&mut jobs)?;
        let batch = Self { folder, force: command.output.force, jobs };
        for job in &batch.jobs {
            batch.check_may_write(&folder.join(&job.output_name), |it| readers.contains_key(it))?;
        }
        Ok(batch)
    }

    fn check_may_write(&self, path: &Path, is_input: impl Fn(&Path) -> bool) -> Result<()> {
        let refuse = |why| Failure::new(format!("{} {why}", path.display()));
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(Failure::writing(path.display(), &error)),
            Ok(_) if path.canonicalize().is_ok_and(|it| is_input(&it)) => {
                Err(refuse("is both an input and an output"))
            }
            Ok(_) if !self.force => {
                Err(refuse("already exists")
                    .hint("add --force to replace existing encrypted files"))
            }
            // The user did not choose this name, so even --force must not cost a key or a plain file.
            Ok(found) if found.is_file() && output::is_encrypted_to_names(path)? => Ok(()),
            Ok(_) => Err(refuse(
                "already exists, and --force replaces only files that are encrypted to names",
            )),
        }
    }

    pub fn run(&self, encryption: &Encryption) -> Result<()> {
        let (folder, count) = (self.folder, self.jobs.len());
        let failed = |error| Failure::writing(folder.display(), &error);
        fs::create_dir_all(folder).map_err(failed)?;
        let progress = Mutex::new(Progress::of(count, "files"));
        let (next, unstamped) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let encrypt = |job: &Job| -> Result<()> {
            let input = Inputs::default().open(&job.input)?;
            let output =
                Destination::new(Some(&folder.join(&job.output_name)), Content::Text, self.force)?
                    .open()?;
            let signature =
                encryption.write(&job.recipients, &input.name.clone(), input, output)?;
            unstamped.fetch_add(
                signature.is_some_and(|it| it.stamp().is_none()).into(),
                Ordering::Relaxed,
            );
            progress.lock().unwrap_or_else(PoisonError::into_inner).advance(1);
            Ok(())
        };
        let outcome = workers::on_every_core(workers::PER_CORE_FOR_DISK, || {
            while let Some(job) = self.jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                encrypt(job).inspect_err(|_| next.store(count, Ordering::Relaxed))?;
            }
            Ok(())
        });
        drop(progress);
        outcome.map_err(|it| {
            it.hint("some files may be written already; add --force when you run the command again")
        })?;
        byname_fs::sync_folder(folder).map_err(failed)?;

        let signed =
            encryption.sender.as_ref().map(|it| format!(", signed as {}", it.key.identity()));
        terminal::note(format_args!(
            "files encrypted into {}: {count}{}",
            folder.display(),
            signed.unwrap_or_default()
        ));
        if let (true, unstamped @ 1..) = (encryption.has_stamper(), unstamped.into_inner()) {
            terminal::warn(format_args!("files that are not stamped: {unstamped}"));
        }
        let line = |job: &Job| {
            format!(
                "{}\t{}",
                Printable(folder.join(&job.output_name).display()),
                Printable(&job.name)
            )
        };
        output::print(self.jobs.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// Relative paths start from the list's folder or from the current one. The first of them sets `base` for all,
/// so that a missing file is never taken from the other place.
fn locate<'a>(cell: &str, list: &'a Path, base: &mut Option<&'a Path>) -> Result<PathBuf> {
    if cell.is_empty() {
        return Err(Failure::new("this row has no file"));
    }
    if base.is_none() && Path::new(cell).is_relative() {
        let places = [Path::new("."), folder_of(list)];
        *base = Some(match places.map(|it| it.join(cell).canonicalize().ok()) {
            [Some(here), Some(there)] if here != there => {
                return Err(Failure::new(format!("{cell} is both in the current folder and beside the list"))
                    .hint("run the command in the folder that has the files, with the list in it or on standard input"));
            }
            [None, Some(_)] => places[1],
            _ => places[0],
        });
    }
    Ok(base.map_or(cell.into(), |base| base.join(cell)))
}

/// Gives the file's one true path.
fn check_readable(path: &Path) -> Result<PathBuf> {
    let found = path.canonicalize().map_err(|error| {
        let hint =
            path.to_string_lossy().contains('\\').then_some("write / between folders, and not \\");
        hint.into_iter().fold(Failure::reading(path.display(), &error), Failure::hint)
    })?;
    if !found.is_file() {
        return Err(Failure::new(format!("{} is not a plain file", path.display())));
    }
    Inputs::default().open(path).map(|_| found)
}

/// Puts the recipient before each name that several outputs would have, on a system that ignores case too.
fn tell_apart(jobs: &mut [Job]) -> Result<()> {
    let folded = |job: &Job| job.output_name.to_string_lossy().to_lowercase();
    let mut counts = HashMap::<_, usize>::new();
    for job in &*jobs {
        *counts.entry(folded(job)).or_default() += 1;
    }
    let mut inputs = HashMap::new();
    for (number, job) in (1..).zip(jobs) {
        if counts[&folded(job)] > 1 {
            let prefix =
                match job.recipients[0].identity().filter(|_| !job.recipients[0].is_hidden()) {
                    Some((_, name)) => file_stem(&Identity::from_id(&name.id())?),
                    None => format!("{number}"),
                };
            let mut name = OsString::from(prefix + "~");
            name.push(&job.output_name);
            job.output_name = name;
        }
        let (input, output) = (job.input.display(), job.output_name.display());
        if job.output_name.len() > MAX_NAME_LEN {
            return Err(Failure::new(format!("the name {output} is too long for a file")));
        }
        if let Some(other) = inputs.insert(folded(job), job.input.clone()) {
            return Err(Failure::new(format!(
                "{} and {input} would both become {output}",
                other.display()
            ))
            .hint("rename one of the files"));
        }
    }
    Ok(())
}
