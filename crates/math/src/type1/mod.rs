//! The Type-1 curves of RFC 5091: y² = x³ + 1 over `F_p`, with p ≡ 11 (mod 12).
//!
//! Such a curve has p + 1 points. Its work is done in a subgroup of prime order q, whose cofactor
//! h = (p + 1)/q is most of p.

mod digits;
mod fixed_base;
mod fp2;
mod miller_lines;
mod pairing;
mod point;
mod primes;
mod projective;
mod scalar;
#[cfg(test)]
mod tests;
mod variable_base;

use alloc::vec::Vec;

pub use fixed_base::FixedBase;
pub use pairing::{Gt, Lines, MillerValue};
pub use point::Point;
pub use primes::{find_field_prime_vartime, is_prime_vartime};
pub use scalar::Scalar;
use subtle::ConstantTimeEq;

use crate::{
    modular::{Element, Field, MAX_BITS},
    natural::Natural,
};

/// Why two numbers are not the p and the q of a curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveError {
    /// p has more than 7,681 bits, or q has fewer than 128 or more than 513.
    Size,
    /// p is not 11 modulo 12.
    Congruence,
    /// q does not divide p + 1 exactly once.
    Order,
    /// p is composite.
    CompositeField,
    /// q is composite.
    CompositeOrder,
}

impl CurveError {
    /// The cause, as a clause for an error message.
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Size => "p must have at most 7,681 bits, and q from 128 to 513",
            Self::Congruence => "p is not 11 modulo 12",
            Self::Order => "q does not divide p + 1 exactly once",
            Self::CompositeField => "p is not a prime",
            Self::CompositeOrder => "q is not a prime",
        }
    }
}

/// One curve and its subgroup. Points, scalars and pairing values must be used only with the curve
/// that made them.
pub struct Curve {
    fp: Field,
    fq: Field,
    cofactor: Vec<u8>,
    half_cofactor: Vec<u8>,
    /// (2p − 1)/3: as p ≡ 2 (mod 3), every element has exactly one cube root.
    cube_root_exponent: Vec<u8>,
    /// 3^((p+1)/4), which fixes ζ = −(1 + √3·i)/2.
    sqrt_3: Element,
    /// 1/2 modulo p, and modulo q.
    halves: (Element, Element),
}

impl Curve {
    /// Checks foreign parameters, given as big-endian integers. The primality tests make this slow,
    /// so keep the result.
    pub fn validate_vartime(p: &[u8], q: &[u8]) -> Result<Self, CurveError> {
        let curve = Self::from_primes(p, q, None)?;
        if !is_prime_vartime(q) {
            return Err(CurveError::CompositeOrder);
        }
        is_prime_vartime(p).then_some(curve).ok_or(CurveError::CompositeField)
    }

    /// A curve whose p and q are known to be primes. `sqrt_3` saves an exponentiation.
    pub fn from_primes(p: &[u8], q: &[u8], sqrt_3: Option<&[u8]>) -> Result<Self, CurveError> {
        let (p_integer, q_integer) = (Natural::from_be_bytes(p), Natural::from_be_bytes(q));
        if p_integer.bits() > MAX_BITS || !(128..=513).contains(&q_integer.bits()) {
            return Err(CurveError::Size);
        }
        if p_integer.div_rem_word(12).1 != 11 {
            return Err(CurveError::Congruence);
        }
        let fq = Field::new(q).ok_or(CurveError::CompositeOrder)?;
        let quotient = |number: &Natural, divisor| number.div_rem_word(divisor).0.to_be_bytes();
        let points = p_integer.plus(&1.into());
        let (cofactor, remainder) = points.div_rem(&q_integer);
        let (half_cofactor, cofactor) = (quotient(&cofactor, 2), cofactor.to_be_bytes());
        // If q divided the cofactor too, the pairing would be 1 on the whole subgroup.
        if remainder.bits() != 0 || fq.reduce(&cofactor).is_zero().into() {
            return Err(CurveError::Order);
        }

        let fp: Field = Field::new(p).ok_or(CurveError::Size)?;
        let three = fp.triple(fp.one());
        let sqrt_3 = match sqrt_3 {
            Some(known) => fp.reduce(known),
            None => fp.pow_vartime(&three, &quotient(&points, 4)),
        };
        if !bool::from(fp.square(&sqrt_3).ct_eq(&three)) {
            return Err(CurveError::CompositeField);
        }
        // 2p leaves 1 over.
        let cube_root_exponent = quotient(&p_integer.plus(&p_integer), 3);
        let half = |field: &Field| field.invert(&field.double(field.one().clone()));
        Ok(Self {
            halves: (half(&fp), half(&fq)),
            fp,
            fq,
            cofactor,
            half_cofactor,
            cube_root_exponent,
            sqrt_3,
        })
    }

    /// The field of coordinates.
    pub fn field(&self) -> &Field {
        &self.fp
    }

    /// q, in big-endian bytes.
    pub fn order(&self) -> Vec<u8> {
        self.fq.modulus()
    }

    /// The square root of 3 that [`from_primes`](Self::from_primes) takes.
    pub fn sqrt_3(&self) -> Vec<u8> {
        self.fp.encode(&self.sqrt_3).to_vec()
    }
}
