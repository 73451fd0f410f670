//! The flag that names an authority's public file.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Mutex,
};

use byname::PublicParams;
use clap::builder::{OsStringValueParser, TypedValueParser};

use crate::{
    failure::{Failure, Result},
    input::Inputs,
    terminal,
};

pub const VARIABLE: &str = "BYNAME_AUTHORITY";

/// Accepts an empty path, so that an empty environment variable counts as unset.
pub fn any_path() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

#[derive(clap::Args)]
pub struct AuthorityArgs {
    /// The authority's public file, authority.pub
    #[arg(short, long, value_name = "FILE", env = VARIABLE, value_parser = any_path())]
    authority: Option<PathBuf>,
}

impl AuthorityArgs {
    pub fn load(&self, inputs: &Inputs) -> Result<PublicParams> {
        load(inputs, self.path())
    }

    pub fn path(&self) -> &Path {
        self.authority.as_deref().unwrap_or(Path::new(""))
    }
}

pub fn load(inputs: &Inputs, path: &Path) -> Result<PublicParams> {
    if path.as_os_str().is_empty() {
        return Err(Failure::usage(format!(
            "no authority given: pass its authority.pub with -a FILE, or set {VARIABLE}"
        )));
    }
    inputs.parse(path, |file| PublicParams::parse(file)).inspect(warn_if_weak)
}

/// Warns once for each weak scheme, however many keys or recipients use the scheme.
pub fn warn_if_weak(params: &PublicParams) {
    static WARNED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    for scheme in [params.encryption_scheme(), params.signature_scheme()] {
        if scheme.weak && WARNED.lock().is_ok_and(|mut warned| warned.insert(scheme.name)) {
            terminal::warn(format_args!("{} is too weak to protect real data", scheme.name));
        }
    }
}
