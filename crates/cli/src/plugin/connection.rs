//! The commands that an age client and its plugin exchange, each in the form of a stanza.
//!
//! The `age-core` crate cannot serve here: it reads without a bound, and parses a stanza anew for
//! each of its lines. A file chooses how long its stanzas are.

use std::io::{self, BufRead, Read, StdinLock, Take, Write};

use base64ct::{Base64Unpadded, Encoding};
use zeroize::Zeroizing;

/// Of all that a client sends.
const MAX_INPUT_LEN: u64 = 16 << 20;
/// A body is broken into lines of this many characters, and ends with a shorter one.
const LINE_LEN: usize = 64;
/// Growing would leave copies of a key behind.
const USUAL_CAPACITY: usize = 64 * 1024;

pub struct Command {
    pub name: String,
    /// With a space between them.
    pub arguments: Zeroizing<String>,
    pub body: Zeroizing<Vec<u8>>,
}

/// The arguments and the text of an `error` command.
pub struct Refusal(pub String, pub String);

impl Refusal {
    pub fn internal(message: impl Into<String>) -> Self {
        Self("internal".into(), message.into())
    }
}

impl From<byname::Error> for Refusal {
    fn from(error: byname::Error) -> Self {
        Self::internal(error.to_string())
    }
}

/// Reads each recipient or identity, and names the one that is at fault.
pub fn read_each<T>(
    kind: &str,
    texts: &[Zeroizing<String>],
    read: impl Fn(&str) -> byname::Result<T>,
) -> Result<Vec<T>, Refusal> {
    let refuse =
        |index, error: byname::Error| Refusal(format!("{kind} {index}"), error.to_string());
    let texts = texts.iter().enumerate();
    texts.map(|(index, text)| read(text).map_err(|error| refuse(index, error))).collect()
}

pub struct Connection {
    input: Take<StdinLock<'static>>,
    line: Zeroizing<String>,
}

impl Connection {
    pub fn accept() -> Self {
        let line = String::with_capacity(USUAL_CAPACITY).into();
        Self { input: io::stdin().lock().take(MAX_INPUT_LEN), line }
    }

    /// The client's next command of the first phase, or none at its end.
    pub fn next_request(&mut self) -> io::Result<Option<Command>> {
        Ok(Some(self.receive()?).filter(|command| command.name != "done"))
    }

    /// Sends a command of the second phase, and tells whether the client took it.
    pub fn send(&mut self, words: &str, body: &[u8]) -> io::Result<bool> {
        write(words, body)?;
        Ok(self.receive()?.name == "ok")
    }

    pub fn refuse(&mut self, Refusal(arguments, message): &Refusal) -> io::Result<()> {
        self.send(&format!("error {arguments}"), message.as_bytes()).map(drop)
    }

    pub fn finish(self) -> io::Result<()> {
        drop(self);
        write("done", &[])
    }

    fn receive(&mut self) -> io::Result<Command> {
        let malformed = || io::Error::other("the client sent a malformed command");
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
        self.input.read_line(&mut self.line)?;
        self.line.strip_suffix('\n').ok_or_else(|| {
            io::Error::other(match self.input.limit() {
                0 => "a client sends at most 16 MiB",
                _ => "the client hung up",
            })
        })
    }
}

/// How many bytes these take as a command, or as a stanza of a header.
pub fn stanza_len(words: &str, body: &[u8]) -> usize {
    let text_len = Base64Unpadded::encoded_len(body);
    "-> \n".len() + words.len() + text_len + text_len / LINE_LEN + 1
}

fn write(words: &str, body: &[u8]) -> io::Result<()> {
    let (mut output, text) =
        (io::stdout().lock(), Zeroizing::new(Base64Unpadded::encode_string(body)));
    writeln!(output, "-> {words}")?;
    for start in (0..=text.len()).step_by(LINE_LEN) {
        writeln!(output, "{}", &text[start..text.len().min(start + LINE_LEN)])?;
    }
    output.flush()
}
