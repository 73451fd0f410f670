//! ID tokens of `OpenID` Connect.

mod claims;
mod config;
mod jws;
mod signing_keys;

use std::{collections::BTreeSet, num::NonZeroU32, sync::Arc, time::Duration};

use byname::{Timestamp, text::Printable};
use byname_client::{
    ErrorKind, ServerUrl,
    http::{Http, get_json, secure_url},
    is_nonce_for_others,
};
pub use claims::{ClaimValue, Claims};
pub use config::ProviderConfig;
use jws::Jws;
use signing_keys::SigningKeys;

use crate::{
    Clock,
    metrics::Metrics,
    refusal::{Code, Refusal, Result, require},
};

/// How far a provider's clock may differ from the server's.
const LEEWAY: Duration = Duration::from_secs(60);
const DEFAULT_MAX_AGE_HOURS: u32 = 24;

#[derive(Default)]
pub struct Providers(Vec<(Arc<ProviderConfig>, Arc<SigningKeys>)>);

/// A token that was verified.
pub struct Token {
    pub provider: Arc<ProviderConfig>,
    pub claims: Claims,
}

impl Providers {
    /// Reads the files that the providers name, so that a fault shows at the start.
    pub fn check(configs: &[ProviderConfig]) -> crate::Result<()> {
        let mut files =
            configs.iter().filter_map(|it| it.jwks.as_deref()).filter(|it| !config::is_url(it));
        files.try_for_each(|path| signing_keys::read_file(path).map(drop))
    }

    /// Keeps the keys that `self` has of these providers, in case one is down.
    pub fn replaced_by(
        &self,
        configs: Vec<ProviderConfig>,
        metrics: &Metrics,
        clock: &Arc<dyn Clock>,
    ) -> Self {
        let start = |config: ProviderConfig| {
            let failures =
                metrics.provider_failures.get_or_create_owned(&[("provider", config.name.clone())]);
            let kept =
                self.0.iter().map(|(_, keys)| keys).find(|keys| keys.serve_for(&config)).cloned();
            let keys =
                kept.unwrap_or_else(|| SigningKeys::watch(&config, failures, Arc::clone(clock)));
            (config.into(), keys)
        };
        Self(configs.into_iter().map(start).collect())
    }

    /// The origins that the browser app calls to log someone in.
    pub fn app_origins(&self) -> Vec<String> {
        let offered = self.0.iter().filter(|(provider, _)| provider.is_for_app());
        let token_endpoint =
            |keys: &SigningKeys| keys.published().discovery.as_ref()?.token_endpoint.clone();
        let urls = offered.flat_map(|(it, keys)| [Some(it.issuer.clone()), token_endpoint(keys)]);
        let urls = urls.flatten().filter_map(|url| secure_url(&url).ok());
        let origins: BTreeSet<_> = urls.map(|url| url.origin().ascii_serialization()).collect();
        origins.into_iter().collect()
    }

    /// `own` are this server's URLs.
    pub async fn verify(
        &self,
        id_token: &str,
        access_token: Option<&str>,
        own: &[ServerUrl],
        now: Timestamp,
    ) -> Result<Token> {
        // The unverified claims only choose which keys to try.
        let token = Jws::parse(id_token)?;
        let (provider, keys) = self.provider_of(&token.claims)?;
        keys.verify(&token).await?;
        check_is_for_server(&token, provider)?;
        let mut claims = token.claims;
        if claims.text("sub").is_none() {
            return Err(bad_claim("sub"));
        }
        check_times(&claims, provider, now)?;
        require!(
            !claims.text("nonce").is_some_and(|nonce| is_nonce_for_others(nonce, own)),
            Unauthenticated,
            "this login was made for another key server; use this server's public_url{}",
            own.first().map(|url| format!(", {url}")).unwrap_or_default()
        );
        let is_complete = claims.contains("email") && claims.contains(&provider.verified_claim);
        let endpoint =
            keys.published().discovery.as_ref().and_then(|it| it.userinfo_endpoint.clone());
        if let (false, Some(access_token), Some(endpoint)) = (is_complete, access_token, endpoint) {
            let user_info = user_info(&keys.http, &endpoint, access_token).await?;
            // OpenID Connect Core, §5.3.2: the access token may be someone else's.
            let is_same = user_info.text("sub") == claims.text("sub");
            require!(
                is_same,
                Unauthenticated,
                "the access token and the ID token are of different people"
            );
            claims.take_address(user_info, &provider.verified_claim);
        }
        Ok(Token { provider: Arc::clone(provider), claims })
    }

