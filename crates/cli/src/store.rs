//! The flags that say where the key server's store is.

use std::{
    env,
    path::{Path, PathBuf},
};

use byname::PublicParams;
use byname_server::{
    Config,
    store::{Location, Store},
};

use crate::{
    authority::AuthorityArgs,
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    runtime, state, terminal,
};

const VARIABLE: &str = "BYNAME_DATABASE_URL";

#[derive(clap::Args)]
pub struct StoreArgs {
    /// The server's configuration file, in TOML
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    // Not parsed by clap, whose errors and help would show a password.
    #[arg(long, value_name = "URL", help = format!(
        "The server's store: an SQLite file or a postgres:// URL [default: the database in --config, \
         else {VARIABLE}, else byname.db in the authority's folder]"
    ))]
    database: Option<String>,
}

impl StoreArgs {
    /// The configuration, and the store if one is named.
    pub fn load(&self, inputs: &Inputs) -> Result<(Config, Option<Location>)> {
        let config = self.config.as_deref().map(|path| {
            let file = inputs.open(path)?.read_all(1 << 20, "a configuration")?;
            Config::parse(&file, path.parent().unwrap_or(Path::new(""))).about(name_of(path))
        });
        let config = config.transpose()?.unwrap_or_default();
        let variable = env::var_os(VARIABLE).filter(|url| !url.is_empty());
        let location = match (&self.database, &config.database, variable) {
            (Some(url), ..) => Some(url.parse().about("--database")?),
            (None, None, Some(url)) => Some(url.to_string_lossy().parse().about(VARIABLE)?),
            (None, configured, _) => configured.clone(),
        };
        Ok((config, location))
    }
}

/// For the commands that need no master secret.
#[derive(clap::Args)]
pub struct OperatorArgs {
    #[command(flatten)]
    authority: AuthorityArgs,

    #[command(flatten)]
    store: StoreArgs,
}

impl OperatorArgs {
    pub fn with_store<T>(
        &self,
        inputs: &Inputs,
        work: impl AsyncFnOnce(&Store, &PublicParams) -> Result<T>,
    ) -> Result<T> {
        let (params, (_, named)) = (self.authority.load(inputs)?, self.store.load(inputs)?);
        runtime::block_on(async {
            let (public_file, state) = (self.authority.path(), state::folder().ok());
            let store = Store::for_operator(named, public_file, &params, state.as_deref()).await?;
            terminal::note(format_args!("using the store {}", store.location()));
            let outcome = work(&store, &params).await;
            if let Err(error) = store.close().await {
                Failure::from(error).about("no checkpoint was saved").warn();
            }
            outcome
        })
    }
}
