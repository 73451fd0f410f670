//! Terminal output: messages, and plaintext that is safe to show.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Read, Write},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use byname::text::Printable;
use zeroize::Zeroizing;

const MAX_ANSWER_LEN: usize = 1024;
/// The user's terminal, wherever the standard streams lead.
const KEYBOARD: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };
const SCREEN: &str = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };

static IS_QUIET: AtomicBool = AtomicBool::new(false);
static RELAY: OnceLock<Box<dyn Relay>> = OnceLock::new();

/// The way to the user, for a program whose caller hides its standard error.
pub trait Relay: Send + Sync {
    fn say(&self, line: &str);

    /// For a line that the user can do without.
    fn note(&self, line: &str) {
        self.say(line);
    }

    fn ask(&self, _prompt: &str) -> io::Result<Zeroizing<String>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl Relay for File {
    fn say(&self, line: &str) {
        _ = writeln!(&mut &*self, "{line}");
    }
}

pub fn set_relay(relay: impl Relay + 'static) {
    _ = RELAY.set(Box::new(relay));
}

pub fn screen() -> io::Result<File> {
    File::options().write(true).open(SCREEN)
}

/// Whether a person is likely to see the messages at once.
pub fn is_watched() -> bool {
    io::stderr().is_terminal() || (RELAY.get().is_some() && screen().is_ok())
}

pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Writes one line to standard error. A failure is ignored, as it cannot be reported.
pub fn say(line: impl Display) {
    match RELAY.get() {
        Some(relay) => relay.say(&Printable(line).to_string()),
        None => _ = io::stderr().write_all(format!("{}\n", Printable(line)).as_bytes()),
    }
}

/// Reads one line. The result is empty only if the input has ended.
pub fn ask(prompt: &str, has_taken_stdin: bool) -> io::Result<Zeroizing<String>> {
    if let Some(relay) = RELAY.get() {
        return relay.ask(prompt);
    }
    tell(prompt);
    let input: Box<dyn BufRead> = if has_taken_stdin {
        let cause = "there is no terminal; name the encrypted file, in place of piping it";
        Box::new(BufReader::new(File::open(KEYBOARD).map_err(|_| io::Error::other(cause))?))
    } else {
        Box::new(io::stdin().lock())
    };
    let mut line = Zeroizing::new(String::with_capacity(MAX_ANSWER_LEN));
    input.take(MAX_ANSWER_LEN as u64).read_line(&mut line).map(|_| line)
}

/// For what the user must act on or know, and so sees even with `--quiet`.
pub fn tell(message: impl Display) {
    say(format_args!("byname: {message}"));
}

pub fn note(message: impl Display) {
    match RELAY.get() {
        Some(relay) => relay.note(&format!("byname: {}", Printable(message))),
        None if is_quiet() => {}
        None => tell(message),
    }
}

pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Lets only plain text through, since other bytes can take over a terminal.
pub struct TextOnly<W> {
    terminal: W,
    /// An incomplete UTF-8 character from the end of the last write.
    held: Vec<u8>,
    /// What to add to the command, to get a file instead.
    remedy: &'static str,
}

impl<W> TextOnly<W> {
    pub fn new(terminal: W, remedy: &'static str) -> Self {
        Self { terminal, held: Vec::new(), remedy }
    }

    fn not_text(&self) -> io::Error {
        io::Error::other(format!(
            "a terminal shows only text, and the data is binary; save it with {}",
            self.remedy
        ))
    }
}

impl<W: Write> Write for TextOnly<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend(bytes);
        let whole = match std::str::from_utf8(&self.held) {
            Ok(text) => text.len(),
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            Err(_) => return Err(self.not_text()),
        };
        let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t');
        if String::from_utf8_lossy(&self.held[..whole]).contains(is_unsafe) {
            return Err(self.not_text());
        }
        self.terminal.write_all(&self.held[..whole])?;
        self.held.drain(..whole);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.held.is_empty() { self.terminal.flush() } else { Err(self.not_text()) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::TextOnly;

    #[test]
    fn text_passes_however_it_is_cut() {
        let mut screen = TextOnly::new(Vec::new(), "");
        "é€😀\r\n".bytes().for_each(|byte| screen.write_all(&[byte]).unwrap());
        screen.flush().unwrap();
        assert_eq!(screen.terminal, "é€😀\r\n".as_bytes());
    }

    #[test]
    fn controls_and_broken_characters_do_not() {
        for bytes in [&b"\x1b[2J"[..], b"\0", b"\xc2\x9b", b"\xff", b"\xc3"] {
            let mut screen = TextOnly::new(Vec::new(), "");
            let shown = bytes.chunks(1).try_for_each(|byte| screen.write_all(byte));
            assert!(shown.and_then(|()| screen.flush()).is_err());
            assert!(screen.terminal.is_empty());
        }
    }
}
