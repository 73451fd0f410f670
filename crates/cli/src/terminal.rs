//! Terminal output: messages, and plaintext that is safe to show.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use byname::text::Printable;

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Writes one line to standard error. A failure is ignored, as it cannot be reported.
pub fn say(line: impl Display) {
    _ = io::stderr().write_all(format!("{}\n", Printable(line)).as_bytes());
}

/// For what the user must act on or know, and so sees even with `--quiet`.
pub fn tell(message: impl Display) {
    say(format_args!("byname: {message}"));
}

pub fn note(message: impl Display) {
    if !is_quiet() {
        tell(message);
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
