//! Bytes as text: UTF-8, or the UTF-16 that a byte order mark announces.
//!
//! `encoding_rs` reads the mark, and `core` decodes. The crate's own `Decoder` links the tables of
//! every legacy encoding, which would add 120 kB to each WebAssembly module.

use alloc::string::String;
use core::char::REPLACEMENT_CHARACTER;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use zeroize::Zeroizing;

/// The encoding of a file, and its bytes after any byte order mark.
pub(crate) fn split_mark(file: &[u8]) -> (&'static Encoding, &[u8]) {
    Encoding::for_bom(file).map_or((UTF_8, file), |(encoding, len)| (encoding, &file[len..]))
}

/// The text of a file, with U+FFFD for whatever does not decode.
pub(crate) fn decode(file: &[u8]) -> Zeroizing<String> {
    let (encoding, bytes) = split_mark(file);
    decode_as(encoding, bytes)
}

pub(crate) fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Zeroizing<String> {
    // Growing would leave copies of a secret behind.
    let with_room = |len| Zeroizing::new(String::with_capacity(len));
    if encoding == UTF_8 {
        let parts = bytes.utf8_chunks().flat_map(|chunk| {
            [chunk.valid(), if chunk.invalid().is_empty() { "" } else { "\u{fffd}" }]
        });
        let mut text = with_room(parts.clone().map(str::len).sum());
        text.extend(parts);
        return text;
    }
    let unit = if encoding == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
    let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
    let mut text = with_room(3 * units.len());
    text.extend(char::decode_utf16(units).map(|it| it.unwrap_or(REPLACEMENT_CHARACTER)));
    text
}
