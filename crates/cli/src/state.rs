//! Where Byname keeps what it remembers between commands.

use std::{fs, path::PathBuf};

use byname_client::{Error, ErrorKind, Folder, Result, TrustList};
use etcetera::{BaseStrategy, HomeDirError};

pub fn folder() -> Option<PathBuf> {
    Folder::of_user().ok().map(|Folder(path)| path)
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
