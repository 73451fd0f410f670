//! The group G1, over the base field.

use core::ptr;

use blst::{
    blst_hash_to_g1, blst_p1, blst_p1_add_or_double_affine, blst_p1_affine,
    blst_p1_affine_compress, blst_p1_affine_generator, blst_p1_affine_in_g1, blst_p1_affine_is_inf,
    blst_p1_from_affine, blst_p1_mult, blst_p1_to_affine, blst_p1_uncompress,
};
use zeroize::{Zeroize, Zeroizing};

use super::{Scalar, check_decoding, check_membership};
use crate::PointError;

/// A point of G1.
pub struct G1(pub(super) blst_p1_affine);

impl G1 {
    /// The length of a compressed point.
    pub const LEN: usize = 48;

    /// The standard generator.
    pub fn generator() -> Self {
        // SAFETY: blst returns a pointer to a constant.
        Self(unsafe { *blst_p1_affine_generator() })
    }

    /// RFC 9380's `BLS12381G1_XMD:SHA-256_SSWU_RO_`, with the domain separation tag `tag`.
    pub fn hash(tag: &[u8], message: &[u8]) -> Self {
        let mut point = blst_p1::default();
        // SAFETY: each length is that of its slice, and the empty prefix may be null.
        unsafe {
            blst_hash_to_g1(
                &raw mut point,
                message.as_ptr(),
                message.len(),
                tag.as_ptr(),
                tag.len(),
                ptr::null(),
                0,
            );
        }
        Self::normalize_and_wipe(&mut point)
    }

    /// Decodes and checks a compressed point.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Result<Self, PointError> {
        let mut point = Self(blst_p1_affine::default());
        let affine = &raw mut point.0;
        // SAFETY: blst reads 48 bytes, and `affine` points into a live local.
        unsafe {
            check_decoding(blst_p1_uncompress(affine, bytes.as_ptr()))?;
            check_membership(blst_p1_affine_is_inf(affine), blst_p1_affine_in_g1(affine))?;
        }
        Ok(point)
    }

    /// The compressed encoding.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        // SAFETY: blst writes 48 bytes.
        unsafe { blst_p1_affine_compress(bytes.as_mut_ptr(), &raw const self.0) };
        bytes
    }

    /// `scalar` times this point.
    #[must_use]
    pub fn mul(&self, scalar: &Scalar) -> Self {
        let mut point = blst_p1::default();
        // SAFETY: a scalar has 32 bytes, enough for its 255 bits.
        unsafe {
            blst_p1_from_affine(&raw mut point, &raw const self.0);
            blst_p1_mult(&raw mut point, &raw const point, scalar.0.b.as_ptr(), Scalar::BITS);
        }
        Self::normalize_and_wipe(&mut point)
    }

    /// The sum. If that is the neutral element, no decoder takes its encoding.
    #[must_use]
    pub fn add(&self, other: &Self) -> Self {
        let mut sum = blst_p1::default();
        // SAFETY: the pointers name live values.
        unsafe {
            blst_p1_from_affine(&raw mut sum, &raw const self.0);
            blst_p1_add_or_double_affine(&raw mut sum, &raw const sum, &raw const other.0);
        }
        Self::normalize_and_wipe(&mut sum)
    }

    fn normalize_and_wipe(point: &mut blst_p1) -> Self {
        let mut affine = Self(blst_p1_affine::default());
        // SAFETY: both pointers come from references.
        unsafe { blst_p1_to_affine(&raw mut affine.0, point) };
        for coordinate in [&mut point.x, &mut point.y, &mut point.z] {
            coordinate.l.zeroize();
        }
        affine
    }
}

impl Drop for G1 {
    fn drop(&mut self) {
        self.0.x.l.zeroize();
        self.0.y.l.zeroize();
    }
}
