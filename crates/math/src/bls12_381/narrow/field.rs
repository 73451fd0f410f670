//! What the base field and its quadratic extension have beyond their kernels.

use subtle::Choice;

use super::{
    Fp,
    constants::{HALF, Integer, P},
};
use crate::words;

/// The field of a curve's coordinates.
pub trait Field: Copy + Send + Sync + 'static {
    const ZERO: Self;
    const ONE: Self;
    /// The bytes of an element.
    const LEN: usize;

    fn add(&self, other: &Self) -> Self;
    fn sub(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    fn times_3(&self) -> Self;
    /// Times a quarter of the curve's b.
    fn twisted(&self) -> Self;
    /// The inverse, or 0 for 0.
    fn invert(&self) -> Self;
    /// A root, if there is one, and otherwise anything.
    fn root(&self) -> Self;
    fn assign(&mut self, other: &Self, choice: Choice);
    fn is_zero(&self) -> Choice;
    /// Whether it is the larger of ±itself, in the order of the encodings.
    fn is_large(&self) -> Choice;
    /// From big-endian bytes, with the imaginary part first. Also gives whether they were canonical.
    fn read(bytes: &[u8]) -> (Self, Choice);
    fn write(&self, bytes: &mut [u8]);

    fn neg(&self) -> Self {
        Self::ZERO.sub(self)
    }

    fn double(&self) -> Self {
        self.add(self)
    }

    fn equals(&self, other: &Self) -> Choice {
        self.sub(other).is_zero()
    }
}

impl Fp {
    /// The power (p − 3)/4, which for a square is the inverse of a root.
    pub fn inverse_root(&self) -> Self {
        let (square, mut odd_powers) = (self.square(), [*self; 8]);
        for place in 1..8 {
            odd_powers[place] = odd_powers[place - 1].mul(&square);
        }
        // The exponent is p without its two lowest bits. Each window of it ends in a 1.
        let bit = |place: usize| (P[place / 32] >> (place % 32) & 1) as usize;
        let (mut power, mut done) = (Self::ONE, 381);
        while done > 2 {
            let lowest =
                (done.max(6) - 4..done).find(|&it| bit(it) == 1).filter(|_| bit(done - 1) == 1);
            let (end, mut window) = (lowest.unwrap_or(done - 1), 0);
            for place in (end..done).rev() {
                (power, window) = (power.square(), 2 * window + bit(place));
            }
            if window > 0 {
                power = power.mul(&odd_powers[window / 2]);
            }
            done = end;
        }
        power
    }
}

impl Field for Fp {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;
    const LEN: usize = 48;

    fn add(&self, other: &Self) -> Self {
        self.add(other)
    }

    fn sub(&self, other: &Self) -> Self {
        self.sub(other)
    }

    fn mul(&self, other: &Self) -> Self {
        self.mul(other)
    }

    fn square(&self) -> Self {
        self.square()
    }

    fn times_3(&self) -> Self {
        self.times_3()
    }

    fn twisted(&self) -> Self {
        *self
    }

    fn invert(&self) -> Self {
        self.inverse_root().square().square().mul(self)
    }

    fn root(&self) -> Self {
        self.inverse_root().mul(self)
    }

    fn assign(&mut self, other: &Self, choice: Choice) {
        self.assign(other, choice);
    }

    fn is_zero(&self) -> Choice {
        words::is_zero(&self.to_integer())
    }

    fn is_large(&self) -> Choice {
        words::sub(&self.neg().to_integer(), &self.to_integer()).1
    }

    fn read(bytes: &[u8]) -> (Self, Choice) {
        let integer: Integer =
            core::array::from_fn(|it| u32::from_be_bytes(bytes.as_chunks().0[11 - it]));
        (Self::from_integer(&integer), words::sub(&integer, &P).1)
    }

    fn write(&self, bytes: &mut [u8]) {
        words::write_le_bytes(&self.to_integer(), bytes);
        bytes.reverse();
    }
}

