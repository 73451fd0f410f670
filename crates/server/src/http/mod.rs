//! The routes, and what every request goes through.

mod clients;
mod listener;
mod routes;
mod tls;
mod web_app;

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Extension, Json, Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, Method, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use byname_client::protocol::{Description, ErrorReply, KEYS_PATH};
pub use listener::{Listener, Terms};
use tokio::sync::Mutex;
use tower_http::cors::CorsLayer;
pub use web_app::WebApp;

use crate::{
    config::Network,
    refusal::{Code, Refusal},
    service::KeyService,
};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(25);

pub struct App {
    pub service: KeyService,
    pub description: Description,
    pub pages: WebApp<'static>,
    pub allowed_origins: Vec<String>,
    pub trusted_proxies: Vec<Network>,
    pub metrics_clients: Vec<Network>,
    /// When the store was last checked, and whether it accepted the write.
    pub health: Mutex<Option<(Instant, bool)>>,
}

pub fn router(app: &Arc<App>) -> Router {
    let origins = app.allowed_origins.iter().filter_map(|origin| origin.parse().ok());
    let cors = CorsLayer::new()
        .allow_origin(origins.collect::<Vec<HeaderValue>>())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER])
        .max_age(Duration::from_secs(600));
    routes::all()
        .layer(middleware::from_fn_with_state(Arc::clone(app), limit_and_log))
        .layer(cors)
        .with_state(Arc::clone(app))
}

/// Applies the rate limit and the timeout, counts and logs. Nothing that the client wrote is logged, not even the path.
async fn limit_and_log(
    State(app): State<Arc<App>>,
    Extension(peer): Extension<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let client = clients::client_address(peer.ip(), request.headers(), &app.trusted_proxies);
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    request.extensions_mut().insert(client);

    let admission = app.service.rules.client_limit.admit(&clients::rate_limit_key(client));
    let is_admitted = admission.is_ok();
    let mut response = match admission {
        Ok(()) => {
            tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await.unwrap_or_else(|_| {
                Code::Unavailable
                    .because("the server took too long; try again later")
                    .into_response()
            })
        }
        // A client that waits must not use up its connections meanwhile.
        Err(refusal) => ([(header::CONNECTION, "close")], refusal).into_response(),
    };
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));

    let (status, seconds) = (response.status(), started.elapsed().as_secs_f64());
    let error = response.extensions().get::<Code>().map(|code| code.name());
    // A flood is only counted, or it would fill the log's disk.
    if is_admitted {
        tracing::info!(%client, route, status = status.as_u16(), error, seconds, "request");
    }
    let metrics = &app.service.metrics;
    if let Some(error) = error {
        metrics.refusals.get_or_create(&[("error", error)]).inc();
    }
    if route == KEYS_PATH {
        metrics.key_seconds.observe(seconds);
    }
    metrics.requests.get_or_create(&[("route", route), ("status", status.as_str().into())]).inc();
    response
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { code, message, unlocks_at, retry_after_seconds } = self;
        let unlocks_at = unlocks_at.map(|time| time.to_string());
        let (name, status) = code.name_and_status();
        let body = Json(ErrorReply { error: name.into(), message, unlocks_at });
        let retry = retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let challenge =
            (code == Code::Unauthenticated).then_some([(header::WWW_AUTHENTICATE, "Byname")]);
        (status, Extension(code), retry, challenge, body).into_response()
    }
}
