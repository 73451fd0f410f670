//! The one error type.

use core::fmt;

use crate::RandomError;

/// The result of anything that can fail.
pub type Result<T> = core::result::Result<T, Error>;

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An identity breaks one of the rules for identities.
    InvalidIdentity,
    /// One identity holds a list of addresses.
    SeveralAddresses,
    /// A list of identities is malformed, or has a row that is no identity.
    InvalidList,
    /// A table does not show which of its columns has the identities.
    ColumnNeeded,
    /// A time, an epoch or a period is malformed or out of range.
    InvalidTime,
    /// An identity has no epoch, or an epoch whose length is not the authority's period.
    WrongPeriod,
    /// A recipient is malformed, or there is none.
    InvalidRecipient,
    /// A version, scheme or critical extension is unknown to this build.
    Unsupported,
    /// A weak scheme was chosen without allowing weak schemes.
    WeakScheme,
    /// One kind of object was given where another belongs.
    WrongObject,
    /// An object is cut short, too long, or otherwise not in its format.
    Malformed,
    /// Binary data went through a conversion that is meant for text.
    Mangled,
    /// The text encoding around an object is damaged.
    InvalidArmor,
    /// An encrypted file's header is not in the age format.
    InvalidHeader,
    /// An encrypted file's header was changed after it was written.
    HeaderChanged,
    /// Encrypted data was changed, cut or extended.
    DecryptionFailed,
    /// A key is damaged, or was not issued by the authority that it names.
    InvalidKey,
    /// A decryption key was asked to sign, or the reverse.
    WrongKeyUse,
    /// None of the given keys opens the file or the message.
    NoMatchingKey,
    /// A signature, a key or a share belongs to another authority.
    WrongAuthority,
    /// Fewer shares were given than the authority's threshold.
    TooFewShares,
    /// A secret is protected by a passphrase.
    PassphraseRequired,
    /// A passphrase is wrong or empty.
    WrongPassphrase,
    /// A signature is not valid for this message and context.
    BadSignature,
    /// A signature is valid, but its signer is not the one asked for.
    WrongSigner,
    /// A file is signed, and was given to a function that does not verify its sender.
    SignedFile,
    /// A file that must prove its sender is not signed.
    Unsigned,
    /// One side of a channel does not allow the other's identity.
    WrongPeer,
    /// A channel's peer has not proved its name.
    HandshakeFailed,
    /// A channel's connection ended before both sides had closed it.
    Cut,
    /// The methods of a channel or of a ceremony were called in the wrong order.
    OutOfTurn,
    /// An identity's validity has ended.
    Expired,
    /// An identity's validity has not begun.
    NotYetValid,
    /// The status says that an id is revoked, or that a key's generation has ended.
    Revoked,
    /// The status says that the authority was replaced.
    Retired,
    /// A status is forged, or from the future.
    InvalidStatus,
    /// A status has expired, or is older than one that was already seen.
    StaleStatus,
    /// A packet's counter was already accepted, or is too old to tell.
    Replayed,
    /// A ceremony cannot go on: a holder has cheated, or the holders do not agree.
    CeremonyFailed,
    /// An input exceeds a documented limit.
    TooLarge,
    /// An output buffer is too short.
    BufferTooSmall,
    /// The random source failed.
    Random,
    /// Reading a stream failed.
    Read,
    /// Writing a stream failed.
    Write,
    /// An FPGA core, or the connection to it, has failed.
    Hardware,
}

impl ErrorKind {
    /// A stable code for programs, such as `no-matching-key`.
    pub const fn code(self) -> &'static str {
        match self {
            Self::InvalidIdentity => "invalid-identity",
            Self::SeveralAddresses => "several-addresses",
            Self::InvalidList => "invalid-list",
            Self::ColumnNeeded => "column-needed",
            Self::InvalidTime => "invalid-time",
            Self::WrongPeriod => "wrong-period",
            Self::InvalidRecipient => "invalid-recipient",
            Self::Unsupported => "unsupported",
            Self::WeakScheme => "weak-scheme",
            Self::WrongObject => "wrong-object",
            Self::Malformed => "malformed",
            Self::Mangled => "mangled",
            Self::InvalidArmor => "invalid-armor",
            Self::InvalidHeader => "invalid-header",
            Self::HeaderChanged => "header-changed",
            Self::DecryptionFailed => "decryption-failed",
            Self::InvalidKey => "invalid-key",
            Self::WrongKeyUse => "wrong-key-use",
            Self::NoMatchingKey => "no-matching-key",
            Self::WrongAuthority => "wrong-authority",
            Self::TooFewShares => "too-few-shares",
            Self::PassphraseRequired => "passphrase-required",
            Self::WrongPassphrase => "wrong-passphrase",
            Self::BadSignature => "bad-signature",
            Self::WrongSigner => "wrong-signer",
            Self::SignedFile => "signed-file",
            Self::Unsigned => "unsigned",
            Self::WrongPeer => "wrong-peer",
            Self::HandshakeFailed => "handshake-failed",
            Self::Cut => "cut",
            Self::OutOfTurn => "out-of-turn",
            Self::Expired => "expired",
            Self::NotYetValid => "not-yet-valid",
            Self::Revoked => "revoked",
            Self::Retired => "retired",
            Self::InvalidStatus => "invalid-status",
            Self::StaleStatus => "stale-status",
            Self::Replayed => "replayed",
            Self::CeremonyFailed => "ceremony-failed",
            Self::TooLarge => "too-large",
            Self::BufferTooSmall => "buffer-too-small",
            Self::Random => "random",
            Self::Read => "read",
            Self::Write => "write",
            Self::Hardware => "hardware",
        }
    }
}

