//! `age-plugin-byname`: lets age, rage and sops encrypt to names and decrypt with identity keys.

mod connection;
mod decrypting;
mod encrypting;
mod keyless;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::Parser;
use connection::Connection;

use crate::terminal;

/// Plugin that lets age encrypt to names. Put this program on the PATH, and age runs it for you
#[derive(Parser)]
#[command(name = "age-plugin-byname", version, max_term_width = 100, after_help = EXAMPLES)]
#[command(arg_required_else_help = true)]
#[group(multiple = false)]
pub(crate) struct Cli {
    /// Print the identity that holds no key, and fetches each file's key from your key server
    #[arg(long)]
    identity: bool,

    /// Set by age: recipient-v1 to encrypt, or identity-v1 to decrypt
    #[arg(long, value_name = "NAME")]
    age_plugin: Option<String>,
}

const EXAMPLES: &str = r#"Examples:
  age -r "$(byname recipient -a authority.pub kim@example.org)" -o report.age report.pdf
  age -d -i kim.key -o report.pdf report.age

The plugin follows the status of each authority in the trust list (`byname trust add`). With
BYNAME_OFFLINE=1, it uses no network and goes on with the newest status at hand.

`age -d -j byname` needs no key file: the plugin logs in with a browser, at the server of your
default authority. To change that, set BYNAME_TOKEN_FILE, BYNAME_INVITE_FILE, BYNAME_EMAIL,
BYNAME_DEVICE=1 or BYNAME_SERVER, which act as the flags of `byname decrypt`. Paths in variables
must be absolute."#;

/// Runs `age-plugin-byname`.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().age_plugin {
        Some(state_machine) => run(&state_machine),
        None => writeln!(io::stdout(), "{}", keyless::IDENTITY),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "age-plugin-byname: error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(state_machine: &str) -> io::Result<()> {
    let connection = Connection::accept()?;
    terminal::set_relay(connection.clone());
    match state_machine {
        "recipient-v1" => encrypting::run(&connection)?,
        "identity-v1" => decrypting::run(&connection)?,
        _ => return Err(io::Error::other("--age-plugin must be recipient-v1 or identity-v1")),
    }
    connection.finish()
}
