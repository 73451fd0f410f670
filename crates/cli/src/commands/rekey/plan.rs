//! Which recipients a file gets.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, Ordering},
};

use byname::{
    Fingerprint, Identity, IdentityKey, Recipient,
    file::{Header, RecipientInfo},
};

use super::moves::{Fate, Moves, Name};
use crate::failure::{Failure, Result};

pub enum Addition {
    Name(Identity),
    String(Recipient),
}

pub struct Removal {
    pub pattern: Identity,
    /// Whether any file had such a recipient.
    pub has_matched: AtomicBool,
}

pub struct Planner<'a> {
    pub moves: Moves<'a>,
    pub additions: Vec<Addition>,
    /// Additions that get none of the file's locks.
    pub backups: Vec<Addition>,
    pub removals: Vec<Removal>,
    /// If given, only the files that name it are changed.
    pub only: Option<Identity>,
    pub may_drop: bool,
}

#[derive(Default)]
pub struct Plan {
    pub recipients: Vec<Recipient>,
    /// Each recipient that cannot be kept, and why.
    pub dropped: Vec<String>,
    names: HashSet<(Fingerprint, Identity)>,
}

/// The authority and the identity of each recipient that the file names.
pub fn named_in(header: &Header) -> impl Iterator<Item = Name<'_>> + Clone {
    header.recipients().iter().filter_map(|recipient| match recipient {
        RecipientInfo::Identity { authority, identity, .. } => Some((authority, identity)),
        _ => None,
    })
}

pub fn hidden_count(header: &Header) -> usize {
    header.recipients().iter().filter(|it| matches!(it, RecipientInfo::Hidden { .. })).count()
}

