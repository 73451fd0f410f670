//! Integers modulo the group order r.

use subtle::{ConditionallySelectable, ConstantTimeLess};
use zeroize::Zeroizing;

use super::constants::{MINUS_Z, R};
use crate::{
    declassify,
    words::{self, Modulus},
};

static ORDER: Modulus<8> = Modulus::new(R);

/// An integer below r. It is wiped on drop.
pub struct Scalar(Zeroizing<[u32; 8]>);

fn reversed<const N: usize>(bytes: &[u8; N]) -> Zeroizing<[u8; N]> {
    let mut reversed = Zeroizing::new(*bytes);
    reversed.reverse();
    reversed
}

impl Scalar {
    /// The length of an encoded scalar.
    pub const LEN: usize = 32;
    pub(super) const BITS: usize = 255;

    /// Reduces a big-endian integer of 512 bits, which leaves a bias below 2⁻²⁵⁶.
    pub fn from_wide(bytes: &[u8; 64]) -> Self {
        Self(ORDER.reduce(&reversed(bytes)).into())
    }

    /// A small integer.
    pub fn small(value: u8) -> Self {
        Self([value.into(), 0, 0, 0, 0, 0, 0, 0].into())
    }

    /// Decodes a big-endian integer, which must lie in 1..r.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Option<Self> {
        let scalar = Self(words::from_le_bytes(&*reversed(bytes)).into());
        declassify::verdict(words::sub(&scalar.0, &R).1 & !words::is_zero(&*scalar.0))
            .then_some(scalar)
    }

    /// The sum.
    #[must_use]
    pub fn add(&self, other: &Self) -> Self {
        Self(ORDER.sum(&self.0, &other.0).into())
    }

    /// The product.
    #[must_use]
    pub fn mul(&self, other: &Self) -> Self {
        Self(ORDER.product(&self.0, &other.0).into())
    }

    /// The negative.
    #[must_use]
    pub fn negate(&self) -> Self {
        Self(ORDER.negative(&self.0).into())
    }

    /// The inverse, or 0 for 0.
    #[must_use]
    pub fn invert(&self) -> Self {
        let exponent = Self::small(2).negate().0;
        (0..Self::BITS).rev().fold(Self::small(1), |power, place| {
            let square = power.mul(&power);
            if exponent[place / 32] >> (place % 32) & 1 == 1 { square.mul(self) } else { square }
        })
    }

    /// The big-endian encoding.
    pub fn to_bytes(&self) -> Zeroizing<[u8; Self::LEN]> {
        reversed(&self.multiplier())
    }

    pub(super) fn multiplier(&self) -> Zeroizing<[u8; Self::LEN]> {
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        words::write_le_bytes(&*self.0, &mut *bytes);
        bytes
    }

    /// Its digits in the base −z, from the lowest. As r < z⁴, four are enough.
    pub(super) fn digits(&self) -> Zeroizing<[u64; 4]> {
        // Horner's rule: double the digits, and add the next bit.
        let mut digits = Zeroizing::new([0; 4]);
        for place in (0..Self::BITS).rev() {
            let mut carry = u64::from(self.0[place / 32] >> (place % 32) & 1);
            for digit in digits.iter_mut() {
                // The base is even, so the new bit does not decide this.
                let overflows = !digit.ct_lt(&(MINUS_Z / 2));
                *digit =
                    (*digit - u64::conditional_select(&0, &(MINUS_Z / 2), overflows)) << 1 | carry;
                carry = overflows.unwrap_u8().into();
            }
        }
        digits
    }
}
