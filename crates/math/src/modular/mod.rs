//! Montgomery arithmetic modulo an odd number that is given at run time.
//!
//! Only the length of the modulus shows. It is wiped on drop, and so are elements.

pub mod backend;
mod divsteps;
mod element;
mod encoding;
pub(crate) mod power;
#[cfg(test)]
mod tests;

use backend::{Backend, Modulus, Native};
pub use element::Element;
use subtle::Choice;
use zeroize::Zeroize;

use crate::{declassify, natural::Natural};

/// The longest modulus: one bit over RFC 5091's highest level, as CryptID's can be.
pub const MAX_BITS: usize = 7681;

/// The integers modulo p, which need not be a prime.
///
/// An element must be used only with the field that made it.
pub struct Field<B: Backend = Native> {
    backend: B,
    modulus: Modulus<B::Limb>,
    integer: Natural,
    zero: Element<B>,
    one: Element<B>,
    /// R² modulo p, which takes an integer into Montgomery's form.
    r_squared: Element<B>,
}

impl<B: Backend> Field<B> {
    /// The modulus is big-endian. It must be odd, and have from 9 to [`MAX_BITS`] bits.
    pub fn new(modulus: &[u8]) -> Option<Self> {
        let integer = Natural::from_be_bytes(modulus);
        let bits = integer.bits();
        if !(9..=MAX_BITS).contains(&bits) || !declassify::value(integer.bit(0)) {
            return None;
        }
        let len = bits.div_ceil(B::LIMB_BITS).next_multiple_of(B::BLOCK_LIMBS);
        let limbs = Element::<B>::from_be_bytes(modulus, len).limbs().to_vec();
        let inverse = inverse_modulo_2_64(limbs[0].into());
        let mut field = Self {
            backend: B::default(),
            modulus: Modulus { limbs, inverse: B::limb(inverse.wrapping_neg()) },
            zero: Element::zero(len),
            one: Element::zero(len),
            r_squared: Element::zero(len),
            integer,
        };

        // Doubling leads from p's highest bit to R, which stands for 1. R² then stands for a power
        // of 2.
        let log_r = len * B::LIMB_BITS;
        let mut highest_bit = alloc::vec![0; bits.div_ceil(8)];
        highest_bit[0] = 1 << ((bits - 1) % 8);
        field.one = (bits..=log_r)
            .fold(Element::from_be_bytes(&highest_bit, len), |power, _| field.double(power));
        field.r_squared = (0..=log_r.ilog2()).rev().fold(field.one.clone(), |power, place| {
            let square = field.square(&power);
            if log_r >> place & 1 == 1 { field.double(square) } else { square }
        });
        Some(field)
    }

    /// The bits of the modulus.
    pub fn bits(&self) -> usize {
        self.integer.bits()
    }

    /// 0.
    pub fn zero(&self) -> Element<B> {
        // Copying is faster than asking the allocator for zeros.
        self.zero.clone()
    }

    /// 1.
    pub fn one(&self) -> &Element<B> {
        &self.one
    }

    /// a·b.
    pub fn mul(&self, a: &Element<B>, b: &Element<B>) -> Element<B> {
        let mut product = self.zero();
        let carry = self.backend.mul(product.wide(), a.limbs(), b.limbs(), &self.modulus);
        self.reduce_once(product, carry)
    }

    /// a².
    pub fn square(&self, a: &Element<B>) -> Element<B> {
        let mut square = self.zero();
        let carry = self.backend.square(square.wide(), a.limbs(), &self.modulus);
        self.reduce_once(square, carry)
    }

    /// a + b, in the memory of a.
    pub fn add(&self, mut a: Element<B>, b: &Element<B>) -> Element<B> {
        let (value, spare) = a.halves();
        let carry = self.backend.add(spare, value, b.limbs());
        self.reduce_once(a, carry)
    }

    /// 2a.
    pub fn double(&self, mut a: Element<B>) -> Element<B> {
        let (value, spare) = a.halves();
        let carry = self.backend.add(spare, value, value);
        self.reduce_once(a, carry)
    }

    /// 3a.
    pub fn triple(&self, a: &Element<B>) -> Element<B> {
        self.add(self.double(a.clone()), a)
    }

    /// a − b, in the memory of a.
    pub fn sub(&self, mut a: Element<B>, b: &Element<B>) -> Element<B> {
        let (value, spare) = a.halves();
        let borrow = self.backend.sub(spare, value, b.limbs());
        self.backend.add(value, spare, &self.modulus.limbs);
        a.take_spare_if(Choice::from(borrow ^ 1));
        a
    }

    /// −a.
    pub fn neg(&self, a: &Element<B>) -> Element<B> {
        self.sub(self.zero(), a)
    }

    /// Reduces a number below 2p, which is `carry`·R plus the spare half of `element`.
    fn reduce_once(&self, mut element: Element<B>, carry: u8) -> Element<B> {
        let (value, spare) = element.halves();
        let borrow = self.backend.sub(value, spare, &self.modulus.limbs);
        element.take_spare_if(Choice::from(borrow & !carry));
        element
    }
}

impl<B: Backend> Drop for Field<B> {
    fn drop(&mut self) {
        self.modulus.limbs.iter_mut().chain([&mut self.modulus.inverse]).for_each(Zeroize::zeroize);
        self.integer.wipe();
    }
}

/// Newton's iteration doubles the correct bits, and an odd number inverts itself modulo 8.
fn inverse_modulo_2_64(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}
