//! The group G2, on the sextic twist.

use blst::{
    blst_p2, blst_p2_add_or_double_affine, blst_p2_affine, blst_p2_affine_compress,
    blst_p2_affine_generator, blst_p2_affine_in_g2, blst_p2_affine_is_inf, blst_p2_from_affine,
    blst_p2_is_inf, blst_p2_mult, blst_p2_to_affine, blst_p2_uncompress,
};
use zeroize::Zeroize;

use super::{Scalar, check_decoding, check_membership};
use crate::PointError;

/// A point of G2.
#[derive(Clone, Copy)]
pub struct G2(pub(super) blst_p2_affine);

impl G2 {
    /// The length of a compressed point.
    pub const LEN: usize = 96;

    /// The standard generator.
    pub fn generator() -> Self {
        // SAFETY: blst returns a pointer to a constant.
        Self(unsafe { *blst_p2_affine_generator() })
    }

    /// `scalar` times the generator. With an allocator, a table built on first use makes this
    /// about three times as fast.
    pub fn mul_generator(scalar: &Scalar) -> Self {
        #[cfg(feature = "alloc")]
        return super::comb::Comb::for_generator().mul(scalar);
        #[cfg(not(feature = "alloc"))]
        Self::mul_generator_without_table(scalar)
    }

    /// `scalar` times the generator, in little memory.
    pub fn mul_generator_without_table(scalar: &Scalar) -> Self {
        Self::generator().mul(scalar)
    }

    /// `scalar` times this point.
    #[must_use]
    pub fn mul(&self, scalar: &Scalar) -> Self {
        let mut point = blst_p2::default();
        // SAFETY: the pointers name live values. A scalar has 32 bytes, enough for its 255 bits.
        unsafe {
            blst_p2_from_affine(&raw mut point, &raw const self.0);
            blst_p2_mult(&raw mut point, &raw const point, scalar.0.b.as_ptr(), Scalar::BITS);
        }
        Self::normalize_and_wipe(&mut point)
    }

    /// The sum, unless it is the neutral element.
    pub fn add(&self, other: &Self) -> Result<Self, PointError> {
        let mut sum = blst_p2::default();
        // SAFETY: the pointers name live values.
        let is_neutral = unsafe {
            blst_p2_from_affine(&raw mut sum, &raw const self.0);
            blst_p2_add_or_double_affine(&raw mut sum, &raw const sum, &raw const other.0);
            blst_p2_is_inf(&raw const sum)
        };
        check_membership(is_neutral, true).map(|()| Self::normalize_and_wipe(&mut sum))
    }

    /// Decodes and checks a compressed point.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Result<Self, PointError> {
        let mut point = blst_p2_affine::default();
        let affine = &raw mut point;
        // SAFETY: blst reads 96 bytes, and `affine` points to a live local.
        unsafe {
            check_decoding(blst_p2_uncompress(affine, bytes.as_ptr()))?;
            check_membership(blst_p2_affine_is_inf(affine), blst_p2_affine_in_g2(affine))?;
        }
        Ok(Self(point))
    }

    /// The compressed encoding.
    pub fn to_bytes(&self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        // SAFETY: blst writes 96 bytes.
        unsafe { blst_p2_affine_compress(bytes.as_mut_ptr(), &raw const self.0) };
        bytes
    }

    /// Even when the point is public, its projective coordinates say something of the scalar.
    pub(super) fn normalize_and_wipe(point: &mut blst_p2) -> Self {
        let mut affine = blst_p2_affine::default();
        // SAFETY: both pointers come from references.
        unsafe { blst_p2_to_affine(&raw mut affine, point) };
        for coordinate in [&mut point.x, &mut point.y, &mut point.z] {
            coordinate.fp.iter_mut().for_each(|half| half.l.zeroize());
        }
        Self(affine)
    }
}
