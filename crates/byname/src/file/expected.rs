//! Reading a file that must hold one kind of object, and saying what the file holds instead.

use alloc::{string::String, vec::Vec};

use zeroize::Zeroizing;

use crate::{
    Error, ObjectKind, Passphrase, Result,
    encoding::{armor::Armor, bech32::Prefix, charset, pasted},
};

impl Armor {
    /// The object in a file of this kind.
    pub(crate) fn read(self, file: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.decode(&self.kind.read_text(file)?)
    }
}

impl ObjectKind {
    /// The text of a file that must hold this kind of object.
    pub(crate) fn read_text(self, file: &[u8]) -> Result<Zeroizing<String>> {
        ensure!(
            file.len() <= Self::MAX_TEXT_LEN,
            TooLarge,
            "this is over 128 MiB, too large for {self}"
        );
        if Self::find(file) == Some(self) {
            return Ok(charset::decode(file));
        }
        let is_secret = matches!(self, Self::Authority | Self::Share | Self::Key);
        ensure!(
            !(is_secret && Passphrase::protects(file)),
            PassphraseRequired,
            "this file is protected by a passphrase"
        );
        Err(self.not_in(file))
    }

    /// The error for a file that does not hold this kind of object.
    pub(crate) fn not_in(self, file: &[u8]) -> Error {
        let text = charset::decode(&file[..file.len().min(Self::DETECT_LEN)]);
        if file.is_empty() {
            error!(Malformed, "this is empty, but {self} is needed")
        } else if Passphrase::protects(file) {
            error!(WrongObject, "this is a file protected by a passphrase, but {self} is needed")
        } else if file.trim_ascii_start().starts_with(b"-----BEGIN OPENSSH PRIVATE KEY") {
            error!(
                WrongObject,
                "this is an SSH key, which only age reads (`age -d -i KEY`), but {self} is needed"
            )
        } else if let Some(found) = Self::find(file) {
            self.not_found(Some(found))
        } else if self == Self::Key && pasted::entries(&text).into_iter().any(Prefix::is_any_secret)
        {
            stray_line()
        } else if text.contains('\0') {
            error!(
                Malformed,
                "this is not {self}; if it is UTF-16 with no byte order mark, save it as UTF-8"
            )
        } else {
            self.not_found(None)
        }
    }
}

pub(crate) fn stray_line() -> Error {
    error!(
        Malformed,
        "the key file has a line that is neither a key nor a comment; remove it, or start it with #"
    )
}
