mod folder;
mod moves;
mod opener;
mod outcome;
mod plan;

use std::path::PathBuf;

use byname::{Keyring, list::Row};
use clap::ArgGroup;
use folder::Job;
use moves::Moves;
use opener::{KeyServer, Opener};
use plan::{Addition, Planner, Removal};

use crate::{
    client::ClientArgs,
    failure::{About, Failure, Result},
    input::Inputs,
    keys::{self, KeyArgs},
    masters, names,
    status::StatusArgs,
    store::StoreArgs,
    trust::{Known, Trust},
    when,
};

/// Encrypt files afresh, for another authority, other recipients or their current keys
#[derive(clap::Args)]
#[command(group(ArgGroup::new("opener").required(keys::from_environment().is_none()).args(["masters", "keys", "login", "token_file"])))]
#[command(mut_arg("servers", |it| it.conflicts_with_all(["masters", "keys"]).help(
    "URL of the key server from which to get the keys that open the files [default: that of the trust list]"
)))]
#[command(mut_arg("invite", |it| it.hide(true)), mut_arg("invite_file", |it| it.hide(true)))]
#[command(mut_arg("renew", |it| it.hide(true)), after_help = "\
Examples:
  byname rekey -m old/authority.key -a new/authority.pub archive
  byname rekey -k kim.key --add lee@example.org --remove sam@example.org report.age
  byname rekey --server https://keys.example.org --login --dry-run archive

Each file keeps its names and its time locks, and is replaced whole or not at all. A file that needs
no change is skipped, so a stopped run can be repeated. Old copies, such as backups, still open with
the old keys. The exit status is 1 if any file is left alone.")]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Rekey {
    /// Open the files with their authority's secret file. For a split authority, repeat -m for each share
    #[arg(short, long = "master", value_name = "FILE")]
    masters: Vec<PathBuf>,

    #[command(flatten)]
    keys: KeyArgs,

    #[command(flatten)]
    client: ClientArgs,

    /// With --login or --token-file: get other people's keys too, under the server's recovery rule
    #[arg(long, conflicts_with_all = ["masters", "keys"])]
    recover: bool,

    /// The public file of the authority to move to [default: stay, unless the trust list has replaced the
    /// authority]
    #[arg(short, long, value_name = "FILE")]
    authority: Option<PathBuf>,

    /// Recipient to add: a name, or a recipient string (age1...); may be repeated. A name gets the file's time
    /// locks
    #[arg(long, value_name = "IDENTITY")]
    add: Vec<String>,

    /// Recipient to add, such as an age key, to whom the file's time locks do not apply; may be repeated
    #[arg(long, value_name = "RECIPIENT")]
    backup: Vec<String>,

    /// Change only the files that name this identity
    #[arg(long, value_name = "IDENTITY")]
    only: Option<String>,

    /// Remove each recipient that has every attribute of this identity; may be repeated
    #[arg(long, value_name = "IDENTITY")]
    remove: Vec<String>,

    /// Drop the recipients that cannot be kept: all age keys, hidden names that -k does not open, revoked
    /// names, and names of unknown authorities
    #[arg(long)]
    drop_recipients: bool,

    /// Change a signed file too, which removes its signature, or breaks one that lies beside it
    #[arg(long)]
    drop_signatures: bool,

    /// List the files that would change, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    store: StoreArgs,

    /// Encrypted files, or folders to search for them. Links inside a folder are not followed
    #[arg(value_name = "FILE|DIR", required = true)]
    paths: Vec<PathBuf>,
}

impl Rekey {
    pub fn run(&self) -> Result<()> {
        self.add.iter().chain(&self.backup).try_for_each(|text| names::check_recipient(text))?;
        let inputs = Inputs::default();
        let trust = Trust::new(&inputs, self.authority.as_slice())?;
        if !self.masters.is_empty() {
            let authority = masters::load_whole(&inputs, &self.keys.passphrase, &self.masters)?;
            let source =
                Known::new(&trust.list, authority.public_params().clone(), Some(&self.masters[0]))?;
            return self.rekey(&inputs, &trust, &Opener::Master(&authority), vec![source]);
        }
        if self.client.is_login() {
            // -a is where the files go. Each key is checked against the authority that its file names.
            let client = self.client.client(
                &inputs,
                &Trust::new(&inputs, &[])?,
                &self.keys.passphrase,
                None,
            )?;
            let (server, sources) = KeyServer::discover(client, self.recover)?;
            return self.rekey(&inputs, &trust, &Opener::Server(&server), sources);
        }
        let with_keys = |keyring: &Keyring, more_are_locked: bool| {
            if more_are_locked {
                return Err(Failure::new("a key file is still locked"));
            }
            let sources =
                keyring.identity_keys().iter().map(|key| trust.of_key(key.public_params()));
            self.rekey(&inputs, &trust, &Opener::Keys(keyring), sources.collect::<Result<_>>()?)
        };
        self.keys.try_each(&inputs, |_| true, with_keys)
    }

    /// `sources` are the authorities whose files the `opener` opens.
    fn rekey(
        &self,
        inputs: &Inputs,
        trust: &Trust,
        opener: &Opener<'_>,
        sources: Vec<Known>,
    ) -> Result<()> {
        let statuses = self.status.load(inputs)?.always_asking();
        statuses.check_all_are_of(|it| {
            trust.list.find(it).is_some()
                || trust.chosen.iter().chain(&sources).any(|known| known.params.fingerprint() == it)
        })?;
        let stored = match opener {
            Opener::Master(authority) => {
                statuses.follow_store(inputs, authority, &sources[0], &self.store)?
            }
            _ => None,
        };
        trust.chosen.iter().try_for_each(|target| statuses.follow(target).map(drop))?;

        let addition = |text: &String| {
            if Row::new(text).is_recipient_string() {
                statuses.apply(trust, byname::Recipient::parse(text)?).map(Addition::String)
            } else {
                names::parse(text).map(Addition::Name)
            }
        };
        let removal = |text: &String| {
            let removal = |pattern| Removal { pattern, has_matched: false.into() };
            names::parse(text).map(removal).map_err(|failure| {
                if Row::new(text).is_recipient_string() {
                    failure.hint("a file does not show which age keys open it: use --drop-recipients, and --add those to keep")
                } else {
                    failure
                }
            })
        };
        let planner = Planner {
            moves: Moves { trust, statuses: &statuses, sources, stored, now: when::now()? },
            additions: self.add.iter().map(addition).collect::<Result<_>>().about("--add")?,
            removals: self.remove.iter().map(removal).collect::<Result<_>>().about("--remove")?,
            backups: self.backup.iter().map(addition).collect::<Result<_>>().about("--backup")?,
            only: self.only.as_deref().map(names::parse).transpose().about("--only")?,
            may_drop: self.drop_recipients,
        };
        let (may_break_signatures, is_dry_run) = (self.drop_signatures, self.dry_run);
        Job { planner, opener, may_break_signatures, is_dry_run }.run(&self.paths)
    }
}
