//! What the client needs from the machine: HTTP, time and randomness.

use alloc::{string::String, vec::Vec};
use core::{fmt, pin::pin, time::Duration};

use byname::{RandomSource, Timestamp};
use futures_util::future::{Either, select};
use zeroize::Zeroizing;

use crate::{Result, error::ensure};

/// The longest JSON reply, in bytes.
pub(crate) const MAX_JSON_LEN: usize = 1 << 20;

/// Carries out a [`Client`](crate::Client)'s requests. The client drops a future to cancel it.
pub trait Driver {
    /// Sends one request. It must follow no redirect, which could take a credential anywhere. If no reply
    /// comes, the error's kind is [`Unavailable`](crate::ErrorKind::Unavailable).
    fn send(&self, request: Request) -> impl Future<Output = Result<Response>>;

    /// Waits.
    fn sleep(&self, span: Duration) -> impl Future<Output = ()>;

    /// The current time.
    fn now(&self) -> Result<Timestamp>;

    /// A source of secure random bytes.
    fn random(&self) -> impl RandomSource;
}

/// An HTTP request.
#[non_exhaustive]
pub struct Request {
    /// Where to send it.
    pub url: String,
    /// The body of a POST, as `application/json`. Without one, the request is a GET.
    pub json: Option<Zeroizing<Vec<u8>>>,
    /// The longest body that the reply may have, in bytes. Pass it to [`Response::new`].
    pub max_reply_len: usize,
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("url", &self.url).finish_non_exhaustive()
    }
}

/// An HTTP response.
#[derive(Debug)]
pub struct Response {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<Duration>,
    pub(crate) body: Vec<u8>,
    max_len: usize,
}

impl Response {
    /// A response with this status and `Retry-After` header, and no body yet.
    pub fn new(status: u16, retry_after: Option<&str>, max_len: usize) -> Self {
        let retry_after = retry_after.and_then(|it| it.parse().ok()).map(Duration::from_secs);
        Self { status, retry_after, body: Vec::new(), max_len }
    }

    /// Adds the next piece of the body. It is an error if the body grows too long.
    pub fn append(&mut self, piece: &[u8]) -> Result<()> {
        let fits = self.body.len() + piece.len() <= self.max_len;
        ensure!(fits, WrongAnswer, "the reply is over {} MiB", self.max_len >> 20);
        self.body.extend(piece);
        Ok(())
    }
}

/// Gives `None` if `work` takes longer than `limit`.
pub(crate) async fn timeout<T>(
    driver: &impl Driver,
    limit: Duration,
    work: impl Future<Output = T>,
) -> Option<T> {
    match select(pin!(work), pin!(driver.sleep(limit))).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    }
}
