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
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    runtime, state, terminal,
};

const VARIABLE: &str = "BYNAME_DATABASE_URL";

#[derive(clap::Args)]
pub struct StoreArgs {
    /// The server's configuration file, in TOML
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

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

    /// Works on the store that is named, or else on that beside the authority's `file`.
    pub fn with_store<T>(
        &self,
        inputs: &Inputs,
        file: &Path,
        params: &PublicParams,
        work: impl AsyncFnOnce(&Store) -> Result<T>,
    ) -> Result<T> {
        runtime::block_on(work_on(self.load(inputs)?.1, file, params, work))
    }

    /// Reads the status of the store that is named, or else of that beside the authority's `file`, if there is one.
    pub fn with_store_if_any<T>(
        &self,
        inputs: &Inputs,
        file: &Path,
        params: &PublicParams,
        work: impl AsyncFnOnce(&Store) -> Result<T>,
    ) -> Result<Option<T>> {
        let ((_, named), state) = (self.load(inputs)?, state::folder());
        runtime::block_on(async {
            let store = Store::for_status(named, file, params, state.as_deref()).await?;
            let Some(store) = store else { return Ok(None) };
            work_and_close(store, work).await.map(Some)
        })
    }
}

pub async fn work_on<T>(
    named: Option<Location>,
    file: &Path,
    params: &PublicParams,
    work: impl AsyncFnOnce(&Store) -> Result<T>,
) -> Result<T> {
    work_and_close(
        Store::for_operator(named, file, params, state::folder().as_deref()).await?,
        work,
    )
    .await
}

async fn work_and_close<T>(store: Store, work: impl AsyncFnOnce(&Store) -> Result<T>) -> Result<T> {
    terminal::note(format_args!("using the store {}", store.location()));
    let outcome = work(&store).await;
    if let Err(error) = store.close().await {
        Failure::from(error).about("no checkpoint was saved").warn();
    }
    outcome
}
