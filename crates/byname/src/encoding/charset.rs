//! The character encodings in which editors and shells save text.

use alloc::string::String;

use zeroize::Zeroizing;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Charset {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Charset {
    /// The encoding of a file, and its bytes after any byte order mark. Without a mark, UTF-16
    /// shows in the zero byte of its first character.
    pub(crate) fn detect(file: &[u8]) -> (Self, &[u8]) {
        match file {
            [0xef, 0xbb, 0xbf, rest @ ..] => (Self::Utf8, rest),
            [0xff, 0xfe, rest @ ..] => (Self::Utf16 { big_endian: false }, rest),
            [0xfe, 0xff, rest @ ..] => (Self::Utf16 { big_endian: true }, rest),
            [1..=255, 0, ..] => (Self::Utf16 { big_endian: false }, file),
            [0, 1..=255, ..] => (Self::Utf16 { big_endian: true }, file),
            _ => (Self::Utf8, file),
        }
    }

    /// The text of a file, with U+FFFD for whatever does not decode.
    pub(crate) fn decode_lossy(file: &[u8]) -> Zeroizing<String> {
        let (charset, bytes) = Self::detect(file);
        // Room for the worst case, since growing would leave copies of a secret behind.
        let is_clean = charset == Self::Utf8 && core::str::from_utf8(bytes).is_ok();
        let capacity = if is_clean { bytes.len() } else { 3 * bytes.len() };
        let mut text = Zeroizing::new(String::with_capacity(capacity));
        match charset {
            Self::Utf8 => {
                for chunk in bytes.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(chunk.invalid().first().map(|_| char::REPLACEMENT_CHARACTER));
                }
            }
            Self::Utf16 { big_endian } => {
                let (pairs, odd_byte) = bytes.as_chunks();
                let units = pairs.iter().map(|&pair| utf16_unit(pair, big_endian));
                text.extend(
                    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)),
                );
                text.extend(odd_byte.first().map(|_| char::REPLACEMENT_CHARACTER));
            }
        }
        text
    }
}

pub(crate) fn utf16_unit(pair: [u8; 2], big_endian: bool) -> u16 {
    if big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
}

/// The lines that are not blank, trimmed. Files that were joined have a byte order mark on a later
/// line.
pub(crate) fn trimmed_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'))
        .filter(|line| !line.is_empty())
}
