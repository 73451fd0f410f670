//! A clock that stands still until a test moves it.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use byname::Timestamp;
use byname_server::Clock;

pub const DAY: u64 = 24 * 3600;

pub struct ManualClock(Mutex<(Timestamp, Instant)>);

impl ManualClock {
    pub fn new() -> Self {
        Self(Mutex::new(("2027-03-15T12:00:00Z".parse().unwrap(), Instant::now())))
    }

    pub fn time(&self) -> Timestamp {
        self.0.lock().unwrap().0
    }

    pub fn in_seconds(&self, seconds: i64) -> Timestamp {
        Timestamp::from_unix(self.time().to_unix().checked_add_signed(seconds).unwrap()).unwrap()
    }

    pub fn advance(&self, seconds: u64) {
        self.set(self.in_seconds(seconds.cast_signed()));
        self.0.lock().unwrap().1 += Duration::from_secs(seconds);
    }

    /// Changes only the time of day, as an operator can.
    pub fn set(&self, time: Timestamp) {
        self.0.lock().unwrap().0 = time;
    }
}

impl Clock for ManualClock {
    fn now(&self) -> byname_server::Result<Timestamp> {
        Ok(self.time())
    }

    fn instant(&self) -> Instant {
        self.0.lock().unwrap().1
    }
}
