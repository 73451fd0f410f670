//! Folders and several files, as one streamed zip.
//!
//! Nothing is compressed: that is far slower than the cipher, and the length would tell of the content.

use std::{
    cell::Cell,
    collections::HashMap,
    fs::{self, Metadata},
    io::{self, PipeReader, PipeWriter, Read, Write},
    path::{Path, PathBuf},
    sync::OnceLock,
    thread,
    time::SystemTime,
};

use byname::ObjectKind;
use time::{OffsetDateTime, PrimitiveDateTime};
use walkdir::WalkDir;
use zeroize::Zeroizing;
use zip::{CompressionMethod, ZipWriter, write::FullFileOptions};

use crate::{
    failure::{Failure, Result},
    input::{Input, Inputs, STANDARD_STREAM},
    pipe,
    progress::Progress,
    terminal,
};

/// A file that grows past 4 GiB without Zip64 fails, so this leaves it some room.
const ZIP64_FROM_LEN: u64 = 1 << 31;
/// Info-ZIP's field for a time in UTC. The format's own time has no zone.
const EXTENDED_TIMESTAMP: u16 = 0x5455;

pub struct Archive {
    entries: Vec<Entry>,
    shows_progress: bool,
}

struct Entry {
    /// Within the zip.
    name: String,
    path: PathBuf,
    metadata: Metadata,
}

impl Archive {
    /// Finds all that is under `paths`, and checks that it can be read.
    pub fn list(inputs: &Inputs, paths: &[PathBuf], may_hold_keys: bool) -> Result<Self> {
        let (mut entries, mut tops) = (Vec::new(), HashMap::new());
        for path in paths {
            if path == STANDARD_STREAM {
                return Err(Failure::usage("standard input cannot go into a zip with other files"));
            }
            let root =
                path.canonicalize().map_err(|error| Failure::reading(path.display(), &error))?;
            let top = Path::new(path.file_name().or(root.file_name()).unwrap_or_default());
            match tops.insert(top.to_owned(), (path, root.clone())) {
                Some((_, same)) if same == root => {}
                Some((other, _)) => {
                    let (other, path) = (other.display(), path.display());
                    return Err(Failure::new(format!(
                        "{other} and {path} would have one name in the zip"
                    ))
                    .hint("give a folder that holds both"));
                }
                None => list_tree(inputs, path, &root, top, may_hold_keys, &mut entries)?,
            }
        }
        let mut folded = HashMap::new();
        for Entry { name, .. } in &entries {
            if let Some(other) = folded.insert(name.to_lowercase(), name) {
                terminal::warn(format_args!(
                    "{other} and {name} are one name on Windows and macOS"
                ));
            }
        }
        Ok(Self { entries, shows_progress: inputs.shows_progress })
    }

    pub fn file_count(&self) -> usize {
        self.entries.iter().filter(|entry| entry.metadata.is_file()).count()
    }

    /// Gives `consume` the zip as it is made. If a file fails, so does the reader, which never just ends.
    pub fn stream<T>(&self, consume: impl FnOnce(Zip<'_>) -> Result<T>) -> Result<T> {
        let failed = |error| Failure::new(format!("cannot start the zip: {error}"));
        let ((reader, mut writer), failure) = (io::pipe().map_err(failed)?, OnceLock::new());
        pipe::enlarge(&writer);
        thread::scope(|scope| {
            let failure = &failure;
            let write = move || {
                if let Err(cause) = self.write(&mut writer) {
                    failure.get_or_init(|| cause);
                }
            };
            thread::Builder::new().spawn_scoped(scope, write).map_err(failed)?;
            consume(Zip { reader, failure })
        })
        .map_err(|own| failure.into_inner().unwrap_or(own))
    }

    fn write(&self, pipe: &mut PipeWriter) -> Result<()> {
        let failed = |error: io::Error| Failure::writing("the zip", &error);
        let files = self.entries.iter().filter(|entry| entry.metadata.is_file());
        let total = files.map(|entry| entry.metadata.len()).sum();
        let mut progress = self.shows_progress.then(|| Progress::of_bytes(Some(total)));
        let is_broken = Cell::new(false);
        let mut zip = ZipWriter::new_stream(Sink { pipe, is_broken: &is_broken });
        let mut buffer = Zeroizing::new(vec![0; 256 * 1024]);
        for Entry { name, path, metadata } in &self.entries {
            let options = options(metadata).map_err(failed)?;
            if metadata.is_dir() {
                zip.add_directory(name, options).map_err(|it| failed(it.into()))?;
                continue;
            }
            let mut file = Inputs::default().open(path)?;
            // Someone who can write to the folder may have put a link here since.
            if !file.is(metadata) {
                return Err(Failure::new(format!("{} was replaced meanwhile", path.display())));
            }
            zip.start_file(name, options).map_err(|it| failed(it.into()))?;
            while let len @ 1.. = file.read_some(&mut buffer)? {
                zip.write_all(&buffer[..len]).map_err(failed)?;
                if is_broken.get() {
                    return Ok(());
                }
                if let Some(progress) = &mut progress {
                    progress.advance(len);
                }
            }
        }
        zip.finish().map(drop).map_err(|it| failed(it.into()))
    }
}

/// Never fails, or the zip library would print to standard error. The pipe breaks only when its reader has a
/// failure of its own to report.
struct Sink<'a> {
    pipe: &'a mut PipeWriter,
    is_broken: &'a Cell<bool>,
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_broken.set(self.is_broken.get() || self.pipe.write_all(bytes).is_err());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Zip<'a> {
    reader: PipeReader,
    failure: &'a OnceLock<Failure>,
}

