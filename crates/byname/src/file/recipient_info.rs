//! Whom a stanza is for.

use alloc::{string::String, vec::Vec};
use core::fmt;

use super::{Stanza, byname_stanza, mlkem768x25519, passphrase, x25519};
use crate::{Fingerprint, Identity, Result, text::Printable};

/// One recipient of a file, as far as its header tells.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RecipientInfo {
    /// An identity.
    #[non_exhaustive]
    Identity {
        /// The name of the encryption scheme.
        scheme: String,
        /// The authority to ask for the key.
        authority: Fingerprint,
        /// The identity whose key opens the file.
        identity: Identity,
    },
    /// An identity that the file does not name.
    #[non_exhaustive]
    Hidden {
        /// The name of the encryption scheme.
        scheme: String,
    },
    /// An ordinary age key.
    X25519,
    /// A post-quantum age key, `age1pq1…`.
    MlKem768X25519,
    /// Whoever knows a passphrase.
    Passphrase,
    /// A recipient for another program, or for a newer Byname.
    #[non_exhaustive]
    Other {
        /// The stanza's type.
        tag: String,
    },
}

impl RecipientInfo {
    /// For age, which would output a signed file's framing as if it were the content.
    pub(super) fn of_unsigned(stanzas: &[Stanza]) -> Result<Vec<Self>> {
        ensure!(
            !stanzas.contains(&byname_stanza::signed_mark()),
            SignedFile,
            "the file is signed, and age cannot verify it: open it with `byname decrypt`"
        );
        Self::of_each(stanzas)
    }

    /// Also checks every stanza of a known type.
    pub(super) fn of_each(stanzas: &[Stanza]) -> Result<Vec<Self>> {
        let of = |stanza: &Stanza| match stanza.tag() {
            byname_stanza::TAG => byname_stanza::recipient_info(stanza),
            x25519::TAG => x25519::ephemeral_share(stanza).map(|_| Self::X25519),
            mlkem768x25519::TAG => {
                mlkem768x25519::encapsulation(stanza).map(|_| Self::MlKem768X25519)
            }
            passphrase::TAG => {
                // A passphrase also vouches for the sender, which other recipients would undo.
                ensure!(
                    stanzas.len() == 1,
                    InvalidHeader,
                    "a passphrase must be the only recipient"
                );
                passphrase::parameters(stanza).map(|_| Self::Passphrase)
            }
            tag => Ok(Self::Other { tag: tag.into() }),
        };
        stanzas.iter().map(of).collect()
    }
}

/// A phrase that is safe to show.
impl fmt::Display for RecipientInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Identity { identity, .. } => identity.fmt(f),
            Self::Hidden { .. } => f.write_str("a hidden identity"),
            Self::X25519 => f.write_str("an X25519 key"),
            Self::MlKem768X25519 => f.write_str("a post-quantum age key"),
            Self::Passphrase => f.write_str("a passphrase"),
            Self::Other { tag } => write!(f, "a recipient of the unknown type {}", Printable(tag)),
        }
    }
}
