//! For the commands that wait on a network or a database.

use tokio::runtime::{Builder, Runtime};

use crate::failure::{Failure, Result};

/// For several calls that share their connections.
pub fn new() -> Result<Runtime> {
    let runtime = Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Failure::new(format!("cannot start networking: {error}")))
}

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = new()?;
    let outcome = runtime.block_on(work);
    // A name that is still being looked up must not hold up the result.
    runtime.shutdown_background();
    outcome
}
