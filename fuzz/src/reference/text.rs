//! Character encodings, armor and Bech32.

use base64ct::{Base64, Encoding};
use bech32::{Bech32, ByteIterExt, Fe32, Fe32IterExt, Hrp};
use byname_schemes::hash;

pub const PUBLIC_PARAMS: &str = "BYNAME AUTHORITY PUBLIC KEY";
pub const AUTHORITY: &str = "BYNAME AUTHORITY SECRET KEY";
pub const SHARE: &str = "BYNAME AUTHORITY SHARE";
pub const SIGNATURE: &str = "BYNAME SIGNATURE";
pub const SEALED_MESSAGE: &str = "BYNAME SEALED MESSAGE";

const CHECKSUM_LEN: usize = 4;

/// UTF-8 or UTF-16, without its byte order mark.
pub fn decode(file: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = file.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    };
    let text = match file {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(file).into(),
    };
    text.strip_prefix('\u{feff}').unwrap_or(&text).into()
}

/// The text as it is, and as Windows saves it.
pub fn spellings(text: &[u8]) -> [Vec<u8>; 3] {
    let windows = format!("\u{feff}{}", decode(text).replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.into(), windows.into(), utf16]
}

/// Its lines, without comments and white space.
pub fn essence(file: impl AsRef<[u8]>) -> Vec<String> {
    let text = decode(file.as_ref());
    let lines = text.split(['\n', '\r']).map(|line| {
        line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
            .split_whitespace()
            .collect()
    });
    lines.filter(|line: &String| !line.is_empty() && !line.starts_with('#')).collect()
}

/// Whether `file` has the symbols of `canonical` in one run. Pasting may put text around them, and marks,
/// comments and escaped line breaks between them.
pub fn holds(file: &[u8], canonical: &str) -> bool {
    let symbols = |text: String| {
        let text =
            ["\\n", "\\r", "\\t"].iter().fold(text, |text, escape| text.replace(escape, " "));
        text.replace(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it), "")
    };
    let wanted = symbols(essence(canonical).concat());
    // In a file of one line, a comment hides nothing.
    [essence(file).join("\n"), decode(file)].into_iter().any(|text| symbols(text).contains(&wanted))
}

pub fn pem(label: &str, bytes: &[u8]) -> String {
    let lines: String = bytes.chunks(48).map(|line| Base64::encode_string(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

pub fn unpem(file: &[u8]) -> Vec<u8> {
    let lines = essence(file);
    Base64::decode_vec(&lines[1..lines.len() - 1].concat()).unwrap()
}

pub fn armor(label: &str, object: &[u8]) -> String {
    pem(label, &[object, &hash("byname/v1/checksum", &[object])[..CHECKSUM_LEN]].concat())
}

pub fn dearmor(file: &[u8]) -> Vec<u8> {
    let bytes = unpem(file);
    bytes[..bytes.len() - CHECKSUM_LEN].into()
}

/// In lower case, and of any length.
pub fn bech32(prefix: &str, data: &[u8]) -> String {
    let prefix = Hrp::parse(prefix).unwrap();
    data.iter().copied().bytes_to_fes().with_checksum::<Bech32>(&prefix).chars().collect()
}

/// The data in a file's last line.
pub fn unbech32(file: &[u8]) -> Vec<u8> {
    let line = essence(file).pop().unwrap();
    let symbols = &line[line.rfind('1').unwrap() + 1..line.len() - 6];
    symbols.chars().map(|symbol| Fe32::from_char(symbol).unwrap()).fes_to_bytes().collect()
}
