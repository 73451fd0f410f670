//! The four sets of parameters.

use byname_math::ring::{self, Packing, Ring};

use super::Noise;

/// `lattice-2048`.
pub static LATTICE_2048: Dlp = Dlp {
    ring: &ring::RING_2048,
    noise: Noise::BINOMIAL_1,
    repeats: 4,
    whole: Packing::of::<23>(),
    v: Packing::of::<3>(),
};

/// `lattice-1024`.
pub static LATTICE_1024: Dlp = Dlp {
    ring: &ring::RING_1024,
    noise: Noise::BINOMIAL_3,
    repeats: 4,
    whole: Packing::of::<23>(),
    v: Packing::of::<5>(),
};

/// `lattice-legacy-512`: Güneysu and Oder's first set.
pub static LEGACY_512: Dlp = Dlp {
    ring: &ring::LEGACY_RING_512,
    noise: Noise::TERNARY,
    repeats: 2,
    whole: Packing::of::<25>(),
    v: Packing::of::<25>(),
};

/// `lattice-legacy-1024`: their second.
pub static LEGACY_1024: Dlp = Dlp {
    ring: &ring::LEGACY_RING_1024,
    noise: Noise::TERNARY,
    repeats: 4,
    whole: Packing::of::<28>(),
    v: Packing::of::<28>(),
};

/// The scheme, with one set of parameters.
#[derive(Clone, Copy)]
pub struct Dlp {
    /// The ring, with its n and q.
    pub ring: &'static Ring,
    /// The distribution of r, e₁ and e₂.
    pub noise: Noise,
    /// How many coefficients of v carry each bit of the message. Only those are sent.
    pub repeats: usize,
    /// With as many bits as q has.
    pub(super) whole: Packing,
    /// With the bits that are kept of v.
    pub v: Packing,
}
