//! Getting a key: a request for [`enrolment`], proof for a [`renewal`], and encryption to a [`transport`] key.

pub(crate) mod enrolment;
pub mod renewal;
#[cfg(feature = "transport")]
pub mod transport;
pub(crate) mod wrapping;
