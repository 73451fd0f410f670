//! A provider's signing keys. They are cached through its outages, and fetched again when it rotates them.

use std::{
    sync::{Arc, PoisonError, RwLock},
    time::{Duration, Instant},
};

use byname::text::Printable;
use byname_client::http::{get_json, oidc::Discovery};
use jsonwebtoken::{
    Algorithm, DecodingKey, Header,
    jwk::{Jwk, PublicKeyUse},
};
use prometheus_client::metrics::counter::Counter;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::{
    Clock, Result,
    refusal::{Code, Refusal},
};

/// Anyone can present an unknown key id, and must not thereby flood the provider.
const MIN_REFRESH_INTERVAL: Duration = Duration::from_secs(5);
/// For how long a key that the provider has withdrawn may still be accepted.
const REFRESH_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// The most keys that are tried on a token that names none.
const MAX_CANDIDATES: usize = 4;

struct SigningKey {
    id: Option<String>,
    algorithm: Option<String>,
    key: Arc<DecodingKey>,
}

#[derive(Default)]
struct Published {
    keys: Vec<SigningKey>,
    token_endpoint: Option<String>,
}

pub struct SigningKeys {
    issuer: String,
    published: RwLock<Published>,
    /// When the last attempt ended, and whether it succeeded.
    last_refresh: Mutex<Option<(Instant, bool)>>,
    failures: Counter,
    clock: Arc<dyn Clock>,
}

impl SigningKeys {
    /// Refreshes the keys in the background. A provider that is down does not hold up the start.
    pub fn watch(issuer: &str, failures: Counter, clock: Arc<dyn Clock>) -> Arc<Self> {
        let (published, last_refresh) = (RwLock::default(), Mutex::default());
        let new =
            Arc::new(Self { issuer: issuer.into(), published, last_refresh, failures, clock });
        let watched = Arc::clone(&new);
        tokio::spawn(async move {
            loop {
                Arc::clone(&watched).refresh().await;
                tokio::time::sleep(REFRESH_INTERVAL).await;
            }
        });
        new
    }

    /// The keys that may have signed a token with this header: at least one.
    pub async fn candidates(
        self: &Arc<Self>,
        header: &Header,
    ) -> Result<Vec<Arc<DecodingKey>>, Refusal> {
        if let Some(found) = self.cached(header) {
            return Ok(found);
        }
        // On a task of its own, so that a client which hangs up does not cancel it for everyone.
        let is_fresh = tokio::spawn(Arc::clone(self).refresh()).await.unwrap_or(false);
        self.cached(header).ok_or_else(|| {
            if is_fresh {
                return Code::Unauthenticated
                    .because("the provider does not list the key that signed the token");
            }
            Refusal {
                retry_after_seconds: Some(MIN_REFRESH_INTERVAL.as_secs()),
                ..Code::Unavailable.because("the server cannot get the provider's signing keys")
            }
        })
    }

    /// As the provider last named it.
    pub fn token_endpoint(&self) -> Option<String> {
        self.published.read().unwrap_or_else(PoisonError::into_inner).token_endpoint.clone()
    }

    fn cached(&self, header: &Header) -> Option<Vec<Arc<DecodingKey>>> {
        let is_algorithm = |name: &String| name.parse::<Algorithm>().is_ok_and(|a| a == header.alg);
        let published = self.published.read().unwrap_or_else(PoisonError::into_inner);
        let fitting = published.keys.iter().filter(|SigningKey { id, algorithm, key }| {
            (header.kid.is_none() || *id == header.kid)
                && key.family() == header.alg.family()
                && algorithm.as_ref().is_none_or(is_algorithm)
        });
        let found: Vec<_> = fitting.take(MAX_CANDIDATES).map(|it| Arc::clone(&it.key)).collect();
        Some(found).filter(|found| !found.is_empty())
    }

    /// Returns whether the latest attempt succeeded.
    async fn refresh(self: Arc<Self>) -> bool {
        let mut last = self.last_refresh.lock().await;
        if let Some((_, succeeded)) =
            last.filter(|(at, _)| self.clock.instant() - *at < MIN_REFRESH_INTERVAL)
        {
            return succeeded;
        }
        let fetched = fetch(&self.issuer).await;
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
}

async fn fetch(issuer: &str) -> Result<Published> {
    #[derive(Deserialize)]
    struct KeySet {
        keys: Vec<Value>,
    }

    let Discovery { jwks_uri, token_endpoint, .. } = Discovery::of(issuer).await?;
    let set: KeySet = get_json(&jwks_uri).await?;
    // One key of an unknown kind must not spoil the rest.
    let read = |value: Value| {
        let algorithm = value["alg"].as_str().map(str::to_owned);
        let jwk: Jwk = serde_json::from_value(value).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?.into();
        let signs = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature));
        signs.then_some(SigningKey { id: jwk.common.key_id, algorithm, key })
    };
    Ok(Published { keys: set.keys.into_iter().filter_map(read).collect(), token_endpoint })
}
