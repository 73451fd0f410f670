//! The base field in 12 words, in Montgomery's form. An element is below 2p, so that no product needs a last
//! subtraction, and a sum can be reduced in one pass, by a look at its top word.

use subtle::Choice;

use super::constants::{Integer, P};
use crate::words::{self, Modulus, combine};

static MODULUS: Modulus<12> = Modulus::new(P);
/// R − p.
static MINUS_P: Integer = {
    let (mut words, mut place) = (P, 0);
    while place < 12 {
        words[place] = !P[place];
        place += 1;
    }
    words[0] += 1;
    words
};
const TOP: u32 = P[11];

#[derive(Clone, Copy)]
pub struct Fp(Integer);

/// How many of the `bounds` a value exceeds. All are within ±2³¹ of it.
fn exceeded(value: u32, bounds: [u32; 3]) -> u32 {
    bounds.iter().map(|bound| bound.wrapping_sub(value) >> 31).sum()
}

impl Fp {
    pub const ZERO: Self = Self([0; 12]);
    pub const ONE: Self = Self(MODULUS.r);

    pub fn from_integer(integer: &Integer) -> Self {
        Self(MODULUS.dot(&[[&MODULUS.r_squared, integer]]))
    }

    pub fn to_integer(&self) -> Integer {
        words::reduce_once(MODULUS.dot(&[[&self.0, &[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]]), &P)
    }

    pub fn add(&self, other: &Self) -> Self {
        let count = exceeded(self.0[11] + other.0[11], [TOP, 2 * TOP + 1, 3 * TOP + 2]);
        Self(combine::<12, false>([&self.0, &other.0], count, &MINUS_P))
    }

    pub fn sub(&self, other: &Self) -> Self {
        let count = exceeded((other.0[11] + 1).wrapping_sub(self.0[11]), [0, TOP, 2 * TOP]);
        Self(combine::<12, true>([&self.0, &other.0], count, &MODULUS.value))
    }

    pub fn neg(&self) -> Self {
        Self::ZERO.sub(self)
    }

    pub fn times_3(&self) -> Self {
        self.add(self).add(self)
    }

    /// Sums do not grow here.
    pub fn tamed(&self) -> Self {
        *self
    }

    pub fn mul(&self, other: &Self) -> Self {
        Self(MODULUS.dot(&[[&self.0, &other.0]]))
    }

    pub fn square(&self) -> Self {
        self.mul(self)
    }

    /// a·b + c·d. As R > 9p, that is below 8p²/R + p < 2p.
    pub fn dot([a, b]: [&Self; 2], [c, d]: [&Self; 2]) -> Self {
        Self(MODULUS.dot(&[[&a.0, &b.0], [&c.0, &d.0]]))
    }

    pub fn assign(&mut self, other: &Self, choice: Choice) {
        words::assign(&mut self.0, &other.0, choice);
    }
}
