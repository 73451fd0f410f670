//! 64-bit limbs in plain Rust.

use super::{
    Backend, Modulus,
    saturated::{self, mul_add},
};

/// For any 64-bit target.
#[derive(Default)]
pub struct Portable;

fn add_row(t: &mut [u64], a: &[u64], b: u64) -> u64 {
    let mut carry = 0;
    for (t, &a) in t.iter_mut().zip(a) {
        (*t, carry) = mul_add(a, b, *t, carry);
    }
    carry
}

fn double_and_add_squares(t: &mut [u64], a: &[u64]) {
    let (mut shifted_out, mut carry) = (0, 0);
    for ([low, high], &a) in t.as_chunks_mut().0.iter_mut().zip(a) {
        let (twice_low, twice_high) = (*low << 1 | shifted_out, *high << 1 | *low >> 63);
        shifted_out = *high >> 63;
        (*low, carry) = mul_add(a, a, twice_low, carry);
        (*high, carry) = mul_add(0, 0, twice_high, carry);
    }
}

/// Applies an addition or a subtraction limb by limb, passing on the carry.
fn ripple(out: &mut [u64], a: &[u64], b: &[u64], op: impl Fn(u64, u64) -> (u64, bool)) -> u8 {
    let mut carry = false;
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        let (partial, first) = op(a, b);
        let (limb, second) = op(partial, carry.into());
        (*out, carry) = (limb, first | second);
    }
    carry.into()
}

impl Backend for Portable {
    type Limb = u64;

    const LIMB_BITS: usize = 64;

    fn limb(bits: u64) -> u64 {
        bits
    }

    fn add(&self, sum: &mut [u64], a: &[u64], b: &[u64]) -> u8 {
        ripple(sum, a, b, u64::overflowing_add)
    }

    fn sub(&self, difference: &mut [u64], a: &[u64], b: &[u64]) -> u8 {
        ripple(difference, a, b, u64::overflowing_sub)
    }

    fn mul(&self, wide: &mut [u64], a: &[u64], b: &[u64], p: &Modulus<u64>) -> u8 {
        saturated::mul(add_row, wide, a, b, p)
    }

    fn square(&self, wide: &mut [u64], a: &[u64], p: &Modulus<u64>) -> u8 {
        saturated::square(add_row, double_and_add_squares, wide, a, p)
    }
}
