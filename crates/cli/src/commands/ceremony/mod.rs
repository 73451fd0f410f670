mod folder;
mod join;

use std::path::{Path, PathBuf};

use byname::{
    ErrorKind, OsRandom,
    ceremony::{self, Code, Verdict},
    split::Share,
};
use byname_server::Master;
use folder::Folder;

use super::setup::{PUBLIC_NAME, share_name};
use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    masters, output,
    passphrase::PassphraseArgs,
    terminal,
};

/// Make or renew the shares of a split authority, so that no machine ever has its whole secret
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  byname ceremony join mine --number 1 --shares 3 --threshold 2

Each holder runs the five steps on a machine of their own. Each step says what to send, what to
compare aloud, and what comes next. A step can be repeated.")]
pub struct Ceremony {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Join(join::Join),

    /// Step 2: take everyone's hello, and print the code that all holders compare aloud
    Roster(Received),

    /// Step 3: once the codes agree, deal encrypted shares to all holders
    Deal {
        #[command(flatten)]
        own: Own,

        /// The code that another holder read out to you
        #[arg(long, value_name = "CODE")]
        code: Code,

        #[command(flatten)]
        old: OldShare,
    },

    /// Step 4: check everyone's dealing, and confirm them or complain
    Check(Received),

    /// Step 5: check everyone's confirmation, and write your share and authority.pub
    #[command(mut_arg("master", |it| it.help("In a resharing, erase this old share of yours once all have confirmed")))]
    Finish {
        #[command(flatten)]
        received: Received,

        #[command(flatten)]
        old: OldShare,
    },
}

#[derive(clap::Args)]
struct Own {
    /// Your folder for this ceremony, which holds its secret state
    dir: PathBuf,

    #[command(flatten)]
    passphrase: PassphraseArgs,
}

#[derive(clap::Args)]
struct Received {
    #[command(flatten)]
    own: Own,

    /// The files that the others sent, or folders with them [default: those in DIR]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct OldShare {
    /// In a resharing, the old share with which you joined
    #[arg(short, long, value_name = "SHARE")]
    master: Option<PathBuf>,

    /// Read the passphrase of --master from this file [default: --passphrase-file]
    #[arg(long, value_name = "FILE", requires = "master")]
    old_passphrase_file: Option<PathBuf>,
}

impl Ceremony {
    pub fn run(&self) -> Result<()> {
        match &self.step {
            Step::Join(join) => join.run(),
            Step::Roster(received) => roster(received),
            Step::Deal { own, code, old } => deal(own, code, old),
            Step::Check(received) => check(received),
            Step::Finish { received, old } => finish(received, old),
        }
    }
}

fn roster(Received { own, files }: &Received) -> Result<()> {
    let (folder, mut ceremony) = own.open()?;
    let code = ceremony.set_roster(&folder.messages(files)?).map_err(|error| match error.kind() {
        ErrorKind::CeremonyFailed => Failure::new(error)
            .hint("whoever joined wrongly joins again in a new folder, and sends the new hello; to reshare, all give -m or -a"),
        _ => explain(error),
    })?;
    folder.save(&ceremony)?;
    let holders: Vec<_> = ceremony.holders().map(|it| it.to_string()).collect();
    terminal::tell(format_args!("the roster for {} has {}", ceremony.terms(), holders.join(", ")));
    if let Some(old) = ceremony.old_params() {
        terminal::tell(format_args!("it reshares the authority {}", old.fingerprint()));
    }
    terminal::tell(
        "compare this code aloud with every other holder, in person or on a call, and never by the way that the files came:",
    );
    output::print(code)?;
    let rest = if has_old_share(&ceremony) { "--code CODE -m OLD-SHARE" } else { "--code CODE" };
    own.next("if all have the same code, type the one that you heard", "deal", rest);
    Ok(())
}

fn deal(own: &Own, code: &Code, old: &OldShare) -> Result<()> {
    let (folder, mut ceremony) = own.open()?;
    let dealt = ceremony.deal(code, old.load(&folder, own, &ceremony)?.as_ref(), &mut OsRandom);
    let dealing = dealt.map_err(|error| match error.kind() {
        ErrorKind::CeremonyFailed => Failure::from(error)
            .hint("if the codes really differ, a file was swapped: start again in new folders"),
        ErrorKind::InvalidKey => Failure::from(error).hint("give it with -m"),
        _ => explain(error),
    })?;
    folder.save(&ceremony)?;
    match dealing {
        Some(dealing) => folder.send(&dealing)?,
        None => terminal::tell("you have nothing to send: only the holders of old shares deal"),
    }
    own.next("when you have all dealings", "check", "FILE...");
    Ok(())
}

