//! The flags that name an authority's public file.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Mutex,
};

use byname::PublicParams;

use crate::{
    failure::{Failure, Result},
    input::{Inputs, path_in_variable},
    terminal,
};

pub const VARIABLE: &str = "BYNAME_AUTHORITY";

/// The default authority's file.
pub fn from_environment() -> Option<PathBuf> {
    path_in_variable(VARIABLE)
}

pub fn is_variable_relative() -> bool {
    from_environment().is_some_and(|path| path.is_relative())
}

#[derive(clap::Args)]
pub struct AuthorityArgs {
    #[arg(short, long, value_name = "FILE", help = format!(
        "The authority's public file, authority.pub [default: for an address, the authority of its domain in \
         the trust list; else {VARIABLE}; else the list's default]"
    ))]
    pub authority: Option<PathBuf>,
}

pub fn none_given() -> Failure {
    Failure::usage(format!(
        "no authority given: pass its authority.pub with -a FILE, or set {VARIABLE}"
    ))
}

pub fn load(inputs: &Inputs, path: &Path) -> Result<PublicParams> {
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
