//! What becomes of one name: its authority, its generation and its epoch.

use byname::{Epoch, Fingerprint, Identity, PublicParams, Recipient, Timestamp, status::Standing};
use byname_client::TrustedAuthority;

use crate::{
    failure::{Failure, Result},
    status::Statuses,
    trust::{Known, Trust},
};

/// A recipient's authority and identity.
pub type Name<'a> = (&'a Fingerprint, &'a Identity);

pub enum Fate {
    Stays(Recipient),
    Moves(Recipient),
    Removed,
    /// Nobody should get, or could get, its key.
    Lost(String),
    /// The user does not have its authority's parameters.
    Unknown,
}

pub struct Moves<'a> {
    pub trust: &'a Trust,
    pub statuses: &'a Statuses,
    /// The authorities that open the files. Their names move to that of `-a`.
    pub sources: Vec<Known>,
    /// The authority of `-m`, with the status of its store.
    pub stored: Option<PublicParams>,
    pub now: Timestamp,
}

impl Moves<'_> {
    pub fn source(&self, authority: &Fingerprint) -> Option<&Known> {
        self.sources.iter().find(|it| it.params.fingerprint() == authority)
    }

    /// Whether the name is under a source, or where a source's name would go.
    pub fn concerns(&self, (authority, name): Name<'_>) -> bool {
        let leads_here = |source: &Known| {
            let target = self.target((source.params.fingerprint(), name));
            target.is_ok_and(|it| it.is_some_and(|it| it.params.fingerprint() == authority))
        };
        self.source(authority).is_some() || self.sources.iter().any(leads_here)
    }

    pub fn fate_of(&self, old @ (authority, name): Name<'_>) -> Result<Fate> {
        let Some(target) = self.target(old)? else { return Ok(Fate::Unknown) };
        let target = self.statuses.follow(&target)?;
        if target.status().is_some_and(|status| status.head().is_retired) {
            return Err(Failure::new(format!("the authority {} is retired", target.fingerprint()))
                .hint("give the authority to move to with -a, or add it with `byname trust add`"));
        }
        // A new authority may have no status yet, or one that knows nothing of the old authority's ids.
        let source = match (&self.stored, self.source(authority)) {
            (Some(stored), Some(_)) => Some(stored.clone()),
            (None, Some(source)) if target.status().is_none() => {
                Some(self.statuses.follow(source)?)
            }
            _ => None,
        };
        let mut standings = source.iter().chain([&target]).map(|params| params.standing(name));
        if let Some(cause) = standings.find_map(|it| obstacle(it, name)) {
            return Ok(Fate::Lost(cause));
        }
        if let Some(until) = name.until().filter(|&until| until < self.now) {
            return Ok(Fate::Lost(format!("its key could be fetched only until {until}")));
        }

        let stays = authority == target.fingerprint();
        // A file can be newer than the status. Under another authority, only the status knows.
        let floor = if stays || target.status().is_none() { name.generation() } else { 0 };
        let mut new = name.with_generation(target.standing(name).generation().max(floor))?;
        if !stays {
            new = self.without_foreign_epoch(new, authority, &target)?;
        }
        let recipient = Recipient::new(&target, &new)?.resolve(self.now)?;
        Ok(if stays && new == *name { Fate::Stays(recipient) } else { Fate::Moves(recipient) })
    }

    /// An epoch that has not begun is a time lock too.
    pub fn unlocks_at(&self, name: &Identity) -> Option<Timestamp> {
        name.after().max(name.epoch().map(Epoch::first_second).filter(|&it| it > self.now))
    }

    /// A name that neither `-a` nor the trust list places joins the authority that opens the file.
    pub fn authority_for_new(&self, name: &Identity, present: &[Name<'_>]) -> Result<PublicParams> {
        let Trust { list, chosen, .. } = self.trust;
        let is_placed = !chosen.is_empty() || list.holder(&list.scope_of(name)).is_some();
        match present.iter().find_map(|(authority, _)| self.source(authority)) {
            Some(source) if !is_placed => self.statuses.follow(source),
            _ => self.statuses.follow(&self.trust.for_recipient(name)?),
        }
    }

    fn target(&self, (authority, name): Name<'_>) -> Result<Option<Known>> {
        let (list, source) = (&self.trust.list, self.source(authority));
        if source.is_some() && !self.trust.chosen.is_empty() {
            return self.trust.for_name(Some(name)).map_err(|failure| {
                failure.hint(
                    "if the authority was replaced, first add the new one with `byname trust add`",
                )
            });
        }
        let scope = list.scope_of(name);
        let mut scopes = list.find(authority).into_iter().flat_map(TrustedAuthority::scopes);
        let is_replaced = scopes.any(|(it, until)| *it == scope && until.is_some());
        match list.holder(&scope).filter(|_| is_replaced) {
            Some(successor) => self.trust.load(successor).map(Some),
            None => Ok(source.cloned().or(self.trust.find(authority)?)),
        }
    }

    /// Takes off an epoch that the old authority's period added, or that the new one's does not allow.
    fn without_foreign_epoch(
        &self,
        name: Identity,
        old: &Fingerprint,
        target: &PublicParams,
    ) -> Result<Identity> {
        let was_typed = self.source(old).is_some_and(|it| it.params.period().is_none());
        let fits = |epoch: Epoch| target.period().map_or(was_typed, |it| it == epoch.period());
        if name.epoch().is_none_or(fits) {
            return Ok(name);
        }
        let bare = name.without_attribute("epoch")?.without_attribute("after")?;
        Ok(self.unlocks_at(&name).iter().try_fold(bare, |bare, &time| bare.with_after(time))?)
    }
}

fn obstacle(standing: Standing<'_>, name: &Identity) -> Option<String> {
    match standing.revoked_at() {
        Some(since) => Some(format!("revoked as of {since}")),
        None => (name.generation() < standing.owned_since())
            .then(|| "the id has passed to someone else".into()),
    }
}
