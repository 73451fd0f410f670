//! Telling what a file holds.

use alloc::string::String;

use zeroize::Zeroizing;

use super::{
    bech32::Prefix,
    charset,
    object::{Format, ObjectKind},
    pasted::{self, Finder},
};
use crate::Error;

/// How a binary age file starts.
pub(crate) const AGE_VERSION_PREFIX: &str = "age-encryption.org/";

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
    pub const MAX_TEXT_LEN: usize = 128 * 1024 * 1024;

    /// What a file claims to be, judged by its start. Nothing is verified.
    ///
    /// ```
    /// use byname::ObjectKind;
    ///
    /// assert_eq!(ObjectKind::detect(b"age-encryption.org/v1\n"), Some(ObjectKind::EncryptedFile));
    /// assert_eq!(ObjectKind::detect(b"Dear Kim,"), None);
    /// ```
    pub fn detect(file: &[u8]) -> Option<Self> {
        Format::kind_of(file).or_else(|| Self::of_line(pasted::entries(&start_of(file)).first()?))
    }

    /// [`detect`](Self::detect), which also finds armor that was pasted into other text.
    ///
    /// ```
    /// # use byname::ObjectKind;
    /// let mail = b"Dear Kim,\n> -----BEGIN AGE ENCRYPTED FILE-----\n";
    /// assert_eq!((ObjectKind::detect(mail), ObjectKind::find(mail)), (None, Some(ObjectKind::EncryptedFile)));
    /// ```
    pub fn find(file: &[u8]) -> Option<Self> {
        Self::detect(file).or_else(|| Finder::survey(&start_of(file)).kind())
    }

    fn of_line(line: &str) -> Option<Self> {
        if line.starts_with(AGE_VERSION_PREFIX) {
            Some(Self::EncryptedFile)
        } else if Prefix::is_any_secret(line) {
            Some(Self::Key)
        } else if Prefix::is_any_recipient(line) {
            Some(Self::Recipient)
        } else {
            Finder::survey(line).kind().filter(|_| line.starts_with('-'))
        }
    }
}

fn start_of(file: &[u8]) -> Zeroizing<String> {
    charset::decode(&file[..file.len().min(ObjectKind::DETECT_LEN)])
}

/// The error for binary data that a shell or an editor treated as text.
pub(crate) fn mangled(kind: ObjectKind, how: &str) -> Error {
    error!(Mangled, "this is {kind} that a text redirect or transfer damaged: {how}")
}
