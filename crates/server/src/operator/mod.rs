//! What operators do: invite, revoke and read the audit. The command line does it on a store, and the route
//! `/v1/admin` for someone on another machine, through the same code.

mod action;
mod invite;

use std::time::{Duration, SystemTime};

pub use action::{Action, IdState, Invite, OpenInvitation, Outcome, Unsent};
use byname::{Identity, PublicParams, Timestamp, split::Quorum, text::Printable};
use byname_client::{InvitationCode, ServerUrl, protocol::Time};

use crate::{
    Clock, Config, Error, Result,
    clock::SystemClock,
    mail::Mailer,
    policy::Ids,
    refusal::Code,
    store::{AuditFilter, Reissue, Store},
};

/// Someone who may act on a store.
pub struct Operator<'a> {
    pub(crate) store: &'a Store,
    /// The authority whose keys invitations get.
    pub params: &'a PublicParams,
    /// The `id`s that they may touch and see. Whoever has the store itself has no such limit.
    pub(crate) scope: Option<Vec<&'a Ids>>,
    pub(crate) mailer: Option<Mailer>,
    pub(crate) public_url: Option<ServerUrl>,
    pub(crate) clock: &'a dyn Clock,
}

#[derive(Clone, Copy)]
enum Change {
    /// Without a time, the `id` is restored.
    RevokedSince(Option<Timestamp>),
    Reissued(Reissue),
}

impl<'a> Operator<'a> {
    /// One who has the store itself. `mails` says whether the configuration's mail server is needed.
    pub fn local(
        store: &'a Store,
        params: &'a PublicParams,
        config: &Config,
        mails: bool,
    ) -> Result<Self> {
        let mailer = config.mail.as_ref().filter(|_| mails).map(Mailer::new).transpose()?;
        let public_url =
            config.public_urls.first().cloned().or_else(|| params.server()?.parse().ok());
        Ok(Self { store, params, scope: None, mailer, public_url, clock: &SystemClock })
    }

    /// Carries out an action. Of several `id`s none is touched unless all may be.
    pub async fn perform(&self, action: &Action) -> Result<Outcome> {
        let (store, now, mut outcome) = (self.store, self.clock.now()?, Outcome::default());
        match action {
            Action::Invite(invite) => return self.invite(invite).await,
            Action::ListInvitations {} => {
                let all = store.open_invitations(now).await?.into_iter();
                outcome.invitations =
                    all.filter(|it| self.covers(&it.identity.id())).map(Into::into).collect();
            }
            Action::Cancel { code } => {
                let code = InvitationCode::parse(code)
                    .map_err(|error| Error::refusing(Code::Malformed, error))?;
                let found = store.invitation(&code).await?;
                let found = found.ok_or_else(|| {
                    Error::refusing(Code::Forbidden, "this store has no such invitation")
                })?;
                self.check_covers(&found.identity.id())?;
                store.cancel(&found, "", now).await?;
                outcome.invitations.push(found.into());
            }
            Action::Revoke { ids, since } => {
                let since = past(*since, now)?.unwrap_or(now);
                outcome.ids = self.change(ids, Change::RevokedSince(Some(since))).await?;
                outcome.as_of = Some(Time(since));
            }
            Action::Restore { ids } => {
                outcome.ids = self.change(ids, Change::RevokedSince(None)).await?;
            }
            &Action::Reissue { ref ids, since, new_owner, restore } => {
                return self.reissue(ids, past(since, now)?, new_owner, restore).await;
            }
            Action::ListRevocations {} => {
                let all = store.revocations().await?.into_iter().filter(|(id, _)| self.covers(id));
                outcome.ids = all
                    .map(|(id, time)| IdState {
                        id,
                        revoked_at: Some(Time(time)),
                        ..IdState::default()
                    })
                    .collect();
            }
            Action::Audit { id, since, position } => {
                let id = id.as_ref().map(|id| self.covered(id)).transpose()?;
                let (filter, mut position) =
                    (AuditFilter { id, since: since.map(|it| it.0) }, *position);
                let Some(records) = store.audit(&filter, &mut position).await? else {
                    return Ok(outcome);
                };
                (outcome.records, outcome.position) = (records, Some(position));
                outcome.records.retain(|it| {
                    self.scope.is_none() || self.covers(&it.id().unwrap_or(it.requester.clone()))
                });
            }
        }
        Ok(outcome)
    }

    async fn reissue(
        &self,
        ids: &[String],
        since: Option<Timestamp>,
        new_owner: bool,
        restore: bool,
    ) -> Result<Outcome> {
        if Quorum::of(self.params)?.is_some() {
            return Err(Error::refusing(Code::Forbidden, "a split authority cannot reissue a key, because it has no status")
                .with_hint("revoke the id, and use an authority with a period (setup --period), whose keys expire"));
        }
        let since = since.unwrap_or(self.next_second()?);
        let reissue =
            Reissue { since, has_new_owner: new_owner, lifts_revocation: restore || new_owner };
        let ids = self.change(ids, Change::Reissued(reissue)).await?;
        // Nothing that the operator does next may count as earlier.
        let fraction = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        tokio::time::sleep(Duration::from_nanos((1_000_000_000 - fraction).into())).await;
        Ok(Outcome { ids, as_of: Some(Time(since)), ..Outcome::default() })
    }

    /// Times are whole seconds, so this is the first that is after all that has happened so far.
    fn next_second(&self) -> Result<Timestamp> {
        Ok(Timestamp::from_unix(self.clock.now()?.to_unix() + 1)?)
    }

    async fn change(&self, ids: &[String], change: Change) -> Result<Vec<IdState>> {
        let (ids, mut states) =
            (ids.iter().map(|id| self.covered(id)).collect::<Result<Vec<_>>>()?, Vec::new());
        for id in &ids {
            let changed = match change {
                Change::RevokedSince(since) => {
                    self.store.set_revoked(id, since, self.clock.now()?).await?
                }
                Change::Reissued(reissue) => {
                    self.store.reissue(id, reissue, self.next_second()?).await? > 0
                }
            };
            let known = self.store.knows(id).await?;
            let standing = self.store.standings([id.clone()].into()).await?.of(id);
            let is_worth_a_search = !known && ids.len() == 1;
            let nearest = if is_worth_a_search {
                self.store.nearest(id, |it| self.covers(it)).await?
            } else {
                None
            };
            let (generation, revoked_at) = (standing.generation, standing.revoked_at.map(Time));
            states.push(IdState {
                id: id.clone(),
                changed,
                generation,
                revoked_at,
                known,
                nearest,
            });
        }
        Ok(states)
    }

    fn covers(&self, id: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.iter().any(|ids| ids.contains(id)))
    }

    fn check_covers(&self, id: &str) -> Result<()> {
        let refuse = || {
            Error::refusing(
                Code::Forbidden,
                format_args!("no [[admin]] rule lets you act on {}", Printable(id)),
            )
        };
        self.covers(id).then_some(()).ok_or_else(refuse)
    }

    /// The canonical form of an `id` that is in scope.
    fn covered(&self, id: &str) -> Result<String> {
        let id = Identity::from_id(id)
            .map_err(|error| Error::refusing(Code::InvalidIdentity, error))?
            .id();
        self.check_covers(&id).map(|()| id)
    }
}

fn past(since: Option<Time>, now: Timestamp) -> Result<Option<Timestamp>> {
    match since.map(|it| it.0) {
        Some(time) if time > now => {
            Err(Error::refusing(Code::Malformed, format_args!("{time} is in the future")))
        }
        since => Ok(since),
    }
}
