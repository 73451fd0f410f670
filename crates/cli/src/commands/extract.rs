use std::path::{Path, PathBuf};

use byname::{KeyUse, Timestamp};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::batch::{Batch, broken_time_limit};
use crate::{
    failure::{Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    list::{ColumnArgs, List},
    masters,
    names::{self, EpochArgs, EpochResolver},
    output::{Content, Destination},
    passphrase::{self, PassphraseArgs},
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
    batch: Option<PathBuf>,

    #[command(flatten)]
    columns: ColumnArgs,

    /// Whether the key can decrypt, sign or both
    #[arg(long = "use", value_name = "USE", default_value = "both", value_parser = key_use_parser())]
    key_use: KeyUse,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Key file to write, or with --batch the folder for the key files [default: standard output]
    #[arg(short, long, value_name = "KEY|DIR")]
    output: Option<PathBuf>,

    /// Overwrite existing files
    #[arg(long)]
    force: bool,

    /// Ask for a passphrase, and protect the new key with it
    #[arg(long, conflicts_with = "batch")]
    passphrase: bool,

    #[command(flatten)]
    master_passphrase: PassphraseArgs,

    /// Protect the new key with the passphrase in this file
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    new_passphrase_file: Option<PathBuf>,
}

pub fn key_use_parser() -> impl TypedValueParser<Value = KeyUse> {
    let names = [KeyUse::Decrypt, KeyUse::Sign, KeyUse::Both].map(KeyUse::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

impl Extract {
    pub fn run(&self) -> Result<()> {
        let now = when::now()?;
        let resolver = EpochResolver::new(&self.epoch, now);
        if let (Some(list), Some(folder)) = (&self.batch, &self.output) {
            if folder == Path::new(STANDARD_STREAM) {
                return Err(Failure::usage("--batch writes files, so -o must name a folder"));
            }
            let inputs = Inputs::default();
            let list = List::read(&inputs, list, &self.columns)?;
            let authority = &masters::load_whole(&inputs, &self.master_passphrase, &self.masters)?;
            if self.master_passphrase.unused_file().is_some() {
                terminal::warn(
                    "--passphrase-file was not used: the authority has no passphrase, \
                     and --batch writes keys without one",
                );
            }
            return Batch { authority, folder, now, key_use: self.key_use, force: self.force }
                .issue(&list, resolver);
        }
        self.issue_one(resolver, now)
    }

    fn issue_one(&self, mut resolver: EpochResolver<'_>, now: Timestamp) -> Result<()> {
        let identity = names::parse(self.identity.as_deref().unwrap_or_default())?;
        let destination = Destination::new(self.output.as_deref(), Content::SecretKey, self.force)?;
        let inputs = destination.inputs();
        let authority = masters::load_whole(&inputs, &self.master_passphrase, &self.masters)?;
        let identity = resolver.resolve(authority.public_params(), identity)?;
        if let Some(limit) = broken_time_limit(&identity, now) {
            terminal::warn(format_args!("this key {limit}; issuing it anyway"));
        }

        let mut key = authority.extract(&identity, self.key_use)?.serialize();
        let unused_file = self.master_passphrase.unused_file();
        if self.passphrase || self.new_passphrase_file.is_some() {
            let file = self.new_passphrase_file.as_deref().or(unused_file);
            key = passphrase::choose(&inputs, file)?.protect(&key)?.into();
        } else if unused_file.is_some() {
            terminal::warn(
                "--passphrase-file was not used; add --passphrase to protect the new key",
            );
        }
        destination.write(&key)?;
        terminal::note(format_args!("issued the key of {identity}"));
        Ok(())
    }
}
