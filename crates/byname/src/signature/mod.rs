//! Signatures. Both the borrowed and the owned types sign a [`statement`], and divide a message for
//! [`recovery`], in the same way.

pub(crate) mod borrowed;
#[cfg(feature = "alloc")]
pub(crate) mod owned;
pub(crate) mod recovery;
pub(crate) mod statement;
