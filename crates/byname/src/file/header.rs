//! The header of an age file: a version line, stanzas and a MAC.

use alloc::{format, vec::Vec};

use byname_schemes::declassify;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::{
    FileKey, RecipientInfo, Stanza, byname_stanza,
    file_key::derive_key,
    stanza::{self, LINE_LEN},
};
use crate::{
    Keys, ObjectKind, Result,
    encoding::detect::{AGE_VERSION_PREFIX, mangled},
};

const MAX_LEN: usize = 2 * 1024 * 1024;
pub(super) const MAX_STANZAS: usize = 1024;

/// The MAC covers the header up to the end of this mark.
const END_MARK: &[u8] = b"---";
/// What follows the mark: a space, the MAC and a line feed.
const MAC_TEXT_LEN: usize = 45;

/// Lists a file's recipients. The header is not authenticated until the file is unlocked.
#[derive(Debug)]
pub struct Header {
    pub(super) stanzas: Vec<Stanza>,
    recipients: Vec<RecipientInfo>,
    is_signed: bool,
    pub(super) text: Vec<u8>,
    mac: [u8; 32],
}

impl Header {
    /// The most hidden recipients times keys that a reader tries. Each trial costs a decryption.
    pub const MAX_GUESSES: usize = 32_768;

    /// For an age plugin, which is given only a file's stanzas. Such a header finds the file key, and
    /// authenticates nothing.
    pub fn of_stanzas(stanzas: Vec<Stanza>) -> Result<Self> {
        let recipients = RecipientInfo::of_unsigned(&stanzas)?;
        Ok(Self { stanzas, recipients, is_signed: false, text: Vec::new(), mac: [0; 32] })
    }

    /// The recipients, in the file's order.
    pub fn recipients(&self) -> &[RecipientInfo] {
        &self.recipients
    }

    /// Whether the file is [signed](crate::encrypt_signed). Only a recipient can see by whom.
    pub fn is_signed(&self) -> bool {
        self.is_signed
    }

    /// Recovers the file's key with the matching key from `keys`. The error says what was given and
    /// what is needed.
    pub fn file_key<'k>(&self, keys: impl Into<Keys<'k>>) -> Result<FileKey> {
        keys.into().find_file_key(&self.stanzas, &self.recipients)
    }

    pub(super) fn authenticate(&self, file_key: &FileKey) -> Result<()> {
        let authenticated = &self.text[..self.text.len() - MAC_TEXT_LEN];
        let holds = declassify::verdict(mac(file_key, authenticated).ct_eq(&self.mac));
        ensure!(holds, HeaderChanged, "the file's header was changed: its MAC fails");
        Ok(())
    }
}

fn mac(file_key: &FileKey, authenticated: &[u8]) -> [u8; 32] {
    let key = derive_key(file_key.expose_secret(), &[], "header");
    let hmac = Hmac::<Sha256>::new_from_slice(&*key).expect("HMAC takes any length");
    hmac.chain_update(authenticated).finalize().into_bytes().into()
}

pub(super) fn write(stanzas: &[Stanza], is_signed: bool, file_key: &FileKey) -> Result<Vec<u8>> {
    let mut header = format!("{AGE_VERSION_PREFIX}v1\n").into_bytes();
    for stanza in stanzas.iter().chain(&is_signed.then(byname_stanza::signed_mark)) {
        stanza.write(&mut header);
    }
    header.extend(END_MARK);
    let mac = stanza::encode(&mac(file_key, &header));
    header.extend(format!(" {mac}\n").bytes());
    check_len(header.len())?;
    Ok(header)
}

pub(super) fn check_stanza_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_STANZAS, TooLarge, "a file has at most {MAX_STANZAS} recipients");
    Ok(())
}

fn check_len(len: usize) -> Result<()> {
    ensure!(
        len <= MAX_LEN,
        TooLarge,
        "a file's header, with all its recipients, has at most 2 MiB"
    );
    Ok(())
}

/// Reads a header line by line, as its bytes arrive.
#[derive(Default)]
pub(super) struct Parser {
    text: Vec<u8>,
    line_start: usize,
    stanzas: Vec<Stanza>,
    /// A stanza whose body has not ended.
    open_stanza: Option<Stanza>,
}

impl Parser {
    /// Takes bytes off the front of `input`, up to the end of the header.
    pub(super) fn update(&mut self, input: &mut &[u8]) -> Result<Option<Header>> {
        for piece in input.split_inclusive(|&byte| byte == b'\n') {
            *input = &input[piece.len()..];
            check_len(self.text.len() + piece.len())?;
            self.text.extend(piece);
            if piece.ends_with(b"\n") {
                if let Some(mac) = self.read_line()? {
                    return self.finish(mac).map(Some);
                }
                self.line_start = self.text.len();
            }
        }
        Ok(None)
    }

    /// Returns the MAC if this was the last line.
    fn read_line(&mut self) -> Result<Option<[u8; 32]>> {
        let line = &self.text[self.line_start..self.text.len() - 1];
        if self.line_start == 0 {
            check_version(line)?;
        } else if let Some(mut stanza) = self.open_stanza.take() {
            let bytes = (line.len() <= LINE_LEN).then(|| stanza::decode(line)).flatten();
            stanza.body.extend(
                bytes.ok_or_else(|| error!(InvalidHeader, "a stanza has a malformed body"))?,
            );
            if line.len() == LINE_LEN {
                self.open_stanza = Some(stanza);
            } else {
                self.stanzas.push(stanza);
            }
        } else if let Some(words) = line.strip_prefix(b"-> ") {
            // One more may be the mark of a signed file.
            check_stanza_count(self.stanzas.len())?;
            self.open_stanza = Some(Stanza::from_first_line(words)?);
        } else {
            let mac = line.strip_prefix(b"--- ").and_then(stanza::decode_array);
            let neither =
                || error!(InvalidHeader, "a line of the header is neither stanza nor MAC");
            return mac.map(Some).ok_or_else(neither);
        }
        Ok(None)
    }

    fn finish(&mut self, mac: [u8; 32]) -> Result<Header> {
        let Self { text, mut stanzas, .. } = core::mem::take(self);
        let is_signed = stanzas.pop_if(|last| *last == byname_stanza::signed_mark()).is_some();
        ensure!(!stanzas.is_empty(), InvalidHeader, "the file has no recipients");
        check_stanza_count(stanzas.len())?;
        let recipients = RecipientInfo::of_each(&stanzas)?;
        let is_protected = recipients == [RecipientInfo::Passphrase];
        ensure!(!(is_signed && is_protected), InvalidHeader, "a signed file has no passphrase");
        Ok(Header { stanzas, recipients, is_signed, text, mac })
    }
}

fn check_version(line: &[u8]) -> Result<()> {
    match line.strip_prefix(AGE_VERSION_PREFIX.as_bytes()) {
        Some(b"v1") => Ok(()),
        Some([b'v', b'1', b'\r', ..]) => {
            Err(mangled(ObjectKind::EncryptedFile, "its line endings were converted"))
        }
        Some(_) => Err(error!(Unsupported, "the file is in a version of age other than v1")),
        None => Err(error!(InvalidHeader, "the armor does not hold an age file")),
    }
}
