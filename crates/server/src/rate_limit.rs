//! So many requests a minute for each of something. A minute's worth may come at once.

use std::{hash::Hash, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use crate::refusal::{Code, Refusal, Verdict};

pub struct RateLimit<K: Clone + Eq + Hash> {
    limiter: DefaultKeyedRateLimiter<K>,
    per_minute: NonZeroU32,
    whose: &'static str,
}

impl<K: Clone + Eq + Hash> RateLimit<K> {
    pub fn new(per_minute: NonZeroU32, whose: &'static str) -> Self {
        Self {
            limiter: DefaultKeyedRateLimiter::keyed(Quota::per_minute(per_minute)),
            per_minute,
            whose,
        }
    }

    pub fn admit(&self, key: &K) -> Verdict<()> {
        self.limiter.check_key(key).map_err(|not_until| {
            let seconds = not_until.wait_time_from(self.limiter.clock().now()).as_secs() + 1;
            let message = format!(
                "too many requests from this {}: at most {} a minute; wait {seconds} s",
                self.whose, self.per_minute
            );
            Refusal { retry_after_seconds: Some(seconds), ..Code::RateLimited.because(message) }
        })
    }

    /// Frees the memory of those who have their whole allowance back.
    pub fn forget_idle(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}
