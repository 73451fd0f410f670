//! Armor and keys as they arrive from a mail, a chat or a CI variable: quoted, indented, fenced,
//! wrapped anew or with no line breaks at all.
//!
//! What is left after cleaning has a checksum or a MAC, so cleaning cannot change what it says.

use alloc::{string::String, vec::Vec};
use core::mem;

use byname_schemes::declassify;
use subtle::{Choice, ConstantTimeEq};

use super::{armor::Armor, bech32::Prefix, object::ObjectKind};
use crate::Result;

/// More than any BEGIN or END line has between its dashes.
const MAX_MARKER_LEN: usize = 40;

/// Anything shorter only mentions a key's prefix.
const MIN_KEY_LEN: usize = 64;

/// Finds the one block of armor in a text, piece by piece.
///
/// Dashes cut the text into fields. A block is three of them: `BEGIN label`, base64, and `END label`.
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Finder {
    /// The label of the block, once it has begun.
    armor: Option<Armor>,
    place: Place,
    /// The start of the current field, unless that is the base64.
    field: String,
    line: Line,
    /// Without line breaks, nothing shows where a comment ends.
    has_lines: bool,
    follows_backslash: bool,
    has_comment: bool,
    has_other_text: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    Base64 { has_begun: bool },
    EndLine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Blank,
    Comment,
    Text,
}

impl Finder {
    /// `start` is the start of the text, which must still be given to [`update`](Self::update).
    pub(crate) fn new(start: &str) -> Self {
        Self {
            armor: None,
            place: Place::Outside,
            field: String::new(),
            line: Line::Blank,
            has_lines: lines(start).nth(1).is_some(),
            follows_backslash: false,
            has_comment: false,
            has_other_text: false,
        }
    }

    /// What reading `text` shows, up to its end or its first fault.
    pub(crate) fn survey(text: &str) -> Self {
        let mut finder = Self::new(text);
        _ = finder.update(text, &mut |_| Ok(()));
        finder
    }

    pub(crate) fn kind(&self) -> Option<ObjectKind> {
        self.armor.map(|armor| armor.kind)
    }

    /// Whether the text so far has more than the block. An authority's files have comments of their own.
    pub(crate) fn has_text_around(&self) -> bool {
        use ObjectKind::{Authority, PublicParams, Share};
        let is_commented = matches!(self.kind(), Some(PublicParams | Authority | Share));
        self.has_other_text || (self.has_comment && !is_commented) || self.has_words_outside()
    }

    /// Gives the base64 in the next piece of the text to `take`.
    pub(crate) fn update(
        &mut self,
        mut text: &str,
        take: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        loop {
            if let (Place::Base64 { has_begun }, false) = (&mut self.place, self.follows_backslash)
            {
                let (base64, rest) = text.split_at(base64_len(text.as_bytes()));
                take(base64.as_bytes())?;
                *has_begun |= !base64.is_empty();
                text = rest;
            }
            let mut rest = text.chars();
            let Some(character) = rest.next() else { return Ok(()) };
            text = rest.as_str();
            self.read(character, take)?;
        }
    }

    pub(crate) fn is_in_base64(&self) -> bool {
        matches!(self.place, Place::Base64 { .. })
    }

    /// The text has ended.
    pub(crate) fn finish(&self) -> Result<()> {
        if self.place == Place::Outside { Ok(()) } else { Err(self.no_end_line()) }
    }

    fn read(&mut self, character: char, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        // A variable or a JSON string spells a line break as \n, and may spell a slash as \/.
        let is_escaped = mem::replace(&mut self.follows_backslash, character == '\\');
        match (character, self.place) {
            ('\n' | '\r', _) => self.line = Line::Blank,
            _ if self.line == Line::Comment || is_padding(character) => {}
            ('\\', _) => {}
            ('n' | 'r' | 't', _) if is_escaped => {}
            ('/', Place::Base64 { .. }) => take(b"/")?,
            ('#', Place::Outside) if self.line == Line::Blank && self.has_lines => {
                (self.line, self.has_comment) = (Line::Comment, true);
            }
            // Editors turn a run of hyphens into dashes.
            ('-' | '\u{2010}'..='\u{2015}' | '\u{2212}', _) => self.end_field()?,
            (_, Place::Base64 { .. }) => return Err(self.no_end_line()),
            _ => {
                self.line = Line::Text;
                self.field.extend((self.field.len() < MAX_MARKER_LEN).then_some(character));
            }
        }
        Ok(())
    }

