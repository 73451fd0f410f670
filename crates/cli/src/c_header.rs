//! A bundle as a C header.

use byname::{
    PublicParams,
    embedded::{Bundle, sealed_len},
};
use zeroize::Zeroizing;

use crate::failure::Result;

pub const START: &str = "// Written by `byname export`";
const BYTES_PER_LINE: usize = 16;

/// Accepts only a C identifier.
pub fn parse_name(text: &str) -> std::result::Result<String, &'static str> {
    let is_identifier = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_identifier
        .then(|| text.into())
        .ok_or("a C name must start with a letter, and contain only letters, digits and _")
}

/// `name` must have passed [`parse_name`].
pub fn render(
    name: &str,
    bundle: &Bundle<'_>,
    params: &PublicParams,
) -> Result<Zeroizing<Vec<u8>>> {
    let signature = params.signature_scheme();
    let upper = name.to_ascii_uppercase();
    // An identity prints on one line and ends with a brace, so it cannot break out of a C comment.
    let key = bundle.key().map(|key| format!("// key, to be kept secret: {}\n", key.identity()));
    let recipients = bundle.recipients().map(|name| format!("// recipient: {name}\n"));
    let start = format!(
        "{START}, for byname_bundle_load.\n\
         // authority: {} ({}, {})\n\
         {}\n\
         #pragma once\n\n\
         #include <stdint.h>\n\n\
         // The number of bytes that sealing adds to a message.\n\
         #define {upper}_SEALED_OVERHEAD {}\n\
         #define {upper}_SIGNATURE_LEN {}\n\n\
         static const uint8_t {name}[{}] = {{\n",
        params.fingerprint(),
        params.encryption_scheme().name,
        signature.name,
        key.into_iter().chain(recipients).collect::<String>(),
        sealed_len(bundle.public_params(), 0)?,
        signature.output_len,
        bundle.as_bytes().len(),
    );

    // Allocated once: a reallocation would leave unwiped copies of the key.
    let mut text =
        Zeroizing::new(Vec::with_capacity(start.len() + 7 * bundle.as_bytes().len() + 8));
    text.extend(start.bytes());
    for line in bundle.as_bytes().chunks(BYTES_PER_LINE) {
        text.extend(b"   ");
        for byte in line {
            text.extend([b' ', b'0', b'x', hex_digit(byte >> 4), hex_digit(byte & 15), b',']);
        }
        text.push(b'\n');
    }
    text.extend(b"};\n");
    Ok(text)
}

/// Uses no table or branch, as the nibble is secret. Adding 6 carries only for 10 to 15.
fn hex_digit(nibble: u8) -> u8 {
    b'0' + nibble + ((nibble + 6) >> 4) * (b'a' - b'0' - 10)
}
