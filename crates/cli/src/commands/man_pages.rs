use std::{fs, path::PathBuf};

use clap::CommandFactory;

use crate::{
    failure::{Failure, Result},
    git, plugin,
};

/// Write the manual pages of byname, age-plugin-byname and byname-git
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  byname man-pages man/man1")]
pub struct ManPages {
    /// Folder to write the pages to
    folder: PathBuf,
}

impl ManPages {
    pub fn run(&self) -> Result<()> {
        let failed = |error| Failure::writing(self.folder.display(), &error);
        fs::create_dir_all(&self.folder).map_err(failed)?;
        [crate::Cli::command(), plugin::Cli::command(), git::Cli::command()]
            .into_iter()
            .try_for_each(|program| clap_mangen::generate_to(program, &self.folder))
            .map_err(failed)
    }
}
