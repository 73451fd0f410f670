//! The small polynomials of encryption. None is drawn by rejection: decapsulation draws them again,
//! and its time would tell of the message.

use byname_math::{Keystream, Wiped, ring::Packing};

use super::PIECE;

/// A distribution.
#[derive(Clone, Copy)]
pub struct Noise {
    /// How many of the stream's bits a coefficient takes.
    pub(super) bits: usize,
    decode: fn(&[u8], &mut [i32]),
}

impl Noise {
    /// The centred binomial distribution with η = 1: one bit less the next.
    pub(super) const BINOMIAL_1: Self = Self { bits: 2, decode: binomial_1 };
    /// With η = 3: the sum of three bits, less that of the next three.
    pub(super) const BINOMIAL_3: Self = Self { bits: 6, decode: binomial_3 };
    /// −1, 0 or 1. A word of 32 bits, as a fraction, gives its first eight digits in base 3.
    pub(super) const TERNARY: Self = Self { bits: 4, decode: ternary };

    /// Draws coefficients, whose number must be a multiple of 256 on a host and of 64 on a device.
    pub fn fill(self, stream: &mut Keystream, coefficients: &mut [i32]) {
        let mut buffer = Wiped([0; PIECE * 6 / 8]);
        let bytes = &mut buffer[..PIECE * self.bits / 8];
        for piece in coefficients.chunks_mut(PIECE) {
            stream.fill(bytes);
            (self.decode)(bytes, piece);
        }
    }
}

fn binomial_1(bytes: &[u8], piece: &mut [i32]) {
    const { Packing::of::<2>() }.unpack(bytes, piece);
    for c in piece {
        *c = (*c & 1) - (*c >> 1);
    }
}

fn binomial_3(bytes: &[u8], piece: &mut [i32]) {
    const { Packing::of::<6>() }.unpack(bytes, piece);
    for c in piece {
        let sums = (*c & 0o11) + (*c >> 1 & 0o11) + (*c >> 2 & 0o11);
        *c = (sums & 7) - (sums >> 3);
    }
}

/// Eight triplings add 13 bits to each half of the word, so no carry is lost, and none is tested.
fn ternary(bytes: &[u8], piece: &mut [i32]) {
    for (&[a, b, c, d], coefficients) in
        bytes.as_chunks().0.iter().zip(piece.as_chunks_mut::<8>().0)
    {
        let [mut low, mut high] = [[a, b], [c, d]].map(|half| i32::from(u16::from_le_bytes(half)));
        let mut earlier = 0;
        for coefficient in coefficients {
            (low, high) = (3 * low, 3 * high);
            let digits = (high + (low >> 16)) >> 16;
            (*coefficient, earlier) = (digits - 3 * earlier - 1, digits);
        }
    }
}
