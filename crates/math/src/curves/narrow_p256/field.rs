//! What the field has beyond the kernels of its two forms.

use core::array;

#[cfg(saturated_p256)]
pub use super::saturated::Element;
#[cfg(not(saturated_p256))]
pub use super::unsaturated::Element;
use crate::curves::power::power;

impl zeroize::DefaultIsZeroes for Element {}

impl Element {
    /// From a big-endian number.
    pub fn decode(bytes: &[u8; 32]) -> Self {
        Self::from_words(&array::from_fn(|place| {
            u32::from_be_bytes(bytes.as_chunks().0[7 - place])
        }))
    }

    /// The power p − 2, which leaves 0 as it is.
    pub fn invert(&self) -> Self {
        const EXPONENT: [u64; 4] = [u64::MAX - 2, 0xffff_ffff, 0, 0xffff_ffff_0000_0001];
        let exponent = EXPONENT.map(u64::to_le_bytes);
        power(self, exponent.as_flattened(), Self::ONE, Self::square, Self::mul)
    }

    /// The power (p + 1)/4, which is a root if there is one.
    pub fn root(&self) -> Self {
        const EXPONENT: [u64; 4] = [0, 1 << 30, 1 << 62, 0x3fff_ffff_c000_0000];
        power(
            self,
            EXPONENT.map(u64::to_le_bytes).as_flattened(),
            Self::ONE,
            Self::square,
            Self::mul,
        )
    }
}
