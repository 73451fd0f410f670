//! From a file as it was saved, binary or armored in any character encoding, to age's bytes.

use alloc::vec::Vec;

use super::armor;
use crate::{
    ObjectKind, Result,
    encoding::{
        charset::{Charset, utf16_unit},
        detect::{AGE_VERSION_PREFIX, mangled},
    },
};

pub(super) enum Decoder {
    /// The start of a file whose form is not known yet.
    Undecided(Vec<u8>),
    Binary,
    Armored {
        charset: Charset,
        odd_byte: Option<u8>,
        armor: armor::Decoder,
    },
}

impl Decoder {
    pub(super) fn new() -> Self {
        Self::Undecided(Vec::new())
    }

    pub(super) fn update(&mut self, input: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Undecided(start) => {
                start.extend(input);
                if is_binary(start) || start.len() >= ObjectKind::DETECT_LEN {
                    let start = core::mem::take(start);
                    self.decide(&start, bytes)?;
                }
            }
            Self::Binary => bytes.extend(input),
            Self::Armored { charset: Charset::Utf8, armor, .. } => armor.update(input, bytes)?,
            Self::Armored { charset: Charset::Utf16 { big_endian }, odd_byte, armor } => {
                let units = input.iter().filter_map(|&second| match odd_byte.take() {
                    Some(first) => Some(utf16_unit([first, second], *big_endian)),
                    None => odd_byte.replace(second).and(None),
                });
                // Armor is ASCII, so any wider character may become any byte that is not.
                let text: Vec<u8> = units.map(|unit| unit.try_into().unwrap_or(u8::MAX)).collect();
                armor.update(&text, bytes)?;
            }
        }
        Ok(())
    }

    /// The input has ended. Calling this again changes nothing.
    pub(super) fn finish(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        if let Self::Undecided(start) = self {
            let start = core::mem::take(start);
            self.decide(&start, bytes)?;
        }
        if let Self::Armored { odd_byte, armor, .. } = self {
            ensure!(odd_byte.is_none(), InvalidArmor, "the armored file ends in half a character");
            armor.finish()?;
        }
        Ok(())
    }

    fn decide(&mut self, start: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
        const KIND: ObjectKind = ObjectKind::EncryptedFile;
        if is_binary(start) {
            *self = Self::Binary;
            return self.update(start, bytes);
        }
        if ObjectKind::detect(start) != Some(KIND) {
            return Err(KIND.not_in(start));
        }
        let (charset, text) = Charset::detect(start);
        if Charset::decode_lossy(start).trim_start().starts_with(AGE_VERSION_PREFIX) {
            let how = match charset {
                Charset::Utf8 => "characters were added before its header",
                Charset::Utf16 { .. } => "it was converted to UTF-16",
            };
            return Err(mangled(KIND, how));
        }
        *self = Self::Armored { charset, odd_byte: None, armor: armor::Decoder::default() };
        self.update(text, bytes)
    }
}

fn is_binary(start: &[u8]) -> bool {
    start.starts_with(AGE_VERSION_PREFIX.as_bytes())
}
