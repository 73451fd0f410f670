//! Byname's C library. Its comments on public items become `include/byname.h`.
//!
//! Every function that takes a pointer is sound under the rules at the top of that header. The modules
//! `memory` and `slot` turn those pointers into references, and the rest is `byname::embedded`.

#![no_std]
#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "the header has one set of rules for all")]
#![allow(clippy::doc_markdown, reason = "these comments are for C")]

pub mod bundle;
pub mod channel;
pub mod enrolment;
pub mod handshake;
mod memory;
pub mod packet;
mod random;
pub mod renewal;
#[cfg(not(feature = "host"))]
mod runtime;
pub mod sealed;
pub mod signatures;
mod slot;
pub mod status;
pub mod status_list;
pub mod time;

pub use memory::{Buffer, Bytes, byname_bytes_of};
pub use random::Random;
