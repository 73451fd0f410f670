//! Montgomery's multiplication, with R = 2^(32·N), and the integers modulo a group's order.

use zeroize::Zeroizing;

use super::{add, from_le_bytes, reduce_once, sub};

const BLOCK: usize = 4;

/// An odd number m below R/2.
#[repr(C)]
pub struct Modulus<const N: usize> {
    pub value: [u32; N],
    /// −1/m, modulo 2¹²⁸.
    inverse: [u32; BLOCK],
    /// R modulo m.
    pub r: [u32; N],
    /// R² modulo m.
    pub r_squared: [u32; N],
}

#[expect(clippy::cast_possible_truncation, reason = "numbers are cut into words")]
impl<const N: usize> Modulus<N> {
    pub const fn new(value: [u32; N]) -> Self {
        let low = value[0] as u128
            | (value[1] as u128) << 32
            | (value[2] as u128) << 64
            | (value[3] as u128) << 96;
        // Each of Newton's steps doubles the bits that are right.
        let mut wide = 1_u128;
        while wide.wrapping_mul(low) != 1 {
            wide = wide.wrapping_mul(2_u128.wrapping_sub(wide.wrapping_mul(low)));
        }
        let (mut inverse, mut place) = ([0; BLOCK], 0);
        while place < BLOCK {
            inverse[place] = (wide.wrapping_neg() >> (32 * place)) as u32;
            place += 1;
        }
        let (r, r_squared) =
            (Self::power_of_two(&value, 32 * N), Self::power_of_two(&value, 64 * N));
        Self { value, inverse, r, r_squared }
    }

    /// 2^`exponent` modulo `modulus`, for constants.
    pub const fn power_of_two(modulus: &[u32; N], exponent: usize) -> [u32; N] {
        let (mut power, mut step) = ([0; N], 0);
        power[0] = 1;
        while step < exponent {
            let (mut less, mut carry, mut borrow, mut place) = (power, 0, 0, 0);
            while place < N {
                (power[place], carry) = (power[place] << 1 | carry, power[place] >> 31);
                let wide = power[place] as i64 - modulus[place] as i64 + borrow;
                (less[place], borrow) = (wide.cast_unsigned() as u32, wide >> 32);
                place += 1;
            }
            power = if borrow == 0 { less } else { power };
            step += 1;
        }
        power
    }

    /// The sum of the pairs' products, divided by R. It exceeds that quotient by less than m. The first
    /// factors and m must add up to less than R.
    pub fn dot(&self, pairs: &[[&[u32; N]; 2]]) -> [u32; N] {
        #[cfg(umaal)]
        return super::umaal::dot(self, pairs);
        #[cfg(not(umaal))]
        (0..N).fold([0; N], |mut sum, place| {
            use super::mul_add_row;

            let mut top =
                pairs.iter().map(|[a, b]| mul_add_row(&mut sum, *a, b[place])).sum::<u32>();
            // So many times m clear the lowest word.
            let count = sum[0].wrapping_mul(self.inverse[0]);
            top += mul_add_row(&mut sum, &self.value, count);
            core::array::from_fn(|place| sum.get(place + 1).copied().unwrap_or(top))
        })
    }
}

/// Scalars, as the integers themselves, below m.
impl Modulus<8> {
    /// a·b/R, for any b.
    fn divided(&self, a: &[u32; 8], b: &[u32; 8]) -> [u32; 8] {
        reduce_once(self.dot(&[[a, b]]), &self.value)
    }

    /// Reduces a little-endian number.
    pub fn reduce(&self, wide: &[u8; 64]) -> [u32; 8] {
        let [low, high] = &*Zeroizing::new([from_le_bytes(wide), from_le_bytes(&wide[32..])]);
        self.sum(&self.divided(&self.r, low), &self.divided(&self.r_squared, high))
    }

    pub fn sum(&self, a: &[u32; 8], b: &[u32; 8]) -> [u32; 8] {
        let mut sum = *a;
        add(&mut sum, b, 0);
        reduce_once(sum, &self.value)
    }

    pub fn product(&self, a: &[u32; 8], b: &[u32; 8]) -> [u32; 8] {
        self.divided(&Zeroizing::new(self.divided(a, b)), &self.r_squared)
    }

    pub fn negative(&self, a: &[u32; 8]) -> [u32; 8] {
        reduce_once(sub(&self.value, a).0, &self.value)
    }
}
