//! Type-1 groups: RFC 5091's five levels, making a group at one, and the fixed group of each.

mod fixed;
mod generation;
mod group;

pub use fixed::{FixedCurve, SS512, SS1024, SS1536, SS3840, SS7680};
pub use group::{Group, LongLived};

/// A security level of RFC 5091, §5.1.2, named by the bits of p.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// With a q of 160 bits, and SHA-1.
    Bits512,
    /// With a q of 224 bits, and SHA-224.
    Bits1024,
    /// With a q of 256 bits, and SHA-256.
    Bits1536,
    /// With a q of 384 bits, and SHA-384.
    Bits3840,
    /// With a q of 512 bits, and SHA-512.
    Bits7680,
}

impl Level {
    /// From the lowest, as CryptID numbers them.
    pub const ALL: [Self; 5] =
        [Self::Bits512, Self::Bits1024, Self::Bits1536, Self::Bits3840, Self::Bits7680];

    /// The bits of p.
    pub const fn field_bits(self) -> usize {
        [512, 1024, 1536, 3840, 7680][self as usize]
    }

    /// The bits of q, and of the level's hash.
    pub const fn order_bits(self) -> usize {
        [160, 224, 256, 384, 512][self as usize]
    }
}
