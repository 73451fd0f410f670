//! The native driver: HTTP through reqwest, on a Tokio runtime with its I/O and time drivers enabled.

pub mod oidc;
mod redirect;

use std::{
    collections::HashMap,
    env,
    error::Error as _,
    format, iter,
    str::FromStr,
    string::{String, ToString},
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use byname::{OsRandom, RandomSource, Timestamp};
pub use redirect::redirect_address;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde::de::DeserializeOwned;
use url::{Origin, Url};

use crate::{
    Driver, Error, Request, Response, Result, ServerUrl,
    driver::MAX_JSON_LEN,
    error::{ensure, error},
    server_url::{check_secure, is_loopback},
};

/// A [`Driver`] that trusts the system's root certificates and keeps its connections open.
#[derive(Debug, Default)]
pub struct Http(Mutex<HashMap<Origin, reqwest::Client>>);

impl Driver for Http {
    async fn send(&self, Request { url, json, max_reply_len }: Request) -> Result<Response> {
        let url = secure_url(&url)?;
        let client = self.client_for(&url)?;
        let request = match json {
            Some(json) => {
                client.post(url).header(CONTENT_TYPE, "application/json").body(json.to_vec())
            }
            None => client.get(url),
        };
        read(request.send().await.map_err(no_answer)?, max_reply_len).await
    }

    async fn sleep(&self, span: Duration) {
        tokio::time::sleep(span).await;
    }

    fn now(&self) -> Result<Timestamp> {
        Timestamp::try_from(SystemTime::now())
            .map_err(|it| Error::from(it).about("the system's clock"))
    }

    fn random(&self) -> impl RandomSource {
        OsRandom
    }
}

impl Http {
    fn client_for(&self, url: &Url) -> Result<reqwest::Client> {
        let mut clients = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = clients.get(&url.origin()) {
            return Ok(known.clone());
        }
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("byname/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10));
        if is_loopback(url.authority()) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's roots takes time, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        Ok(clients.entry(url.origin()).or_insert(builder.build().map_err(no_answer)?).clone())
    }
}

impl FromStr for ServerUrl {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        Self::from_normalized(secure_url(typed)?.as_str())
    }
}

/// Reads a URL that is safe to send a credential to: `https://`, or `http://` on loopback.
pub fn secure_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim());
    let url = url.map_err(|_| {
        error!(InvalidArgument, "the URL must start with https://, or http:// on loopback")
    })?;
    check_secure(url.as_str()).map(|()| url)
}

/// Reads a provider's JSON document from a [`secure_url`], within 5 seconds and 1 MiB.
pub async fn get_json<T: DeserializeOwned>(
    http: &Http,
    url: &str,
    access_token: Option<&str>,
) -> Result<T> {
    let get = async {
        let url = secure_url(url)?;
        let request = http.client_for(&url)?.get(url).timeout(Duration::from_secs(5));
        let request = access_token.into_iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let Response { status, body, .. } =
            read(request.send().await.map_err(no_answer)?, MAX_JSON_LEN).await?;
        ensure!(!matches!(status, 401 | 403), Unauthenticated, "the reply has status {status}");
        ensure!((200..300).contains(&status), Unavailable, "the reply has status {status}");
        serde_json::from_slice(&body)
            .map_err(|cause| error!(WrongAnswer, "the reply is not the expected JSON: {cause}"))
    };
    get.await.map_err(|error| error.about(url))
}

async fn read(mut incoming: reqwest::Response, max_len: usize) -> Result<Response> {
    let retry_after = incoming.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
    let mut response = Response::new(incoming.status().as_u16(), retry_after, max_len);
    while let Some(piece) = incoming.chunk().await.map_err(no_answer)? {
        response.append(&piece)?;
    }
    Ok(response)
}

/// rustls names these faults, and does not explain them.
const CERTIFICATE_FAULTS: [(&str, &str); 2] = [
    (
        "UnknownIssuer",
        "the certificate is self-signed, or from a CA that this machine does not trust; to trust it, add it or \
         its CA's certificate to the system's roots, or name that file in SSL_CERT_FILE",
    ),
    (
        "CaUsedAsEndEntity",
        "the certificate is self-signed as a CA, and no server may use such a certificate; its operator must \
         make it again with basicConstraints=CA:FALSE, and you can then name it in SSL_CERT_FILE",
    ),
];

/// The variables that reqwest follows for `https://`.
const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];

/// Only the innermost cause says anything useful.
fn no_answer(error: reqwest::Error) -> Error {
    let is_remote =
        error.is_connect() && error.url().is_some_and(|url| !is_loopback(url.authority()));
    let proxy = match PROXY_VARIABLES
        .iter()
        .find(|name| env::var_os(name).is_some_and(|it| !it.is_empty()))
    {
        _ if !is_remote => String::new(),
        Some(name) => format!("; check the proxy in {name}, and the exceptions in NO_PROXY"),
        None => "; if this network needs a proxy, name it in HTTPS_PROXY".into(),
    };
    let cause = match iter::successors(error.source(), |&cause| cause.source()).last() {
        _ if error.is_timeout() => {
            return error!(Unavailable, "{}{proxy}", crate::routes::no_answer_in_time());
        }
        Some(cause) => cause.to_string(),
        None => error.without_url().to_string(),
    };
    match CERTIFICATE_FAULTS.iter().find(|(name, _)| cause.contains(name)) {
        Some((_, explanation)) => error!(Unavailable, "{explanation}"),
        None => error!(Unavailable, "no answer: {cause}{proxy}"),
    }
}
