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

/// What was read from some files, and is read again when one of them has changed.
pub struct Watched<'a, T> {
    pub value: T,
    files: Vec<PathBuf>,
    modified: Vec<Option<SystemTime>>,
    load: &'a dyn Fn(&Inputs) -> Result<T>,
}

impl<'a, T> Watched<'a, T> {
    pub fn new(
        inputs: &Inputs,
        files: Vec<PathBuf>,
        load: &'a dyn Fn(&Inputs) -> Result<T>,
    ) -> Result<Self> {
        Ok(Self { modified: modified(&files), value: load(inputs)?, files, load })
    }

    fn refresh(&mut self, what: &str, check: impl Fn(&T) -> Result<()>) {
        let modified = modified(&self.files);
        if modified == self.modified {
            return;
        }
        match (self.load)(&Inputs::reading_again()).and_then(|value| check(&value).map(|()| value))
        {
            Ok(value) => {
                (self.value, self.modified) = (value, modified);
                terminal::note(format_args!("read the changed {what}"));
            }
            Err(failure) => {
                failure.about(format_args!("going on with the earlier {what}")).warn_hourly();
            }
        }
    }
}

/// The authority and the keys with their status.
pub struct Current {
    pub params: PublicParams,
    pub keys: Vec<IdentityKey>,
    pub listed: Arc<Listed>,
}

impl Current {
    fn new(params: PublicParams, keys: &[IdentityKey], listed: &Arc<Listed>) -> Result<Self> {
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
    keys: Watched<'a, Vec<IdentityKey>>,
    listed: Watched<'a, Arc<Listed>>,
    pub shared: Shared,
}

impl FollowArgs {
    pub fn start<'a>(
        &'a self,
        inputs: &Inputs,
        authority: Known,
        keys: Watched<'a, Vec<IdentityKey>>,
        listed: Watched<'a, Arc<Listed>>,
    ) -> Result<Follower<'a>> {
        let current =
            Current::new(self.find_status(inputs, &authority)?, &keys.value, &listed.value)?;
        if current.params.status().is_none() && !self.status.offline {
            terminal::note(
                "no status is known, so no revocation is seen; give one with --status, or beside the file of -a",
            );
        }
        let shared = Shared(Arc::new(Arc::new(current).into()));
        Ok(Follower { args: self, authority, keys, listed, shared })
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
        let (earlier, inputs) = (self.shared.current(), Inputs::reading_again());
        let found = self.args.find_status(&inputs, &self.authority);
        let params = found.and_then(|found| Ok(earlier.params.with_status_of(&found)?));
        let params = params.unwrap_or_else(|failure| {
            failure.about("going on with the earlier status").warn_hourly();
            earlier.params.clone()
        });
        self.keys
            .refresh("keys", |keys| Current::new(params.clone(), keys, &earlier.listed).map(drop));
        self.listed.refresh("list", |_| Ok(()));
        let current =
            Current::new(params, &self.keys.value, &self.listed.value).map_or(earlier, Arc::new);
        *self.shared.0.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&current);
        current
    }
}

/// A pipe cannot be read again, and so never counts as changed.
fn modified(files: &[PathBuf]) -> Vec<Option<SystemTime>> {
    let time = |path: &PathBuf| {
        path.metadata().ok().filter(|it| it.is_file() || it.is_dir())?.modified().ok()
    };
    files.iter().map(time).collect()
}
