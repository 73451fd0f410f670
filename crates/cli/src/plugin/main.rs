//! `age-plugin-byname`: lets age, rage and sops encrypt to names and decrypt with identity keys.

#![forbid(unsafe_code)]

mod connection;
mod decrypting;
mod encrypting;
#[path = "../state.rs"]
mod state;
mod status;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use byname::PublicParams;
use clap::Parser;
use connection::Connection;

/// Plugin that lets age encrypt to names. Put this program on the PATH, and age runs it for you
#[derive(Parser)]
#[command(name = "age-plugin-byname", version, arg_required_else_help = true, after_help = EXAMPLES)]
struct Cli {
    /// Set by age: recipient-v1 to encrypt, or identity-v1 to decrypt
    #[arg(long, value_name = "NAME")]
    age_plugin: String,
}

const EXAMPLES: &str = r#"Examples:
  age -r "$(byname recipient -a authority.pub kim@example.org)" -o report.age report.pdf
  age -d -i kim.key -o report.pdf report.age

The plugin follows the status of each authority in the trust list (`byname trust add`). With
BYNAME_OFFLINE=1, it uses no network and goes on with the newest status at hand."#;

fn main() -> ExitCode {
    match run(&Cli::parse().age_plugin) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "age-plugin-byname: error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(state_machine: &str) -> io::Result<()> {
    let mut connection = Connection::accept()?;
    match state_machine {
        "recipient-v1" => encrypting::run(&mut connection)?,
        "identity-v1" => decrypting::run(&mut connection)?,
        _ => return Err(io::Error::other("--age-plugin must be recipient-v1 or identity-v1")),
    }
    connection.finish()
}

fn weak_scheme_warning(params: &PublicParams) -> Option<String> {
    let scheme = params.encryption_scheme();
    scheme.weak.then(|| format!("warning: {} is too weak to protect real data", scheme.name))
}