/// A failure, with a message that names its cause.
///
/// The message holds no secret and no control character. Its wording may change; the
/// [`kind`](Self::kind) does not. Without `alloc`, a message that would quote values is replaced
/// by the kind's code.
///
/// ```
/// use byname::{Error, ErrorKind, Identity};
///
/// let result: byname::Result<Identity> = "kim@example.org, lee@example.org".parse();
/// let error: Error = result.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::SeveralAddresses);
/// assert_eq!(error.kind().code(), "several-addresses");
/// ```
#[derive(Debug)]
pub struct Error(Held);

/// A `Result` that holds only a pointer takes far less code to pass on.
#[cfg(feature = "alloc")]
type Held = alloc::boxed::Box<Details>;
#[cfg(not(feature = "alloc"))]
type Held = Details;

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    #[cfg(feature = "alloc")]
    message: alloc::string::String,
    #[cfg(not(any(feature = "alloc", byname_terse)))]
    message: &'static str,
    #[cfg(feature = "std")]
    source: Option<std::io::Error>,
}

impl Error {
    // Without `alloc`, inlining is what lets the compiler drop the arguments and all that formats them.
    #[cfg_attr(feature = "alloc", cold, inline(never))]
    #[cfg_attr(not(feature = "alloc"), inline(always), expect(clippy::inline_always))]
    #[cfg_attr(byname_terse, allow(unused_variables))]
    pub(crate) fn new(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Held::from(Details {
            kind,
            #[cfg(feature = "alloc")]
            message: alloc::format!("{}", crate::printable::Printable(message)),
            #[cfg(not(any(feature = "alloc", byname_terse)))]
            message: message.as_str().unwrap_or(kind.code()),
            #[cfg(feature = "std")]
            source: None,
        }))
    }

    #[cfg(feature = "std")]
    pub(crate) fn reading(source: std::io::Error) -> Self {
        error!(Read, "cannot read the input").caused_by(source)
    }

    #[cfg(feature = "std")]
    pub(crate) fn writing(source: std::io::Error) -> Self {
        error!(Write, "cannot write the output").caused_by(source)
    }

    #[cfg(feature = "std")]
    fn caused_by(mut self, source: std::io::Error) -> Self {
        self.0.source = Some(source);
        self
    }

    /// The stream's own error if it is to blame, and otherwise this one inside another.
    #[cfg(feature = "std")]
    pub(crate) fn into_io(mut self) -> std::io::Error {
        use std::io::ErrorKind::{InvalidData, UnexpectedEof};

        let kind = if self.kind() == ErrorKind::Cut { UnexpectedEof } else { InvalidData };
        self.0.source.take().unwrap_or_else(|| std::io::Error::new(kind, self))
    }

    /// Names what is at fault, where there is room to.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        if cfg!(feature = "alloc") {
            Self::new(self.kind(), format_args!("{subject}: {self}"))
        } else {
            self
        }
    }

    /// Reports a scheme's refusal of `subject` as `kind`, unless the random source or an FPGA core is to
    /// blame.
    pub(crate) fn refusing(
        kind: ErrorKind,
        subject: &'static str,
    ) -> impl Fn(byname_schemes::Error) -> Self {
        move |cause| match cause {
            byname_schemes::Error::Random => RandomError.into(),
            #[cfg(feature = "fpga")]
            byname_schemes::Error::Core(cause) => error!(Hardware, "{cause}"),
            _ => Self::new(kind, format_args!("{subject} is invalid: {}", cause.describe())),
        }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(all(byname_terse, not(feature = "alloc")))]
        return f.write_str(self.kind().code());
        #[cfg(any(feature = "alloc", not(byname_terse)))]
        self.0.message.fmt(f)
    }
}

impl core::error::Error for Error {
    /// For [`ErrorKind::Read`] and [`ErrorKind::Write`], the stream's `io::Error`.
    #[cfg(feature = "std")]
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

impl From<RandomError> for Error {
    fn from(_: RandomError) -> Self {
        error!(Random, "the random source failed")
    }
}
