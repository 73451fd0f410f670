//! Where a command's result goes, and what it may replace.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use byname::{ObjectKind, Passphrase};
use same_file::Handle;

use crate::{
    failure::{Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    pipe,
    staged::StagedFile,
    terminal::{self, TextOnly},
};

const STDOUT: &str = "standard output";

#[derive(clap::Args)]
pub struct OutputArgs {
    /// File to write; nothing is written or replaced unless the command succeeds [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,

    /// Let -o overwrite a key file, an authority's file or a write-protected file
    #[arg(long)]
    pub force: bool,
}

impl OutputArgs {
    pub fn destination(&self, content: Content) -> Result<Destination> {
        Destination::new(self.output.as_deref(), content, self.force)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    /// Never written to a terminal. The hint says what to do instead.
    Binary {
        hint: &'static str,
    },
    /// Private, and written to a terminal only if it is text.
    Plaintext,
    /// Like `Plaintext`, for a command that has no `-o`.
    Relayed,
    /// Private, and replaces a file only with `--force`.
    SecretKey,
    /// Like `SecretKey`, but never written to a terminal.
    BinaryKey,
    /// Replaces a file only with `--force`.
    PublicKey,
}

impl Content {
    pub fn ciphertext(armor: bool) -> Self {
        if armor {
            Self::Text
        } else {
            Self::Binary { hint: "save it with -o FILE, or add --armor" }
        }
    }

    fn is_private(self) -> bool {
        matches!(self, Self::Plaintext | Self::SecretKey | Self::BinaryKey)
    }

    fn is_key(self) -> bool {
        matches!(self, Self::SecretKey | Self::BinaryKey | Self::PublicKey)
    }
}

/// An output that has been checked, but not yet touched.
pub struct Destination {
    place: Place,
    content: Content,
}

enum Place {
    Stdout,
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream(PathBuf),
    File {
        path: PathBuf,
        replace: bool,
    },
}

impl Destination {
    pub fn stdout() -> Self {
        Self { place: Place::Stdout, content: Content::Text }
    }

    pub fn new(path: Option<&Path>, content: Content, force: bool) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new(STANDARD_STREAM)) else {
            return Ok(Self { place: Place::Stdout, content });
        };
        let place = match fs::metadata(path) {
            Ok(found) if found.is_dir() => {
                return Err(Failure::writing(path.display(), &io::ErrorKind::IsADirectory.into()));
            }
            Ok(found) if !found.is_file() || names_a_descriptor(path) => {
                Place::Stream(path.to_owned())
            }
            found => {
                if found.is_ok() && !force {
                    check_replaceable(path, content)?;
                }
                Place::File { path: path.to_owned(), replace: force || !content.is_key() }
            }
        };
        Ok(Self { place, content })
    }

    /// The command's inputs, which refuse to open this output file.
    pub fn inputs(&self) -> Inputs {
        let existing = match &self.place {
            Place::Stdout => Handle::stdout().ok(),
            // Opening a pipe only to look at it would block.
            Place::Stream(path) | Place::File { path, .. } => {
                path.is_file().then(|| Handle::from_path(path).ok()).flatten()
            }
        };
        let shares_the_screen = matches!(self.place, Place::Stdout) && io::stdout().is_terminal();
        Inputs::new(existing, !shares_the_screen)
    }

    pub fn open(self) -> Result<Output> {
        let name = match &self.place {
            Place::Stdout => STDOUT.into(),
            Place::Stream(path) | Place::File { path, .. } => path.display().to_string(),
        };
        let failed = |error| Failure::writing(&name, &error);
        let stream = match self.place {
            Place::File { path, replace } => {
                let staged =
                    StagedFile::create(&path, self.content.is_private()).map_err(failed)?;
                return Ok(Output { name, sink: Sink::Staged { staged, replace } });
            }
            // A separate handle bypasses the line buffer in `Stdout`.
            Place::Stdout => Handle::stdout().and_then(|handle| handle.as_file().try_clone()),
            Place::Stream(path) => File::options().write(true).append(path.is_file()).open(path),
        };
        let stream = stream.map_err(failed)?;
        pipe::enlarge(&stream);

        let refusal = || Failure::new("refusing to write binary output to the terminal");
        let sink: Box<dyn Write + Send> = match self.content {
            Content::Binary { hint } if stream.is_terminal() => {
                return Err(refusal().hint(hint));
            }
            Content::BinaryKey if stream.is_terminal() => {
                return Err(refusal().hint("save it with -o FILE"));
            }
            Content::Plaintext if stream.is_terminal() => {
                Box::new(TextOnly::new(stream, "-o FILE"))
            }
            Content::Relayed if stream.is_terminal() => Box::new(TextOnly::new(stream, "> FILE")),
            Content::SecretKey | Content::BinaryKey if is_open_to_others(&stream) => {
                terminal::warn(
                    "other users can read the output file; use -o FILE to create a private file",
                );
                Box::new(stream)
            }
            _ => Box::new(stream),
        };
        Ok(Output { name, sink: Sink::Stream(sink) })
    }

    /// Writes the whole result.
    pub fn write(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.open()?.with(bytes)?.commit()
    }
}

