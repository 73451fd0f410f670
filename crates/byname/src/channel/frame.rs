//! Each message of a channel is a frame: its kind, its body's length in three bytes, and its body.

use crate::{Result, aead::TAG_LEN, embedded::start_of};

/// How many bytes [`frame_len`] needs.
pub const FRAME_PREFIX_LEN: usize = 4;
/// The most data that one record holds.
pub const MAX_RECORD_DATA_LEN: usize = 64 * 1024;
/// By how much a record is longer than its data.
pub const RECORD_OVERHEAD: usize = FRAME_PREFIX_LEN + TAG_LEN;

/// No hello is longer, under any scheme and with any name.
const MAX_HANDSHAKE_LEN: usize = 16 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Hello = 0xc1,
    Answer,
    Refusal,
    Proof,
    Data,
    Close,
    Receipt,
}

impl Kind {
    const ALL: [(Self, &str, usize); 7] = [
        (Self::Hello, "a hello", MAX_HANDSHAKE_LEN),
        (Self::Answer, "an answer", MAX_HANDSHAKE_LEN),
        (Self::Refusal, "a refusal", 1 + TAG_LEN),
        (Self::Proof, "a proof", TAG_LEN),
        (Self::Data, "data", MAX_RECORD_DATA_LEN + TAG_LEN),
        (Self::Close, "a close", TAG_LEN),
        (Self::Receipt, "a receipt", TAG_LEN),
    ];

    fn name(self) -> &'static str {
        Self::ALL[self as usize - Self::Hello as usize].1
    }

    /// For a frame of this kind that is out of its place.
    pub(super) fn instead_of(self, due: Self) -> crate::Error {
        let (sent, due) = (self.name(), due.name());
        error!(
            Malformed,
            "the peer sent {sent} where {due} was due: a frame was reflected or reordered"
        )
    }

    pub(super) fn prefix(self, body_len: usize) -> [u8; FRAME_PREFIX_LEN] {
        let [.., high, middle, low] = (body_len as u64).to_be_bytes();
        [self as u8, high, middle, low]
    }

    /// Begins a frame at the start of `output`, and gives all of it.
    pub(super) fn begin(self, output: &mut [u8], body_len: usize) -> Result<&mut [u8]> {
        let frame = start_of(output, FRAME_PREFIX_LEN + body_len)?;
        frame[..FRAME_PREFIX_LEN].copy_from_slice(&self.prefix(body_len));
        Ok(frame)
    }

    /// The body of a frame that must be of this kind.
    pub(super) fn body_of(self, frame: &[u8]) -> Result<&[u8]> {
        let (kind, body) = split(frame)?;
        if kind == self { Ok(body) } else { Err(kind.instead_of(self)) }
    }
}

/// The length of the whole frame that starts with these bytes. It is at most
/// [`MAX_RECORD_DATA_LEN`] + [`RECORD_OVERHEAD`].
pub fn frame_len(prefix: [u8; FRAME_PREFIX_LEN]) -> Result<usize> {
    read_prefix(prefix).map(|(_, body_len)| FRAME_PREFIX_LEN + body_len)
}

fn read_prefix([code, high, middle, low]: [u8; FRAME_PREFIX_LEN]) -> Result<(Kind, usize)> {
    let len = usize::from(high) << 16 | usize::from(middle) << 8 | usize::from(low);
    let found = Kind::ALL.into_iter().find(|&(kind, _, most)| kind as u8 == code && len <= most);
    found.map(|(kind, ..)| (kind, len)).ok_or_else(|| {
        error!(Malformed, "the peer does not speak Byname's channel, or its bytes were changed")
    })
}

pub(super) fn split(frame: &[u8]) -> Result<(Kind, &[u8])> {
    let (&prefix, body) = frame.split_first_chunk().unwrap_or((&[0; FRAME_PREFIX_LEN], &[]));
    let (kind, len) = read_prefix(prefix)?;
    ensure!(len == body.len(), Malformed, "the frame's length does not match its length prefix");
    Ok((kind, body))
}