impl Read for Zip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        self.failure.get().map_or(Ok(len), |_| Err(io::ErrorKind::UnexpectedEof.into()))
    }
}

/// `root` is where `path` really is, and `top` is its name in the zip.
fn list_tree(
    inputs: &Inputs,
    path: &Path,
    root: &Path,
    top: &Path,
    may_hold_keys: bool,
    entries: &mut Vec<Entry>,
) -> Result<()> {
    for found in WalkDir::new(path).sort_by_file_name() {
        let found = found.map_err(|error| {
            let place = error.path().unwrap_or(path).display().to_string();
            Failure::reading(place, &error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
        })?;
        let (place, is_named) = (found.path(), found.depth() == 0);
        let leave_out =
            |what| terminal::warn(format_args!("left out {}, which is {what}", place.display()));
        let target = match (is_named, found.path_is_symlink()) {
            (true, _) => Some(root.into()),
            (false, true) => {
                place.canonicalize().ok().filter(|it| it.starts_with(root) && it.is_file())
            }
            (false, false) => Some(place.into()),
        };
        let Some(target) = target else {
            leave_out("a link, and not to a file in the folder");
            continue;
        };
        let metadata = fs::symlink_metadata(target)
            .map_err(|error| Failure::reading(place.display(), &error))?;
        if metadata.is_file() {
            let mut file = inputs.open(place)?;
            if !(is_named || may_hold_keys) {
                check_not_secret(&mut file)?;
            }
        } else if !metadata.is_dir() {
            if is_named {
                return Err(Failure::new(format!(
                    "{} is not a plain file or a folder",
                    place.display()
                )));
            }
            leave_out("a pipe, a socket or a device");
            continue;
        }
        let name = name_in_zip(top.iter().chain(place.strip_prefix(path).unwrap_or(place)));
        match name {
            Some(name) if name.is_empty() => {}
            Some(name) => entries.push(Entry { name, path: place.into(), metadata }),
            None => {
                return Err(Failure::new(format!(
                    "a zip cannot hold the name of {}",
                    place.display()
                ))
                .hint("rename it: the name must be UTF-8, with no backslash"));
            }
        }
    }
    Ok(())
}

/// A key often lies in the folder that its holder works in.
fn check_not_secret(file: &mut Input) -> Result<()> {
    let start = file.read_up_to(4096)?;
    // Secrets are saved as text, and any binary file might start like one.
    let kind = ObjectKind::find(&start).filter(|_| !(0x80..0xc0).contains(&start[0]));
    let Some(kind @ (ObjectKind::Key | ObjectKind::Authority | ObjectKind::Share)) = kind else {
        return Ok(());
    };
    Err(Failure::new(format!("{} is {kind}, which the recipients would get", file.name))
        .hint("move it out of the folder, or add --include-keys"))
}

/// Windows reads a backslash as a separator, so such a name could lead out of the folder.
fn name_in_zip<'a>(parts: impl Iterator<Item = &'a std::ffi::OsStr>) -> Option<String> {
    let parts = parts.map(|part| part.to_str().filter(|it| !it.contains('\\')));
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

fn options(metadata: &Metadata) -> io::Result<FullFileOptions<'static, 'static>> {
    let mut options = FullFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .large_file(metadata.len() >= ZIP64_FROM_LEN);
    #[cfg(unix)]
    {
        options = options.unix_permissions(std::os::unix::fs::MetadataExt::mode(metadata));
    }
    let seconds =
        metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    let seconds = u32::try_from(seconds).unwrap_or(u32::MAX);
    options.add_extra_field(
        EXTENDED_TIMESTAMP,
        [&[1], &seconds.to_le_bytes()[..]].concat(),
        false,
    )?;
    let time = OffsetDateTime::UNIX_EPOCH + time::Duration::seconds(seconds.into());
    Ok(options.last_modified_time(
        PrimitiveDateTime::new(time.date(), time.time()).try_into().unwrap_or_default(),
    ))
}
