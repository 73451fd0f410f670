//! ID tokens of `OpenID` Connect.

mod claims;
mod config;
mod signing_keys;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use byname::Timestamp;
use byname_client::http::secure_url;
pub use claims::{Claims, Required};
pub use config::ProviderConfig;
use jsonwebtoken::{AlgorithmFamily, Validation, dangerous, errors::ErrorKind};
use signing_keys::SigningKeys;

use crate::{
    metrics::Metrics,
    refusal::{Code, Refusal, Verdict, require},
};

const LEEWAY: Duration = Duration::from_secs(60);

pub struct Providers(Vec<(Arc<ProviderConfig>, Arc<SigningKeys>)>);

/// A token that was verified.
pub struct Token {
    pub provider: Arc<ProviderConfig>,
    pub claims: Claims,
}

impl Providers {
    pub fn start(configs: Vec<ProviderConfig>, metrics: &Metrics) -> Self {
        let start = |config: ProviderConfig| {
            let labels = [("provider", config.name.clone())];
            let failures = metrics.provider_failures.get_or_create_owned(&labels);
            let keys = SigningKeys::watch(&config.issuer, failures);
            (config.into(), keys)
        };
        Self(configs.into_iter().map(start).collect())
    }

    /// Those that the browser app calls to log someone in.
    pub fn app_origins(&self) -> Vec<String> {
        let offered = self.0.iter().filter(|(provider, _)| provider.is_for_app());
        let urls = offered.flat_map(|(it, keys)| [Some(it.issuer.clone()), keys.token_endpoint()]);
        let urls = urls.flatten().filter_map(|url| secure_url(&url).ok());
        let origins: BTreeSet<_> = urls.map(|url| url.origin().ascii_serialization()).collect();
        origins.into_iter().collect()
    }

    pub async fn verify(&self, token: &str, now: Timestamp) -> Verdict<Token> {
        // What is not yet verified only chooses the keys.
        let claimed: Claims = dangerous::insecure_decode_claims(token).map_err(|_| {
            Code::Unauthenticated.because("the token is no JWT; an ID token is needed")
        })?;
        let header = jsonwebtoken::decode_header(token).ok();
        let header =
            header.filter(|it| it.alg.family() != AlgorithmFamily::Hmac && it.crit.is_none());
        let header = header.ok_or_else(|| {
            Code::Unauthenticated
                .because("the token's algorithm is refused: it must be RSA, ECDSA or EdDSA")
        })?;
        let (provider, keys) = self.provider_of(&claimed)?;

        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.set_issuer(&[&provider.issuer]);
        validation.set_audience(&[&provider.audience]);
        (validation.leeway, validation.validate_nbf) = (LEEWAY.as_secs(), true);

        let candidates = keys.candidates(&header).await?;
        let mut outcomes =
            candidates.iter().map(|key| jsonwebtoken::decode(token, key, &validation));
        let outcome = outcomes.find(|outcome| {
            !outcome.as_ref().is_err_and(|error| *error.kind() == ErrorKind::InvalidSignature)
        });
        let outcome = outcome.unwrap_or_else(|| Err(ErrorKind::InvalidSignature.into()));
        let claims: Claims = outcome.map_err(|error| explain(error.kind()))?.claims;

        let latest = (Duration::from_secs(now.to_unix()) + LEEWAY).as_secs_f64();
        let is_issued = claims.number("iat").is_none_or(|time| time <= latest);
        require!(
            is_issued,
            Unauthenticated,
            "the token was issued in the future; check the clocks"
        );
        Ok(Token { provider: Arc::clone(provider), claims })
    }

    fn provider_of(&self, claims: &Claims) -> Verdict<&(Arc<ProviderConfig>, Arc<SigningKeys>)> {
        let issuer = claims.text("iss");
        let mut of_issuer = self.0.iter().filter(|(it, _)| issuer == Some(&it.issuer)).peekable();
        require!(
            of_issuer.peek().is_some(),
            Unauthenticated,
            "the token's issuer is not trusted here"
        );
        of_issuer.find(|(it, _)| claims.only_audience() == Some(&it.audience)).ok_or_else(|| {
            Code::Unauthenticated
                .because("the token's audience is not this server, or not it alone")
        })
    }
}

fn explain(cause: &ErrorKind) -> Refusal {
    Code::Unauthenticated.because(match cause {
        ErrorKind::ExpiredSignature => "the token has expired; log in again".into(),
        ErrorKind::ImmatureSignature => "the token is not valid yet; check the clocks".into(),
        ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
            format!("the token's claim {name} is missing or malformed")
        }
        _ => String::from("the token's signature does not hold"),
    })
}
