//! The group in which the pairing takes its values.

use zeroize::Zeroizing;

use super::{Fp, field::Field, pairing::Secret};

/// A value of the pairing.
pub struct Gt(pub(super) Secret);

impl Gt {
    /// The length of an encoded value.
    pub const LEN: usize = 576;

    /// The product.
    #[must_use]
    pub fn times(mut self, other: &Self) -> Self {
        self.0.0.mul(&other.0.0);
        self
    }

    /// The coefficients of w⁰ to w⁵, where w⁶ = 1 + i: each its real and then its imaginary part,
    /// in 48 big-endian bytes.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        let parts = self.0.0.coefficients().into_iter().flat_map(|it| [&it.0, &it.1]);
        parts.zip(bytes.chunks_mut(Fp::LEN)).for_each(|(part, bytes)| part.write(bytes));
        bytes
    }
}

#[cfg(feature = "alloc")]
pub use table::GtPowers;

#[cfg(feature = "alloc")]
mod table {
    use subtle::{Choice, ConditionallySelectable};

    use super::{Field, Gt, Secret};
    use crate::{
        bls12_381::narrow::{Scalar, fp12::Fp12},
        group::{Comb, GroupLaw},
    };

    /// A table of one public value, whose powers then take a fifth of the time of a pairing.
    pub struct GtPowers(Comb<Fp12>);

    impl GtPowers {
        /// Builds the table, which takes about as long as a pairing.
        pub fn new(base: &Gt) -> Self {
            Self(Comb::new(&base.0.0))
        }

        /// The power k.
        pub fn pow(&self, k: &Scalar) -> Gt {
            Gt(Secret(self.0.multiple(&*k.multiplier())))
        }
    }

    fn changed(mut value: Fp12, change: impl FnOnce(&mut Fp12)) -> Fp12 {
        change(&mut value);
        value
    }

    impl ConditionallySelectable for Fp12 {
        fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
            changed(*a, |it| it.conditional_assign(b, choice))
        }

        fn conditional_assign(&mut self, other: &Self, choice: Choice) {
            for (to, from) in self.coefficients_mut().into_iter().zip(other.coefficients()) {
                to.assign(from, choice);
            }
        }
    }

    impl GroupLaw for Fp12 {
        type Element = Self;

        const BITS: usize = Scalar::BITS;

        fn neutral() -> Self {
            Self::ONE
        }

        fn add(a: &Self, b: &Self) -> Self {
            changed(*a, |it| it.mul(b))
        }

        fn double(a: &Self) -> Self {
            changed(*a, Self::square_cyclotomic)
        }

        fn negate(a: &Self) -> Self {
            changed(*a, Self::conjugate)
        }
    }
}
