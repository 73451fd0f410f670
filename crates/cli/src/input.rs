//! Opens and reads a command's inputs, and refuses an input that is also the output.

use std::{
    cell::Cell,
    env,
    fs::File,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
};

use byname::ObjectKind;
use same_file::Handle;
use zeroize::Zeroizing;

use crate::{
    failure::{About, Failure, Result},
    pipe,
    progress::Progress,
    terminal,
};

/// Stands for standard input or standard output.
pub const STANDARD_STREAM: &str = "-";

#[derive(Default)]
pub struct Inputs {
    /// What the command is about to write to or to replace. It is not kept open, because Windows does not
    /// replace an open file.
    output: Option<PathBuf>,
    pub shows_progress: bool,
    pub is_reading_again: bool,
    has_taken_stdin: Cell<bool>,
}

impl Inputs {
    pub fn new(output: PathBuf, shows_progress: bool) -> Self {
        Self { output: Some(output), shows_progress, ..Self::default() }
    }

    /// For a running command, whose standard input may carry data.
    pub fn reading_again() -> Self {
        Self { has_taken_stdin: true.into(), is_reading_again: true, ..Self::default() }
    }

    /// Always shows progress. For commands that print only after reading, so never over the bar.
    pub fn with_progress(self) -> Self {
        Self { shows_progress: true, ..self }
    }

    pub fn has_taken_stdin(&self) -> bool {
        self.has_taken_stdin.get()
    }

    pub fn open(&self, path: &Path) -> Result<Input> {
        let is_stdin = path == Path::new(STANDARD_STREAM);
        if is_stdin && self.has_taken_stdin.replace(true) {
            return Err(Failure::usage(
                "standard input can be read only once; give a file name for one of the inputs",
            ));
        }
        let name = name_of(path);
        let failed = |error| Failure::reading(&name, &error);
        // A separate handle bypasses the buffer in `Stdin`, which is never wiped.
        let file = if is_stdin {
            Handle::stdin().and_then(|h| h.as_file().try_clone())
        } else {
            File::open(path)
        };
        let file = file.map_err(failed)?;

        let metadata = file.metadata().ok();
        if metadata.as_ref().is_some_and(std::fs::Metadata::is_dir) {
            return Err(failed(io::ErrorKind::IsADirectory.into()));
        }
        let len = metadata.filter(std::fs::Metadata::is_file).map(|metadata| metadata.len());
        if let Some(output) = len.and_then(|_| self.open_output())
            && output == file.try_clone().and_then(Handle::from_file).map_err(failed)?
        {
            return Err(Failure::new(format!("{name} is both an input and the output"))
                .hint("choose another output file with -o"));
        }
        let is_stream = is_stdin || len.is_none();
        Ok(Input {
            name,
            file,
            len,
            is_stream,
            position: 0,
            peeked: None,
            progress: None,
            has_ended: false,
        })
    }

    fn open_output(&self) -> Option<Handle> {
        match self.output.as_deref()? {
            path if path == Path::new(STANDARD_STREAM) => Handle::stdout().ok(),
            // Opening a pipe only to look at it would block.
            path => path.is_file().then(|| Handle::from_path(path).ok())?,
        }
    }

    /// Opens the command's main input, which may be large and gets a progress bar.
    pub fn open_data(&self, path: &Path) -> Result<Input> {
        let mut input = self.open(path)?;
        pipe::enlarge(&input.file);
        if self.shows_progress && !input.is_typed() {
            input.progress = Some(Progress::of_bytes(input.len));
        }
        Ok(input)
    }

    /// Reads a small file, such as a key or an authority.
    pub fn read_object(&self, path: &Path) -> Result<Zeroizing<Vec<u8>>> {
        let what = "a key, authority or signature file";
        let file = self.open(path)?.read_all(ObjectKind::MAX_TEXT_LEN, what)?;
        let is_public = matches!(
            ObjectKind::find(&file),
            Some(ObjectKind::PublicParams | ObjectKind::Signature)
        );
        (is_public && byname::text::surrounds_armor(&file))
            .then(|| mention_text_around(&name_of(path)));
        Ok(file)
    }

    /// Reads and parses a small file. An error names the file.
    pub fn parse<T>(
        &self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> byname::Result<T>,
    ) -> Result<T> {
        parse(&self.read_object(path)?).about(name_of(path))
    }
}

pub fn mention_text_around(name: &str) {
    terminal::tell(format_args!(
        "{name}: the text around the BEGIN and END lines was ignored; it is not protected, so anyone may have written it"
    ));
}

