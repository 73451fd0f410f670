//! The time. Everything that decides by it asks a [`Clock`], which a test can replace.

use std::time::{Instant, SystemTime};

use byname::Timestamp;

use crate::{Error, Result};

/// A source of time.
pub trait Clock: Send + Sync {
    /// The time of day, for epochs, time locks, tokens and the audit.
    fn now(&self) -> Result<Timestamp>;

    /// A time that never goes back, for rate limits and caches.
    fn instant(&self) -> Instant;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Result<Timestamp> {
        Timestamp::try_from(SystemTime::now())
            .map_err(|error| Error::from(error).about("the system clock"))
    }

    fn instant(&self) -> Instant {
        Instant::now()
    }
}
