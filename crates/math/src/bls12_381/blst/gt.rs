//! The group in which the pairing takes its values.

use blst::{blst_bendian_from_fp12, blst_fp12_mul};
use zeroize::Zeroizing;

use super::pairing::Fp12;

/// A value of the pairing.
pub struct Gt(pub(super) Fp12);

impl Gt {
    /// The length of an encoded value.
    pub const LEN: usize = 576;

    /// The product.
    #[must_use]
    pub fn times(mut self, other: &Self) -> Self {
        // SAFETY: the pointers name live values.
        unsafe { blst_fp12_mul(&raw mut self.0.0, &raw const self.0.0, &raw const other.0.0) };
        self
    }

    /// The coefficients of w⁰ to w⁵, where w⁶ = 1 + i: each its real and then its imaginary part,
    /// in 48 big-endian bytes.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        // SAFETY: blst writes 576 bytes.
        unsafe { blst_bendian_from_fp12(bytes.as_mut_ptr(), &raw const self.0.0) };
        bytes
    }
}

#[cfg(feature = "alloc")]
pub mod table {
    use blst::{blst_fp12, blst_fp12_conjugate, blst_fp12_cyclotomic_sqr, limb_t};
    use subtle::{Choice, ConditionallySelectable};

    use super::{Fp12, Gt};
    use crate::{
        bls12_381::blst::Scalar,
        group::{Comb, GroupLaw},
    };

    /// A table of one public value, whose powers then take a fifth of the time of a pairing. It has 72 KiB.
    pub struct GtPowers(Comb<Value>);

    impl GtPowers {
        /// Builds the table, which takes about as long as a pairing.
        pub fn new(base: &Gt) -> Self {
            Self(Comb::new(&Value(base.0.0)))
        }

        /// The power k.
        pub fn pow(&self, k: &Scalar) -> Gt {
            Gt(Fp12(self.0.multiple(&k.0.b).0))
        }
    }

    #[derive(Clone, Copy)]
    struct Value(blst_fp12);

    impl ConditionallySelectable for Value {
        fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
            let mut chosen = *a;
            chosen.conditional_assign(b, choice);
            chosen
        }

        fn conditional_assign(&mut self, other: &Self, choice: Choice) {
            for (to, from) in self.0.fp6.iter_mut().zip(&other.0.fp6) {
                for (to, from) in to.fp2.iter_mut().zip(&from.fp2) {
                    for (to, from) in to.fp.iter_mut().zip(&from.fp) {
                        for (to, from) in to.l.iter_mut().zip(&from.l) {
                            limb_t::conditional_assign(to, from, choice);
                        }
                    }
                }
            }
        }
    }

    impl GroupLaw for Value {
        type Element = Self;

        const BITS: usize = Scalar::BITS;

        /// blst's default is 1.
        fn neutral() -> Self {
            Self(blst_fp12::default())
        }

        fn add(a: &Self, b: &Self) -> Self {
            Self(a.0 * b.0)
        }

        fn double(a: &Self) -> Self {
            let mut square = *a;
            // SAFETY: the pointers name live values.
            unsafe { blst_fp12_cyclotomic_sqr(&raw mut square.0, &raw const a.0) };
            square
        }

        /// For a value of the pairing, the conjugate is the inverse.
        fn negate(a: &Self) -> Self {
            let mut inverse = *a;
            // SAFETY: the pointer names a live local.
            unsafe { blst_fp12_conjugate(&raw mut inverse.0) };
            inverse
        }
    }
}
