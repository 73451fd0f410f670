//! Following the status of each recipient's authority.

use std::{cell::RefCell, collections::HashMap, env};

use byname::{Fingerprint, PublicParams, Recipient};
use byname_client::{
    Error, ErrorKind, Folder, Hint, Host, Notice, Result, Slot, StatusSources, TrustList,
    http::Http,
};
use zeroize::Zeroizing;

use crate::state;

/// age passes no flags to a plugin.
const OFFLINE_VARIABLE: &str = "BYNAME_OFFLINE";

pub struct Statuses {
    list: TrustList,
    followed: HashMap<Fingerprint, PublicParams>,
    host: Notes,
}

/// Storage, and the warnings that age is to show.
struct Notes(Option<Folder>, RefCell<Vec<String>>);

impl Host for Notes {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let Some(folder) = &self.0 else { return Ok(None) };
        folder.load(slot).await
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        let folder = self
            .0
            .as_ref()
            .ok_or_else(|| Error::new(ErrorKind::Storage, "there is no home folder"))?;
        folder.save(slot, bytes).await
    }

    fn notify(&self, notice: Notice<'_>) {
        if let Notice::Warning(warning) = notice {
            self.1.borrow_mut().push(format!("warning: {warning}"));
        }
    }
}

impl Statuses {
    pub fn new() -> Result<Self> {
        let host = Notes(state::folder().ok().map(Folder), RefCell::default());
        Ok(Self { list: state::trust_list()?, followed: HashMap::new(), host })
    }

    /// A recipient string names no server, so only the trust list or the user's own key can.
    pub fn apply(&mut self, recipient: Recipient) -> Result<Recipient> {
        let Some((params, identity)) = recipient.identity() else { return Ok(recipient) };
        let fingerprint = *params.fingerprint();
        self.list.check_recipient(&fingerprint, identity)?;
        if !self.followed.contains_key(&fingerprint) {
            self.followed.insert(fingerprint, self.follow(params)?);
        }
        Ok(recipient.with_params(&self.followed[&fingerprint])?)
    }

    pub fn into_notes(self) -> Vec<String> {
        self.host.1.into_inner()
    }

    fn follow(&self, params: &PublicParams) -> Result<PublicParams> {
        let mut sources = StatusSources::default();
        sources.server = self.list.server_of(params)?;
        sources.offline = env::var_os(OFFLINE_VARIABLE).is_some_and(|it| it == "1");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::new(ErrorKind::Unavailable, cause))?;
        let found = runtime.block_on(byname_client::follow_status(
            &Http::default(),
            &self.host,
            params,
            &sources,
        ));
        runtime.shutdown_background();
        found.map_err(|error| {
            let remedy = match (error.hint(), &sources.server) {
                (Some(Hint::GoOffline), None) => "name the authority's server with `byname trust add`, or ",
                (Some(Hint::GoOffline), _) => "",
                _ => return error,
            };
            Error::new(error.kind(), format_args!("{error}; {remedy}set {OFFLINE_VARIABLE}=1, which acts as --offline, to go on and miss later revocations"))
        })
    }
}
