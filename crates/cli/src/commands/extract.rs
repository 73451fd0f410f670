use std::path::{Path, PathBuf};

use byname::{Identity, KeyUse, PublicParams};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::batch::Batch;
use crate::{
    failure::{Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    list::{ColumnArgs, List},
    masters,
    names::{self, EpochArgs, EpochResolver},
    output::{Content, Destination},
    passphrase::{PassphraseArgs, ProtectionArgs},
    terminal, when,
};

/// Issue the key for an identity, or keys for a list of identities
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname extract -m authority.key kim@example.org -o kim.key
  byname extract -m authority.key '{\"id\":\"kim@example.org\",\"dept\":\"audit\"}' --use sign -o kim.key
  byname extract -m authority.key --batch devices.csv -o keys")]
pub struct Extract {
    /// The authority's secret file, authority.key. For a split authority, repeat -m for each share
    #[arg(short, long = "master", value_name = "FILE", required = true)]
    masters: Vec<PathBuf>,

    /// Email address, serial number or other name, or a JSON object with an "id"
    #[arg(required_unless_present = "batch", conflicts_with_all = ["batch", "columns"])]
    identity: Option<String>,

    /// Issue a key for each line of LIST, or for each row of a CSV file with an id column
    #[arg(long, value_name = "LIST", requires = "output")]
    #[arg(conflicts_with_all = ["passphrase", "new_passphrase_file"])]
    batch: Option<PathBuf>,

    #[command(flatten)]
    columns: ColumnArgs,

    /// Whether the key can decrypt, sign or both [default: both, but decrypt for a time-locked or one-time
    /// identity with no expiry]
    #[arg(long = "use", value_name = "USE", value_parser = key_use_parser())]
    key_use: Option<KeyUse>,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Key file to write, or with --batch the folder for the key files [default: standard output]
    #[arg(short, long, value_name = "KEY|DIR")]
    output: Option<PathBuf>,

    /// Overwrite existing files
    #[arg(long)]
    force: bool,

    /// Issue the key even before its "after" time, or past its "until" time
    #[arg(long)]
    ignore_time_lock: bool,

    #[command(flatten)]
    master_passphrase: PassphraseArgs,

    #[command(flatten)]
    protection: ProtectionArgs,
}

pub fn key_use_parser() -> impl TypedValueParser<Value = KeyUse> {
    let names = [KeyUse::Decrypt, KeyUse::Sign, KeyUse::Both].map(KeyUse::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

impl Extract {
    pub fn run(&self) -> Result<()> {
        let now = when::now()?;
        let mut resolver = EpochResolver::new(&self.epoch, now);
        let mut resolve = |params: &PublicParams, identity: Identity| {
            if let (Err(error), false) = (identity.check_issuable_at(now), self.ignore_time_lock) {
                return Err(
                    Failure::new(error).hint("add --ignore-time-lock to issue the key anyway")
                );
            }
            resolver.resolve(params, identity)
        };
        if let (Some(list), Some(folder)) = (&self.batch, &self.output) {
            if folder == Path::new(STANDARD_STREAM) {
                return Err(Failure::usage("--batch writes files, so -o must name a folder"));
            }
            let inputs = Inputs::default();
            let list = List::read(&inputs, list, &self.columns)?;
            let authority = &masters::load_whole(&inputs, &self.master_passphrase, &self.masters)?;
            self.protection.choose(&inputs, self.master_passphrase.unused_file())?;
            return Batch { authority, folder, key_use: self.key_use, force: self.force }
                .issue(&list, |identity| resolve(authority.public_params(), identity));
        }
        self.issue_one(resolve)
    }

    fn issue_one(
        &self,
        resolve: impl FnOnce(&PublicParams, Identity) -> Result<Identity>,
    ) -> Result<()> {
        let identity = names::parse(self.identity.as_deref().unwrap_or_default())?;
        let destination = Destination::new(self.output.as_deref(), Content::SecretKey, self.force)?;
        let inputs = destination.inputs();
        let authority = masters::load_whole(&inputs, &self.master_passphrase, &self.masters)?;
        let identity = resolve(authority.public_params(), identity)?;

        let mut key = authority
            .extract_ignoring_time_lock(&identity, self.key_use.unwrap_or(identity.default_use()))?
            .serialize();
        if let Some(passphrase) =
            self.protection.choose(&inputs, self.master_passphrase.unused_file())?
        {
            key = passphrase.protect(&key)?.into();
        }
        destination.write(&key)?;
        terminal::note(format_args!("issued the key of {identity}"));
        Ok(())
    }
}
