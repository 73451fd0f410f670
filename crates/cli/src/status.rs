//! The flags that say which status a command follows.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use byname::{
    Authority, Fingerprint, OsRandom, PublicParams, Recipient, Timestamp, status::Status,
};
use byname_client::{Folder, StatusSources, http::Http};
use byname_server::store::Store;

use crate::{
    authority::warn_if_weak,
    client::Terminal,
    failure::{About, Failure, Result},
    input::{Inputs, is_set, name_of},
    runtime,
    store::StoreArgs,
    trust::{Known, Trust},
    when,
};

#[derive(Default, clap::Args)]
pub struct StatusArgs {
    /// The authority's list of revoked and reissued names, from `byname status`; one for each authority
    /// [default: ask the authority's server; else authority.status beside authority.pub]
    #[arg(long = "status", value_name = "FILE")]
    statuses: Vec<PathBuf>,

    /// Use no network, and go on with the newest status at hand, even if it has expired or there is none
    #[arg(long)]
    pub offline: bool,
}

impl StatusArgs {
    /// age and git pass on no flags of the user's.
    pub fn from_environment() -> Self {
        Self { statuses: Vec::new(), offline: is_set("BYNAME_OFFLINE") }
    }

    pub fn load(&self, inputs: &Inputs) -> Result<Statuses> {
        let load = |path: &PathBuf| Ok((name_of(path), read(inputs, path)?));
        let given: Vec<_> = self.statuses.iter().map(load).collect::<Result<_>>()?;
        for (place, (name, status)) in given.iter().enumerate() {
            if given[..place].iter().any(|(_, other)| other.authority() == status.authority()) {
                return Err(Failure::usage("give only one --status for each authority").about(name));
            }
        }
        Ok(Statuses {
            given,
            offline: self.offline,
            always_asks: false,
            is_polling: false,
            followed: Mutex::default(),
        })
    }

    pub fn leaves_it_to_the_server(&self) -> bool {
        self.statuses.is_empty() && !self.offline
    }

    /// For a command that has one authority.
    pub fn follow(&self, inputs: &Inputs, known: &Known) -> Result<PublicParams> {
        self.load(inputs)?.follow_only(known)
    }
}

pub struct Statuses {
    /// Those of `--status`, with their files' names.
    given: Vec<(String, Status)>,
    offline: bool,
    always_asks: bool,
    is_polling: bool,
    followed: Mutex<HashMap<Fingerprint, Result<PublicParams>>>,
}

impl Statuses {
    /// The authority's parameters, with its status if one is due. Each status is looked for once.
    pub fn follow(&self, known: &Known) -> Result<PublicParams> {
        let mut followed = self.followed.lock().unwrap_or_else(PoisonError::into_inner);
        followed.entry(*known.params.fingerprint()).or_insert_with(|| self.find(known)).clone()
    }

    pub fn follow_only(&self, known: &Known) -> Result<PublicParams> {
        self.check_all_are_of(|it| it == known.params.fingerprint())?;
        self.follow(known)
    }

    /// A recipient string follows its authority's status too, if the user knows where that is.
    pub fn apply(&self, trust: &Trust, recipient: Recipient) -> Result<Recipient> {
        let Some((params, identity)) = recipient.identity() else { return Ok(recipient) };
        warn_if_weak(params);
        trust.list.check_recipient(params.fingerprint(), identity)?;
        let unknown = || Known { params: params.clone(), server: None, file: None };
        let params = self.follow(&trust.find(params.fingerprint())?.unwrap_or_else(unknown))?;
        Ok(recipient.with_params(&params)?)
    }

    /// For a command that is run because of a revocation, and must not miss the latest.
    pub fn always_asking(self) -> Self {
        Self { always_asks: true, ..self }
    }

    /// For a command that looks for the latest again and again.
    pub fn polling(self) -> Self {
        Self { is_polling: true, ..self.always_asking() }
    }

