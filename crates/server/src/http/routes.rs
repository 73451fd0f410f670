//! What each route answers.

use std::{
    fmt::Display,
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{
    Extension, Json, Router,
    body::{Bytes, HttpBody, to_bytes},
    extract::{Query, Request, State, rejection::QueryRejection},
    http::{header::CONTENT_TYPE, request::Parts},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use byname::text::Printable;
use byname_client::protocol::{
    ADMIN_PATH, Base64, DESCRIPTION_PATH, HOLDER_PATH, HolderReply, KEYS_PATH, KeyReply,
    MAIL_CODES_PATH, MAIL_SESSIONS_PATH, NONCES_PATH, NonceReply, Nothing, STAMPS_PATH,
    STATUS_PATH, StampReply, parse_request,
};
use serde::{Deserialize, de::DeserializeOwned};

use super::{App, clients};
use crate::{
    operator::Outcome,
    refusal::{Code, Refusal, Result, require},
    service::KeyService,
};

const MAX_BODY_LEN: usize = 64 * 1024;
const MAX_ADMIN_BODY_LEN: usize = 1024 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// Anyone may ask for a health check, and each check writes to the store.
const HEALTH_INTERVAL: Duration = Duration::from_secs(1);

const OPENAPI: &str = include_str!("openapi.json");
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Shared = State<Arc<App>>;

/// A URL's query, which chooses one of the server's authorities.
#[derive(Deserialize)]
struct Choice {
    fingerprint: Option<String>,
}

type Chosen = std::result::Result<Query<Choice>, QueryRejection>;

fn fingerprint_in(query: Chosen) -> Result<Option<String>> {
    query.map(|it| it.0.fingerprint).map_err(|cause| Code::Malformed.because(cause.body_text()))
}

pub fn all() -> Router<Arc<App>> {
    Router::new()
        .route(DESCRIPTION_PATH, get(description))
        .route(KEYS_PATH, post(key))
        .route(NONCES_PATH, post(nonce))
        .route(STATUS_PATH, get(status))
        .route(STAMPS_PATH, post(stamp))
        .route(HOLDER_PATH, post(holder))
        .route(MAIL_CODES_PATH, post(mail_code))
        .route(MAIL_SESSIONS_PATH, post(mail_session))
        .route(ADMIN_PATH, post(admin))
        .route("/authority.pub", get(public_file))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(([(CONTENT_TYPE, "application/json")], OPENAPI)))
        .route("/", get(home))
        .fallback(file)
        .method_not_allowed_fallback(async || {
            Code::WrongMethod
                .because("this route does not accept this HTTP method; see /openapi.json")
        })
}

async fn home(State(app): Shared) -> Response {
    app.pages.home(&app.service.rules.providers.app_origins())
}

async fn file(State(app): Shared, request: Request) -> Result<Response> {
    let name = request.uri().path().trim_start_matches('/');
    let found = match name {
        _ if !request.method().is_safe() => None,
        "index.html" => Some(home(State(app)).await),
        _ => app.pages.file(name, request.headers()),
    };
    found.ok_or_else(|| Code::NotFound.because("there is no such route; see /openapi.json"))
}

async fn description(State(app): Shared) -> Response {
    Json(&app.description).into_response()
}

async fn key(
    State(app): Shared,
    Extension(client): Extension<IpAddr>,
    request: Request,
) -> Result<Json<KeyReply>> {
    app.service.issue(read_json(request).await?, client).await.map(Json)
}

async fn public_file(State(app): Shared, query: Chosen) -> Result<String> {
    app.service.public_file(fingerprint_in(query)?.as_deref())
}

async fn status(State(app): Shared, query: Chosen) -> Result<impl IntoResponse> {
    app.service.status(fingerprint_in(query)?.as_deref()).await
}

async fn stamp(State(app): Shared, request: Request) -> Result<Json<StampReply>> {
    app.service.stamp(read_json(request).await?).await.map(Json)
}

async fn holder(State(app): Shared, request: Request) -> Result<Json<HolderReply>> {
    app.service.holder(read_json(request).await?).await.map(Json)
}

async fn mail_code(
    State(app): Shared,
    Extension(client): Extension<IpAddr>,
    request: Request,
) -> Result<Json<Nothing>> {
    app.service
        .mail_code(read_json(request).await?, clients::rate_limit_key(client))
        .await
        .map(|()| Json(Nothing {}))
}

async fn mail_session(State(app): Shared, request: Request) -> Result<Json<Nothing>> {
    app.service.confirm_code(read_json(request).await?).await.map(|()| Json(Nothing {}))
}

async fn admin(
    State(app): Shared,
    Extension(client): Extension<IpAddr>,
    request: Request,
) -> Result<Json<Outcome>> {
    let body = read_body(request, MAX_ADMIN_BODY_LEN).await?;
    app.service
        .administer(serde_json::from_slice(&body).map_err(malformed)?, client)
        .await
        .map(Json)
}

async fn read_json<T: DeserializeOwned>(request: Request) -> Result<T> {
    parse_request(&read_body(request, MAX_BODY_LEN).await?).map_err(malformed)
}

fn malformed(error: impl Display) -> Refusal {
    Code::Malformed.because(format_args!("the request is malformed: {error}"))
}

async fn read_body(request: Request, max_len: usize) -> Result<Bytes> {
    // A page of another origin cannot send this type without the browser asking first.
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let essence = content_type.and_then(|value| value.split(';').next()).unwrap_or_default();
    let is_json = essence.trim().eq_ignore_ascii_case("application/json");
    require!(is_json, NotJson, "the Content-Type must be application/json");

    let too_large = || {
        Code::TooLarge
            .because(format_args!("the request body is over {} KiB, or was cut off", max_len >> 10))
    };
    if request.body().size_hint().lower() > max_len as u64 {
        return Err(too_large());
    }
    let body = tokio::time::timeout(BODY_TIMEOUT, to_bytes(request.into_body(), max_len)).await;
    let body = body.map_err(|_| Code::Timeout.because("the request took too long to arrive"))?;
    body.map_err(|_| too_large())
}

async fn nonce(State(app): Shared) -> Result<Json<NonceReply>> {
    Ok(Json(NonceReply { nonce: Base64(app.service.nonces.issue(app.service.clock.now()?)?) }))
}

async fn health(State(app): Shared) -> Result<&'static str> {
    let KeyService { clock, store, commits, .. } = &app.service;
    let mut last = app.health.lock().await;
    if last.is_none_or(|(at, _)| clock.instant() - at >= HEALTH_INTERVAL) {
        let outcome = store.check_health(clock.now()?).await;
        if let Err(error) = &outcome {
            tracing::error!(cause = %Printable(error), "cannot write to the store");
        }
        *last = Some((clock.instant(), outcome.is_ok()));
    }
    // The check overwrites a row, which can succeed on a full disk where an audit record cannot.
    let is_healthy = matches!(*last, Some((_, true))) && !commits.has_just_failed(clock.instant());
    require!(is_healthy, Unavailable, "the server cannot write to its store");
    Ok("ok\n")
}

async fn metrics(
    State(app): Shared,
    Extension(peer): Extension<SocketAddr>,
    request: Parts,
) -> Result<impl IntoResponse> {
    require!(
        clients::is_insider(peer.ip(), &request, &app.trusted_proxies, &app.metrics_clients),
        Forbidden,
        "metrics are served only to loopback, and to the addresses in the setting metrics_clients"
    );
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], app.service.metrics.to_text()))
}
