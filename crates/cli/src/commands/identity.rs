use std::io::{self, IsTerminal};

use crate::{failure::Result, names, output};

/// Print an identity in the canonical JSON form that keys and files use
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  byname identity 'Kim Lee <Kim@Example.org>'
  byname identity '{"id": "sensor-17", "epoch": "2027"}'"#)]
pub struct Identity {
    /// Email address, serial number or other name, or a JSON object with an "id"
    identity: String,
}

impl Identity {
    pub fn run(&self) -> Result<()> {
        let identity = names::parse(&self.identity)?;
        // A program needs the exact bytes; a terminal needs invisible characters escaped.
        if io::stdout().is_terminal() {
            output::print(identity)
        } else {
            output::print(identity.as_str())
        }
    }
}
