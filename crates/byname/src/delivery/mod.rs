//! Getting a key from a key server: proof for a [`renewal`], and encryption to a [`transport`] key.

pub mod renewal;
#[cfg(feature = "transport")]
pub mod transport;
pub(crate) mod wrapping;
