//! Where a command's result goes, and what it may replace.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use byname::{ObjectKind, Passphrase};
use byname_fs::{sync, sync_folder};
use same_file::Handle;

use crate::{
    failure::{Failure, Result},
    input::{Input, Inputs, STANDARD_STREAM, start_of},
    pipe,
    staged::{StagedFile, folder_of},
    terminal::TextOnly,
};

const STDOUT: &str = "standard output";

#[derive(clap::Args)]
pub struct OutputArgs {
    /// File to write; nothing is written or replaced unless the command succeeds [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,

    /// Let -o overwrite a key, an authority or a write-protected file, and overwrite a file when standard input is empty
    #[arg(long)]
    pub force: bool,
}

impl OutputArgs {
    /// `--json` takes standard output.
    pub fn check_leaves_stdout(&self) -> Result<()> {
        let is_stdout = |path: &PathBuf| {
            path == STANDARD_STREAM
                || (names_a_descriptor(path)
                    && Handle::from_path(path).ok() == Handle::stdout().ok())
        };
        if self.output.as_ref().is_none_or(is_stdout) {
            return Err(Failure::usage(
                "--json prints to standard output, so the content needs -o FILE",
            ));
        }
        Ok(())
    }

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
    force: bool,
}

enum Place {
    Stdout,
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream(PathBuf),
    File(PathBuf),
}

impl Destination {
    pub fn stdout() -> Self {
        Self { place: Place::Stdout, content: Content::Text, force: false }
    }

    pub fn new(path: Option<&Path>, content: Content, force: bool) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new(STANDARD_STREAM)) else {
            return Ok(Self { place: Place::Stdout, content, force });
        };
        let place = match fs::metadata(path) {
            Ok(found) if found.is_dir() => {
                return Err(Failure::writing(path.display(), &io::ErrorKind::IsADirectory.into()));
            }
            Ok(found) if !found.is_file() || names_a_descriptor(path) => {
                Place::Stream(path.to_owned())
            }
            // Windows has no metadata for a device.
            Err(_) if cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul") => {
                Place::Stream(path.to_owned())
            }
            found => {
                if found.is_ok() && !force {
                    check_replaceable(path, content)?;
                }
                Place::File(path.to_owned())
            }
        };
        Ok(Self { place, content, force })
    }

    /// The command's inputs, which refuse to open this output file.
    pub fn inputs(&self) -> Inputs {
        let output = match &self.place {
            Place::Stdout => STANDARD_STREAM.into(),
            Place::Stream(path) | Place::File(path) => path.clone(),
        };
        let shares_the_screen = matches!(self.place, Place::Stdout) && io::stdout().is_terminal();
        Inputs::new(output, !shares_the_screen)
    }

    /// A program that fails in a pipeline usually writes nothing, and that must not take a file's place.
    pub fn check_not_emptied_by(&self, input: &mut Input) -> Result<()> {
        let Place::File(path) = &self.place else { return Ok(()) };
        if self.force || !has_content(path) || !input.is_empty_stream()? {
            return Ok(());
        }
        Err(Failure::new(format!(
            "{} is empty, so {} was not replaced",
            input.name,
            path.display()
        ))
        .hint("add --force to replace it anyway"))
    }

    /// After `-o *.pdf`, the output is a document that was meant as an input.
    pub fn check_replaces_no_document(&self) -> Result<()> {
        let Place::File(path) = &self.place else { return Ok(()) };
        if self.force || !has_content(path) || is_encrypted_to_names(path)? {
            return Ok(());
        }
        Err(Failure::new(format!(
            "{} already exists, and is not an encrypted file",
            path.display()
        ))
        .hint("give the output's name after -o, or add --force to replace this file"))
    }

    pub fn open(self) -> Result<Output> {
        let name = match &self.place {
            Place::Stdout => STDOUT.into(),
            Place::Stream(path) | Place::File(path) => path.display().to_string(),
        };
        let failed = |error| Failure::writing(&name, &error);
        let stream = match self.place {
            Place::File(path) => {
                let staged = StagedFile::create(&path, self.content.is_private()).map_err(|error| {
                    let is_denied = error.kind() == io::ErrorKind::PermissionDenied;
                    let hint = (is_denied && path.exists()).then_some(
                        "-o replaces the file with a new one, so its folder must be writable too; to write in place, use > FILE",
                    );
                    hint.into_iter().fold(failed(error), Failure::hint)
                })?;
                let replace = self.force || !self.content.is_key();
                let sink = Sink::Staged { staged, replace };
                return Ok(Output { name, sink, content: self.content });
            }
            // A separate handle bypasses the line buffer in `Stdout`.
            Place::Stdout => Handle::stdout().and_then(|handle| handle.as_file().try_clone()),
            Place::Stream(path) => File::options().write(true).append(path.is_file()).open(path),
        };
        let stream = stream.map_err(failed)?;
        pipe::enlarge(&stream);
        let is_file = stream.metadata().is_ok_and(|found| found.is_file());
        let file = is_file.then(|| stream.try_clone()).transpose().map_err(failed)?;

        let refusal = || Failure::new("refusing to write binary output to the terminal");
        let is_terminal = stream.is_terminal();
        if is_file && matches!(self.content, Content::SecretKey | Content::BinaryKey) {
            // The shell creates the file of `>` with the default permissions.
            byname_fs::keep_to_owner(&stream).map_err(|error| {
                Failure::new(format!("cannot stop others from reading {name}: {error}"))
                    .hint("use -o FILE, which creates a private file")
            })?;
        }
        // Only `Stdout` converts UTF-8 to a console's text.
        let stream: Box<dyn Write + Send> = if cfg!(windows) && is_terminal && name == STDOUT {
            Box::new(io::stdout())
        } else {
            Box::new(stream)
        };
        let sink = match self.content {
            Content::Binary { hint } if is_terminal => return Err(refusal().hint(hint)),
            Content::BinaryKey if is_terminal => return Err(refusal().hint("save it with -o FILE")),
            Content::Plaintext if is_terminal => Box::new(TextOnly::new(stream, "-o FILE")),
            Content::Relayed if is_terminal => Box::new(TextOnly::new(stream, "> FILE")),
            _ => stream,
        };
        Ok(Output { name, sink: Sink::Stream { stream: sink, file }, content: self.content })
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

fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() > 0)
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
    let start = start_of(path)?;
    match ObjectKind::find(&start) {
        Some(
            kind @ (ObjectKind::Key
            | ObjectKind::Authority
            | ObjectKind::Share
            | ObjectKind::CeremonyState
            | ObjectKind::Bundle
            | ObjectKind::PublicParams),
        ) => refuse(&format!("is {kind}")),
        _ if Passphrase::protects(&start) => {
            refuse("is protected by a passphrase, and may be a key")
        }
        _ => Ok(()),
    }
}

