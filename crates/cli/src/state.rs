//! Where Byname keeps what it remembers between commands.

use std::path::PathBuf;

use etcetera::{BaseStrategy, HomeDirError};

pub fn folder() -> Result<PathBuf, HomeDirError> {
    let base = etcetera::choose_base_strategy()?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("byname"))
}
