//! Elements as big-endian bytes.

use alloc::vec::Vec;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Backend, Element, Field};
use crate::declassify;

impl<B: Backend> Field<B> {
    /// The bytes of an encoded element.
    pub fn byte_len(&self) -> usize {
        self.bits().div_ceil(8)
    }

    /// The modulus, in [`byte_len`](Self::byte_len) bytes.
    pub fn modulus(&self) -> Vec<u8> {
        self.integer.to_be_bytes()
    }

    /// An integer of any length that is below the modulus.
    pub fn decode(&self, bytes: &[u8]) -> Option<Element<B>> {
        let element = self.reduce(bytes);
        let plain =
            self.leave_montgomery_form(&element).to_be_bytes(bytes.len().max(self.byte_len()));
        let (padding, digits) = plain.split_at(plain.len() - bytes.len());
        let padding = padding.iter().fold(0, |bits, byte| bits | byte);
        declassify::verdict(digits.ct_eq(bytes) & padding.ct_eq(&0)).then_some(element)
    }

    /// An integer of any length, modulo the modulus.
    pub fn reduce(&self, bytes: &[u8]) -> Element<B> {
        // Horner's rule, in digits that are shorter than the modulus and so already reduced.
        let digit_len = self.byte_len() - 1;
        let digit = |bytes: &[u8]| {
            self.mul(&Element::from_be_bytes(bytes, self.modulus.limbs.len()), &self.r_squared)
        };
        let mut base = alloc::vec![0; digit_len + 1];
        base[0] = 1;
        let base = digit(&base);
        let digits = bytes.rchunks(digit_len).rev().map(digit);
        digits
            .reduce(|sum, digit| self.add(digit, &self.mul(&sum, &base)))
            .unwrap_or_else(|| self.zero())
    }

    /// Its [`byte_len`](Self::byte_len) bytes.
    pub fn encode(&self, element: &Element<B>) -> Zeroizing<Vec<u8>> {
        self.leave_montgomery_form(element).to_be_bytes(self.byte_len())
    }

    fn leave_montgomery_form(&self, element: &Element<B>) -> Element<B> {
        self.mul(element, &Element::from_be_bytes(&[1], self.modulus.limbs.len()))
    }
}