pub fn is_encrypted_to_names(path: &Path) -> Result<bool> {
    let start = start_of(path)?;
    Ok(ObjectKind::detect(&start) == Some(ObjectKind::EncryptedFile)
        && !Passphrase::protects(&start))
}

/// An open output. If it is dropped without [`commit`](Self::commit), no file is replaced.
pub struct Output {
    pub name: String,
    sink: Sink,
    content: Content,
}

enum Sink {
    /// `file` is the same stream, if that is a regular file.
    Stream {
        stream: Box<dyn Write + Send>,
        file: Option<File>,
    },
    Staged {
        staged: StagedFile,
        replace: bool,
    },
}

impl Output {
    pub fn writer(&mut self) -> &mut (dyn Write + Send) {
        match &mut self.sink {
            Sink::Stream { stream, .. } => stream,
            Sink::Staged { staged, .. } => &mut staged.file,
        }
    }

    pub fn with(mut self, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let written = self.writer().write_all(bytes.as_ref());
        written.map_err(|error| Failure::writing(&self.name, &error))?;
        Ok(self)
    }

    pub fn commit(self) -> Result<()> {
        self.commit_lasting_if(false).map(drop)
    }

    /// Commits. For a key, or if it `must_last`, this also waits until the result would survive a power
    /// cut. Gives whether it would: of a pipe or a terminal, that is never known.
    pub fn commit_lasting_if(self, must_last: bool) -> Result<bool> {
        let must_last = must_last || self.content.is_key();
        let committed = match self.sink {
            Sink::Stream { mut stream, file } => stream.flush().and_then(|()| {
                file.filter(|_| must_last).map_or(Ok(false), |file| sync(&file).map(|()| true))
            }),
            // Sync before naming: some file systems report a full disk only on sync, and a crash must
            // not leave an empty file under the final name.
            Sink::Staged { staged, replace } => {
                sync(&staged.file).and_then(|()| staged.commit(replace)).and_then(|path| {
                    if must_last { sync_folder(folder_of(&path)).map(|()| true) } else { Ok(false) }
                })
            }
        };
        committed.map_err(|error| Failure::writing(&self.name, &error))
    }
}

/// Creates the folder and its missing parents, for their owner alone.
pub fn create_private_folder(folder: &Path) -> Result<()> {
    let created = byname_fs::create_private_folder(folder);
    created.map_err(|error| Failure::writing(folder.display(), &error))
}
