//! Why no key was fetched, and what the user can do about it.

use alloc::{string::String, string::ToString, vec::Vec};
use core::fmt::{self, Display};

use byname::text::Printable;

use crate::protocol::Login;

/// The result of anything that can fail here.
pub type Result<T> = core::result::Result<T, Error>;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The credential is malformed, or the server does not accept it.
    Unauthenticated,
    /// The credential does not allow this key.
    Forbidden,
    /// The id is revoked.
    Revoked,
    /// The invitation or the one-time key was already used.
    Spent,
    /// The invitation, the key to renew or the requested key has expired.
    Expired,
    /// The key is time-locked, or its epoch has not begun.
    NotYetValid,
    /// The server cannot read the identity.
    InvalidIdentity,
    /// The identity's epoch does not fit the authority's period.
    WrongPeriod,
    /// The server does not have the authority that is pinned, or the one that a file needs.
    WrongAuthority,
    /// The server still refuses after the client has waited for 30 seconds.
    RateLimited,
    /// The server does not answer, or cannot issue keys now.
    Unavailable,
    /// The server's reply is unreadable, or holds another key than the requested one.
    WrongAnswer,
    /// Too few servers were given for this split authority.
    TooFewServers,
    /// Too few servers sent a good part of the key.
    TooFewShares,
    /// One server could use the token at another.
    SharedToken,
    /// The file does not show which recipient's key to fetch.
    RecipientNeeded,
    /// The file is not for the requested identity.
    NotARecipient,
    /// The servers, credentials and authorities do not fit together.
    InvalidArgument,
    /// A status is due, and there is none.
    NoStatus,
    /// The trust list has replaced a signature's authority, and no stamp shows that the signature is older.
    CutOff,
    /// The trust list is malformed, or cannot be read.
    TrustList,
    /// The login failed.
    Login,
    /// The [`Host`](crate::Host)'s storage failed.
    Storage,
    /// A call to the `byname` crate failed.
    Library(byname::ErrorKind),
}

impl ErrorKind {
    /// The kinds that a server names by their codes.
    pub(crate) const REFUSALS: [Self; 11] = [
        Self::Unauthenticated,
        Self::Forbidden,
        Self::Revoked,
        Self::Spent,
        Self::Expired,
        Self::NotYetValid,
        Self::InvalidIdentity,
        Self::WrongPeriod,
        Self::WrongAuthority,
        Self::RateLimited,
        Self::Unavailable,
    ];

    /// The name that the server and the npm package use. It never changes.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Unauthenticated => "unauthenticated",
            Self::Forbidden => "forbidden",
            Self::Revoked => "revoked",
            Self::Spent => "spent",
            Self::Expired => "expired",
            Self::NotYetValid => "not-yet-valid",
            Self::InvalidIdentity => "invalid-identity",
            Self::WrongPeriod => "wrong-period",
            Self::WrongAuthority => "wrong-authority",
            Self::RateLimited => "rate-limited",
            Self::Unavailable => "unavailable",
            Self::WrongAnswer => "wrong-answer",
            Self::TooFewServers | Self::TooFewShares => "too-few-shares",
            Self::RecipientNeeded => "recipient-needed",
            Self::NotARecipient => "no-matching-key",
            Self::InvalidArgument | Self::SharedToken => "invalid-argument",
            Self::NoStatus => "no-status",
            Self::CutOff => "cut-off",
            Self::TrustList => "invalid-trust-list",
            Self::Login => "login-failed",
            Self::Storage => "storage-failed",
            Self::Library(kind) => kind.code(),
        }
    }
}

/// What the user can do about an error. The application words it, with its own flags or buttons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// The key may have been issued. Repeat the request within 24 hours, with the same storage.
    Repeat,
    /// Log in as someone else.
    NewLogin,
    /// Choose one of these logins.
    ChooseLogin(Vec<Login>),
    /// Give the issuer and an audience for each server, from a source other than the servers.
    PinLogins,
    /// If both servers are yours, give the issuer and the audience.
    ConfirmLogin,
    /// Log in by e-mail.
    UseMail,
    /// Say which of the file's recipients you are.
    NameRecipient,
    /// Say whose key to recover, if a rule lets you. Otherwise use another credential.
    NameOwner,
    /// Give your whole identity, since the file hides it.
    NameHiddenRecipient,
    /// The authority may have been replaced or dealt again: get its new `authority.pub`.
    GetNewAuthority,
    /// Give a server for each share, and the `authority.pub` that came with the shares.
    GiveAllShares,
    /// Get a new status, or go on [offline](crate::StatusSources::offline) with the newest at hand.
    GoOffline,
}

/// A failure. Its text holds no secret and no control character.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Hint>,
    causes: Vec<Self>,
}

impl Error {
    /// For a [`Driver`](crate::Driver) or a [`Host`](crate::Host) to report its own failure.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: Printable(message).to_string(), hint: None, causes: Vec::new() }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The text without the failures of single servers, which [`Display`] adds.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What the user can do.
    pub fn hint(&self) -> Option<&Hint> {
        self.hint.as_ref()
    }

    pub(crate) fn with_hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub(crate) fn with_causes(self, causes: Vec<Self>) -> Self {
        Self { causes, ..self }
    }

    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: Printable(format_args!("{subject}: {}", self.message)).to_string(), ..self }
    }

    /// Blames the server for what it sent.
    pub(crate) fn wrong_answer(cause: impl Display) -> Self {
        error!(WrongAnswer, "the server answered wrongly: {cause}")
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.causes.iter().try_for_each(|cause| write!(f, "; {cause}"))
    }
}

impl core::error::Error for Error {}

impl From<byname::Error> for Error {
    fn from(error: byname::Error) -> Self {
        Self::new(ErrorKind::Library(error.kind()), error)
    }
}

/// An [`Error`] of the given kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}
pub(crate) use error;

/// Returns an [`error!`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}
pub(crate) use ensure;

/// A recovery is recorded and can spend a one-time key, so a file alone must not start one.
pub(crate) fn not_own() -> Error {
    error!(Forbidden, "the file is not for you: your credential names none of its recipients")
        .with_hint(Hint::NameOwner)
}
