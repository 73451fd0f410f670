//! The files that `-m` names: an authority's secret, or shares of it.

use std::path::{Path, PathBuf};

use byname::{
    Authority, ErrorKind, ObjectKind,
    split::{self, Share},
};
use byname_server::Master;

use crate::{
    authority::warn_if_weak,
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    passphrase::PassphraseArgs,
};

pub fn load(inputs: &Inputs, passphrase: &PassphraseArgs, path: &Path) -> Result<Master> {
    let name = name_of(path);
    let file = passphrase.unprotect(inputs, &name, inputs.read_object(path)?)?;
    let master = match ObjectKind::find(&file) {
        Some(ObjectKind::Share) => Share::parse(&file).map(Master::Share),
        _ => Authority::parse(&file).map(Master::Whole),
    };
    master.about(name).inspect(|master| warn_if_weak(master.public_params()))
}

/// One authority, from its own file or from enough shares.
pub fn load_whole(
    inputs: &Inputs,
    passphrase: &PassphraseArgs,
    paths: &[PathBuf],
) -> Result<Authority> {
    let mut shares = Vec::new();
    for path in paths {
        match load(inputs, passphrase, path)? {
            Master::Share(share) => shares.push(share),
            Master::Whole(authority) if paths.len() == 1 => return Ok(authority),
            Master::Whole(_) => {
                return Err(Failure::usage(
                    "-m can be repeated only with shares, not with a whole authority",
                ));
            }
        }
    }
    split::restore(&shares).map_err(|error| match error.kind() {
        ErrorKind::TooFewShares => Failure::new(error).hint("add one -m for each share"),
        _ => error.into(),
    })
}