/// As much of a file as shows what it holds.
pub fn start_of(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    Inputs::default().open(path)?.read_up_to(ObjectKind::DETECT_LEN)
}

/// An empty variable counts as unset.
pub fn path_in_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|it| it == "1")
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_STREAM) {
        "standard input".into()
    } else if path.iter().any(|part| part.len() > 255) || path.as_os_str().len() > 1000 {
        // It may be a secret's content, from a variable.
        "a name that is too long for a file".into()
    } else {
        path.display().to_string()
    }
}

pub struct Input {
    pub name: String,
    file: File,
    len: Option<u64>,
    is_stream: bool,
    position: u64,
    /// A byte that was read ahead.
    peeked: Option<u8>,
    progress: Option<Progress>,
    /// Set at end of file. Reading a terminal again would wait for a second Ctrl-D.
    has_ended: bool,
}

impl Input {
    pub fn is_typed(&self) -> bool {
        self.file.is_terminal()
    }

    pub fn is_regular_file(&self) -> bool {
        self.len.is_some()
    }

    /// Whether this is the file that `metadata` was taken of.
    pub fn is(&self, metadata: &std::fs::Metadata) -> bool {
        #[cfg(unix)]
        let mark = |it: &std::fs::Metadata| {
            use std::os::unix::fs::MetadataExt;
            (it.dev(), it.ino())
        };
        #[cfg(not(unix))]
        let mark = |it: &std::fs::Metadata| it.created().ok();
        self.file.metadata().is_ok_and(|own| mark(&own) == mark(metadata))
    }

    /// Whether this is standard input or a pipe, and holds nothing. Call it before any read.
    pub fn is_empty_stream(&mut self) -> Result<bool> {
        if self.is_stream {
            self.peeked = self.read_up_to(1)?.first().copied();
        }
        Ok(self.is_stream && self.peeked.is_none())
    }

    /// The next `limit` bytes, or all that are left.
    pub fn read_up_to(&mut self, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
        let expected = self.len.and_then(|len| usize::try_from(len).ok()).unwrap_or(0);
        let (mut bytes, mut len) = (Zeroizing::new(vec![0; limit.min(expected.max(4095) + 1)]), 0);
        while len < limit {
            if len == bytes.len() {
                // A new buffer, as growing in place would leave a copy that is not wiped.
                let mut larger = Zeroizing::new(vec![0; limit.min(2 * len)]);
                larger[..len].copy_from_slice(&bytes);
                bytes = larger;
            }
            match self.read_some(&mut bytes[len..])? {
                0 => break,
                count => len += count,
            }
        }
        bytes.truncate(len);
        Ok(bytes)
    }

    /// Reads the rest. Fails if the whole input, with any part read earlier, exceeds `limit` bytes.
    pub fn read_all(&mut self, limit: usize, what: &str) -> Result<Zeroizing<Vec<u8>>> {
        self.check_len(limit, what)?;
        let bytes = self.read_up_to(limit + 1)?;
        self.check_len(limit, what).map(|()| bytes)
    }

    /// Fails once the input is known to exceed `limit` bytes.
    pub fn check_len(&self, limit: usize, what: &str) -> Result<()> {
        if self.len.unwrap_or(0).max(self.position) <= limit as u64 {
            return Ok(());
        }
        let cause = format!("too large: {what} can be at most {} MiB", limit >> 20);
        Err(Failure::new(cause).about(&self.name))
    }

    pub fn for_each_chunk(mut self, mut take: impl FnMut(&[u8])) -> Result<()> {
        let mut buffer = vec![0; 64 * 1024];
        loop {
            match self.read_some(&mut buffer)? {
                0 => return Ok(()),
                len => take(&buffer[..len]),
            }
        }
    }

    pub fn read_some(&mut self, buffer: &mut [u8]) -> Result<usize> {
        loop {
            match self.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map_err(|error| Failure::reading(&self.name, &error)),
            }
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(first) = buffer.first_mut()
            && let Some(byte) = self.peeked.take()
        {
            *first = byte;
            return Ok(1);
        }
        let len = if self.has_ended {
            0
        } else if cfg!(windows) && self.is_typed() {
            // Only `Stdin` converts a console's text to UTF-8.
            io::stdin().read(buffer)?
        } else {
            self.file.read(buffer)?
        };
        self.position += len as u64;
        self.has_ended |= len == 0 && !buffer.is_empty();
        if let Some(progress) = &mut self.progress {
            progress.advance(len);
        }
        Ok(len)
    }
}
