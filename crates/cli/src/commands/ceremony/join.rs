use std::path::PathBuf;

use byname::{
    OsRandom, Period,
    ceremony::{Ceremony, Holder, Terms},
};

use super::{Own, folder::Folder, load_share};
use crate::{
    authority,
    commands::setup::count,
    failure::{Failure, Result},
    input::Inputs,
    output,
    passphrase::{self, ProtectionArgs},
    terminal,
};

/// Step 1: make your one-time keys, and a hello for the other holders
#[derive(clap::Args)]
#[command(
    mut_arg("passphrase_file", |it| it.help("File with the passphrase of --master, and of the state and the new share")),
    after_help = "\
Examples:
  byname ceremony join mine --number 1 --shares 3 --threshold 2 --passphrase
  byname ceremony join refreshed -m share-1.key --shares 3 --threshold 2

All holders give the same --shares, --threshold, --period and --name.
To reshare, old holders join with -m, and new ones with -a."
)]
pub struct Join {
    #[command(flatten)]
    own: Own,

    /// Number of the share that you get, from 1 to N; each holder takes another [default: that of --master]
    #[arg(long, value_name = "I", value_parser = count, required_unless_present = "master")]
    number: Option<u8>,

    /// Number of shares
    #[arg(long, value_name = "N", value_parser = count)]
    shares: u8,

    /// Number of shares needed to issue a key
    #[arg(long, value_name = "T", value_parser = count)]
    threshold: u8,

    /// Make each key valid for only one calendar year, month or day (its epoch)
    #[arg(long, value_name = "year|month|day", conflicts_with_all = ["master", "authority"])]
    period: Option<Period>,

    /// A name for this ceremony, so that a hello of another one is refused at once
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,

    /// Reshare the authority of this share, which is yours
    #[arg(short, long, value_name = "SHARE")]
    master: Option<PathBuf>,

    /// Reshare the authority of this authority.pub, of which you have no share yet
    #[arg(short, long, value_name = "FILE", conflicts_with = "master")]
    authority: Option<PathBuf>,

    /// Help to reshare with your old share, and get no new one
    #[arg(long, requires = "master", conflicts_with = "number")]
    leaving: bool,

    #[command(flatten)]
    protection: ProtectionArgs,
}

impl Join {
    pub fn run(&self) -> Result<()> {
        let (Own { dir, passphrase: args }, inputs) = (&self.own, Inputs::default());
        let usage = |error| Failure::from(error).into_usage();
        let terms = Terms::new(self.threshold, self.shares)
            .map_err(usage)?
            .name(self.name.as_deref().unwrap_or_default());
        let terms = self.period.into_iter().fold(terms, Terms::period);
        let share = self.master.as_ref().map(|path| load_share(&inputs, args, path)).transpose()?;
        let old = self.authority.as_ref().map(|path| authority::load(&inputs, path)).transpose()?;
        let old = old.as_ref().or(share.as_ref().map(byname::split::Share::public_params));
        let old_number = share.as_ref().map(byname::split::Share::number);
        let holder =
            Holder { number: self.number.or(old_number).filter(|_| !self.leaving), old_number };
        let mut ceremony = match old {
            Some(old) => Ceremony::join_resharing(&terms, old, holder, &mut OsRandom),
            None => Ceremony::join(&terms, holder.number.unwrap_or(0), &mut OsRandom),
        }
        .map_err(usage)?;

        output::create_private_folder(dir)?;
        let mut folder = Folder::lock(dir);
        let taken =
            |cause| Failure::new(format!("{} {cause}", dir.display())).hint("choose a new folder");
        if folder.has_state() {
            let again = self
                .protection
                .new_passphrase_file
                .clone()
                .map(|it| passphrase::PassphraseArgs::in_file(Some(it)));
            ceremony = folder.load(again.as_ref().unwrap_or(args))?;
            if !ceremony.was_joined_with(&terms, old, holder) {
                return Err(taken(format!(
                    "is that of {} for {}",
                    ceremony.hello().sender(),
                    ceremony.terms()
                )));
            }
            if self.protection.is_asked() && folder.passphrase.is_none() {
                return Err(taken("already has this ceremony, with no passphrase".into()));
            }
        } else if folder.has_authority() {
            return Err(taken("already has an authority".into()));
        } else {
            folder.passphrase = match args.unused_file() {
                _ if self.protection.no_passphrase => None,
                None if !self.protection.is_asked() => args.last_used(),
                spare => Some(
                    passphrase::choose(
                        &inputs,
                        self.protection.new_passphrase_file.as_deref().or(spare),
                    )?
                    .into(),
                ),
            };
            folder.save(&ceremony)?;
        }
        terminal::note(format_args!("you are {holder}, for {}", ceremony.terms()));
        folder.send(ceremony.hello())?;
        self.own.next("when you have everyone's hello", "roster", "FILE...");
        Ok(())
    }
}
