//! `byname-git`: signs and verifies commits and tags. It answers git as `gpgsm` does, with the status
//! lines of `GnuPG`'s doc/DETAILS.

mod object;
mod sign;
#[cfg(test)]
mod tests;
mod verify;

use std::{
    fmt::Arguments,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use byname::{Identity, text::Printable};
use clap::Parser;
use zeroize::Zeroizing;

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
};

/// So that no signature of a file passes for one of a commit, or the reverse.
const CONTEXT: &[u8] = b"byname-git";
/// git knows a signature's format by its armor's label.
const OWN_LABEL: &str = " BYNAME SIGNATURE-----";
const GIT_LABEL: &str = " SIGNED MESSAGE-----";
const MAX_OBJECT_LEN: usize = 64 << 20;

/// Lets git sign commits and tags as a name. git runs this program for you
#[derive(Parser)]
#[command(name = "byname-git", version, max_term_width = 100, after_help = EXAMPLES)]
#[command(arg_required_else_help = true)]
pub(crate) struct Cli {
    /// Set by git: sign standard input with this key file
    #[arg(short = 'u', value_name = "KEY", required_unless_present = "verify")]
    key: Option<PathBuf>,

    /// Set by git: verify standard input against this signature
    #[arg(long, value_names = ["SIG", "-"], num_args = 1..=2, conflicts_with = "key")]
    verify: Vec<PathBuf>,

    /// Set by git: where to report the result
    #[arg(long, value_name = "FD", value_parser = clap::value_parser!(u8).range(1..=2))]
    status_fd: Option<u8>,

    /// Every signature is detached and armored.
    #[arg(short = 'b', short_aliases = ['s', 'a'], action = clap::ArgAction::Count, hide = true)]
    _form: u8,
}

const EXAMPLES: &str = "\
Examples:
  git config gpg.format x509
  git config gpg.x509.program byname-git
  git config user.signingkey ~/kim.key
  git commit -S -m 'Add the report'
  git verify-commit HEAD

The key must be that of the committer's or tagger's email address. To verify, have the authority in
the trust list (`byname trust add`), or the absolute path of its authority.pub in BYNAME_AUTHORITY.
With BYNAME_OFFLINE=1, no network is used: a signature gets no stamp, and verifying goes on with the
newest status at hand.";

/// Runs `byname-git`.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match &cli.key {
        Some(key) => sign::run(key, &cli),
        None => verify::run(&cli.verify[0], &cli),
    };
    outcome.map_or_else(|failure| failure.without_flags().report(), |()| ExitCode::SUCCESS)
}

impl Cli {
    /// git looks for a line feed before each status line.
    fn tell_git(&self, status: Arguments<'_>) {
        let line = format!("\n[GNUPG:] {}\n", Printable(status));
        _ = match self.status_fd {
            Some(1) => io::stdout().write_all(line.as_bytes()),
            Some(_) => io::stderr().write_all(line.as_bytes()),
            None => Ok(()),
        };
    }
}

fn read_object(inputs: &Inputs) -> Result<Zeroizing<Vec<u8>>> {
    inputs.open(Path::new(STANDARD_STREAM))?.read_all(MAX_OBJECT_LEN, "a commit or a tag")
}

/// Each spelling of the maker's address, and words that name the maker in an error.
fn maker_of(object: &[u8]) -> Result<(Vec<Identity>, String)> {
    let object::Maker { role, address } = object::maker(object).map_err(Failure::new)?;
    let subject = format!("the {role} is <{address}>");
    Ok((Identity::from_id(address).about(&subject)?.spellings(), subject))
}
