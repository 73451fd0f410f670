//! What a status says of itself.

use crate::{Result, Timestamp, encoding::wire::Reader};

/// How far the authority's clock may be ahead of the reader's, in seconds.
const CLOCK_LEEWAY: u64 = 5 * 60;

/// When a status holds, and whether its authority is retired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Head {
    /// When the status was signed.
    pub issued_at: Timestamp,
    /// Orders the statuses that were signed within one second.
    pub serial: u64,
    /// The last second at which the status may be used.
    pub expires_at: Timestamp,
    /// Whether another authority has replaced this one.
    pub is_retired: bool,
}

impl Head {
    /// The head of an authority that is in service, with the serial 0.
    pub fn new(issued_at: Timestamp, expires_at: Timestamp) -> Self {
        Self { issued_at, serial: 0, expires_at, is_retired: false }
    }

    /// Whether this status was signed before `other`. Never go back to an older status.
    pub fn is_older_than(&self, other: &Self) -> bool {
        (self.issued_at, self.serial) < (other.issued_at, other.serial)
    }

    /// Checks that the status has not expired at `now`, and is not from the future.
    pub fn check_at(&self, now: Timestamp) -> Result<()> {
        let expires_at = self.expires_at;
        ensure!(now <= expires_at, StaleStatus, "the authority's status expired at {expires_at}");
        self.check_issued_by(now)
    }

    /// Checks that the status is not from the future. Clocks may differ by five minutes.
    pub fn check_issued_by(&self, now: Timestamp) -> Result<()> {
        let issued_at = self.issued_at;
        ensure!(
            issued_at.to_unix() <= now.to_unix() + CLOCK_LEEWAY,
            InvalidStatus,
            "the authority's status is from the future, {issued_at}: check this machine's clock"
        );
        Ok(())
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (issued_at, serial) = (reader.time()?, u64::from_be_bytes(*reader.array()?));
        let (expires_at, [retired]) = (reader.time()?, *reader.array()?);
        ensure!(retired <= 1, Unsupported, "the status has a flag that needs a newer Byname");
        Ok(Self { issued_at, serial, expires_at, is_retired: retired == 1 })
    }

    pub(super) fn to_bytes(self) -> [u8; 25] {
        let numbers = [self.issued_at.to_unix(), self.serial, self.expires_at.to_unix()];
        let mut bytes = [self.is_retired.into(); 25];
        bytes[..24].copy_from_slice(numbers.map(u64::to_be_bytes).as_flattened());
        bytes
    }
}
