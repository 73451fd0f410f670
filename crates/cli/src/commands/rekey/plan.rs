//! Which recipients a file gets.

use std::collections::HashSet;

use byname::{
    Epoch, Fingerprint, Identity, IdentityKey, PublicParams, Recipient, Timestamp,
    file::{Header, RecipientInfo},
};

use byname_client::TrustedAuthority;

use crate::{
    failure::{Failure, Result},
    status::Statuses,
    trust::{Known, Trust},
};

pub enum Addition {
    Name(Identity),
    String(Recipient),
}

pub struct Planner<'a> {
    pub trust: &'a Trust,
    pub statuses: &'a Statuses,
    /// The authorities whose names move to that of `-a`.
    pub sources: Vec<Known>,
    pub additions: Vec<Addition>,
    pub removals: Vec<Identity>,
    pub may_drop: bool,
    pub now: Timestamp,
}

#[derive(Default)]
pub struct Plan {
    pub recipients: Vec<Recipient>,
    /// Each recipient that cannot be kept, and why.
    pub dropped: Vec<String>,
    names: HashSet<(Fingerprint, Identity)>,
}

/// The authority and the identity of each recipient that the file names.
pub fn named_in(header: &Header) -> impl Iterator<Item = (&Fingerprint, &Identity)> + Clone {
    header.recipients().iter().filter_map(|recipient| match recipient {
        RecipientInfo::Identity { authority, identity, .. } => Some((authority, identity)),
        _ => None,
    })
}

