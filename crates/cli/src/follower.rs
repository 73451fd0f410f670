//! Keeps the status, the keys and the list of names up to date while a command runs.

use std::{
    path::PathBuf,
    sync::{
        Arc, PoisonError, RwLock,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::{Duration, SystemTime},
};

use byname::{IdentityKey, PublicParams};

use crate::{
    accepted::Listed,
    failure::{About, Failure, Result},
    input::Inputs,
    status::StatusArgs,
    terminal,
    trust::Known,
    when,
};

#[derive(clap::Args)]
pub struct FollowArgs {
    #[command(flatten)]
    status: StatusArgs,

    /// How often to look for a new status, and for changes to the key files and the list of names
    #[arg(long, value_name = "SPAN", default_value = "30s", value_parser = when::span)]
    status_interval: Duration,
}

/// What a command reads from the user's files.
pub struct Loaded {
    pub keys: Vec<IdentityKey>,
    pub listed: Arc<Listed>,
}

/// The authority and the keys with their status.
pub struct Current {
    pub params: PublicParams,
    pub keys: Vec<IdentityKey>,
    pub listed: Arc<Listed>,
}

impl Current {
    fn new(params: PublicParams, Loaded { keys, listed }: &Loaded) -> Result<Self> {
        let attach = |key: &IdentityKey| {
            key.with_params(&params).about(format_args!("the key of {}", key.identity()))
        };
        Ok(Self {
            keys: keys.iter().map(attach).collect::<Result<_>>()?,
            params,
            listed: Arc::clone(listed),
        })
    }
}

/// For other threads.
#[derive(Clone)]
pub struct Shared(Arc<RwLock<Arc<Current>>>);

impl Shared {
    pub fn current(&self) -> Arc<Current> {
        Arc::clone(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }
}

pub struct Follower<'a> {
    args: &'a FollowArgs,
    pub authority: Known,
    files: Vec<PathBuf>,
    modified: Vec<Option<SystemTime>>,
    load: &'a dyn Fn(&Inputs) -> Result<Loaded>,
    loaded: Loaded,
    pub shared: Shared,
}

impl FollowArgs {
    /// `load` is called now, and again whenever one of `files` has changed.
    pub fn start<'a>(
        &'a self,
        inputs: &Inputs,
        files: Vec<PathBuf>,
        load: &'a dyn Fn(&Inputs) -> Result<Loaded>,
        authority: impl FnOnce(&[IdentityKey]) -> Result<Known>,
    ) -> Result<Follower<'a>> {
        let (modified, loaded) = (modified(&files), load(inputs)?);
        let authority = authority(&loaded.keys)?;
        let current = Current::new(self.find_status(inputs, &authority)?, &loaded)?;
        let shared = Shared(Arc::new(Arc::new(current).into()));
        Ok(Follower { args: self, authority, files, modified, load, loaded, shared })
    }

    fn find_status(&self, inputs: &Inputs, authority: &Known) -> Result<PublicParams> {
        self.status.load(inputs)?.polling().follow_only(authority)
    }
}

impl Follower<'_> {
    /// Follows until the command's work is `done`, and gives that outcome.
    pub fn until(
        mut self,
        done: &Receiver<Result<()>>,
        after_each: impl Fn(&Current),
    ) -> Result<()> {
        loop {
            match done.recv_timeout(self.args.status_interval) {
                Err(RecvTimeoutError::Timeout) => after_each(&self.refresh()),
                outcome => return outcome.map_err(Failure::new)?,
            }
        }
    }

    /// What cannot be read stays as it was. Once a status has expired, the library accepts nobody under it.
    fn refresh(&mut self) -> Arc<Current> {
        let (earlier, inputs) = (self.shared.current(), Inputs::without_stdin());
        let found = self.args.find_status(&inputs, &self.authority);
        let params = found.and_then(|found| Ok(earlier.params.with_status_of(&found)?));
        let params = params.unwrap_or_else(|failure| {
            failure.about("going on with the earlier status").warn_hourly();
            earlier.params.clone()
        });
        if let Err(failure) = self.reload(&inputs, &params) {
            failure.about("going on with the earlier keys and names").warn_hourly();
        }
        let current = Current::new(params, &self.loaded).map_or(earlier, Arc::new);
        *self.shared.0.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&current);
        current
    }

    fn reload(&mut self, inputs: &Inputs, params: &PublicParams) -> Result<()> {
        let modified = modified(&self.files);
        if modified != self.modified {
            let loaded = (self.load)(inputs)?;
            Current::new(params.clone(), &loaded)?;
            (self.loaded, self.modified) = (loaded, modified);
            terminal::note("read the changed keys and names");
        }
        Ok(())
    }
}

/// A pipe cannot be read again, and so never counts as changed.
fn modified(files: &[PathBuf]) -> Vec<Option<SystemTime>> {
    let time = |path: &PathBuf| {
        path.metadata().ok().filter(|it| it.is_file() || it.is_dir())?.modified().ok()
    };
    files.iter().map(time).collect()
}
