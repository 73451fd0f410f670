//! Whole polynomials on the heap, which the trapdoors need.

use super::{RING_2048, Ring};
use crate::WipedBox;

/// Coefficients, or the values of a transform.
pub type Polynomial = WipedBox<i32>;

static WIDE_RING: Ring = Ring::new::<2048, 134_348_801, 55_412>();

impl Ring {
    /// A ring of the same degree, modulo another prime. The product of the two is above 2⁴⁹.
    pub(crate) fn companion(&self) -> Self {
        let other = if self.q == WIDE_RING.q { &RING_2048 } else { &WIDE_RING };
        Self::of_degree(self.n(), other.q, other.twiddles)
    }

    /// Each value's inverse, or 0 for 0: its power q − 2.
    pub(crate) fn invert_each(&self, values: &[i32]) -> Polynomial {
        let exponent = self.q - 2;
        (0..exponent.ilog2()).rev().fold(Polynomial::mapped(values, |value| value), |power, bit| {
            let square = self.product(&power, &power);
            if exponent >> bit & 1 == 1 { self.product(&square, values) } else { square }
        })
    }

    /// a·b, value by value.
    pub(crate) fn product(&self, a: &[i32], b: &[i32]) -> Polynomial {
        let mut product = Polynomial::zeros(a.len());
        self.multiply_add(&mut product, a, b);
        product
    }

    /// The transform of coefficients that lie within ±2q.
    pub(crate) fn transform(&self, polynomial: &[i32]) -> Polynomial {
        let mut transform = Polynomial::mapped(polynomial, |c| c);
        self.forward(&mut transform);
        transform
    }
}
