//! Integers modulo the group order r.

use crate::declassify;
use blst::{
    blst_scalar, blst_scalar_from_be_bytes, blst_scalar_from_bendian, blst_sk_add_n_check,
    blst_sk_check, blst_sk_inverse, blst_sk_mul_n_check, blst_sk_sub_n_check,
};
use zeroize::Zeroizing;

/// An integer below r. blst wipes it on drop.
pub struct Scalar(pub(super) blst_scalar);

impl Scalar {
    /// The length of an encoded scalar.
    pub const LEN: usize = 32;
    pub(super) const BITS: usize = 255;

    /// Reduces a big-endian integer of 512 bits, which leaves a bias below 2⁻²⁵⁶.
    pub fn from_wide(bytes: &[u8; 64]) -> Self {
        let mut scalar = Self(blst_scalar::default());
        // SAFETY: the length is that of `bytes`.
        unsafe { blst_scalar_from_be_bytes(&raw mut scalar.0, bytes.as_ptr(), bytes.len()) };
        scalar
    }

    /// A small integer.
    pub fn small(value: u8) -> Self {
        let mut scalar = Self(blst_scalar::default());
        scalar.0.b[0] = value;
        scalar
    }

    /// Decodes a big-endian integer, which must lie in 1..r.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Option<Self> {
        let mut scalar = Self(blst_scalar::default());
        // SAFETY: blst reads 32 bytes.
        let in_range = unsafe {
            blst_scalar_from_bendian(&raw mut scalar.0, bytes.as_ptr());
            blst_sk_check(&raw const scalar.0)
        };
        declassify::value(in_range).then_some(scalar)
    }

    /// The sum.
    #[must_use]
    pub fn add(&self, other: &Self) -> Self {
        let mut sum = Self(blst_scalar::default());
        // SAFETY: the pointers name live values.
        unsafe { blst_sk_add_n_check(&raw mut sum.0, &raw const self.0, &raw const other.0) };
        sum
    }

    /// The product.
    #[must_use]
    pub fn mul(&self, other: &Self) -> Self {
        let mut product = Self(blst_scalar::default());
        // SAFETY: the pointers name live values.
        unsafe { blst_sk_mul_n_check(&raw mut product.0, &raw const self.0, &raw const other.0) };
        product
    }

    /// The negative.
    #[must_use]
    pub fn negate(&self) -> Self {
        let mut negative = Self(blst_scalar::default());
        // SAFETY: the pointers name live values.
        unsafe {
            blst_sk_sub_n_check(&raw mut negative.0, &raw const negative.0, &raw const self.0)
        };
        negative
    }

    /// The inverse, or 0 for 0.
    #[must_use]
    pub fn invert(&self) -> Self {
        let mut inverse = Self(blst_scalar::default());
        // SAFETY: the pointers name live values.
        unsafe { blst_sk_inverse(&raw mut inverse.0, &raw const self.0) };
        inverse
    }

    /// The big-endian encoding.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new(self.0.b);
        bytes.reverse();
        bytes
    }
}
