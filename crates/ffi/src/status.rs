//! Outcomes, and their messages.

use core::ffi::{CStr, c_char};

use byname::ErrorKind;

pub(crate) type Result<T> = core::result::Result<T, Status>;

/// The outcome of a call. The numbers never change, but a later release may add some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[expect(missing_docs, reason = "each has its message")]
pub enum Status {
    Ok = 0,
    NullPointer = 1,
    Overlap = 2,
    InvalidArgument = 3,
    OutOfTurn = 4,
    BufferTooSmall = 5,
    Random = 6,
    Unsupported = 7,
    TooLarge = 8,
    WrongObject = 9,
    Malformed = 10,
    InvalidIdentity = 11,
    InvalidTime = 12,
    WrongPeriod = 13,
    InvalidKey = 14,
    WrongKeyUse = 15,
    NoMatchingKey = 16,
    WrongAuthority = 17,
    DecryptionFailed = 18,
    BadSignature = 19,
    Expired = 20,
    NotYetValid = 21,
    WrongPeer = 22,
    HandshakeFailed = 23,
    Cut = 24,
    Revoked = 25,
    Retired = 26,
    InvalidList = 27,
    StaleList = 28,
    Replayed = 29,
    WrongSigner = 30,
}

/// In the order of their numbers.
static MESSAGES: [&CStr; Status::WrongSigner as usize + 1] = [
    c"success",
    c"a pointer is NULL",
    c"an output overlaps an input or another output",
    c"an argument is out of range or misaligned",
    c"the object was not set up, was moved or wiped, or is not at this step",
    c"the output buffer is too short",
    c"the random source failed",
    c"this build lacks the scheme, the cipher or the version",
    c"an input exceeds its limit",
    c"the input is the wrong kind of object",
    c"the input is cut short, too long, or not in its format",
    c"the identity is not in canonical form, or has attributes that a channel refuses",
    c"the time or the epoch is not set, or is not a valid date",
    c"the identity lacks an epoch of the authority's period",
    c"the bundle or a key is damaged, or the key is not the authority's",
    c"a signing key was used to decrypt, or a decryption key to sign",
    c"there is no key for this authority, identity and epoch",
    c"a key or a status list is from another authority",
    c"the message is for another identity, has other associated data, or was changed",
    c"the signature is not valid for this message, context and signer",
    c"the identity has expired",
    c"the identity is not valid yet",
    c"one side of the channel does not allow the other's identity",
    c"the peer has not proved its name",
    c"the connection ended before both sides had closed it",
    c"the id or its key is revoked",
    c"the authority is retired",
    c"the status list is forged, or from the future",
    c"the status list has expired, or is not the newest",
    c"the packet is a replay, or its counter is too old",
    c"the signer is not the one that was expected",
];

/// What a status means, in English. The text is static, and never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn byname_status_message(status: i32) -> *const c_char {
    let message = usize::try_from(status).ok().and_then(|number| MESSAGES.get(number));
    message.unwrap_or(&c"unknown status code").as_ptr()
}

impl Status {
    pub(crate) fn of(work: impl FnOnce() -> Result<()>) -> Self {
        work().err().unwrap_or(Self::Ok)
    }
}

impl From<byname::Error> for Status {
    fn from(error: byname::Error) -> Self {
        match error.kind() {
            ErrorKind::OutOfTurn => Self::OutOfTurn,
            ErrorKind::BufferTooSmall => Self::BufferTooSmall,
            ErrorKind::Random => Self::Random,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::TooLarge => Self::TooLarge,
            ErrorKind::WrongObject => Self::WrongObject,
            ErrorKind::InvalidIdentity => Self::InvalidIdentity,
            ErrorKind::InvalidTime => Self::InvalidTime,
            ErrorKind::WrongPeriod => Self::WrongPeriod,
            ErrorKind::InvalidKey => Self::InvalidKey,
            ErrorKind::WrongKeyUse => Self::WrongKeyUse,
            ErrorKind::NoMatchingKey => Self::NoMatchingKey,
            ErrorKind::WrongAuthority => Self::WrongAuthority,
            ErrorKind::DecryptionFailed => Self::DecryptionFailed,
            ErrorKind::BadSignature => Self::BadSignature,
            ErrorKind::Expired => Self::Expired,
            ErrorKind::NotYetValid => Self::NotYetValid,
            ErrorKind::WrongPeer => Self::WrongPeer,
            ErrorKind::HandshakeFailed => Self::HandshakeFailed,
            ErrorKind::Cut => Self::Cut,
            ErrorKind::Revoked => Self::Revoked,
            ErrorKind::Retired => Self::Retired,
            ErrorKind::InvalidStatus => Self::InvalidList,
            ErrorKind::StaleStatus => Self::StaleList,
            ErrorKind::Replayed => Self::Replayed,
            ErrorKind::WrongSigner => Self::WrongSigner,
            // The other kinds belong to files and text, which this library does not read.
            _ => Self::Malformed,
        }
    }
}
