//! NTRU trapdoors (Ducas, Lyubashevsky and Prest, "Efficient identity-based encryption over NTRU
//! lattices").
//!
//! The lattice of h holds the pairs (u, v) with u + v·h = 0 modulo q. Its secret basis is
//! [[g, −f], [G, −F]], with h = g/f and f·G − g·F = q. Names that start with `upper` are the papers'
//! capital letters.

// Numbers pass between doubles, words and digits by design, and each is bounded where it does.
#![allow(clippy::cast_possible_truncation, clippy::cast_possible_wrap, clippy::cast_sign_loss)]
#![cfg_attr(test, allow(clippy::cast_precision_loss))]

mod basis;
mod fft;
mod gaussian;
mod real;
mod solve;
#[cfg(test)]
mod tests;
mod trapdoor;
mod tree;

pub use basis::Basis;
pub use trapdoor::{Trapdoor, is_short_preimage};

use crate::ring::{self, Polynomial, Ring};

/// No Gram-Schmidt norm of a basis is more than this times √q.
const QUALITY: f64 = 1.17;

/// For n = 2048 and q = 8380417.
pub const LATTICE_2048: Lattice =
    Lattice { ring: &ring::RING_2048, smoothing: 1.311_734_375_905_224_2, log_size: 10.8094 };
/// For n = 1024 and q = 8380417.
pub const LATTICE_1024: Lattice =
    Lattice { ring: &ring::RING_1024, smoothing: 1.298_280_334_344_291_7, log_size: 10.8094 };
/// For n = 512 and q = 16813057.
pub const LEGACY_512: Lattice =
    Lattice { ring: &ring::LEGACY_RING_512, smoothing: 1.284_685_401_239_846_5, log_size: 11.3116 };
/// For n = 1024 and q = 134348801.
pub const LEGACY_1024: Lattice = Lattice {
    ring: &ring::LEGACY_RING_1024,
    smoothing: 1.298_280_334_344_291_7,
    log_size: 12.8108,
};

/// A family of lattices.
#[derive(Clone, Copy)]
pub struct Lattice {
    /// Its ring.
    pub ring: &'static Ring,
    /// The deviation of a preimage, over the longest Gram-Schmidt norm that is allowed. It is
    /// √(ln(4n·(1 + 2³⁶))/2)/π, which hides the basis from 2⁶⁴ preimages.
    smoothing: f64,
    /// The mean of log₂ |f(ζ)|, which is log₂(1.17·√(q/2)) − γ/(2·ln 2).
    log_size: f64,
}

impl Lattice {
    /// The square of the longest Gram-Schmidt norm that is allowed.
    fn max_norm(&self) -> f64 {
        QUALITY * QUALITY * f64::from(self.ring.q())
    }

    /// σ², the variance of each coefficient of a preimage.
    pub fn variance(&self) -> f64 {
        self.smoothing * self.smoothing * self.max_norm()
    }
}
