//! Text that is safe to show.

use core::fmt::{self, Write};

/// Shows a value with each control or invisible character as a JSON `\u` escape, so that it cannot
/// steer a terminal, forge a line of a log or hide part of itself.
///
/// ```
/// assert_eq!(byname::text::Printable("a\x1b[2J").to_string(), r"a\u001b[2J");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Printable<T>(pub T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaper(f), "{}", self.0)
    }
}

struct Escaper<W>(W);

impl<W: Write> Write for Escaper<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for piece in text.split_inclusive(is_invisible) {
            let visible = piece.trim_end_matches(is_invisible);
            self.0.write_str(visible)?;
            for unit in piece.strip_prefix(visible).unwrap_or_default().encode_utf16() {
                write!(self.0, "\\u{unit:04x}")?;
            }
        }
        Ok(())
    }
}

/// Unicode 15.0's categories Cc, Cf, Zl and Zp, and its default-ignorable code points. This set is
/// part of the identity format.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(
        u32::from(character),
        0..=0x1f | 0x7f..=0x9f | 0xad | 0x34f | 0x600..=0x605 | 0x61c | 0x6dd | 0x70f
            | 0x890..=0x891 | 0x8e2 | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
            | 0x200b..=0x200f | 0x2028..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f
            | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x1_10bd | 0x1_10cd | 0x1_3430..=0x1_343f
            | 0x1_bca0..=0x1_bca3 | 0x1_d173..=0x1_d17a | 0xe_0000..=0xe_0fff
    )
}

#[cfg(test)]
mod tests {
    use unicode_general_category::{GeneralCategory as Category, get_general_category};

    #[test]
    fn every_control_and_format_character_is_invisible() {
        let mut others = 0;
        for character in '\0'..=char::MAX {
            match get_general_category(character) {
                Category::Control
                | Category::Format
                | Category::LineSeparator
                | Category::ParagraphSeparator => assert!(super::is_invisible(character)),
                Category::Unassigned => {}
                _ => others += usize::from(super::is_invisible(character)),
            }
        }
        // Unicode's Variation_Selector has 260; Other_Default_Ignorable_Code_Point assigns 7.
        assert_eq!(others, 267);
    }
}
