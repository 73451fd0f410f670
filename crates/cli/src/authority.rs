//! The flag that names an authority's public file.

use std::path::{Path, PathBuf};

use byname::PublicParams;

use crate::{
    failure::{Failure, Result},
    input::Inputs,
    terminal,
};

pub const VARIABLE: &str = "BYNAME_AUTHORITY";

#[derive(clap::Args)]
pub struct AuthorityArgs {
    /// The authority's public file, authority.pub
    #[arg(short, long, value_name = "FILE", env = VARIABLE)]
    authority: Option<PathBuf>,
}

impl AuthorityArgs {
    pub fn load(&self, inputs: &Inputs) -> Result<PublicParams> {
        let missing =
            || Failure::usage(format!("give the authority with -a FILE, or in {VARIABLE}"));
        load(inputs, self.authority.as_deref().ok_or_else(missing)?)
    }
}

pub fn load(inputs: &Inputs, path: &Path) -> Result<PublicParams> {
    inputs.parse(path, |file| PublicParams::parse(file)).inspect(warn_if_weak)
}

pub fn warn_if_weak(params: &PublicParams) {
    for scheme in [params.encryption_scheme(), params.signature_scheme()] {
        if scheme.weak {
            terminal::warn(format_args!("{} is too weak to protect real data", scheme.name));
        }
    }
}
