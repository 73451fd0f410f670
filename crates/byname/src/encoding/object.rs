//! The kinds of object, and the marks that tell them apart.

use core::fmt;

use crate::Error;

/// The version of every binary format.
pub(crate) const VERSION: u8 = 1;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// An authority's public file.
    PublicParams,
    /// An authority's secret file.
    Authority,
    /// One share of an authority's secret.
    Share,
    /// A key file, with keys of identities or age's X25519 keys.
    Key,
    /// A recipient string.
    Recipient,
    /// A detached signature.
    Signature,
    /// A sealed message.
    SealedMessage,
    /// An age file.
    EncryptedFile,
    /// What a device's firmware includes.
    Bundle,
    /// An authority's list of revoked and reissued ids.
    Status,
    /// A device's packet.
    Packet,
    /// What one holder sends to the others in a ceremony.
    CeremonyMessage,
    /// A holder's secret state in a ceremony.
    CeremonyState,
}

impl ObjectKind {
    /// The error for finding `found` where this kind belongs.
    pub(crate) fn not_found(self, found: Option<Self>) -> Error {
        match found {
            Some(found) if found != self => {
                error!(WrongObject, "this is {found}, but {self} is needed")
            }
            _ => error!(Malformed, "this is not {self}"),
        }
    }
}

impl fmt::Display for ObjectKind {
    /// A phrase such as "a signature".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PublicParams => "an authority's public file (authority.pub)",
            Self::Authority => "an authority's secret file (authority.key)",
            Self::Share => "a share of an authority",
            Self::Key => "an identity key",
            Self::Recipient => "a recipient string",
            Self::Signature => "a signature",
            Self::SealedMessage => "a sealed message",
            Self::EncryptedFile => "an encrypted file",
            Self::Bundle => "a device's bundle",
            Self::Status => "an authority's status",
            Self::Packet => "a packet",
            Self::CeremonyMessage => "a ceremony's message",
            Self::CeremonyState => "a ceremony's secret state",
        })
    }
}

/// One of Byname's own binary formats.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) kind: ObjectKind,
    /// Its first byte. None can begin UTF-8 text.
    pub(crate) tag: u8,
}

impl Format {
    pub(crate) const PUBLIC_PARAMS: Self = Self { kind: ObjectKind::PublicParams, tag: 0xb1 };
    pub(crate) const AUTHORITY: Self = Self { kind: ObjectKind::Authority, tag: 0xb2 };
    pub(crate) const KEY: Self = Self { kind: ObjectKind::Key, tag: 0xb3 };
    pub(crate) const RECIPIENT: Self = Self { kind: ObjectKind::Recipient, tag: 0xb4 };
    pub(crate) const SIGNATURE: Self = Self { kind: ObjectKind::Signature, tag: 0xb5 };
    pub(crate) const SEALED_MESSAGE: Self = Self { kind: ObjectKind::SealedMessage, tag: 0xb6 };
    pub(crate) const SHARE: Self = Self { kind: ObjectKind::Share, tag: 0xb7 };
    pub(crate) const PARTIAL_KEY: Self = Self { kind: ObjectKind::Key, tag: 0xb8 };
    pub(crate) const BUNDLE: Self = Self { kind: ObjectKind::Bundle, tag: 0xb9 };
    pub(crate) const STATUS: Self = Self { kind: ObjectKind::Status, tag: 0xba };
    pub(crate) const STAMPED_SIGNATURE: Self = Self { kind: ObjectKind::Signature, tag: 0xbb };
    pub(crate) const CEREMONY_MESSAGE: Self = Self { kind: ObjectKind::CeremonyMessage, tag: 0xbc };
    pub(crate) const CEREMONY_STATE: Self = Self { kind: ObjectKind::CeremonyState, tag: 0xbd };
    /// The three lowest bits of its tag are flags, and no version follows.
    pub(crate) const PACKET: Self = Self { kind: ObjectKind::Packet, tag: 0xa0 };

    /// The kind of object that begins with these bytes.
    pub(crate) fn kind_of(bytes: &[u8]) -> Option<ObjectKind> {
        let all = [
            Self::PUBLIC_PARAMS,
            Self::AUTHORITY,
            Self::KEY,
            Self::RECIPIENT,
            Self::SIGNATURE,
            Self::SEALED_MESSAGE,
            Self::SHARE,
            Self::BUNDLE,
            Self::STATUS,
        ];
        let format = all.into_iter().find(|format| bytes.starts_with(&[format.tag, VERSION]));
        format.map(|format| format.kind)
    }
}
