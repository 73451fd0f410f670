//! Where Byname keeps what it remembers between commands. The age plugin shares this file.

use std::{fs, path::PathBuf};

use byname_client::{Error, ErrorKind, Result, TrustList};
use etcetera::{BaseStrategy, HomeDirError};

pub fn folder() -> std::result::Result<PathBuf, HomeDirError> {
    let base = etcetera::choose_base_strategy()?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("byname"))
}

pub fn trust_list_path() -> std::result::Result<PathBuf, HomeDirError> {
    Ok(etcetera::choose_base_strategy()?.config_dir().join("byname").join("trust.json"))
}

/// It is empty until the user adds to it.
pub fn trust_list() -> Result<TrustList> {
    let Some(path) = trust_list_path().ok().filter(|path| path.is_file()) else {
        return Ok(TrustList::default());
    };
    let list = fs::read(&path).map_err(|error| error.to_string());
    let list = list.and_then(|file| TrustList::parse(&file).map_err(|error| error.to_string()));
    list.map_err(|cause| {
        Error::new(ErrorKind::TrustList, format_args!("{}: {cause}", path.display()))
    })
}
