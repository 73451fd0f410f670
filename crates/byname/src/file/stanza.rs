//! One recipient's part of a header.

use alloc::{borrow::ToOwned, string::String, vec::Vec};

use base64ct::{Base64Unpadded, Encoding};

use crate::Result;

/// A body is broken into lines of this many characters, and ends with a shorter one.
pub(super) const LINE_LEN: usize = 64;
const MAX_ARGUMENTS: usize = 128;

/// A file key, wrapped for one recipient. Only an age plugin needs to handle these.
///
/// ```
/// use byname::file::{FileKey, Stanza};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// # let kim = Recipient::new(authority.public_params(), key.identity())?;
///
/// let file_key = FileKey::from_bytes(b"from the client.");
/// let sent = kim.wrap(&file_key)?;
/// assert_eq!(sent.tag(), "byname");
/// assert_ne!(kim.wrap_with_rng(&file_key, &mut OsRandom)?, sent);
///
/// let received = Stanza::new(sent.tag().into(), sent.arguments().into(), sent.body().into());
/// assert_eq!(Keys::from(&key).unwrap_file_key(&[received])?.expose_secret(), b"from the client.");
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stanza {
    tag: String,
    arguments: Vec<String>,
    pub(super) body: Vec<u8>,
}

impl Stanza {
    /// A stanza that an age client handed to a plugin.
    pub fn new(tag: String, arguments: Vec<String>, body: Vec<u8>) -> Self {
        Self { tag, arguments, body }
    }

    /// The stanza's type, such as `byname` or `X25519`.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    /// The words after the type.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// The decoded body.
    pub fn body(&self) -> &[u8] {
        &self.body
    }

    /// Starts a stanza from what follows `-> ` on its first line.
    pub(super) fn from_first_line(line: &[u8]) -> Result<Self> {
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_graphic());
        let line = core::str::from_utf8(line).ok().filter(|line| line.split(' ').all(is_word));
        let line =
            line.ok_or_else(|| error!(InvalidHeader, "a stanza has a malformed first line"))?;
        let mut words = line.split(' ').map(ToOwned::to_owned);
        let tag = words.next().unwrap_or_default();
        let arguments = words.by_ref().take(MAX_ARGUMENTS).collect();
        ensure!(words.next().is_none(), TooLarge, "a stanza has at most {MAX_ARGUMENTS} arguments");
        Ok(Self::new(tag, arguments, Vec::new()))
    }

    pub(super) fn write(&self, header: &mut Vec<u8>) {
        header.extend(b"->");
        for word in [&self.tag].into_iter().chain(&self.arguments) {
            header.push(b' ');
            header.extend(word.as_bytes());
        }
        header.push(b'\n');
        let body = encode(&self.body);
        let (full_lines, last_line) = body.as_bytes().as_chunks::<LINE_LEN>();
        for line in full_lines.iter().map(<[u8; LINE_LEN]>::as_slice).chain([last_line]) {
            header.extend(line);
            header.push(b'\n');
        }
    }

    pub(super) fn malformed(&self) -> crate::Error {
        error!(InvalidHeader, "the file has a malformed {} stanza", self.tag)
    }
}

/// Base64 as headers have it: canonical, and without padding.
pub(super) fn encode(bytes: &[u8]) -> String {
    Base64Unpadded::encode_string(bytes)
}

pub(super) fn decode(text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    Base64Unpadded::decode_vec(core::str::from_utf8(text.as_ref()).ok()?).ok()
}

pub(super) fn decode_array<const N: usize>(text: impl AsRef<[u8]>) -> Option<[u8; N]> {
    decode(text)?.try_into().ok()
}
