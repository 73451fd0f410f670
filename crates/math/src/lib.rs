//! The arithmetic under Byname's schemes.
//!
//! **Internal and unstable:** any release may change this crate. Use `byname`.
//!
//! Everything here runs in constant time unless its name says `vartime`. Decoders reveal only
//! whether, and why, they refuse their input.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "bls12-381")]
pub mod bls12_381;
pub mod cham;
mod comb;
pub mod curves;
pub mod declassify;
#[cfg(test)]
mod fixture;
pub mod group;
mod keystream;
#[cfg(long_multiply = "missing")]
mod long_multiply;
mod opaque;
pub mod ring;
mod wiped;
#[allow(dead_code, unused_imports, reason = "each target and feature takes a part")]
mod words;

#[cfg(feature = "alloc")]
mod divsteps;
#[cfg(feature = "alloc")]
pub mod modular;
#[cfg(feature = "alloc")]
mod natural;
#[cfg(feature = "alloc")]
pub mod ntru;
#[cfg(feature = "alloc")]
pub mod rsa;
#[cfg(feature = "alloc")]
pub mod type1;

pub use keystream::Keystream;
pub use wiped::*;

/// Whether the processor multiplies two words into 64 bits. Cortex-M0 calls a routine for that.
pub const HAS_LONG_MULTIPLY: bool = !cfg!(long_multiply = "missing");

/// Why some bytes are not a usable group element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointError {
    /// The bytes are not the one encoding of any point.
    Encoding,
    /// No point of the curve has these coordinates.
    NotOnCurve,
    /// The point lies outside the subgroup of prime order.
    NotInSubgroup,
    /// The point is the neutral element.
    Neutral,
}

impl PointError {
    /// The cause, as a clause for an error message.
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Encoding => "a point is not canonically encoded",
            Self::NotOnCurve => "a point is not on the curve",
            Self::NotInSubgroup => "a point is outside the prime-order subgroup",
            Self::Neutral => "a point is the neutral element",
        }
    }
}
