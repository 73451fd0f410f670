//! Text as users save it, and text that is safe to show them.

pub use crate::printable::Printable;

/// Decodes a text file: UTF-8 or UTF-16, with or without a byte order mark.
///
/// ```
/// assert_eq!(*byname::text::decode(b"\xff\xfek\0i\0m\0")?, "kim");
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn decode(file: &[u8]) -> crate::Result<zeroize::Zeroizing<alloc::string::String>> {
    use crate::encoding::charset::Charset;

    let text = Charset::decode_lossy(file);
    let Some(bad) = text.find([char::REPLACEMENT_CHARACTER, '\0']) else { return Ok(text) };
    let line = text[..bad].matches('\n').count() + 1;
    Err(error!(Malformed, "line {line} is neither UTF-8 nor UTF-16 text; save the file as UTF-8"))
}
