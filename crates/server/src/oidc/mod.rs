//! ID tokens of `OpenID` Connect.

mod claims;
mod config;
mod signing_keys;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use byname::Timestamp;
use byname_client::http::secure_url;
pub use claims::{ClaimValue, Claims};
pub use config::ProviderConfig;
use jsonwebtoken::{AlgorithmFamily, Validation, dangerous, errors::ErrorKind};
use signing_keys::SigningKeys;

use crate::{
    Clock,
    metrics::Metrics,
    refusal::{Code, Refusal, Result, require},
};

/// How far a provider's clock may differ from the server's.
const LEEWAY: Duration = Duration::from_secs(60);

pub struct Providers(Vec<(Arc<ProviderConfig>, Arc<SigningKeys>)>);

/// A token that was verified.
pub struct Token {
    pub provider: Arc<ProviderConfig>,
    pub claims: Claims,
}

impl Providers {
    pub fn start(configs: Vec<ProviderConfig>, metrics: &Metrics, clock: &Arc<dyn Clock>) -> Self {
        let start = |config: ProviderConfig| {
            let labels = [("provider", config.name.clone())];
            let failures = metrics.provider_failures.get_or_create_owned(&labels);
            let keys = SigningKeys::watch(&config.issuer, failures, Arc::clone(clock));
            (config.into(), keys)
        };
        Self(configs.into_iter().map(start).collect())
    }

    /// The origins that the browser app calls to log someone in.
    pub fn app_origins(&self) -> Vec<String> {
        let offered = self.0.iter().filter(|(provider, _)| provider.is_for_app());
        let urls = offered.flat_map(|(it, keys)| [Some(it.issuer.clone()), keys.token_endpoint()]);
        let urls = urls.flatten().filter_map(|url| secure_url(&url).ok());
        let origins: BTreeSet<_> = urls.map(|url| url.origin().ascii_serialization()).collect();
        origins.into_iter().collect()
    }

    pub async fn verify(&self, token: &str, now: Timestamp) -> Result<Token> {
        // The unverified claims only choose which keys to try.
        let claimed: Claims = dangerous::insecure_decode_claims(token).map_err(|_| {
            Code::Unauthenticated.because("the token is not a JWT; send an OpenID Connect ID token")
        })?;
        let header = jsonwebtoken::decode_header(token).ok();
        let header =
            header.filter(|it| it.alg.family() != AlgorithmFamily::Hmac && it.crit.is_none());
        let header = header.ok_or_else(|| {
            Code::Unauthenticated
                .because("the token's algorithm is not accepted; use RSA, ECDSA or EdDSA")
        })?;
        let (provider, keys) = self.provider_of(&claimed)?;

        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.set_issuer(&[&provider.issuer]);
        validation.set_audience(&[&provider.audience]);
        // The library would read the system's clock, so `check_times` does this instead.
        validation.validate_exp = false;

        let candidates = keys.candidates(&header).await?;
        let mut outcomes =
            candidates.iter().map(|key| jsonwebtoken::decode(token, key, &validation));
        let outcome = outcomes.find(|outcome| {
            !outcome.as_ref().is_err_and(|error| *error.kind() == ErrorKind::InvalidSignature)
        });
        let outcome = outcome.unwrap_or_else(|| Err(ErrorKind::InvalidSignature.into()));
        let claims: Claims = outcome.map_err(|error| explain(error.kind()))?.claims;
        check_times(&claims, now)?;
        Ok(Token { provider: Arc::clone(provider), claims })
    }

    fn provider_of(&self, claims: &Claims) -> Result<&(Arc<ProviderConfig>, Arc<SigningKeys>)> {
        let issuer = claims.text("iss");
        let mut of_issuer = self.0.iter().filter(|(it, _)| issuer == Some(&it.issuer)).peekable();
        require!(
            of_issuer.peek().is_some(),
            Unauthenticated,
            "the token's issuer is not trusted by this server"
        );
        of_issuer.find(|(it, _)| claims.only_audience() == Some(&it.audience)).ok_or_else(|| {
            Code::Unauthenticated.because("the token's audience must be this server and no other")
        })
    }
}

fn check_times(claims: &Claims, now: Timestamp) -> Result<()> {
    let now = Duration::from_secs(now.to_unix());
    let [earliest, latest] = [now.saturating_sub(LEEWAY), now + LEEWAY].map(|it| it.as_secs_f64());
    let is_unexpired = claims.time("exp")?.is_some_and(|time| earliest <= time);
    require!(is_unexpired, Unauthenticated, "the token has expired; log in again");
    let has_begun = claims.time("nbf")?.is_none_or(|time| time <= latest);
    require!(has_begun, Unauthenticated, "the token is not valid yet; check the clocks");
    let is_issued = claims.number("iat").is_none_or(|time| time <= latest);
    require!(is_issued, Unauthenticated, "the token was issued in the future; check the clocks");
    Ok(())
}

fn explain(cause: &ErrorKind) -> Refusal {
    match cause {
        ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
            bad_claim(name)
        }
        _ => Code::Unauthenticated.because("the token's signature is not valid"),
    }
}

fn bad_claim(name: &str) -> Refusal {
    Code::Unauthenticated.because(format_args!("the token's claim {name} is missing or malformed"))
}
