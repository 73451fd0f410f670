//! Identity-based schemes, each in the terms of its paper: bytes in, bytes out.
//!
//! **Internal and unstable:** any release may change this crate. Use `byname`.
//!
//! An encryption scheme is a [`Kem`] and a signature scheme a [`SignatureScheme`]. Neither knows
//! of files or of what an identity means: a [`Binding`] tells it for whom it works.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod boneh_franklin;
#[cfg(feature = "p256")]
pub mod ecdh;
mod error;
#[cfg(feature = "p256")]
pub mod exchange;
mod hash;
pub mod hess;
pub mod hybrid;
mod interface;
#[cfg(feature = "lattice")]
pub mod lattice;
pub mod pairing;
mod random;
#[cfg(feature = "rfc5091")]
pub mod rfc5091;
#[cfg(feature = "shamir")]
pub mod shamir;
#[cfg(all(feature = "alloc", feature = "bls12-381"))]
pub mod threshold;
pub mod tso;
#[cfg(feature = "type1")]
pub mod type1;
pub mod vbnn;

#[cfg(feature = "cham")]
pub use byname_math::cham;
pub use byname_math::{PointError, declassify};
pub use error::{Error, Result};
pub use hash::{Binding, Digest, hash};
pub use interface::*;
pub use random::{RandomError, RandomSource, random_bytes};
