//! When a packet's sender must be valid.

use core::time::Duration;

use crate::{Epoch, Result, Timestamp, embedded::IdentityRef};

/// The receiver's time, and how long it goes on accepting an epoch that has ended.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ReceiveOptions {
    first: Timestamp,
    /// In Unix seconds.
    last: u64,
    grace: Duration,
}

impl ReceiveOptions {
    /// The sender's epoch must include `now`, or have ended within the last hour. Its clock may be five minutes ahead.
    pub fn at(now: Timestamp) -> Self {
        Self { first: now, last: now.to_unix() + 300, grace: Duration::from_secs(3600) }
    }

    /// The sender's epoch must overlap `epoch`, with no grace. This is for a device that has no clock.
    pub fn during(epoch: Epoch) -> Self {
        Self {
            first: epoch.first_second(),
            last: epoch.last_second().to_unix(),
            grace: Duration::ZERO,
        }
    }

    /// Sets how long an epoch is accepted after its end.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    pub(super) fn check(self, sender: IdentityRef<'_>) -> Result<()> {
        let Some(epoch) = sender.epoch() else { return Ok(()) };
        ensure!(
            epoch.first_second().to_unix() <= self.last,
            NotYetValid,
            "the sender's epoch, {epoch}, has not begun"
        );
        let end = epoch.last_second().to_unix().saturating_add(self.grace.as_secs());
        ensure!(self.first.to_unix() <= end, Expired, "the sender's epoch, {epoch}, is over");
        Ok(())
    }
}
