//! Why the server cannot start, or the store cannot be used.

use std::{
    fmt::{self, Display},
    io::ErrorKind,
};

use crate::{
    refusal::Code,
    store::{POOLER_HINT, TLS_HINT},
};

/// By default, the result of something that an operator does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, for the operator. It never contains a secret.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    hint: Option<&'static str>,
    /// Only a failure that has one is shown to a client.
    pub(crate) code: Option<Code>,
}

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), hint: None, code: None }
    }

    pub(crate) fn refusing(code: Code, message: impl Display) -> Self {
        Self::new(message).shown_as(code)
    }

    pub(crate) fn shown_as(self, code: Code) -> Self {
        Self { code: Some(code), ..self }
    }

    pub(crate) fn with_hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// How to fix the failure.
    pub fn hint(&self) -> Option<&'static str> {
        self.hint
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<byname::Error> for Error {
    fn from(error: byname::Error) -> Self {
        Self::new(error)
    }
}

impl From<byname_client::Error> for Error {
    fn from(error: byname_client::Error) -> Self {
        Self::new(error)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => Self::new("the database does not answer"),
            sqlx::Error::Tls(_) => Self::new(error).with_hint(TLS_HINT),
            // This is how rustls reports a certificate that it refuses.
            sqlx::Error::Io(ref cause) if cause.kind() == ErrorKind::InvalidData => {
                Self::new(error).with_hint(TLS_HINT)
            }
            // PgBouncer's words. sqlx always sends this parameter.
            sqlx::Error::Database(ref cause) if cause.message().contains("extra_float_digits") => {
                Self::new(error).with_hint(POOLER_HINT)
            }
            _ => Self::new(error),
        }
    }
}

impl From<getrandom::Error> for Error {
    fn from(_: getrandom::Error) -> Self {
        byname::Error::from(byname::RandomError).into()
    }
}

/// Returns an [`Error`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new(format_args!($($message)+)));
        }
    };
}
pub(crate) use ensure;
