//! The ring `Z_q`\[x\]/(xⁿ + 1), and its number-theoretic transform.
//!
//! A polynomial is a slice of n coefficients. Its transform holds, at place i, its value at
//! ψ^(2·rev(i) + 1), where ψ is a root of xⁿ + 1 and rev reverses log₂ n bits. Every result lies in
//! 0..q. Only what gives a `Polynomial` allocates.

// Arithmetic here is modulo 2³² or on signed words, by design.
#![allow(clippy::cast_possible_truncation, clippy::cast_possible_wrap, clippy::cast_sign_loss)]

pub mod backend;
mod operation;
mod packing;
#[cfg(feature = "alloc")]
mod polynomial;
mod tables;
#[cfg(test)]
mod tests;
mod transform;

use backend::{Backend, Native};
use operation::Operation;
pub use packing::Packing;
#[cfg(feature = "alloc")]
pub use polynomial::Polynomial;
pub(crate) use tables::inverse_modulo_2_32;
use tables::{Factor, Twiddles};

use crate::opaque::sign_mask;

/// The length of what [`Ring::forward_part`] gives.
pub const PART: usize = 256;

/// With ψ = 2741.
pub static RING_2048: Ring = Ring::new::<2048, 8_380_417, 2741>();
/// With ψ = 1306.
pub static RING_1024: Ring = Ring::new::<1024, 8_380_417, 1306>();
/// With ψ = 11306.
pub static LEGACY_RING_512: Ring = Ring::new::<512, 16_813_057, 11_306>();
/// With ψ = 26084.
pub static LEGACY_RING_1024: Ring = Ring::new::<1024, 134_348_801, 26_084>();

/// One ring. Its n is 512, 1024 or 2048, and its q a prime of 23 to 28 bits.
#[derive(Clone, Copy)]
pub struct Ring {
    n: usize,
    q: i32,
    /// 1/q modulo 2³².
    q_inverse: i32,
    /// So many quarters of q fit in a word.
    headroom: i32,
    twiddles: Twiddles,
    one: Factor,
    /// 2³² modulo q.
    radix: Factor,
    n_inverse: Factor,
    radix_over_n: Factor,
}

impl Ring {
    const fn new<const N: usize, const Q: i32, const PSI: i64>() -> Self {
        Self::of_degree(N, Q, Twiddles::new::<N, Q, PSI>())
    }

    /// The start of a table is the table of a smaller ring.
    const fn of_degree(n: usize, q: i32, twiddles: Twiddles) -> Self {
        assert!(
            (8 + 5 * n.ilog2() as i64) * q as i64 / 4 < 1 << 31,
            "the transform would overflow"
        );
        assert!((q as i16).abs() < 30_000, "the narrow back end would round wrongly");
        Self {
            n,
            q,
            q_inverse: inverse_modulo_2_32(q),
            headroom: (4 * i32::MAX as i64 / q as i64) as i32,
            twiddles,
            one: Factor::new(1, q),
            radix: Factor::new(1 << 32, q),
            n_inverse: Factor::new(q as i64 - (q as i64 - 1) / n as i64, q),
            radix_over_n: Factor::new((1 << 32) / n as i64, q),
        }
    }

    /// The degree.
    pub const fn n(&self) -> usize {
        self.n
    }

    /// The modulus.
    pub const fn q(&self) -> i32 {
        self.q
    }

    /// The bits of q.
    pub const fn bits(&self) -> usize {
        self.q.ilog2() as usize + 1
    }

    /// Transforms coefficients that lie within ±2q.
    pub fn forward(&self, polynomial: &mut [i32]) {
        self.run(Operation::Forward, polynomial);
    }

    /// One [`PART`] of the transform of a small polynomial, for a device that has no room for all of it.
    /// The coefficients lie within ±1, or within ±3 if q has 23 bits.
    pub fn forward_part(&self, small: &[i8], part: usize, values: &mut [i32; PART]) {
        self.run(Operation::ForwardPart(small, part), values);
    }

    /// Takes a transform, whose values lie in 0..q, back to coefficients.
    pub fn inverse(&self, transform: &mut [i32]) {
        self.run(Operation::Inverse, transform);
    }

    /// Multiplies a by b, value by value, for any part of two transforms. The result has a factor 2⁻³² and
    /// lies within ±q, so it is only for [`inverse_of_product`](Self::inverse_of_product).
    pub fn multiply(&self, a: &mut [i32], b: &[i32]) {
        self.run(Operation::Multiply(b), a);
    }

    /// Takes what [`multiply`](Self::multiply) gives to the coefficients of the true product.
    pub fn inverse_of_product(&self, product: &mut [i32]) {
        self.run(Operation::InverseOfProduct, product);
    }

    /// Adds a·b, value by value, for any part of some transforms. The sum lies within ±q, and
    /// a·b within ±2³¹·q.
    pub fn multiply_add(&self, sum: &mut [i32], a: &[i32], b: &[i32]) {
        self.run(Operation::MultiplyAdd(a, b), sum);
    }

    #[inline]
    fn run(&self, operation: Operation<'_>, words: &mut [i32]) {
        assert!(operation.fits(self, words.len()));
        Native::run(self, operation, words);
    }

    /// From 0..q to within ±q/2.
    #[inline]
    pub fn centered(&self, value: i32) -> i32 {
        value - (sign_mask(self.q / 2 - value) & self.q)
    }

    /// From within ±q to 0..q.
    #[inline]
    pub fn lifted(&self, value: i32) -> i32 {
        value + (sign_mask(value) & self.q)
    }
}
