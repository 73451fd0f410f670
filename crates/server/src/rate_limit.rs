//! Limits on requests per minute. A whole minute's allowance may be used at once.

use std::{hash::Hash, num::NonZeroU32, sync::Arc, time::Instant};

use governor::{Quota, RateLimiter, middleware::NoOpMiddleware, state::keyed::HashMapStateStore};

use crate::{
    Clock,
    refusal::{Code, Refusal, Result},
};

struct LimiterClock(Arc<dyn Clock>);

impl governor::clock::Clock for LimiterClock {
    type Instant = Instant;

    fn now(&self) -> Instant {
        self.0.instant()
    }
}

/// Each key of type `K` has its own allowance.
pub struct RateLimit<K: Clone + Eq + Hash> {
    limiter: RateLimiter<K, HashMapStateStore<K>, LimiterClock, NoOpMiddleware<Instant>>,
    per_minute: NonZeroU32,
    /// What a refusal calls a key.
    noun: &'static str,
}

impl<K: Clone + Eq + Hash> RateLimit<K> {
    pub fn new(per_minute: NonZeroU32, noun: &'static str, clock: &Arc<dyn Clock>) -> Self {
        let (quota, clock) = (Quota::per_minute(per_minute), LimiterClock(Arc::clone(clock)));
        Self { limiter: RateLimiter::hashmap_with_clock(quota, clock), per_minute, noun }
    }

    pub fn admit(&self, key: &K) -> Result<()> {
        self.limiter.check_key(key).map_err(|not_until| {
            let seconds = not_until.wait_time_from(self.limiter.clock().0.instant()).as_secs() + 1;
            let message = format!(
                "too many requests from this {}: at most {} a minute; wait {seconds} s",
                self.noun, self.per_minute
            );
            Refusal { retry_after_seconds: Some(seconds), ..Code::RateLimited.because(message) }
        })
    }

    /// Frees the memory of the keys that have their whole allowance back.
    pub fn forget_idle(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}
