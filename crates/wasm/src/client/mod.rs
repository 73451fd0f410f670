//! The crate `byname-client`, with JavaScript as its driver.

mod driver;
mod keys;
mod login;
mod published;
mod trust_list;

use alloc::{
    boxed::Box,
    string::{String, ToString},
    vec::Vec,
};
use core::pin::Pin;

use byname_client::{Error, Result, ServerUrl};
use driver::{Bridge, Outcome, Problem, Task};

use crate::{Failure, Handle, operations, records};

/// Keys, a status, a signature or a session.
type Results = Vec<Vec<u8>>;

struct Fetch {
    bridge: Bridge,
    work: Pin<Box<dyn Future<Output = Result<Results>>>>,
}

impl Fetch {
    fn start(
        bridge: Bridge,
        work: impl Future<Output = Result<Results>> + 'static,
    ) -> Handle<Self> {
        Handle::new(Self { bridge, work: Box::pin(work) })
    }
}

records!(
    /// Until it has results or an error, the fetch waits for the outcome of a task.
    struct Progress {
        tasks: Vec<Task>,
        failed_servers: Vec<Problem>,
        warnings: Vec<Problem>,
        results: Option<Vec<Vec<u8>>>,
        error: Option<Problem>,
    }
);

operations!(
    fn check_server_url(url: &str) -> Result<String> {
        Ok(ServerUrl::from_normalized(url)?.to_string())
    }

    /// Runs the fetch as far as it can go. `now` is in seconds since 1970.
    fn resume_fetch(handle: Handle<Fetch>, now: u64, outcome: Option<Outcome>) -> Progress {
        let Fetch { bridge, work } = &mut *handle.get();
        let result = bridge.run(work.as_mut(), now, outcome);
        let (tasks, failed_servers, warnings) = bridge.take_output();
        let (results, error) = match result.transpose() {
            Ok(results) => (results, None),
            Err(error) => (None, Some(Problem::new("", &error))),
        };
        Progress { tasks, failed_servers, warnings, results, error }
    }
);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: error.kind().code(), message: error.to_string() }
    }
}
