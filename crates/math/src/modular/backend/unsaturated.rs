//! 28-bit limbs, for targets with no wide multiplication or no carry flag.
//!
//! The product is scanned column by column. A limb product is below 2⁵⁶, so a 64-bit word adds up
//! many of them with no carry at all.

use super::{Backend, Modulus};

const BITS: usize = 28;
const MASK: u64 = (1 << BITS) - 1;

/// Twice the sum of this many products is below 2⁶⁴.
const LAZY_TERMS: usize = 128;

/// For WebAssembly and 32-bit targets.
#[derive(Default)]
pub struct Unsaturated;

/// The sum `low` + `high`·2²⁸. A column of the longest modulus has 550 products, too many for one
/// word; split like this, `low` stays below 2³⁹ and `high` below 2³⁸.
#[derive(Default)]
struct Column {
    low: u64,
    high: u64,
}

impl Column {
    fn add(&mut self, value: u64) {
        self.low += value & MASK;
        self.high += value >> BITS;
    }

    /// Adds `times` · Σ aᵢ·bₗₐₛₜ₋ᵢ, where `times` is 1 or 2.
    fn add_products(&mut self, a: &[u32], b: &[u32], times: u64) {
        for (a, b) in a.chunks(LAZY_TERMS).zip(b.rchunks(LAZY_TERMS)) {
            let products = a.iter().zip(b.iter().rev()).map(|(&a, &b)| u64::from(a) * u64::from(b));
            self.add(times * products.sum::<u64>());
        }
    }

    /// Takes the lowest limb off, and leaves the carry for the next column.
    fn shift(&mut self) -> u32 {
        let limb = Unsaturated::limb(self.low);
        *self = Self { low: (self.low >> BITS) + self.high, high: 0 };
        limb
    }
}

/// Montgomery's product, given a way to add the column of a·b that a range of limbs makes. The
/// limbs of m take the lower half of `wide`.
fn scan(
    wide: &mut [u32],
    p: &Modulus<u32>,
    add_product: impl Fn(&mut Column, core::ops::Range<usize>),
) -> u8 {
    let n = p.limbs.len();
    let (multiple, result) = wide.split_at_mut(n);
    let mut column = Column::default();
    for k in 0..n {
        add_product(&mut column, 0..k + 1);
        column.add_products(&multiple[..k], &p.limbs[1..=k], 1);
        multiple[k] = Unsaturated::limb((column.low & MASK) * u64::from(p.inverse));
        column.add(u64::from(multiple[k]) * u64::from(p.limbs[0]));
        let cleared = column.shift();
        debug_assert_eq!(cleared, 0);
    }
    for (first, limb) in (1..).zip(result) {
        add_product(&mut column, first..n);
        column.add_products(&multiple[first..], &p.limbs[first..], 1);
        *limb = column.shift();
    }
    debug_assert!(column.low <= 1, "the result is below 2p, and so below 2R");
    column.low.to_le_bytes()[0]
}

impl Backend for Unsaturated {
    type Limb = u32;

    const LIMB_BITS: usize = BITS;

    fn limb(bits: u64) -> u32 {
        (bits & MASK) as u32
    }

    fn add(&self, sum: &mut [u32], a: &[u32], b: &[u32]) -> u8 {
        let mut carry = 0;
        for ((sum, a), b) in sum.iter_mut().zip(a).zip(b) {
            let total = a + b + carry;
            (*sum, carry) = (Self::limb(total.into()), total >> BITS);
        }
        carry.to_le_bytes()[0]
    }

    fn sub(&self, difference: &mut [u32], a: &[u32], b: &[u32]) -> u8 {
        let mut borrow = 0;
        for ((difference, a), b) in difference.iter_mut().zip(a).zip(b) {
            let total = a.wrapping_sub(b + borrow);
            (*difference, borrow) = (Self::limb(total.into()), total >> 31);
        }
        borrow.to_le_bytes()[0]
    }

    fn mul(&self, wide: &mut [u32], a: &[u32], b: &[u32], p: &Modulus<u32>) -> u8 {
        scan(wide, p, |column, limbs| column.add_products(&a[limbs.clone()], &b[limbs], 1))
    }

    fn square(&self, wide: &mut [u32], a: &[u32], p: &Modulus<u32>) -> u8 {
        scan(wide, p, |column, limbs| {
            // The products pair off, but for a square in the middle.
            let (first_half, rest) = a[limbs.clone()].split_at(limbs.len() / 2);
            let (middle, second_half) = rest.split_at(limbs.len() % 2);
            column.add_products(first_half, second_half, 2);
            column.add_products(middle, middle, 1);
        })
    }
}
