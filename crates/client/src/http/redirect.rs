//! The page on loopback to which a browser brings the result of a login (RFC 8252).

use std::{
    collections::HashMap,
    format,
    net::{Ipv4Addr, SocketAddr},
    string::String,
    time::Duration,
};

use axum::{Router, extract::RawQuery, http::StatusCode, routing::get};
use tokio::{net::TcpListener, sync::watch, time::timeout};

use super::secure_url;
use crate::{Result, error::error};

const PATIENCE: Duration = Duration::from_secs(10 * 60);

/// Where to listen for a login's `redirect_uri`. Any but loopback would send the login to someone else.
pub fn redirect_address(uri: &str) -> Result<SocketAddr> {
    let url = secure_url(uri).ok().filter(|url| url.scheme() == "http");
    let address = url.and_then(|url| {
        let host =
            url.host_str()?.trim_matches(['[', ']']).parse().unwrap_or(Ipv4Addr::LOCALHOST.into());
        Some(SocketAddr::new(host, url.port()?))
    });
    address.ok_or_else(|| {
        error!(
            InvalidArgument,
            "redirect_uri must be on loopback and have a port, as in http://127.0.0.1:8471/callback"
        )
    })
}

pub struct Redirect {
    listener: TcpListener,
    pub url: String,
}

impl Redirect {
    /// Without an `exact` URL, it takes any free port.
    pub async fn listen(exact: Option<&str>) -> Result<Self> {
        let address = exact.map_or(Ok((Ipv4Addr::LOCALHOST, 0).into()), redirect_address)?;
        let failed = |cause| {
            error!(
                Login,
                "cannot listen on {address}, to which the provider sends the browser: {cause}"
            )
        };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let any = format!("http://{}/callback", listener.local_addr().map_err(failed)?);
        Ok(Self { listener, url: exact.map_or(any, String::from) })
    }

    /// Any page or program can call here, so only a request that has `state` ends the wait.
    pub async fn code(self, state: &str, issuer: &str) -> Result<String> {
        let (state, (found, mut result)) = (String::from(state), watch::channel(HashMap::new()));
        let callback = async move |RawQuery(query): RawQuery| {
            let query = query.unwrap_or_default();
            let fields: HashMap<_, _> =
                url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
            if fields.get("state") != Some(&state) {
                return (
                    StatusCode::BAD_REQUEST,
                    "This is not the login that Byname is waiting for.\n",
                );
            }
            found.send_replace(fields);
            (StatusCode::OK, "You can close this page, and go back to the terminal.\n")
        };
        let mut is_done = result.clone();
        let server = axum::serve(self.listener, Router::new().fallback(get(callback)))
            .with_graceful_shutdown(async move { _ = is_done.changed().await });
        let server = tokio::spawn(server.into_future());
        if timeout(PATIENCE, result.changed()).await.is_err() {
            return Err(error!(Login, "the login was not finished within ten minutes"));
        }
        // The browser gets its page, but a spare connection of its own is not waited for.
        _ = timeout(Duration::from_millis(500), server).await;

        let mut fields = result.borrow().clone();
        if fields.get("iss").is_some_and(|claimed| claimed != issuer) {
            return Err(error!(Login, "the browser came back from another provider"));
        }
        fields.remove("code").ok_or_else(|| {
            let cause = fields.get("error_description").or(fields.get("error"));
            error!(Login, "the provider says {}", cause.map_or("nothing", String::as_str))
        })
    }
}
