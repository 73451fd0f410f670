//! The sliding window against replays, as in RFC 4303, §3.4.3.

use crate::Result;

/// Which counters of one sender's key were accepted: the highest, and which of the 63 below it. Any lower
/// counter is refused. The default has accepted none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    highest: u64,
    /// Bit i stands for the counter `highest - i`.
    accepted: u64,
}

impl Window {
    /// Reads what [`to_bytes`](Self::to_bytes) gives. All zeros are the default.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let [highest, accepted] = [0, 1].map(|half| u64::from_be_bytes(bytes.as_chunks().0[half]));
        Self { highest, accepted }
    }

    /// The bytes to save.
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.highest) << 64 | u128::from(self.accepted)).to_be_bytes()
    }

    /// The window after accepting `counter`.
    pub(super) fn with(self, counter: u64) -> Result<Self> {
        let Self { highest, accepted } = self;
        let distance = u32::try_from(counter.abs_diff(highest)).unwrap_or(u32::MAX);
        if counter > highest {
            return Ok(Self { highest: counter, accepted: accepted.unbounded_shl(distance) | 1 });
        }
        let bit = 1_u64.unbounded_shl(distance);
        ensure!(
            bit != 0,
            Replayed,
            "the counter {counter} is too old: {highest} was already accepted"
        );
        ensure!(
            accepted & bit == 0,
            Replayed,
            "this is a replay: the counter {counter} was already accepted"
        );
        Ok(Self { highest, accepted: accepted | bit })
    }
}
