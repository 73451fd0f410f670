//! Integers modulo q.

use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};
use zeroize::{Zeroize, Zeroizing};

use super::Curve;
use crate::{declassify, modular::Element};

/// An integer modulo q. It is wiped on drop.
#[derive(Clone)]
pub struct Scalar(pub(super) Element);

impl ConstantTimeEq for Scalar {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

impl Zeroize for Scalar {
    fn zeroize(&mut self) {
        self.0.zeroize();
    }
}

impl Curve {
    /// A big-endian integer in 1..q.
    pub fn decode_scalar(&self, bytes: &[u8]) -> Option<Scalar> {
        self.fq.decode(bytes).filter(|value| declassify::verdict(!value.is_zero())).map(Scalar)
    }

    /// Any big-endian integer, modulo q.
    pub fn reduce_scalar(&self, bytes: &[u8]) -> Scalar {
        Scalar(self.fq.reduce(bytes))
    }

    /// Its big-endian bytes.
    pub fn encode_scalar(&self, scalar: &Scalar) -> Zeroizing<Vec<u8>> {
        self.fq.encode(&scalar.0)
    }

    /// a + b.
    pub fn add_scalars(&self, a: &Scalar, b: &Scalar) -> Scalar {
        Scalar(self.fq.add(a.0.clone(), &b.0))
    }

    /// a·b.
    pub fn mul_scalars(&self, a: &Scalar, b: &Scalar) -> Scalar {
        Scalar(self.fq.mul(&a.0, &b.0))
    }

    /// 1/a, or 0 for 0.
    pub fn invert_scalar(&self, a: &Scalar) -> Scalar {
        Scalar(self.fq.invert(&a.0))
    }

    /// −a.
    pub fn negate_scalar(&self, a: &Scalar) -> Scalar {
        Scalar(self.fq.neg(&a.0))
    }

    /// h·a. Pairing with a point and raising to this is pairing with the point's multiple by h and
    /// raising to a, without the long multiplication.
    pub fn times_cofactor(&self, a: &Scalar) -> Scalar {
        Scalar(self.fq.mul(&a.0, &self.fq.reduce(&self.cofactor)))
    }
}
