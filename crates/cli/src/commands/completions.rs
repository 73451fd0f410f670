use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, failure::Result, output::Destination};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  source <(byname completions bash)")]
pub struct Completions {
    /// Shell to print the script for
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Result<()> {
        // The generator panics if a write fails, so generate into memory first.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "byname", &mut script);
        Destination::stdout().write(script)
    }
}