    /// A token that is also for someone else could have been passed on by them, unless it was issued to this
    /// server's client.
    fn provider_of(&self, claims: &Claims) -> Result<&(Arc<ProviderConfig>, Arc<SigningKeys>)> {
        let issuer = claims.text("iss");
        let mut of_issuer = self.0.iter().filter(|(it, _)| issuer == Some(&it.issuer)).peekable();
        require!(
            of_issuer.peek().is_some(),
            Unauthenticated,
            "the token's issuer is not trusted by this server"
        );
        let audiences = claims.values("aud");
        let fits = |ProviderConfig { audience, other_audiences, .. }: &ProviderConfig| {
            audiences.iter().any(|it| it == audience)
                && audiences
                    .iter()
                    .all(|it| it == audience || other_audiences.iter().any(|other| it == other))
                && (audiences.len() == 1 || claims.text("azp") == Some(audience))
        };
        of_issuer.find(|(it, _)| fits(it)).ok_or_else(|| {
            Code::Unauthenticated.because(
                "the token's audience must be this server and no other, except for the provider's other_audiences \
                 in a token whose azp is this server",
            )
        })
    }
}

/// An application that gets access tokens for this audience must not get its users' keys with them. A machine's
/// ID token may name the machine as its `azp`, as Google's do.
fn check_is_for_server(
    Jws { header, claims, .. }: &Jws<'_>,
    provider: &ProviderConfig,
) -> Result<()> {
    let is_access_token =
        header.typ.as_ref().is_some_and(|it| it.to_ascii_lowercase().ends_with("at+jwt"));
    require!(
        !(is_access_token && provider.is_for_people()),
        Unauthenticated,
        "this is an access token; send an OpenID Connect ID token"
    );
    let is_foreign = |claim: &str| {
        claims.text(claim).is_some_and(|it| it != provider.audience)
            && !provider.require.contains_key(claim)
    };
    let is_refused = if is_access_token {
        is_foreign("azp") || is_foreign("client_id")
    } else {
        is_foreign("azp") && provider.is_for_people()
    };
    require!(
        !is_refused,
        Unauthenticated,
        "the token was issued to another application: its azp is not this server"
    );
    Ok(())
}

async fn user_info(http: &Http, endpoint: &str, access_token: &str) -> Result<Claims> {
    get_json(http, endpoint, Some(access_token)).await.map_err(|error| {
        if error.kind() == ErrorKind::Unauthenticated {
            return Code::Unauthenticated
                .because("the provider refuses the access token; log in again");
        }
        tracing::warn!(cause = %Printable(error), "cannot ask a provider's UserInfo");
        Code::Unavailable.because("the server cannot get your address from the provider")
    })
}

fn check_times(claims: &Claims, provider: &ProviderConfig, now: Timestamp) -> Result<()> {
    let now = Duration::from_secs(now.to_unix());
    let [earliest, latest] = [now.saturating_sub(LEEWAY), now + LEEWAY].map(|it| it.as_secs_f64());
    let expiry = claims.time("exp")?.ok_or_else(|| bad_claim("exp"))?;
    let is_unexpired = earliest <= expiry;
    require!(is_unexpired, Unauthenticated, "the token has expired; log in again");
    let has_begun = claims.time("nbf")?.is_none_or(|time| time <= latest);
    require!(has_begun, Unauthenticated, "the token is not valid yet; check the clocks");
    let is_issued = claims.number("iat").is_none_or(|time| time <= latest);
    require!(is_issued, Unauthenticated, "the token was issued in the future; check the clocks");
    let hours = provider.max_token_age_hours.map_or(DEFAULT_MAX_AGE_HOURS, NonZeroU32::get);
    // With no time of issue, only a near expiry limits the age.
    let age = claims.number("iat").map_or(expiry - latest, |time| earliest - time);
    let is_young = age <= 3600.0 * f64::from(hours);
    require!(
        is_young,
        Unauthenticated,
        "the token is, or may be, more than {hours} hours old; log in again"
    );
    Ok(())
}

fn bad_claim(name: &str) -> Refusal {
    Code::Unauthenticated.because(format_args!("the token's claim {name} is missing or malformed"))
}
