//! The code of `byname`, `age-plugin-byname` and `byname-git`. Internal and unstable.

#![forbid(unsafe_code)]

mod accepted;
mod archive;
mod authority;
mod c_header;
mod channel;
mod client;
mod commands;
mod enrolled;
mod failure;
mod file_name;
mod file_set;
mod follower;
pub mod git;
mod input;
mod key_file;
mod keys;
mod list;
mod masters;
mod names;
mod operator;
mod output;
mod packets;
mod passphrase;
mod pipe;
pub mod plugin;
mod progress;
mod report;
mod runtime;
mod sender;
mod signals;
mod signers;
mod signing;
mod staged;
mod state;
mod status;
mod store;
mod terminal;
mod trust;
mod verification;
mod when;
mod workers;

use std::process::ExitCode;

use byname::ObjectKind;
use clap::Parser;
use commands::Command;
use failure::Failure;

/// Encrypt to a name and sign as a name, with no certificates
#[derive(Parser)]
#[command(name = "byname", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Show no notes and no progress bar; results, warnings and errors remain
    #[arg(short, long, global = true, display_order = 900)]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  byname setup acme
  byname encrypt -a acme/authority.pub --to kim@example.org -o report.age report.pdf
  byname extract -m acme/authority.key kim@example.org -o kim.key
  byname decrypt -k kim.key -o report.pdf report.age

Whoever has authority.key can decrypt for, and sign as, any identity of that authority.
Exit status: 0 on success, 1 on failure, 2 on wrong usage.";

/// Runs `byname`.
pub fn main() -> ExitCode {
    if let Err(failure) = check_no_secret_is_an_argument() {
        return failure.report();
    }
    let outcome = match Cli::try_parse() {
        Ok(cli) => {
            terminal::set_quiet(cli.quiet);
            cli.command.run()
        }
        Err(error) if error.use_stderr() => {
            error.render().to_string().lines().for_each(terminal::say);
            if std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"id:")) {
                terminal::note(format_args!("hint: {}", names::QUOTING_HINT));
            }
            return Failure::USAGE.into();
        }
        Err(help) => help.print().map_err(|error| Failure::writing("standard output", &error)),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Any error about such an argument would print the secret, perhaps into a CI log.
fn check_no_secret_is_an_argument() -> failure::Result<()> {
    let mut kinds =
        std::env::args_os().filter_map(|word| ObjectKind::find(word.as_encoded_bytes()));
    let Some(kind) = kinds.find(|kind| {
        matches!(kind, ObjectKind::Authority | ObjectKind::Share | ObjectKind::CeremonyState)
    }) else {
        return Ok(());
    };
    Err(Failure::usage(format!("an argument is {kind} itself, but a file's name is needed"))
        .hint("save it in a file, or give it on standard input with -m -"))
}
