//! age's armor, as a stream: strict PEM (RFC 7468).

use alloc::vec::Vec;

use base64ct::{Base64, Encoding};

use crate::Result;

const BEGIN_LINE: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const END_LINE: &str = "-----END AGE ENCRYPTED FILE-----";
const LINE_LEN: usize = 64;
const LINE_BYTES: usize = 48;

#[derive(Default)]
pub(super) struct Encoder {
    has_begun: bool,
    /// Less than a line.
    held: Vec<u8>,
}

impl Encoder {
    pub(super) fn update(&mut self, bytes: &[u8], text: &mut Vec<u8>) {
        if !core::mem::replace(&mut self.has_begun, true) {
            write_line(BEGIN_LINE, text);
        }
        self.held.extend(bytes);
        let whole_lines = self.held.len() - self.held.len() % LINE_BYTES;
        write_base64(&self.held[..whole_lines], text);
        self.held.drain(..whole_lines);
    }

    pub(super) fn finish(self, text: &mut Vec<u8>) {
        write_base64(&self.held, text);
        write_line(END_LINE, text);
    }
}

fn write_base64(bytes: &[u8], text: &mut Vec<u8>) {
    let mut buffer = [0; LINE_LEN];
    for line in bytes.chunks(LINE_BYTES) {
        write_line(Base64::encode(line, &mut buffer).expect("a line fits its buffer"), text);
    }
}

fn write_line(line: &str, text: &mut Vec<u8>) {
    text.extend(line.as_bytes());
    text.push(b'\n');
}

#[derive(Default)]
pub(super) struct Decoder {
    expects: Expects,
    /// The start of a line that has not ended.
    line: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expects {
    #[default]
    BeginLine,
    DataOrEndLine,
    EndLine,
    WhiteSpace,
}

impl Decoder {
    pub(super) fn update(&mut self, text: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        for mut piece in text.split_inclusive(|&byte| byte == b'\n') {
            if self.expects == Expects::BeginLine && self.line.is_empty() {
                piece = piece.trim_ascii_start();
            }
            if self.expects == Expects::WhiteSpace {
                check_white_space(piece)?;
                continue;
            }
            self.line.extend(piece);
            if self.expects != Expects::BeginLine && self.line.starts_with(END_LINE.as_bytes()) {
                check_white_space(&self.line[END_LINE.len()..])?;
                self.expects = Expects::WhiteSpace;
            } else if piece.ends_with(b"\n") || self.line.len() > LINE_LEN + 1 {
                self.end_line(bytes)?;
            }
        }
        Ok(())
    }

    /// In place of `update`, for the base64 alone of pasted armor, whose lines may have any length.
    pub(super) fn rewrap(&mut self, mut base64: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        if self.expects == Expects::BeginLine {
            self.expects = Expects::DataOrEndLine;
        }
        while !base64.is_empty() {
            let part;
            (part, base64) = base64.split_at(base64.len().min(LINE_LEN - self.line.len()));
            self.line.extend(part);
            if self.line.len() == LINE_LEN {
                self.end_line(bytes)?;
            }
        }
        Ok(())
    }

    pub(super) fn end_line(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        if !self.line.is_empty() {
            self.read_line(bytes)?;
        }
        self.line.clear();
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<()> {
        let has_ended = self.expects == Expects::WhiteSpace;
        ensure!(has_ended, InvalidArmor, "the armored file is cut short: it has no END line");
        Ok(())
    }

    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        ensure!(
            !line.is_empty() && line.trim_ascii().len() == line.len(),
            InvalidArmor,
            "the armored file has an empty line, or white space around one, which age forbids"
        );
        if self.expects == Expects::BeginLine {
            let is_begin = line == BEGIN_LINE.as_bytes();
            ensure!(
                is_begin,
                InvalidArmor,
                "an armored file must start with its BEGIN line, alone"
            );
            self.expects = Expects::DataOrEndLine;
            return Ok(());
        }
        ensure!(
            self.expects == Expects::DataOrEndLine && line.len() <= LINE_LEN,
            InvalidArmor,
            "the armored file's lines were changed: all but the last have 64 characters"
        );
        let mut buffer = [0; LINE_BYTES];
        let decoded = Base64::decode(line, &mut buffer)
            .map_err(|_| error!(InvalidArmor, "a line of the armored file is not base64"))?;
        if decoded.len() < LINE_BYTES {
            self.expects = Expects::EndLine;
        }
        bytes.extend(decoded);
        Ok(())
    }
}

fn check_white_space(text: &[u8]) -> Result<()> {
    ensure!(text.trim_ascii().is_empty(), InvalidArmor, "more text follows the armor's END line");
    Ok(())
}