    /// For whoever has the secret of `known`, in its file. The store knows more than any status. `None`
    /// means that there is no store at hand.
    pub fn follow_store(
        &self,
        inputs: &Inputs,
        authority: &Authority,
        known: &Known,
        store: &StoreArgs,
    ) -> Result<Option<PublicParams>> {
        let Known { params, server, file: Some(file) } = known else { return Ok(None) };
        if self.offline || self.given_for(params).is_some() {
            return Ok(None);
        }
        let sign = async |store: &Store| sign(authority, store, "9999-12-31".parse()?).await;
        let status = store.with_store_if_any(inputs, file, params, sign).and_then(|status| {
            if status.is_none() && server.is_none() && beside(file).is_none() && Store::has_ever_revoked(file) {
                return Err(Failure::new("the server's store has revoked or reissued ids, and is not in the authority's folder")
                    .hint("name it with --config, --database or BYNAME_DATABASE_URL"));
            }
            Ok(status)
        });
        let status = status.map_err(|failure| {
            failure.hint("to go on without the store's revocations, add --offline")
        })?;
        let params = status.map(|status| params.with_status(&status)).transpose()?;
        let mut followed = self.followed.lock().unwrap_or_else(PoisonError::into_inner);
        followed.extend(params.clone().map(|params| (*params.fingerprint(), Ok(params))));
        Ok(params)
    }

    /// A status that is silently ignored would hide a revocation.
    pub fn check_all_are_of(&self, is_used: impl Fn(&Fingerprint) -> bool) -> Result<()> {
        let Some((name, status)) = self.given.iter().find(|(_, it)| !is_used(it.authority()))
        else {
            return Ok(());
        };
        Err(Failure::new(format!("the status is of another authority, {}", status.authority()))
            .about(name))
    }

    pub fn check_all_are_followed(&self) -> Result<()> {
        let followed = self.followed.lock().unwrap_or_else(PoisonError::into_inner);
        self.check_all_are_of(|it| followed.contains_key(it))
    }

    fn given_for(&self, params: &PublicParams) -> Option<&(String, Status)> {
        self.given.iter().find(|(_, it)| it.authority() == params.fingerprint())
    }

    fn find(&self, Known { params, server, file }: &Known) -> Result<PublicParams> {
        let given = self.given_for(params);
        let beside = file.as_deref().and_then(beside).filter(|_| given.is_none());
        let mut sources = StatusSources::default();
        sources.given = given.map(|(_, status)| status.clone());
        sources.server.clone_from(server);
        sources.beside =
            beside.as_deref().map(|path| read(&Inputs::default(), path)).transpose()?;
        (sources.offline, sources.always_asks) = (self.offline, self.always_asks);
        let found = runtime::block_on(async {
            Ok(byname_client::follow_status(
                &Http::default(),
                &Terminal { is_polling: self.is_polling, ..Terminal::default() },
                params,
                &sources,
            )
            .await?)
        });
        match (given, beside.filter(|_| server.is_none())) {
            (Some((name, _)), _) => found.about(name),
            (_, Some(path)) => found.about(path.display()),
            _ => found,
        }
    }
}

/// The parameters with the status that was saved last, for a warning. Nothing is fetched or shown.
pub fn last_seen(params: &PublicParams) -> Option<PublicParams> {
    let (host, mut sources) = (Folder::of_user().ok()?, StatusSources::default());
    sources.offline = true;
    runtime::block_on(async {
        Ok(byname_client::follow_status(&Http::default(), &host, params, &sources).await?)
    })
    .ok()
}

/// The status that lies beside an authority's file, if one does.
pub fn beside(file: &Path) -> Option<PathBuf> {
    Some(file.with_extension("status")).filter(|path| path.is_file())
}

fn read(inputs: &Inputs, path: &Path) -> Result<Status> {
    let mut bytes = inputs.open(path)?.read_all(Status::MAX_LEN, "a status")?;
    Status::from_bytes(std::mem::take(&mut *bytes)).about(name_of(path))
}

pub async fn sign(authority: &Authority, store: &Store, expires_at: Timestamp) -> Result<Status> {
    let (head, changes) = store.status(authority.public_params(), when::now()?, expires_at).await?;
    Ok(authority.sign_status(head, &changes, &mut OsRandom)?)
}
