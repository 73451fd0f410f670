//! Identity-based schemes, each in the terms of its paper: bytes in, bytes out.
//!
//! **Internal and unstable:** any release may change this crate. Use `byname`.
//!
//! A scheme implements [`Scheme`], and either [`Kem`] or [`SignatureScheme`]. It knows nothing of
//! files or of what an identity means: a [`Binding`] tells the scheme for whom it works. Callers
//! use any scheme as a [`DynKem`] or a [`DynSignature`].

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod adapter;
pub mod boneh_franklin;
#[cfg(all(feature = "alloc", feature = "bls12-381"))]
pub mod dkg;
pub mod ecdh;
mod error;
pub mod exchange;
mod hash;
pub mod hess;
pub mod hybrid;
#[cfg(feature = "ml-dsa")]
pub mod hybrid_signature;
mod interface;
pub mod lattice;
#[cfg(feature = "ml-dsa")]
pub mod ml_dsa;
pub mod pairing;
mod random;
#[cfg(feature = "rfc5091")]
pub mod rfc5091;
#[cfg(feature = "alloc")]
pub mod shamir;
#[cfg(all(feature = "alloc", feature = "bls12-381"))]
pub mod threshold;
pub mod tso;
#[cfg(feature = "alloc")]
pub mod type1;
pub mod vbnn;

pub use adapter::*;
pub use byname_math::{PointError, cham, declassify};
pub use error::{Error, Result};
pub use hash::{Binding, Digest, hash};
pub use interface::*;
pub use random::{RandomError, RandomSource, random_bytes};