/// a + b·i, where i² = −1.
#[derive(Clone, Copy)]
pub struct Fp2(pub Fp, pub Fp);

impl Fp2 {
    pub fn from_integers(parts: &[Integer]) -> Self {
        Self(Fp::from_integer(&parts[0]), Fp::from_integer(&parts[1]))
    }

    pub fn conjugate(&self) -> Self {
        Self(self.0, self.1.neg())
    }

    pub fn scale(&self, factor: &Fp) -> Self {
        Self(self.0.mul(factor), self.1.mul(factor))
    }

    pub fn tamed(&self) -> Self {
        Self(self.0.tamed(), self.1.tamed())
    }

    fn norm(&self) -> Fp {
        Fp::dot([&self.0; 2], [&self.1; 2])
    }
}

impl Field for Fp2 {
    const ZERO: Self = Self(Fp::ZERO, Fp::ZERO);
    const ONE: Self = Self(Fp::ONE, Fp::ZERO);
    const LEN: usize = 2 * Fp::LEN;

    #[inline(never)]
    fn add(&self, other: &Self) -> Self {
        Self(self.0.add(&other.0), self.1.add(&other.1))
    }

    #[inline(never)]
    fn sub(&self, other: &Self) -> Self {
        Self(self.0.sub(&other.0), self.1.sub(&other.1))
    }

    /// Four products with two reductions cost less than Karatsuba's three with their sums.
    #[inline(never)]
    fn mul(&self, Self(c, d): &Self) -> Self {
        let Self(a, b) = self;
        Self(Fp::dot([a, c], [&b.neg(), d]), Fp::dot([a, d], [b, c]))
    }

    #[inline(never)]
    fn square(&self) -> Self {
        let Self(a, b) = self;
        Self(a.add(b).mul(&a.sub(b)), a.add(a).mul(b))
    }

    #[inline(never)]
    fn times_3(&self) -> Self {
        Self(self.0.times_3(), self.1.times_3())
    }

    /// Times ξ = 1 + i.
    #[inline(never)]
    fn twisted(&self) -> Self {
        Self(self.0.sub(&self.1), self.0.add(&self.1))
    }

    fn invert(&self) -> Self {
        self.conjugate().scale(&self.norm().invert())
    }

    /// With t = (a + |a + bi|)/2, one part of the root is √±t, and the other is b over twice that.
    fn root(&self) -> Self {
        // 4t has the same roots as t but for a factor of 2, and needs no halving.
        let mut t = self.0.add(&self.norm().root()).double();
        t.assign(&self.0.double().double(), t.is_zero());
        let inverse = t.inverse_root();
        let (twice, other) = (inverse.mul(&t), inverse.mul(&self.1));
        let part = twice.mul(&Fp::from_integer(&HALF));
        let mut root = Self(other.neg(), part);
        root.assign(&Self(part, other), twice.square().equals(&t));
        root
    }

    #[inline]
    fn assign(&mut self, other: &Self, choice: Choice) {
        self.0.assign(&other.0, choice);
        self.1.assign(&other.1, choice);
    }

    fn is_zero(&self) -> Choice {
        self.0.is_zero() & self.1.is_zero()
    }

    fn is_large(&self) -> Choice {
        self.1.is_large() | (self.1.is_zero() & self.0.is_large())
    }

    fn read(bytes: &[u8]) -> (Self, Choice) {
        let (imaginary, real) = (Fp::read(bytes), Fp::read(&bytes[Fp::LEN..]));
        (Self(real.0, imaginary.0), real.1 & imaginary.1)
    }

    fn write(&self, bytes: &mut [u8]) {
        let (imaginary, real) = bytes.split_at_mut(Fp::LEN);
        self.1.write(imaginary);
        self.0.write(real);
    }
}

/// Sets secrets to zero, in a way that the compiler must keep.
pub fn wipe<T>(secret: &mut T, zero: T) {
    *secret = zero;
    zeroize::optimization_barrier(secret);
}