fn check(Received { own, files }: &Received) -> Result<()> {
    let (folder, mut ceremony) = own.open()?;
    let verdict = ceremony.check(&folder.messages(files)?).map_err(explain)?;
    folder.save(&ceremony)?;
    let (confirmation, code) = match verdict {
        Verdict::Confirmed { confirmation, code } => (confirmation, code),
        Verdict::Complaint { complaint, cause } => {
            return folder.send(&complaint).and(Err(explain(cause)));
        }
    };
    confirmation.map(|it| folder.send(&it)).transpose()?;
    terminal::tell("all dealings are right; compare this second code aloud, as before:");
    output::print(code)?;
    let rest = if has_old_share(&ceremony) { "FILE... -m OLD-SHARE" } else { "FILE..." };
    own.next("when you have all confirmations", "finish", rest);
    Ok(())
}

fn finish(Received { own, files }: &Received, old: &OldShare) -> Result<()> {
    let mut folder = Folder::lock(&own.dir);
    let old_path = old.master.as_ref().filter(|path| path.exists());
    if folder.is_finished() {
        terminal::tell(format_args!("the ceremony in {} is already finished", own.dir.display()));
        // Without the state, an old share cannot be told from a later one.
        return old_path.map_or(Ok(()), |path| {
            Err(Failure::new(format!("{} was not erased; remove it yourself", path.display())))
        });
    }
    let ceremony = folder.load(&own.passphrase)?;
    let (params, share) = ceremony.finish(&folder.messages(files)?).map_err(|error| match error.kind() {
        ErrorKind::CeremonyFailed => Failure::new(error).hint(
            "no share was written, but others may have finished: keep this folder and any old share, and ask for the \
             confirmations that they got; start again only if nobody has finished",
        ),
        _ => explain(error),
    })?;
    // Only a `finish` that was interrupted can have erased it.
    if old_path.is_some() || !folder.has(&params) {
        old.load(&folder, own, &ceremony)?;
    }
    folder.keep(&params, share.as_ref())?;
    old_path.map(|path| folder::erase(path)).transpose()?;
    folder.erase_state()?;

    terminal::tell(format_args!("finished: the authority is {}", params.fingerprint()));
    if let Some(share) = share {
        terminal::tell(format_args!(
            "keep {} secret: it is your share",
            own.dir.join(share_name(share.number())).display()
        ));
    }
    terminal::tell(format_args!(
        "publish {}; keep the ceremony's messages until all have finished",
        own.dir.join(PUBLIC_NAME).display()
    ));
    if ceremony.old_params().is_some() {
        terminal::tell(
            "a server with a new store knows no earlier revocation or one-time key: repeat the revocations there",
        );
    }
    match old_path {
        Some(path) => {
            terminal::tell(format_args!("erased {}; erase its copies too", path.display()));
        }
        None if has_old_share(&ceremony) => terminal::warn(
            "your old share still works with other old shares: erase it and its copies",
        ),
        None => {}
    }
    Ok(())
}

impl Own {
    fn open(&self) -> Result<(Folder<'_>, ceremony::Ceremony)> {
        let mut folder = Folder::lock(&self.dir);
        folder.load(&self.passphrase).map(|ceremony| (folder, ceremony))
    }

    fn next(&self, when: &str, step: &str, rest: &str) {
        let dir = self.dir.to_string_lossy();
        let dir = shlex::try_quote(&dir).unwrap_or("DIR".into());
        terminal::tell(format_args!("next, {when}: byname ceremony {step} {dir} {rest}"));
    }
}

impl OldShare {
    fn load(
        &self,
        folder: &Folder<'_>,
        own: &Own,
        ceremony: &ceremony::Ceremony,
    ) -> Result<Option<Share>> {
        let Some(path) = &self.master else { return Ok(None) };
        let other = self.old_passphrase_file.clone().map(|it| PassphraseArgs::in_file(Some(it)));
        let share = load_share(&folder.inputs, other.as_ref().unwrap_or(&own.passphrase), path)?;
        ceremony.check_old_share(&share).about(name_of(path)).map(|()| Some(share))
    }
}

fn has_old_share(ceremony: &ceremony::Ceremony) -> bool {
    ceremony.hello().sender().old_number.is_some()
}

fn load_share(inputs: &Inputs, passphrase: &PassphraseArgs, path: &Path) -> Result<Share> {
    match masters::load(inputs, passphrase, path)? {
        Master::Share(share) => Ok(share),
        Master::Whole(_) => Err(Failure::usage(format!(
            "{} is a whole authority, but a share is needed",
            name_of(path)
        ))
        .hint("split it with `byname setup --shares N --threshold T -m FILE`")),
    }
}

fn explain(error: byname::Error) -> Failure {
    let hint = match error.kind() {
        ErrorKind::TooFewShares => {
            "name all the others' files at once after your folder, or put them into it; save each attachment as a file of its own"
        }
        ErrorKind::OutOfTurn => "the steps are join, roster, deal, check and finish",
        ErrorKind::CeremonyFailed => {
            "no share was written; tell the others, and unless only a file was mixed up, start again in new folders"
        }
        _ => return error.into(),
    };
    Failure::new(error).hint(hint)
}
