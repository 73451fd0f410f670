//! A provider's signing keys. They are cached through its outages, and fetched again when it rotates them.

use std::{
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
    time::{Duration, Instant},
};

use byname::text::Printable;
use byname_client::http::{Http, get_json, oidc::Discovery};
use prometheus_client::metrics::counter::Counter;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::{
    ProviderConfig,
    config::is_url,
    jws::{Jwk, Jws},
};
use crate::{
    Clock, Error, Result,
    error::ensure,
    refusal::{Code, Refusal, require},
};

/// Anyone can present an unknown key id, and must not thereby flood the provider.
const MIN_REFRESH_INTERVAL: Duration = Duration::from_secs(5);
/// For how long a key that the provider has withdrawn may still be accepted.
const REFRESH_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// The same, while the provider is down.
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);
/// The most keys that are tried on a token that names none.
const MAX_CANDIDATES: usize = 4;

#[derive(Default)]
pub struct Published {
    keys: Vec<Jwk>,
    pub discovery: Option<Discovery>,
    fetched_at: Option<Instant>,
}

pub struct SigningKeys {
    issuer: String,
    jwks: Option<String>,
    published: RwLock<Published>,
    /// When the last attempt ended, and whether it succeeded.
    last_refresh: Mutex<Option<(Instant, bool)>>,
    /// Keeps its connections to the provider.
    pub http: Http,
    failures: Counter,
    clock: Arc<dyn Clock>,
}

impl SigningKeys {
    /// Refreshes the keys in the background. A provider that is down does not hold up the start.
    pub fn watch(provider: &ProviderConfig, failures: Counter, clock: Arc<dyn Clock>) -> Arc<Self> {
        let (issuer, jwks) = (provider.issuer.clone(), provider.jwks.clone());
        let (published, last_refresh, http) = Default::default();
        let new = Arc::new(Self { issuer, jwks, published, last_refresh, http, failures, clock });
        let watched = Arc::downgrade(&new);
        tokio::spawn(async move {
            while let Some(keys) = watched.upgrade() {
                keys.refresh().await;
                tokio::time::sleep(REFRESH_INTERVAL).await;
            }
        });
        new
    }

    /// Whether a reloaded configuration can go on with these keys. A file is always read again.
    pub fn serve_for(&self, provider: &ProviderConfig) -> bool {
        (&self.issuer, &self.jwks) == (&provider.issuer, &provider.jwks)
            && self.jwks.as_deref().is_none_or(is_url)
    }

    pub async fn verify(self: &Arc<Self>, token: &Jws<'_>) -> Result<(), Refusal> {
        let mut verdict = self.verdict(token);
        if verdict.is_none() {
            // On a task of its own, so that a client which hangs up does not cancel it for everyone.
            if !tokio::spawn(Arc::clone(self).refresh()).await.unwrap_or(false) {
                return Err(Refusal {
                    retry_after_seconds: Some(MIN_REFRESH_INTERVAL.as_secs()),
                    ..Code::Unavailable.because("the server cannot get the provider's signing keys")
                });
            }
            verdict = self.verdict(token);
        }
        require!(
            verdict.is_some(),
            Unauthenticated,
            "the provider does not list the key that signed the token"
        );
        require!(verdict == Some(true), Unauthenticated, "the token's signature is not valid");
        Ok(())
    }

    pub fn published(&self) -> RwLockReadGuard<'_, Published> {
        self.published.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nothing if no key at hand can have signed the token.
    fn verdict(&self, token: &Jws<'_>) -> Option<bool> {
        let published = self.published();
        published.fetched_at.filter(|&at| self.clock.instant() - at < MAX_AGE)?;
        let fitting = published.keys.iter().filter(|key| key.may_have_signed(&token.header));
        let mut fitting = fitting.take(MAX_CANDIDATES).peekable();
        fitting.peek().is_some().then(|| fitting.any(|key| key.has_signed(token)))
    }

    /// Returns whether the latest attempt succeeded.
    async fn refresh(self: Arc<Self>) -> bool {
        let mut last = self.last_refresh.lock().await;
        if let Some((_, succeeded)) =
            last.filter(|(at, _)| self.clock.instant() - *at < MIN_REFRESH_INTERVAL)
        {
            return succeeded;
        }
        let fetched = self.fetch().await;
        let succeeded = fetched.is_ok();
        match fetched {
            Ok(new) => *self.published.write().unwrap_or_else(PoisonError::into_inner) = new,
            Err(error) => {
                self.failures.inc();
                tracing::warn!(cause = %Printable(error), "cannot get a provider's signing keys");
            }
        }
        *last = Some((self.clock.instant(), succeeded));
        succeeded
    }

    async fn fetch(&self) -> Result<Published> {
        let (keys, discovery) = match &self.jwks {
            Some(url) if is_url(url) => {
                (get_json::<KeySet>(&self.http, url, None).await?.keys(), None)
            }
            Some(path) => (read_file(path)?, None),
            None => {
                let discovery = Discovery::of(&self.issuer).await?;
                (
                    get_json::<KeySet>(&self.http, &discovery.jwks_uri, None).await?.keys(),
                    Some(discovery),
                )
            }
        };
        Ok(Published { keys, discovery, fetched_at: Some(self.clock.instant()) })
    }
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl KeySet {
    /// One key of an unknown kind must not spoil the rest.
    fn keys(self) -> Vec<Jwk> {
        self.keys.iter().filter_map(Jwk::read).collect()
    }
}

pub fn read_file(path: &str) -> Result<Vec<Jwk>> {
    let read = || {
        let text = byname::text::decode(&crate::config::read_small(path.as_ref())?)?;
        let keys = serde_json::from_str::<KeySet>(&text).map_err(Error::new)?.keys();
        ensure!(!keys.is_empty(), "the file has no signing key");
        Ok(keys)
    };
    read().map_err(|error| error.about(path).about("jwks"))
}
