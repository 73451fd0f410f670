//! The page on loopback to which a browser brings the result of a login (RFC 8252).

use std::{collections::HashMap, format, net::Ipv4Addr, string::String, time::Duration};

use axum::{Router, extract::RawQuery, http::StatusCode, routing::get};
use tokio::{net::TcpListener, sync::watch, time::timeout};

use crate::{Result, error::error};

const PATIENCE: Duration = Duration::from_secs(10 * 60);

pub struct Redirect {
    listener: TcpListener,
    pub url: String,
}

impl Redirect {
    pub async fn listen() -> Result<Self> {
        let failed = |cause| error!(Login, "cannot listen on loopback: {cause}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let url = format!("http://{}/callback", listener.local_addr().map_err(failed)?);
        Ok(Self { listener, url })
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
        let server = axum::serve(self.listener, Router::new().route("/callback", get(callback)))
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
