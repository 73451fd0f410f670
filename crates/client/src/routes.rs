//! One request to one of a key server's routes.

use alloc::{string::String, vec::Vec};
use core::time::Duration;

use serde::de::DeserializeOwned;
use zeroize::Zeroizing;

use crate::{
    Driver, Error, ErrorKind, Request, Response, ServerUrl,
    driver::timeout,
    error::error,
    protocol::{
        DESCRIPTION_PATH, Description, ErrorReply, KEYS_PATH, KeyReply, KeyRequest, NONCES_PATH,
        NonceReply,
    },
};

const TIMEOUT: Duration = Duration::from_secs(30);
const DESCRIPTION_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_MESSAGE_CHARS: usize = 600;

/// A failed request, and how long the server asks to wait before the next.
pub struct RequestError {
    pub error: Error,
    pub retry_after: Option<Duration>,
}

pub type Reply<T> = Result<T, RequestError>;

impl<E: Into<Error>> From<E> for RequestError {
    fn from(error: E) -> Self {
        Self { error: error.into(), retry_after: None }
    }
}

impl ServerUrl {
    pub(crate) async fn describe(&self, driver: &impl Driver) -> crate::Result<Description> {
        let reply = self.call(driver, DESCRIPTION_PATH, None, DESCRIPTION_TIMEOUT).await;
        reply.map_err(|failed| failed.error)
    }

    pub(crate) async fn nonce(&self, driver: &impl Driver) -> Reply<NonceReply> {
        self.call(driver, NONCES_PATH, Some(b"{}".to_vec().into()), TIMEOUT).await
    }

    pub(crate) async fn key(&self, driver: &impl Driver, request: &KeyRequest) -> Reply<KeyReply> {
        let json = serde_json::to_vec(request).expect("a request holds only strings");
        self.call(driver, KEYS_PATH, Some(json.into()), TIMEOUT).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        driver: &impl Driver,
        path: &str,
        json: Option<Zeroizing<Vec<u8>>>,
        limit: Duration,
    ) -> Reply<T> {
        let request = Request { url: [self.as_str(), path].concat(), json };
        let response = timeout(driver, limit, driver.send(request)).await;
        let response = response.ok_or_else(no_answer_in_time)??;
        match (response.status, serde_json::from_slice(&response.body)) {
            (200..300, Ok(reply)) => Ok(reply),
            _ => Err(RequestError { error: refusal(&response), retry_after: response.retry_after }),
        }
    }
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
