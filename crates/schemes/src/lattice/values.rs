//! A transform, read a piece at a time from wherever it is, so that a device never holds one whole.

use shake::{ExtendableOutput, Shake128, Shake128Reader, Update, XofReader};

use super::{Dlp, PIECE};
use crate::{Binding, Error, Result};

pub(super) type Piece = [i32; PIECE];

/// Where a transform is kept.
pub enum Transform<'a> {
    /// In its encoding.
    Packed(&'a [u8]),
    /// In memory, unpacked.
    #[cfg(feature = "alloc")]
    Loaded(byname_math::ring::Polynomial),
}

impl Transform<'_> {
    pub(super) fn values(&self, scheme: &Dlp) -> Result<Values<'_>> {
        match self {
            Self::Packed(bytes) => Values::packed(scheme, bytes),
            #[cfg(feature = "alloc")]
            Self::Loaded(values) => Ok(Values::Loaded(values)),
        }
    }
}

/// The values of a transform that have not been read yet.
pub enum Values<'a> {
    /// In memory, unpacked.
    #[cfg(feature = "alloc")]
    Loaded(&'a [i32]),
    /// In their encoding.
    Packed(&'a [u8]),
    /// Still to be drawn from an identity's hash.
    Hashed(&'a mut Shake128Reader),
}

/// Lends `work` an identity's t. Its values are as uniform as its coefficients, so they are drawn directly.
#[inline(never)]
pub(super) fn with_identity<T>(binding: &Binding<'_>, work: impl FnOnce(Values<'_>) -> T) -> T {
    work(Values::Hashed(&mut identity_stream(binding)))
}

/// Apart, so that the hash's state leaves the stack before the work begins.
#[inline(never)]
fn identity_stream(binding: &Binding<'_>) -> Shake128Reader {
    Shake128::default().chain(binding.hash("byname/v1/lattice/identity", &[])).finalize_xof()
}

impl<'a> Values<'a> {
    /// Checks the length of an encoding. Its values are checked as they are read.
    pub fn packed(scheme: &Dlp, bytes: &'a [u8]) -> Result<Self> {
        (bytes.len() == scheme.polynomial_len()).then_some(Self::Packed(bytes)).ok_or(Error::Length)
    }

    /// The next piece, which is put in `room` unless it is already in memory.
    pub(super) fn next<'b>(&'b mut self, scheme: &Dlp, room: &'b mut Piece) -> Result<&'b [i32]> {
        const TOO_FEW: &str = "there are n values, and no more are read";
        match self {
            #[cfg(feature = "alloc")]
            Self::Loaded(values) => return Ok(values.split_off(..PIECE).expect(TOO_FEW)),
            Self::Packed(bytes) => {
                let bytes = bytes.split_off(..scheme.whole.len_of(PIECE)).expect(TOO_FEW);
                scheme.unpack_whole(bytes, room)?;
            }
            Self::Hashed(reader) => sample_vartime(scheme, reader, room),
        }
        Ok(room)
    }
}

/// Takes numbers as long as q, in whole bytes, and keeps those below q. It reads no byte ahead.
#[inline(never)]
fn sample_vartime(scheme: &Dlp, reader: &mut Shake128Reader, values: &mut Piece) {
    const MOST: usize = if cfg!(target_os = "none") { 16 } else { 56 };
    let (bits, q) = (scheme.whole.bits(), scheme.ring.q());
    let (width, mask) = (bits.div_ceil(8), (1 << bits) - 1);
    let (mut bytes, mut filled) = ([0; 4 * MOST], 0);
    while filled < PIECE {
        let count = MOST.min(PIECE - filled);
        reader.read(&mut bytes[..count * width]);
        for number in bytes.windows(4).step_by(width).take(count) {
            let candidate = i32::from_le_bytes([number[0], number[1], number[2], number[3]]) & mask;
            values[filled] = candidate;
            filled += usize::from(candidate < q);
        }
    }
}
