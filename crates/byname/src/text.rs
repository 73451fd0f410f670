//! Text as users save it, and text that is safe to show them.

#[cfg(feature = "alloc")]
use crate::encoding::{charset, pasted::Finder};
pub use crate::printable::Printable;

/// Decodes a text file: UTF-8, or UTF-16 with a byte order mark.
///
/// ```
/// assert_eq!(*byname::text::decode(b"\xff\xfek\0i\0m\0")?, "kim");
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn decode(file: &[u8]) -> crate::Result<zeroize::Zeroizing<alloc::string::String>> {
    let text = charset::decode(file);
    let Some(bad) = text.find([char::REPLACEMENT_CHARACTER, '\0']) else { return Ok(text) };
    let line = text[..bad].matches('\n').count() + 1;
    Err(error!(Malformed, "line {line} is not UTF-8 text; save the file as UTF-8"))
}

/// Whether a signature, an authority's file or a sealed message was pasted into other text. Their readers
/// pass over such text, and nothing protects it.
///
/// ```
/// let armor = byname::armor_sealed(b"sealed");
/// assert!(!byname::text::surrounds_armor(armor.replace('\n', "\n> ").as_bytes()));
/// assert!(byname::text::surrounds_armor(format!("Dear Kim,\n{armor}").as_bytes()));
/// ```
#[cfg(feature = "alloc")]
pub fn surrounds_armor(file: &[u8]) -> bool {
    let finder = Finder::survey(&charset::decode(file));
    finder.kind().is_some() && finder.has_text_around()
}