impl Planner<'_> {
    /// `None` means that the file needs no change. The keys in `hidden` open hidden stanzas.
    pub fn plan(&self, header: &Header, hidden: &[&IdentityKey]) -> Result<Option<Plan>> {
        let revealed = hidden.iter().map(|key| (key.public_params().fingerprint(), key.identity()));
        let old: Vec<_> = named_in(header).chain(revealed).collect();
        if self.only.as_ref().is_some_and(|only| !old.iter().any(|(_, name)| name.matches(only))) {
            return Ok(None);
        }
        let (mut plan, mut kept) = (Plan::default(), Vec::new());
        let mut must_change = false;
        for (place, &name) in old.iter().enumerate() {
            let fate =
                if self.removes(name.1) { Fate::Removed } else { self.moves.fate_of(name)? };
            must_change |= !matches!(fate, Fate::Stays(_) | Fate::Unknown);
            match fate {
                Fate::Stays(new) | Fate::Moves(new) => {
                    kept.extend(
                        new.identity().map(|(params, it)| (*params.fingerprint(), it.clone())),
                    );
                    plan.add(new.hidden(place >= old.len() - hidden.len()));
                }
                Fate::Removed => {}
                Fate::Lost(cause) => plan.dropped.push(format!("{} ({cause})", name.1.id())),
                Fate::Unknown => plan.dropped.push(format!(
                    "{} (its authority {} is not in the trust list)",
                    name.1.id(),
                    name.0
                )),
            }
        }

        // Any hidden name may be one that must move or go.
        let unrevealed = hidden_count(header).saturating_sub(hidden.len());
        plan.dropped.extend((0..unrevealed).map(|_| "a hidden identity".into()));
        must_change |= unrevealed > 0;
        let is_key = |it: &&RecipientInfo| {
            !matches!(it, RecipientInfo::Identity { .. } | RecipientInfo::Hidden { .. })
        };
        plan.dropped.extend(header.recipients().iter().filter(is_key).map(ToString::to_string));

        // A header does not show which age keys it has. If only an earlier run could have moved the file, that
        // run has dealt with them too.
        let was_moved = !old.is_empty()
            && old.iter().all(|(it, _)| self.moves.source(it).is_none())
            && !self.moves.sources.is_empty();
        must_change |= self.may_drop && !plan.dropped.is_empty() && !was_moved;
        let backups = self.backups.iter().map(|it| (it, true));
        for (addition, is_backup) in self.additions.iter().map(|it| (it, false)).chain(backups) {
            let Some(added) = self.added(addition, is_backup, &old, &kept)? else { continue };
            must_change |= !(was_moved && added.identity().is_none());
            let hides_all = hidden_count(header) > 0 && named_in(header).next().is_none();
            let is_hidden = hides_all || added.is_hidden();
            plan.add(added.hidden(is_hidden));
        }
        must_change.then(|| self.check(plan)).transpose()
    }

    fn removes(&self, name: &Identity) -> bool {
        let matching = self
            .removals
            .iter()
            .filter(|it| name.spellings().iter().any(|name| name.matches(&it.pattern)));
        matching.inspect(|it| it.has_matched.store(true, Ordering::Relaxed)).count() > 0
    }

    fn check(&self, plan: Plan) -> Result<Plan> {
        if !plan.dropped.is_empty() && !self.may_drop {
            return Err(Failure::new(format!("it would lose {}", plan.dropped.join("; ")))
                .hint("to drop the recipients that cannot be kept, add --drop-recipients; give age keys and hidden names again with --add"));
        }
        if plan.recipients.is_empty() {
            return Err(Failure::new("it would have no recipient").hint("give one with --add"));
        }
        Ok(Recipient::check_together(&plan.recipients).map(|()| plan)?)
    }

    /// `None` if the addition is among the `kept` names. It must not open the file sooner, longer or more
    /// often than the `old` recipients can.
    fn added(
        &self,
        addition: &Addition,
        is_backup: bool,
        old: &[Name<'_>],
        kept: &[(Fingerprint, Identity)],
    ) -> Result<Option<Recipient>> {
        let names = || old.iter().filter(|_| !is_backup).map(|(_, name)| *name);
        let after = names().filter_map(|name| self.moves.unlocks_at(name)).max();
        let (until, is_once) =
            (names().filter_map(Identity::until).min(), names().any(Identity::is_once));
        let (params, mut name, is_hidden) = match addition {
            Addition::Name(name) => (self.moves.authority_for_new(name, old)?, name.clone(), false),
            Addition::String(recipient) => match recipient.identity() {
                Some((params, name)) => (params.clone(), name.clone(), recipient.is_hidden()),
                None if after.or(until).is_some() || is_once => {
                    return Err(Failure::new(
                        "it has a time lock, an expiry or a one-time key, which an age key would bypass",
                    ).hint("to allow that, give the age key as --backup"));
                }
                None => return Ok(Some(recipient.clone())),
            },
        };
        let is_lock = |attribute: &str| ["after", "until", "once"].contains(&attribute);
        let is_same = |(authority, it): &(Fingerprint, Identity)| {
            let is_typed = |attribute: &str| name.attributes().any(|(own, _)| own == attribute);
            authority == params.fingerprint()
                && it.matches(&name)
                && it.attributes().all(|(it, _)| {
                    is_typed(&it)
                        || it == "epoch"
                        || it == "$generation"
                        || (is_lock(&it) && !is_backup)
                })
        };
        if kept.iter().any(is_same) {
            return Ok(None);
        }
        name = after.iter().try_fold(name, |name, &time| name.with_after(time))?;
        name = until.iter().try_fold(name, |name, &time| name.with_until(time))?;
        if is_once && !name.is_once() {
            name = name.with_once()?;
        }
        Ok(Some(Recipient::new(&params, &name)?.resolve(self.moves.now)?.hidden(is_hidden)))
    }
}

impl Plan {
    fn add(&mut self, recipient: Recipient) {
        let is_new = (recipient.identity())
            .is_none_or(|(params, name)| self.names.insert((*params.fingerprint(), name.clone())));
        self.recipients.extend(is_new.then_some(recipient));
    }
}
