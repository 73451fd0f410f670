//! A modular multiplication on GMP's lowest layer, with no allocation.

#![allow(unsafe_code)]

use std::ffi::c_long;

#[link(name = "gmp")]
unsafe extern "C" {
    fn __gmpn_mul_n(product: *mut u64, a: *const u64, b: *const u64, n: c_long);
    fn __gmpn_tdiv_qr(
        q: *mut u64,
        r: *mut u64,
        zero: c_long,
        n: *const u64,
        n_len: c_long,
        d: *const u64,
        d_len: c_long,
    );
    /// Montgomery's reduction. GMP exports it but does not document it.
    fn __gmpn_redc_1(r: *mut u64, product: *mut u64, m: *const u64, n: c_long, inverse: u64)
    -> u64;
}

pub struct Gmp {
    modulus: Vec<u64>,
    /// −1/p modulo 2⁶⁴.
    inverse: u64,
    value: Vec<u64>,
    factor: Vec<u64>,
    product: Vec<u64>,
    quotient: Vec<u64>,
}

impl Gmp {
    /// Each is big-endian, and all have the same whole number of limbs.
    pub fn new(modulus: &[u8], value: &[u8], factor: &[u8]) -> Self {
        assert!(value.len() == modulus.len() && factor.len() == modulus.len() && modulus[0] != 0);
        let [modulus, value, factor]: [Vec<u64>; 3] = [modulus, value, factor].map(|bytes| {
            bytes.as_chunks().0.iter().rev().map(|&limb| u64::from_be_bytes(limb)).collect()
        });
        let inverse =
            (0..63).fold(1u64, |x, _| x.wrapping_mul(x).wrapping_mul(modulus[0])).wrapping_neg();
        let (product, quotient) = (vec![0; 2 * modulus.len()], vec![0; modulus.len() + 1]);
        Self { modulus, inverse, value, factor, product, quotient }
    }

    fn multiply(&mut self) -> c_long {
        let n = self.modulus.len().try_into().unwrap();
        // SAFETY: the factors have n limbs, and the product 2n.
        unsafe {
            __gmpn_mul_n(self.product.as_mut_ptr(), self.value.as_ptr(), self.factor.as_ptr(), n);
        };
        n
    }

    pub fn multiply_and_divide(&mut self) {
        let n = self.multiply();
        let (quotient, remainder) = (self.quotient.as_mut_ptr(), self.value.as_mut_ptr());
        // SAFETY: the quotient has n + 1 limbs, the remainder n, and the divisor's top limb is not
        // 0.
        unsafe {
            __gmpn_tdiv_qr(
                quotient,
                remainder,
                0,
                self.product.as_ptr(),
                2 * n,
                self.modulus.as_ptr(),
                n,
            );
        };
    }

    /// Without the final subtraction, which can only favour GMP.
    pub fn multiply_by_montgomery(&mut self) -> u64 {
        let n = self.multiply();
        // SAFETY: the result and the modulus have n limbs, and the product 2n.
        unsafe {
            __gmpn_redc_1(
                self.value.as_mut_ptr(),
                self.product.as_mut_ptr(),
                self.modulus.as_ptr(),
                n,
                self.inverse,
            )
        }
    }
}
