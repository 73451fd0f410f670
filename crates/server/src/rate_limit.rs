//! Limits on requests in a minute or an hour. The whole allowance may be used at once.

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
    /// How a refusal states the limit.
    description: String,
}

impl<K: Clone + Eq + Hash> RateLimit<K> {
    /// `what` is counted, such as "requests from this address".
    pub fn per_minute(count: NonZeroU32, what: &str, clock: &Arc<dyn Clock>) -> Self {
        Self::new(
            Quota::per_minute(count),
            format!("too many {what}: at most {count} a minute"),
            clock,
        )
    }

    pub fn per_hour(count: NonZeroU32, what: &str, clock: &Arc<dyn Clock>) -> Self {
        Self::new(
            Quota::per_hour(count),
            format!("too many {what}: at most {count} an hour"),
            clock,
        )
    }

    fn new(quota: Quota, description: String, clock: &Arc<dyn Clock>) -> Self {
        Self {
            limiter: RateLimiter::hashmap_with_clock(quota, LimiterClock(Arc::clone(clock))),
            description,
        }
    }

    pub fn admit(&self, key: &K) -> Result<()> {
        self.limiter.check_key(key).map_err(|not_until| {
            let seconds = not_until.wait_time_from(self.limiter.clock().0.instant()).as_secs() + 1;
            let message = format!("{}; wait {seconds} s", self.description);
            Refusal { retry_after_seconds: Some(seconds), ..Code::RateLimited.because(message) }
        })
    }

    /// Frees the memory of the keys that have their whole allowance back.
    pub fn forget_idle(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}