/// Writes `text` and a newline to standard output.
pub fn print(text: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{text}").map_err(|error| Failure::writing(STDOUT, &error))
}

/// Whether `path` names an open descriptor. The shell may have opened its file with `>>`, so the
/// file must not be replaced.
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

fn check_replaceable(path: &Path, content: Content) -> Result<()> {
    let refuse = |reason: &str| {
        Err(Failure::new(format!("{} {reason}", path.display())).hint("add --force to replace it"))
    };
    if content.is_key() {
        return refuse("already exists");
    }
    if fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
        return refuse("is write-protected");
    }
    let start = Inputs::default().open(path)?.read_up_to(ObjectKind::DETECT_LEN)?;
    match ObjectKind::detect(&start) {
        Some(
            kind @ (ObjectKind::Key
            | ObjectKind::Authority
            | ObjectKind::Share
            | ObjectKind::Bundle
            | ObjectKind::PublicParams),
        ) => refuse(&format!("is {kind}")),
        _ if Passphrase::protects(&start) => {
            refuse("is protected by a passphrase, and may be a key")
        }
        _ => Ok(()),
    }
}

fn is_open_to_others(file: &File) -> bool {
    file.metadata().is_ok_and(|found| {
        #[cfg(unix)]
        return found.is_file() && std::os::unix::fs::MetadataExt::mode(&found) & 0o044 != 0;
        #[cfg(not(unix))]
        false
    })
}

/// An open output. If it is dropped without [`commit`](Self::commit), no file is replaced.
pub struct Output {
    pub name: String,
    sink: Sink,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Staged { staged: StagedFile, replace: bool },
}

impl Output {
    pub fn writer(&mut self) -> &mut (dyn Write + Send) {
        match &mut self.sink {
            Sink::Stream(stream) => stream,
            Sink::Staged { staged, .. } => &mut staged.file,
        }
    }

    pub fn with(mut self, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let written = self.writer().write_all(bytes.as_ref());
        written.map_err(|error| Failure::writing(&self.name, &error))?;
        Ok(self)
    }

    pub fn commit(self) -> Result<()> {
        let committed = match self.sink {
            Sink::Stream(mut stream) => stream.flush(),
            // Sync before the rename: some file systems report a full disk only on sync, and a
            // crash must not leave an empty file under the final name.
            Sink::Staged { staged, replace } => {
                staged.file.sync_data().and_then(|()| staged.commit(replace))
            }
        };
        committed.map_err(|error| Failure::writing(&self.name, &error))
    }
}

/// Syncs a committed file's folder, or else standard output, to survive a power cut. Best effort.
pub fn make_lasting(path: Option<&Path>) {
    let file = match path.filter(|&path| path != "-") {
        Some(path) => {
            path.canonicalize().and_then(|path| File::open(path.parent().unwrap_or(&path)))
        }
        None => same_file::Handle::stdout().and_then(|stdout| stdout.as_file().try_clone()),
    };
    _ = file.and_then(|file| file.sync_all());
}

/// Creates the folder and its missing parents, for their owner alone.
pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(folder);
    created.map_err(|error| Failure::writing(folder.display(), &error))
}
