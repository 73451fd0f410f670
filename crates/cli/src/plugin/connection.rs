//! The commands that an age client and its plugin exchange, each in the form of a stanza.
//!
//! The `age-core` crate is not used: it reads without a limit, and parses a stanza again for each
//! of its lines. Stanzas come from untrusted files, and can be very long.

use std::{
    fs::File,
    io::{self, Read, Take, Write},
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use base64ct::{Base64Unpadded, Encoding};
use same_file::Handle;
use zeroize::Zeroizing;

use crate::{
    failure::Failure,
    terminal::{self, Relay},
};

/// The limit on a client's total input.
const MAX_INPUT_LEN: u64 = 16 << 20;
/// A body is broken into lines of this many characters, and ends with a shorter one.
const LINE_LEN: usize = 64;
/// Large enough that buffers rarely grow: a reallocation would leave unwiped copies of a key.
const USUAL_CAPACITY: usize = 64 * 1024;

pub struct Command {
    pub name: String,
    /// Separated by spaces.
    pub arguments: Zeroizing<String>,
    pub body: Zeroizing<Vec<u8>>,
}

/// The arguments and the text of an `error` command.
pub struct ErrorReply(pub String, pub String);

impl ErrorReply {
    pub fn internal(message: impl Into<String>) -> Self {
        Self("internal".into(), message.into())
    }

    pub fn of_stanza(file: usize, index: usize, message: String) -> Self {
        Self(format!("stanza {file} {index}"), message)
    }
}

impl From<byname::Error> for ErrorReply {
    fn from(error: byname::Error) -> Self {
        Self::internal(error.to_string())
    }
}

impl From<Failure> for ErrorReply {
    fn from(failure: Failure) -> Self {
        Self::internal(failure.without_flags().into_line())
    }
}

/// Parses each recipient or identity. An error gives the index of the invalid one.
pub fn read_each<T>(
    kind: &str,
    texts: &[Zeroizing<String>],
    read: impl Fn(&str) -> byname::Result<T>,
) -> Result<Vec<T>, ErrorReply> {
    let refuse = |index, error| ErrorReply(format!("{kind} {index}"), format!("{error}"));
    let texts = texts.iter().enumerate();
    texts.map(|(index, text)| read(text).map_err(|error| refuse(index, error))).collect()
}

/// Shared, because a message for the user can come from any part of the work.
#[derive(Clone)]
pub struct Connection(Arc<Mutex<Streams>>);

impl Connection {
    pub fn accept() -> io::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Streams {
            input: Handle::stdin()?.as_file().try_clone()?.take(MAX_INPUT_LEN),
            output: Handle::stdout()?.as_file().try_clone()?,
            buffer: vec![0; USUAL_CAPACITY].into(),
            unread: 0..0,
            line: Vec::with_capacity(USUAL_CAPACITY).into(),
        }))))
    }

    /// The client's next command of the first phase, or `None` when that phase ends.
    pub fn next_request(&self) -> io::Result<Option<Command>> {
        Ok(Some(self.streams().receive()?).filter(|command| command.name != "done"))
    }

    /// Sends a command of the second phase, and returns the body of the answer if that is `ok`.
    pub fn send(&self, words: &str, body: &[u8]) -> io::Result<Option<Zeroizing<Vec<u8>>>> {
        let mut streams = self.streams();
        streams.write(words, body)?;
        streams.receive().map(|answer| (answer.name == "ok").then_some(answer.body))
    }

    pub fn send_error(&self, ErrorReply(arguments, message): &ErrorReply) -> io::Result<()> {
        self.send(&format!("error {arguments}"), message.as_bytes()).map(drop)
    }

    pub fn finish(self) -> io::Result<()> {
        self.streams().write("done", &[])
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Relay for Connection {
    /// sops hides what a plugin sends it, even the link of a login.
    fn say(&self, line: &str) {
        match terminal::screen() {
            Ok(screen) => screen.say(line),
            Err(_) => self.note(line),
        }
    }

    /// age names the plugin itself.
    fn note(&self, line: &str) {
        _ = self.send("msg", line.strip_prefix("byname: ").unwrap_or(line).as_bytes());
    }

    fn ask(&self, prompt: &str) -> io::Result<Zeroizing<String>> {
        let answer = self.send("request-public", prompt.as_bytes())?;
        let answer = answer.ok_or_else(|| io::Error::other("the age client cannot ask for it"))?;
        Ok(str::from_utf8(&answer).map_err(io::Error::other)?.to_owned().into())
    }
}

/// Separate handles, because the buffers in `Stdin` and `Stdout` are never wiped.
struct Streams {
    input: Take<File>,
    output: File,
    buffer: Zeroizing<Vec<u8>>,
    unread: Range<usize>,
    line: Zeroizing<Vec<u8>>,
}

impl Streams {
    fn receive(&mut self) -> io::Result<Command> {
        let words = self.read_line()?.strip_prefix("-> ").ok_or_else(malformed)?;
        let (name, arguments) = words.split_once(' ').unwrap_or((words, ""));
        let (name, arguments) = (name.to_owned(), arguments.to_owned().into());

        let (mut body, mut buffer) =
            (Zeroizing::new(Vec::new()), Zeroizing::new([0; LINE_LEN / 4 * 3]));
        loop {
            let line = self.read_line()?;
            body.extend(Base64Unpadded::decode(line, &mut *buffer).map_err(|_| malformed())?);
            if line.len() < LINE_LEN {
                return Ok(Command { name, arguments, body });
            }
        }
    }

    fn read_line(&mut self) -> io::Result<&str> {
        self.line.clear();
        loop {
            if self.unread.is_empty() {
                self.unread = 0..self.input.read(&mut self.buffer)?;
            }
            let unread = &self.buffer[self.unread.clone()];
            let Some(piece) = unread.split_inclusive(|&byte| byte == b'\n').next() else {
                return Err(io::Error::other(match self.input.limit() {
                    0 => "the age client sent too much: the plugin reads at most 16 MiB",
                    _ => "the age client closed the connection",
                }));
            };
            self.unread.start += piece.len();
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                return str::from_utf8(&self.line[..self.line.len() - 1]).map_err(|_| malformed());
            }
        }
    }

    fn write(&mut self, words: &str, body: &[u8]) -> io::Result<()> {
        let text = Zeroizing::new(Base64Unpadded::encode_string(body));
        let mut command = Zeroizing::new(Vec::with_capacity(stanza_len(words, body)));
        writeln!(command, "-> {words}")?;
        for start in (0..=text.len()).step_by(LINE_LEN) {
            writeln!(command, "{}", &text[start..text.len().min(start + LINE_LEN)])?;
        }
        self.output.write_all(&command)
    }
}

/// The encoded length of a command, or of a header's stanza.
pub fn stanza_len(words: &str, body: &[u8]) -> usize {
    let text_len = Base64Unpadded::encoded_len(body);
    "-> \n".len() + words.len() + text_len + text_len / LINE_LEN + 1
}

fn malformed() -> io::Error {
    io::Error::other("the age client sent a malformed command")
}
