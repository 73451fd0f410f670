//! One request to one of a key server's routes.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::time::Duration;

use byname::{PublicParams, status::Status};
use serde::{Serialize, de::DeserializeOwned};
use zeroize::Zeroizing;

use crate::{
    Driver, Error, ErrorKind, Request, Response, Result, ServerUrl,
    driver::{MAX_JSON_LEN, timeout},
    error::error,
    protocol::{
        ADMIN_PATH, Base64, DESCRIPTION_PATH, Description, ErrorReply, KEYS_PATH, KeyReply,
        KeyRequest, NONCES_PATH, NonceReply, STAMPS_PATH, STATUS_PATH, StampReply, StampRequest,
    },
};

const TIMEOUT: Duration = Duration::from_secs(30);
/// For the routes that do not wait for the store.
const SHORT_TIMEOUT: Duration = Duration::from_secs(10);
/// The longest wait in all for a server that limits the rate.
const RATE_PATIENCE: Duration = Duration::from_secs(30);
const RATE_PAUSE: Duration = Duration::from_secs(1);
/// Room for a list of a million invitations.
const MAX_ADMIN_LEN: usize = 256 << 20;
const MAX_MESSAGE_CHARS: usize = 600;

/// A failed request, and how long the server asks to wait before the next.
pub struct RequestError {
    pub error: Error,
    pub retry_after: Option<Duration>,
}

impl RequestError {
    /// Waits as long as a rate limit asks. `waited` adds up the waits of one request, which has its patience.
    pub async fn wait_out(self, driver: &impl Driver, waited: &mut Duration) -> Result<()> {
        let pause = self.retry_after.unwrap_or_default().max(RATE_PAUSE);
        *waited = waited.saturating_add(pause);
        if self.error.kind() != ErrorKind::RateLimited || *waited > RATE_PATIENCE {
            return Err(self.error);
        }
        driver.sleep(pause).await;
        Ok(())
    }
}

pub type Reply<T> = core::result::Result<T, RequestError>;

impl<E: Into<Error>> From<E> for RequestError {
    fn from(error: E) -> Self {
        Self { error: error.into(), retry_after: None }
    }
}

impl ServerUrl {
    pub(crate) async fn describe(&self, driver: &impl Driver) -> Result<Description> {
        patiently(driver, || self.call(driver, DESCRIPTION_PATH, None, SHORT_TIMEOUT)).await
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        driver: &impl Driver,
        path: &str,
        request: &impl Serialize,
    ) -> Result<T> {
        patiently(driver, || self.call(driver, path, Some(json(request)), TIMEOUT)).await
    }

    pub(crate) async fn nonce(&self, driver: &impl Driver) -> Reply<NonceReply> {
        self.call(driver, NONCES_PATH, Some(b"{}".to_vec().into()), TIMEOUT).await
    }

    pub(crate) async fn key(&self, driver: &impl Driver, request: &KeyRequest) -> Reply<KeyReply> {
        self.call(driver, KEYS_PATH, Some(json(request)), TIMEOUT).await
    }

    pub(crate) async fn stamp(
        &self,
        driver: &impl Driver,
        params: &PublicParams,
        hash: &[u8; 32],
    ) -> Result<StampReply> {
        let fingerprint = Some(params.fingerprint().to_string());
        let request = StampRequest { fingerprint, hash: Base64(hash.into()) };
        patiently(driver, || self.call(driver, STAMPS_PATH, Some(json(&request)), SHORT_TIMEOUT))
            .await
    }

    /// The status is not verified yet.
    pub(crate) async fn status(
        &self,
        driver: &impl Driver,
        params: &PublicParams,
        limit: Duration,
    ) -> Result<Status> {
        let url = format!("{self}{STATUS_PATH}?fingerprint={}", params.fingerprint());
        let request = Request { url, json: None, max_reply_len: Status::MAX_LEN };
        match send(driver, request, limit).await? {
            Response { status: 200, body, .. } => {
                Status::from_bytes(body).map_err(Error::wrong_answer)
            }
            response => Err(match refusal(&response) {
                error if response.status == 404 && error.kind() == ErrorKind::WrongAnswer => {
                    error!(
                        WrongAnswer,
                        "the server gives no status; it may need an upgrade: {error}"
                    )
                }
                error => error,
            }),
        }
    }

    async fn call<T: DeserializeOwned>(
        &self,
        driver: &impl Driver,
        path: &str,
        json: Option<Zeroizing<Vec<u8>>>,
        limit: Duration,
    ) -> Reply<T> {
        let max_reply_len = if path == ADMIN_PATH { MAX_ADMIN_LEN } else { MAX_JSON_LEN };
        let request = Request { url: [self.as_str(), path].concat(), json, max_reply_len };
        let response = send(driver, request, limit).await?;
        match (response.status, serde_json::from_slice(&response.body)) {
            (200..300, Ok(reply)) => Ok(reply),
            _ => Err(RequestError { error: refusal(&response), retry_after: response.retry_after }),
        }
    }
}

/// Repeats `call` for as long as a rate limit is worth waiting for.
async fn patiently<T, F: Future<Output = Reply<T>>>(
    driver: &impl Driver,
    call: impl Fn() -> F,
) -> Result<T> {
    let mut waited = Duration::ZERO;
    loop {
        match call().await {
            Ok(reply) => return Ok(reply),
            Err(failed) => failed.wait_out(driver, &mut waited).await?,
        }
    }
}

async fn send(driver: &impl Driver, request: Request, limit: Duration) -> Result<Response> {
    timeout(driver, limit, driver.send(request)).await.ok_or_else(no_answer_in_time)?
}

fn json(request: &impl Serialize) -> Zeroizing<Vec<u8>> {
    serde_json::to_vec(request).expect("a request is plain JSON").into()
}

pub fn no_answer_in_time() -> Error {
    error!(Unavailable, "no answer in time")
}

fn refusal(Response { status, body, .. }: &Response) -> Error {
    let otherwise = if *status >= 500 { ErrorKind::Unavailable } else { ErrorKind::WrongAnswer };
    let Ok(ErrorReply { error: code, message, .. }) = serde_json::from_slice(body) else {
        return Error::new(
            otherwise,
            format_args!("the reply (status {status}) is not a key server's"),
        );
    };
    let kind = ErrorKind::REFUSALS.into_iter().find(|kind| kind.code() == code);
    Error::new(
        kind.unwrap_or(otherwise),
        message.chars().take(MAX_MESSAGE_CHARS).collect::<String>(),
    )
}
