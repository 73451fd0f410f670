//! Counts for Prometheus. No label comes from a client, so their number is bounded and none is private.

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

type Counters<Labels> = Family<Labels, Counter>;
type Label<T> = (&'static str, T);

pub struct Metrics {
    registry: Registry,
    pub requests: Counters<[Label<String>; 2]>,
    pub key_seconds: Histogram,
    pub keys: Counters<[Label<String>; 2]>,
    pub refusals: Counters<[Label<&'static str>; 1]>,
    pub provider_failures: Counters<[Label<String>; 1]>,
    pub mail_failures: Counter,
    pub clones: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut new = Self {
            registry: Registry::with_prefix("byname"),
            requests: Family::default(),
            key_seconds: Histogram::new(exponential_buckets(0.001, 2.0, 14)),
            keys: Family::default(),
            refusals: Family::default(),
            provider_failures: Family::default(),
            mail_failures: Counter::default(),
            clones: Counter::default(),
        };
        let registry = &mut new.registry;
        registry.register("requests", "Requests, by route and status", new.requests.clone());
        registry.register(
            "key_request_seconds",
            "Time to answer a key request",
            new.key_seconds.clone(),
        );
        registry.register("keys", "Keys sent, by credential and event", new.keys.clone());
        registry.register("refusals", "Refusals, audited or not, by error", new.refusals.clone());
        registry.register(
            "provider_failures",
            "Failures to get a provider's signing keys",
            new.provider_failures.clone(),
        );
        registry.register(
            "mail_failures",
            "Failures to send a code by e-mail",
            new.mail_failures.clone(),
        );
        registry.register(
            "clones",
            "Renewals of a key that seems to have two holders",
            new.clones.clone(),
        );
        new
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