    fn end_field(&mut self) -> Result<()> {
        let marker = |word| Armor::with_label(self.field.strip_prefix(word)?);
        match self.place {
            Place::Base64 { has_begun: true } => self.place = Place::EndLine,
            _ if self.field.is_empty() => {}
            Place::Outside => match (marker("BEGIN"), self.kind()) {
                (Some(second), Some(first)) => {
                    return Err(error!(
                        InvalidArmor,
                        "the text has two blocks, {first} and then {}; give one at a time",
                        second.kind
                    ));
                }
                (None, _) => self.has_other_text = true,
                (first, None) => {
                    (self.armor, self.place) = (first, Place::Base64 { has_begun: false });
                }
            },
            _ if marker("END").map(|it| it.kind) == self.kind() => self.place = Place::Outside,
            _ => return Err(self.no_end_line()),
        }
        self.field.clear();
        Ok(())
    }

    fn has_words_outside(&self) -> bool {
        self.place == Place::Outside && !self.field.is_empty()
    }

    fn no_end_line(&self) -> crate::Error {
        let kind = self.kind().expect("a block has begun");
        error!(
            InvalidArmor,
            "this is {kind}, but cut short or damaged: its END line is missing, or other text comes before that line"
        )
    }
}

/// The length of the base64 at the start of `text`, which may be a secret. Only the length is revealed.
fn base64_len(text: &[u8]) -> usize {
    let is_base64 = |bytes: &[u8]| {
        // Negative for a byte within the range. A comparison could become a branch.
        let within = |byte: u8, first: u8, last: u8| {
            (i16::from(first) - 1 - i16::from(byte)) & (i16::from(byte) - i16::from(last) - 1)
        };
        let each = bytes.iter().map(|&it| {
            within(it | 0x20, b'a', b'z')
                | within(it, b'/', b'9')
                | within(it, b'+', b'+')
                | within(it, b'=', b'=')
        });
        declassify::verdict(Choice::from(each.fold(-1, |all, one| all & one).to_be_bytes()[0] >> 7))
    };
    // Whole lines first, for speed.
    let len = 64 * text.chunks_exact(64).take_while(|line| is_base64(line)).count();
    len + text[len..].chunks(1).take_while(|byte| is_base64(byte)).count()
}

/// White space, and the marks that quote or fence text. U+FFFD is what is left of a no-break space in a
/// legacy encoding.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || is_among(character, ">|\"'`\u{200b}\u{feff}\u{fffd}")
}

/// `character` may be part of a secret, and a `match` would look it up in a table.
fn is_among(character: char, marks: &str) -> bool {
    let each = marks.chars().map(|mark| u32::from(mark).ct_eq(&character.into()));
    declassify::verdict(each.fold(Choice::from(0), |any, one| any | one))
}

/// The lines that are not blank, without their padding and without code fences.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let is_fence = |line: &str| {
        line.trim_start().bytes().take(3).filter(|&it| is_among(it.into(), "`")).count() == 3
            && !line.contains('-')
    };
    (text.split('\n').flat_map(|it| it.split('\r')).filter(move |line| !is_fence(line)))
        .map(|line| line.trim_matches(is_padding))
        .filter(|line| !line.is_empty())
}

/// The lines of a file of keys or recipients, without its comments.
pub(crate) fn entries(text: &str) -> Vec<&str> {
    let is_comment = |line: &str| line.starts_with(|it| is_among(it, "#"));
    let mut all = lines(text);
    let keys = match (all.next(), all.next()) {
        (Some(only), None) => keys_in(only),
        _ => Vec::new(),
    };
    if keys.is_empty() { lines(text).filter(|line| !is_comment(line)).collect() } else { keys }
}

/// The keys in a key file that has lost its line breaks. The search for a prefix ends before the
/// key's secret part.
fn keys_in(line: &str) -> Vec<&str> {
    let words = line.split(|it: char| it.is_whitespace() || is_among(it, "#\\"));
    let keys = words.filter_map(|word| {
        let mut tails = word.char_indices().map(|(start, _)| &word[start..]);
        tails.find(|tail| Prefix::is_any_secret(tail)).filter(|key| key.len() >= MIN_KEY_LEN)
    });
    keys.collect()
}
