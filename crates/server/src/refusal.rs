//! Why a request gets no key.

use std::fmt::Display;

use axum::http::StatusCode;
use byname::{ErrorKind, Timestamp, text::Printable};

/// A message can quote what was sent, and a refusal is stored.
const MAX_MESSAGE_CHARS: usize = 500;

/// What a client acts on. Names and statuses never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Malformed,
    InvalidIdentity,
    WrongPeriod,
    Unauthenticated,
    Forbidden,
    Revoked,
    NotYetValid,
    Expired,
    WrongAuthority,
    NotFound,
    WrongMethod,
    Timeout,
    Spent,
    TooLarge,
    NotJson,
    RateLimited,
    Unavailable,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.name_and_status().0
    }

    pub fn name_and_status(self) -> (&'static str, StatusCode) {
        match self {
            Self::Malformed => ("malformed", StatusCode::BAD_REQUEST),
            Self::InvalidIdentity => ("invalid-identity", StatusCode::BAD_REQUEST),
            Self::WrongPeriod => ("wrong-period", StatusCode::BAD_REQUEST),
            Self::Unauthenticated => ("unauthenticated", StatusCode::UNAUTHORIZED),
            Self::Forbidden => ("forbidden", StatusCode::FORBIDDEN),
            Self::Revoked => ("revoked", StatusCode::FORBIDDEN),
            Self::NotYetValid => ("not-yet-valid", StatusCode::FORBIDDEN),
            Self::Expired => ("expired", StatusCode::FORBIDDEN),
            Self::WrongAuthority => ("wrong-authority", StatusCode::NOT_FOUND),
            Self::NotFound => ("not-found", StatusCode::NOT_FOUND),
            Self::WrongMethod => ("wrong-method", StatusCode::METHOD_NOT_ALLOWED),
            Self::Timeout => ("timeout", StatusCode::REQUEST_TIMEOUT),
            Self::Spent => ("spent", StatusCode::GONE),
            Self::TooLarge => ("too-large", StatusCode::PAYLOAD_TOO_LARGE),
            Self::NotJson => ("not-json", StatusCode::UNSUPPORTED_MEDIA_TYPE),
            Self::RateLimited => ("rate-limited", StatusCode::TOO_MANY_REQUESTS),
            Self::Unavailable => ("unavailable", StatusCode::SERVICE_UNAVAILABLE),
        }
    }

    pub fn because(self, message: impl Display) -> Refusal {
        let message = Printable(message).to_string().chars().take(MAX_MESSAGE_CHARS).collect();
        Refusal { code: self, message, unlocks_at: None, retry_after_seconds: None }
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub code: Code,
    pub message: String,
    pub unlocks_at: Option<Timestamp>,
    pub retry_after_seconds: Option<u64>,
}

pub type Result<T> = std::result::Result<T, Refusal>;

impl From<byname::Error> for Refusal {
    fn from(error: byname::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::InvalidIdentity
            | ErrorKind::SeveralAddresses
            | ErrorKind::InvalidTime
            | ErrorKind::TooLarge => Code::InvalidIdentity,
            ErrorKind::WrongPeriod => Code::WrongPeriod,
            _ => Code::Malformed,
        };
        code.because(error)
    }
}

/// The cause is for the operator's log, unless it lies in the request.
impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        if let Some(code) = error.code {
            return code.because(
                [&*error.to_string()]
                    .into_iter()
                    .chain(error.hint())
                    .collect::<Vec<_>>()
                    .join("; "),
            );
        }
        tracing::error!(cause = %Printable(error), "cannot serve a request");
        Code::Unavailable
            .because("the server cannot issue keys or statuses at the moment; try again later")
    }
}

/// Returns a [`Refusal`] with this code and a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::refusal::Code::$code.because(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
