//! Telling what a file holds.

use super::{
    armor::Armor,
    bech32::Prefix,
    charset::{Charset, trimmed_lines},
    object::{Format, ObjectKind},
};
use crate::Error;

/// How a binary age file starts.
pub(crate) const AGE_VERSION_PREFIX: &str = "age-encryption.org/";
/// How an armored age file starts.
pub(crate) const AGE_BEGIN_LINE: &str = "-----BEGIN AGE ENCRYPTED FILE-----";

impl ObjectKind {
    /// How much of the start of a file [`detect`](Self::detect) looks at.
    ///
    /// ```
    /// # use byname::ObjectKind;
    /// let file = [b"age-encryption.org/v1\n".as_slice(), &[0; 100_000]].concat();
    /// assert_eq!(ObjectKind::detect(&file[..ObjectKind::DETECT_LEN]), Some(ObjectKind::EncryptedFile));
    /// ```
    pub const DETECT_LEN: usize = 64 * 1024;

    /// The largest size, in bytes, of a key file, an authority's file or a signature.
    ///
    /// ```
    /// # use byname::{ErrorKind, Keyring, ObjectKind};
    /// let too_long = vec![b'#'; ObjectKind::MAX_TEXT_LEN + 1];
    /// assert_eq!(Keyring::parse(too_long).unwrap_err().kind(), ErrorKind::TooLarge);
    /// ```
    pub const MAX_TEXT_LEN: usize = 16 * 1024 * 1024;

    /// What a file claims to be, judged by its start. Nothing is verified.
    ///
    /// ```
    /// use byname::ObjectKind;
    ///
    /// assert_eq!(ObjectKind::detect(b"age-encryption.org/v1\n"), Some(ObjectKind::EncryptedFile));
    /// assert_eq!(ObjectKind::detect(b"Dear Kim,"), None);
    /// ```
    pub fn detect(file: &[u8]) -> Option<Self> {
        Format::kind_of(file).or_else(|| {
            let text = Charset::decode_lossy(&file[..file.len().min(Self::DETECT_LEN)]);
            Self::of_line(trimmed_lines(&text).find(|line| !line.starts_with('#'))?)
        })
    }

    fn of_line(line: &str) -> Option<Self> {
        if line.starts_with(AGE_VERSION_PREFIX) || line.starts_with(AGE_BEGIN_LINE) {
            Some(Self::EncryptedFile)
        } else if Prefix::is_any_secret(line) {
            Some(Self::Key)
        } else if Prefix::is_any_recipient(line) {
            Some(Self::Recipient)
        } else {
            Armor::kind_of(line)
        }
    }
}

/// The error for binary data that a shell or an editor treated as text.
pub(crate) fn mangled(kind: ObjectKind, how: &str) -> Error {
    error!(Mangled, "this is {kind} that a text redirect or transfer damaged: {how}")
}
