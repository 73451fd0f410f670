//! What JavaScript turns into a `BynameError`.

use alloc::string::{String, ToString};

use crate::message::{Encode, Reply};

/// An error on its way to JavaScript.
pub struct Failure {
    /// One of the package's error codes, such as `no-matching-key`.
    pub code: &'static str,
    /// The cause, for people.
    pub message: String,
}

impl From<byname::Error> for Failure {
    fn from(error: byname::Error) -> Self {
        Self { code: error.kind().code(), message: error.to_string() }
    }
}

impl Encode for Failure {
    fn encode(self, reply: &mut Reply) {
        String::from(self.code).encode(reply);
        self.message.encode(reply);
    }
}

/// JavaScript throws the failure.
impl<T: Encode, E: Into<Failure>> Encode for Result<T, E> {
    fn encode(self, reply: &mut Reply) {
        self.is_ok().encode(reply);
        match self {
            Ok(value) => value.encode(reply),
            Err(error) => error.into().encode(reply),
        }
    }
}
