//! Montgomery multiplication on full 64-bit limbs, built from one operation: adding a multiple of
//! one integer to another.
//!
//! `add_row(t, a, b)` does t += a·b over the limbs of `a`, and returns the limb that carries out.
//! Squaring also takes `double_and_add_squares(t, a)`, which does t = 2t + Σ aᵢ²·2^(128i).

use super::Modulus;

pub(super) trait AddRow: Fn(&mut [u64], &[u64], u64) -> u64 + Copy {}

impl<F: Fn(&mut [u64], &[u64], u64) -> u64 + Copy> AddRow for F {}

/// The low and the high limb of a·b + c + d, which cannot overflow two.
#[expect(clippy::cast_possible_truncation, reason = "it splits the halves")]
pub(super) fn mul_add(a: u64, b: u64, c: u64, d: u64) -> (u64, u64) {
    let sum = u128::from(a) * u128::from(b) + u128::from(c) + u128::from(d);
    (sum as u64, (sum >> 64) as u64)
}

#[inline]
pub(super) fn mul(
    add_row: impl AddRow,
    wide: &mut [u64],
    a: &[u64],
    b: &[u64],
    p: &Modulus<u64>,
) -> u8 {
    let n = a.len();
    for (i, &b) in b.iter().enumerate() {
        wide[i + n] = add_row(&mut wide[i..i + n], a, b);
    }
    reduce(add_row, wide, p)
}

#[inline]
pub(super) fn square(
    add_row: impl AddRow,
    double_and_add_squares: impl Fn(&mut [u64], &[u64]),
    wide: &mut [u64],
    a: &[u64],
    p: &Modulus<u64>,
) -> u8 {
    // Each product of two different limbs, once.
    let n = a.len();
    for i in 0..n - 1 {
        wide[i + n] = add_row(&mut wide[2 * i + 1..i + n], &a[i + 1..], a[i]);
    }
    double_and_add_squares(wide, a);
    reduce(add_row, wide, p)
}

/// Adds the multiple of p that clears the lower half.
#[inline]
fn reduce(add_row: impl AddRow, wide: &mut [u64], p: &Modulus<u64>) -> u8 {
    let (n, mut top) = (p.limbs.len(), 0);
    for i in 0..n {
        let multiple = wide[i].wrapping_mul(p.inverse);
        let carry = add_row(&mut wide[i..i + n], &p.limbs, multiple);
        (wide[i + n], top) = mul_add(1, carry, wide[i + n], top);
    }
    debug_assert!(top <= 1, "the result is below 2p, and so below 2R");
    top.to_le_bytes()[0]
}
