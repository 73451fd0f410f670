//! Logging in at an OpenID Connect provider, for a [`Host`](crate::Host) with a terminal.

use std::{format, string::String, time::Duration};

use byname::OsRandom;
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    DeviceAuthorizationUrl, EndpointNotSet, EndpointSet, ErrorResponse, ExtraTokenFields,
    HttpRequest, HttpResponse, PkceCodeChallenge, RedirectUrl, RequestTokenError, Scope,
    StandardDeviceAuthorizationResponse, StandardRevocableToken, StandardTokenResponse,
    TokenResponse, TokenUrl,
    basic::{
        BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse,
        BasicTokenType,
    },
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Http, get_json, no_answer, read, redirect::Redirect, secure_url};
use crate::{
    Error, Result, ServerUrl, Token,
    error::{ensure, error},
    login_nonce,
    protocol::Login,
};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_DEVICE_WAIT: Duration = Duration::from_secs(3600);

/// What a provider says of itself.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of OpenID Connect Discovery")]
pub struct Discovery {
    issuer: String,
    pub jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
    pub userinfo_endpoint: Option<String>,
    pub device_authorization_endpoint: Option<String>,
}

impl Discovery {
    /// Asks the provider.
    pub async fn of(issuer: &str) -> Result<Self> {
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let found: Self = get_json(&Http::default(), &url, None).await?;
        ensure!(
            found.issuer == issuer,
            Login,
            "the provider {issuer} calls itself {}",
            found.issuer
        );
        Ok(found)
    }
}

/// The authorization code flow with PKCE, for a token that only `server` accepts. `show` gets the URL to open
/// in a browser on this machine.
pub async fn log_in_with_browser(
    server: &ServerUrl,
    login: &Login,
    show: impl FnOnce(&str),
) -> Result<Token> {
    let discovery = Discovery::of(&login.issuer).await?;
    let endpoint = endpoint(discovery.authorization_endpoint.as_deref(), "browsers")?;
    let redirect = Redirect::listen(login.redirect_uri.as_deref()).await?;
    let client = (oauth_client(login, &discovery)?.set_auth_uri(AuthUrl::from_url(endpoint)))
        .set_redirect_uri(
            RedirectUrl::new(redirect.url.clone()).map_err(|cause| error!(Login, "{cause}"))?,
        );
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let nonce = login_nonce(server, &mut OsRandom)?;
    let (url, state) = (client.authorize_url(CsrfToken::new_random))
        .add_scopes(login.scopes.iter().cloned().map(Scope::new))
        .add_extra_param("nonce", &nonce)
        .set_pkce_challenge(challenge)
        .url();

    show(url.as_str());
    let code = AuthorizationCode::new(redirect.code(state.secret(), &login.issuer).await?);
    let tokens = client.exchange_code(code).set_pkce_verifier(verifier).request_async(&send).await;
    let token = id_token(&tokens.map_err(explain)?, login)?;
    let is_ours = token.text_claim("nonce") == Some(&nonce);
    ensure!(is_ours, Login, "the provider gave a token of another login");
    Ok(token)
}

/// The device flow. `show` gets a URL to open on any device, and the code to enter there.
pub async fn log_in_on_device(login: &Login, show: impl FnOnce(&str, &str)) -> Result<Token> {
    let discovery = Discovery::of(&login.issuer).await?;
    let endpoint = endpoint(discovery.device_authorization_endpoint.as_deref(), "the device flow")?;
    let client = oauth_client(login, &discovery)?
        .set_device_authorization_url(DeviceAuthorizationUrl::from_url(endpoint));
    let scopes = login.scopes.iter().cloned().map(Scope::new);
    // No standard has PKCE in this flow, but Keycloak demands it of a client that must use PKCE.
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let request = (client.exchange_device_code().add_scopes(scopes))
        .add_extra_param("code_challenge", challenge.as_str())
        .add_extra_param("code_challenge_method", "S256");
    let details: StandardDeviceAuthorizationResponse =
        request.request_async(&send).await.map_err(explain)?;

    show(details.verification_uri(), details.user_code().secret());
    // The provider names both spans, and the library would overflow on absurd ones.
    let (interval, lifetime) = (details.interval(), details.expires_in().min(MAX_DEVICE_WAIT));
    ensure!(interval <= MAX_DEVICE_WAIT, Login, "the provider asks to wait for more than an hour");
    let pause = |span: Duration| tokio::time::sleep(span.max(Duration::from_secs(1)));
    let request = client
        .exchange_device_access_token(&details)
        .add_extra_param("code_verifier", verifier.secret());
    id_token(&request.request_async(&send, pause, Some(lifetime)).await.map_err(explain)?, login)
}

#[derive(Debug, Deserialize, Serialize)]
struct WithIdToken {
    id_token: Option<String>,
}

impl ExtraTokenFields for WithIdToken {}

type Tokens = StandardTokenResponse<WithIdToken, BasicTokenType>;
type OauthClient<HasTokenUrl = EndpointSet> = oauth2::Client<
    BasicErrorResponse,
    Tokens,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    HasTokenUrl,
>;

fn oauth_client(login: &Login, discovery: &Discovery) -> Result<OauthClient> {
    let endpoint = endpoint(discovery.token_endpoint.as_deref(), "tokens")?;
    let client = OauthClient::<EndpointNotSet>::new(ClientId::new(login.client_id.clone()))
        .set_auth_type(AuthType::RequestBody)
        .set_token_uri(TokenUrl::from_url(endpoint));
    let secret = login.public_client_secret.clone().map(ClientSecret::new);
    Ok(secret.into_iter().fold(client, OauthClient::set_client_secret))
}

fn endpoint(url: Option<&str>, purpose: &str) -> Result<Url> {
    let url = url.ok_or_else(|| error!(Login, "the provider has no endpoint for {purpose}"))?;
    secure_url(url).map_err(|error| error.about(url))
}

fn id_token(tokens: &Tokens, login: &Login) -> Result<Token> {
    let text = tokens.extra_fields().id_token.as_deref();
    let token = Token::parse(text.ok_or_else(|| error!(Login, "the provider gave no ID token"))?)?;
    // The key server chooses the scopes, and must not get a token that does more than tell who the user is.
    let only_identifies =
        login.scopes.iter().all(|it| ["openid", "email", "profile", "groups"].contains(&&**it));
    Ok(if only_identifies {
        token.with_access_token(tokens.access_token().secret())
    } else {
        token
    })
}

async fn send(request: HttpRequest) -> Result<HttpResponse> {
    let mut request = reqwest::Request::try_from(request).map_err(no_answer)?;
    *request.timeout_mut() = Some(TIMEOUT);
    let client = Http::default().client_for(request.url())?;
    let incoming = client.execute(request).await.map_err(no_answer)?;
    let (status, headers) = (incoming.status(), incoming.headers().clone());
    let mut response = HttpResponse::new(read(incoming, crate::driver::MAX_JSON_LEN).await?.body);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok(response)
}

fn explain<E: ErrorResponse>(error: RequestTokenError<Error, E>) -> Error {
    match error {
        RequestTokenError::ServerResponse(reply) => error!(Login, "the provider says {reply}"),
        RequestTokenError::Request(cause) => cause.about("the provider"),
        // The reply is not shown, since it may hold a token.
        _ => error!(Login, "the provider's reply is not valid OAuth"),
    }
}
