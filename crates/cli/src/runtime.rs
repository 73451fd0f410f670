//! For the commands that wait on a network or a database.

use tokio::runtime::Builder;

use crate::failure::{Failure, Result};

/// For several calls that share their connections.
pub struct Runtime(Option<tokio::runtime::Runtime>);

impl Runtime {
    pub fn new() -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let failed = |error| Failure::new(format!("cannot start networking: {error}"));
        Ok(Self(Some(runtime.map_err(failed)?)))
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("only `drop` takes it").block_on(work)
    }
}

impl Drop for Runtime {
    /// A name that is still being looked up must not hold up the result.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    Runtime::new()?.block_on(work)
}
