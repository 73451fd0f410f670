//! From a file as it was saved, binary or armored, to age's bytes.

use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::{
    mem,
    sync::atomic::{AtomicBool, Ordering},
};

use encoding_rs::{Encoding, UTF_8};

use super::armor;
use crate::{
    ObjectKind, Result,
    encoding::{
        charset,
        detect::{AGE_VERSION_PREFIX, mangled},
        pasted::Finder,
    },
};

/// Tells whether a [pasted](super::HeaderReader::pasted) file has text around its armor. Nothing protects
/// such text.
#[derive(Clone, Debug, Default)]
pub struct TextAround(Arc<AtomicBool>);

impl TextAround {
    /// Ask after decrypting, because the text may follow the armor.
    pub fn is_found(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) enum Decoder {
    /// The start of a file whose form is not known yet.
    Undecided {
        start: Vec<u8>,
        is_pasted: bool,
    },
    Binary,
    Armored(Box<Armored>),
}

pub(super) struct Armored {
    encoding: &'static Encoding,
    /// Input that is not decoded yet, since a unit of UTF-16 has two bytes.
    held: Vec<u8>,
    /// Only pasted text has one.
    finder: Option<Finder>,
    pub(super) text_around: TextAround,
    strict: armor::Decoder,
}

impl Decoder {
    pub(super) fn new(is_pasted: bool) -> Self {
        Self::Undecided { start: Vec::new(), is_pasted }
    }

    pub(super) fn update(&mut self, input: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Undecided { start, .. } => {
                start.extend(input);
                if is_binary(start) || start.len() >= ObjectKind::DETECT_LEN {
                    self.decide(bytes)?;
                }
            }
            Self::Binary => bytes.extend(input),
            Self::Armored(armored) => {
                armored.held.extend(input);
                armored.decode(armored.held.len() & !1, bytes)?;
            }
        }
        Ok(())
    }

    /// The input has ended. Calling this again changes nothing.
    pub(super) fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        self.decide(bytes)?;
        let Self::Armored(armored) = self else { return Ok(()) };
        armored.decode(armored.held.len(), bytes)?;
        armored.finder.as_ref().map_or_else(|| armored.strict.finish(), Finder::finish)
    }

    fn decide(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        const KIND: ObjectKind = ObjectKind::EncryptedFile;
        let Self::Undecided { start, is_pasted } = self else { return Ok(()) };
        let (start, is_pasted) = (mem::take(start), *is_pasted);
        if is_binary(&start) {
            *self = Self::Binary;
            return self.update(&start, bytes);
        }
        if ObjectKind::find(&start) != Some(KIND) {
            return Err(KIND.not_in(&start));
        }
        let (encoding, rest) = charset::split_mark(&start);
        let text = charset::decode_as(encoding, rest);
        if Finder::survey(&text).kind() != Some(KIND) {
            let how = if encoding == UTF_8 {
                "characters were added before its header"
            } else {
                "it was converted to UTF-16"
            };
            return Err(mangled(KIND, how));
        }
        *self = Self::Armored(Box::new(Armored {
            encoding,
            held: Vec::new(),
            finder: is_pasted.then(|| Finder::new(&text)),
            text_around: TextAround::default(),
            strict: armor::Decoder::default(),
        }));
        self.update(rest, bytes)
    }
}

impl Armored {
    /// A character that is cut in two becomes U+FFFD, which the finder passes over.
    fn decode(&mut self, len: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let text = mem::take(&mut *charset::decode_as(self.encoding, &self.held[..len]));
        self.held.drain(..len);
        let Some(finder) = &mut self.finder else {
            return self.strict.update(text.as_bytes(), bytes);
        };
        finder.update(&text, &mut |base64| self.strict.rewrap(base64, bytes))?;
        self.text_around.0.store(finder.has_text_around(), Ordering::Relaxed);
        if finder.is_in_base64() { Ok(()) } else { self.strict.end_line(bytes) }
    }
}

fn is_binary(start: &[u8]) -> bool {
    start.starts_with(AGE_VERSION_PREFIX.as_bytes())
}