impl Planner<'_> {
    /// `None` means that the file needs no change. The keys in `hidden` open hidden stanzas.
    pub fn plan(&self, header: &Header, hidden: &[&IdentityKey]) -> Result<Option<Plan>> {
        let hidden_names =
            hidden.iter().map(|key| ((key.public_params().fingerprint(), key.identity()), true));
        let old: Vec<_> = named_in(header).map(|name| (name, false)).chain(hidden_names).collect();
        let (mut plan, mut has_changed) = (Plan::default(), false);
        for &((authority, name), is_hidden) in &old {
            if self.removals.iter().any(|pattern| name.matches(pattern)) {
                has_changed = true;
                continue;
            }
            let Some(target) = self.target(authority, name)? else {
                plan.dropped
                    .push(format!("{name}, whose authority {authority} is not in the trust list"));
                continue;
            };
            match self.moved(authority, name, &self.statuses.follow(&target)?) {
                Ok(new) => {
                    has_changed |= new.identity().map(|(params, it)| (params.fingerprint(), it))
                        != Some((authority, name));
                    plan.add(new.hidden(is_hidden));
                }
                Err(cause) => {
                    has_changed = true;
                    plan.dropped.push(format!("{name} ({cause})"));
                }
            }
        }
        let unnamed =
            header.recipients().iter().filter(|it| !matches!(it, RecipientInfo::Identity { .. }));
        let (unknown, others): (Vec<_>, Vec<_>) =
            unnamed.partition(|it| matches!(it, RecipientInfo::Hidden { .. }));
        let unknown = &unknown[hidden.len().min(unknown.len())..];
        plan.dropped.extend(unknown.iter().chain(&others).map(ToString::to_string));
        // Nothing shows that a hidden name is already where it should be.
        has_changed |= !unknown.is_empty()
            && hidden.is_empty()
            && (old.is_empty() || !self.removals.is_empty());

        let has_moved = !has_changed && self.has_left_its_source(header);
        for addition in &self.additions {
            let added =
                self.added(addition, &old.iter().map(|(name, _)| *name).collect::<Vec<_>>())?;
            // An earlier run has added what the header cannot show.
            let is_unseen = added.is_hidden();
            has_changed |= plan.add(added) && !(is_unseen && has_moved);
        }
        has_changed.then(|| self.check(plan)).transpose()
    }

    fn check(&self, plan: Plan) -> Result<Plan> {
        if !plan.dropped.is_empty() && !self.may_drop {
            return Err(Failure::new(format!("it would lose {}", plan.dropped.join("; ")))
                .hint("to drop a recipient that cannot be kept, add --drop-recipients; to give it again, --add"));
        }
        if plan.recipients.is_empty() {
            return Err(Failure::new("it would have no recipient").hint("give one with --add"));
        }
        Ok(Recipient::check_together(&plan.recipients).map(|()| plan)?)
    }

    fn source(&self, authority: &Fingerprint) -> Option<&Known> {
        self.sources.iter().find(|it| it.params.fingerprint() == authority)
    }

    fn has_left_its_source(&self, header: &Header) -> bool {
        let mut named = named_in(header).peekable();
        named.peek().is_some() && named.all(|(authority, _)| self.source(authority).is_none())
    }

    /// Where a name of this authority goes, if the user has that authority's parameters.
    fn target(&self, authority: &Fingerprint, name: &Identity) -> Result<Option<Known>> {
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
        match list
            .holder(&scope)
            .filter(|_| scopes.any(|(it, until)| *it == scope && until.is_some()))
        {
            Some(successor) => self.trust.load(successor).map(Some),
            None => Ok(self.trust.find(authority)?.or(source.cloned())),
        }
    }

    /// The same name under `target`. It is an error if nobody should get, or could get, its key.
    fn moved(
        &self,
        authority: &Fingerprint,
        name: &Identity,
        target: &PublicParams,
    ) -> Result<Recipient> {
        let (standing, stays) = (target.standing(name), authority == target.fingerprint());
        if name.generation() < standing.owned_since() {
            return Err(Failure::new("the id has passed to someone else"));
        }
        // A file can be newer than the status. Under another authority, only the status knows.
        let floor = if stays || target.status().is_none() { name.generation() } else { 0 };
        let mut name = name.with_generation(standing.generation().max(floor))?;

        let old_period = self.source(authority).map(|it| it.params.period());
        let is_outdated = |epoch: &Epoch| {
            Some(epoch.period()) != target.period()
                && (target.period().is_some() || old_period != Some(None))
        };
        if let Some(epoch) = name.epoch().filter(|it| !stays && is_outdated(it)) {
            name = name.without_attribute("epoch")?;
            // An epoch that has not begun is a time lock.
            if let Some(start) =
                Some(epoch.first_second()).filter(|&it| it > self.now && Some(it) > name.after())
            {
                name = name.without_attribute("after")?.with_after(start)?;
            }
        }
        self.recipient(target, &name)
    }

    fn recipient(&self, params: &PublicParams, name: &Identity) -> Result<Recipient> {
        Ok(Recipient::new(params, name)?.resolve(self.now)?)
    }

    /// An addition must not open the file sooner, longer or more often than its `present` recipients can.
    fn added(
        &self,
        addition: &Addition,
        present: &[(&Fingerprint, &Identity)],
    ) -> Result<Recipient> {
        let names = || present.iter().map(|(_, name)| *name);
        let starts = |name: &Identity| {
            name.after().max(name.epoch().map(Epoch::first_second).filter(|&it| it > self.now))
        };
        let (after, until) =
            (names().filter_map(starts).max(), names().filter_map(Identity::until).min());
        let is_once = names().any(Identity::is_once);
        let (params, mut name, is_hidden) = match addition {
            Addition::Name(name) => {
                (self.statuses.follow(&self.authority_for(name, present)?)?, name.clone(), false)
            }
            Addition::String(recipient) => match recipient.identity() {
                Some((params, name)) => (params.clone(), name.clone(), recipient.is_hidden()),
                None if after.or(until).is_some() || is_once => {
                    return Err(Failure::new(
                        "it has a time lock, an expiry or a one-time key, which an age key would bypass",
                    ));
                }
                None => return Ok(recipient.clone()),
            },
        };
        let is_there = |(authority, it): &&(&Fingerprint, &Identity)| {
            it.matches(&name)
                && !self.removals.iter().any(|pattern| it.matches(pattern))
                && self.target(authority, it).is_ok_and(|to| {
                    to.is_some_and(|to| to.params.fingerprint() == params.fingerprint())
                })
        };
        if let Some(Ok(kept)) =
            present.iter().find(is_there).map(|(authority, it)| self.moved(authority, it, &params))
        {
            return Ok(kept);
        }
        name = after.iter().try_fold(name, |name, &time| name.with_after(time))?;
        name = until.iter().try_fold(name, |name, &time| name.with_until(time))?;
        if is_once && !name.is_once() {
            name = name.with_once()?;
        }
        Ok(self.recipient(&params, &name)?.hidden(is_hidden))
    }

    /// A name that neither `-a` nor the trust list places joins the authority that opens the file.
    fn authority_for(
        &self,
        name: &Identity,
        present: &[(&Fingerprint, &Identity)],
    ) -> Result<Known> {
        let Trust { list, chosen, .. } = self.trust;
        let is_placed = !chosen.is_empty() || list.holder(&list.scope_of(name)).is_some();
        match present.iter().find_map(|(authority, _)| self.source(authority)) {
            Some(source) if !is_placed => Ok(source.clone()),
            _ => self.trust.for_recipient(name),
        }
    }
}

impl Plan {
    /// Gives whether the recipient is new.
    fn add(&mut self, recipient: Recipient) -> bool {
        let is_new = (recipient.identity())
            .is_none_or(|(params, name)| self.names.insert((*params.fingerprint(), name.clone())));
        self.recipients.extend(is_new.then_some(recipient));
        is_new
    }
}
