//! The checks that need the store: revocation, generations, and single use.

use std::time::Duration;

use byname::{Identity, KeyUse, Timestamp};
use sqlx::AnyConnection;

use super::{AuditRecord, Digest, Standing, Standings, Store, clones, seconds, timestamp};
use crate::{
    Error, Result,
    policy::AccessBasis,
    refusal::{Code, Refusal, require},
};

/// How long a one-time request can be retried, in case its reply was lost.
const RETRY_SECONDS: i64 = 24 * 3600;

/// Keeps a reply within 1 MiB under every scheme. An older generation can be asked for by name.
const MAX_EARLIER_KEYS: u16 = 32;

/// An authenticated request, which has been through every check but the store's.
pub struct PendingRequest {
    pub record: AuditRecord,
    /// The `id`s of whoever asks.
    pub requester_ids: Vec<String>,
    pub credential_age: CredentialAge,
    pub generations: Generations,
    pub transport_key: Digest,
    pub grant: Result<Grant, Refusal>,
    pub records_refusal: bool,
}

/// What an identity with no `$generation` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generations {
    /// Generation 0, as under a share, whose fellows know nothing of this store's generations.
    Ignored,
    /// Generation 0 alone: a renewal keeps its generation.
    Exact,
    /// All that the requester may have. The request named the identity, which is also that of generation 0.
    Named,
    /// All that the requester may have. The identity is the credential's.
    Implied,
}

/// What shows whether a credential is from before a reissue.
#[derive(Clone, Copy)]
pub enum CredentialAge {
    /// A token, with its `iat` if it has one.
    IssuedAt(Option<f64>),
    /// A key to renew.
    Generation(u16),
    /// An invitation, which a reissue deletes.
    Stored,
}

/// The keys to make.
#[derive(Clone)]
pub struct Decision {
    pub issuance: Issuance,
    pub identity: Identity,
    /// The generations whose decryption keys go with that of `identity`.
    pub others: Vec<u16>,
    pub current_generation: u16,
    pub enrolment: Option<Enrolment>,
    /// Why the renewed key seems to have two holders.
    pub sign_of_clone: Option<&'static str>,
}

/// An invitation's further keys, for the transport key of its first use. Each reply is encrypted to that key, so
/// nobody else gains by showing the code.
#[derive(Clone, Copy)]
pub struct Enrolment {
    pub end: Timestamp,
    is_new: bool,
}

#[derive(Clone)]
pub struct Grant {
    pub identity: Identity,
    pub key_use: KeyUse,
    pub basis: AccessBasis,
    /// The credential, if it can be used only once.
    pub spends: Option<SingleUse>,
    /// For a renewal, the identity whose decryption key must open the reply.
    pub reader: Option<Identity>,
    /// The seconds of an invitation's enrolment.
    pub enrols_for: Option<u32>,
}

#[derive(Clone)]
pub enum SingleUse {
    Invitation(Digest),
    Nonce(Digest),
    Once(Digest),
}

impl SingleUse {
    pub(super) fn once(fingerprint: &str, identity: &str) -> Self {
        Self::Once(Digest::of("once", &[fingerprint.as_bytes(), identity.as_bytes()]))
    }

    /// Gives whether it was unspent. `claim` stands for the one request that may be retried.
    pub(super) async fn spend(
        &self,
        connection: &mut AnyConnection,
        claim: &str,
        record: &AuditRecord,
    ) -> Result<bool> {
        let (kind, digest) = self.kind_and_digest();
        let query =
            sqlx::query("INSERT INTO spent VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING");
        let query = query.bind(digest).bind(kind).bind(claim).bind(&*record.identity);
        Ok(query.bind(seconds(record.time)).execute(connection).await?.rows_affected() == 1)
    }

    fn kind_and_digest(&self) -> (&'static str, &str) {
        match self {
            Self::Invitation(digest) => ("invitation", &digest.0),
            Self::Nonce(digest) => ("nonce", &digest.0),
            Self::Once(digest) => ("once", &digest.0),
        }
    }

    fn describe(&self) -> &'static str {
        match self {
            Self::Invitation(_) => "this invitation was already used",
            Self::Nonce(_) => "this renewal is a replay: its nonce was already used",
            Self::Once(_) => "this one-time key was already issued",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Issuance {
    Issued,
    Repeated,
    Recovered,
}

impl Issuance {
    pub fn name(self) -> &'static str {
        match self {
            Self::Issued => "issued",
            Self::Repeated => "repeated",
            Self::Recovered => "recovered",
        }
    }
}

impl Grant {
    /// A signing key opens no file, so it does not use up a one-time identity.
    fn is_once(&self) -> bool {
        self.identity.is_once() && self.key_use.decrypts()
    }

    /// `standing` is that of the key's `id`.
    fn decide(&self, standing: Standing, generations: Generations) -> Result<Decision, Refusal> {
        let (Self { identity, key_use, basis, .. }, id) = (self, self.identity.id());
        let Standing { revoked_at, generation: current, owned_since, .. } = standing;
        // A one-time key belongs to one file, and so to one generation.
        let is_exact =
            generations == Generations::Exact || identity.generation() > 0 || identity.is_once();
        let is_for_another = revoked_at.is_some() || *basis == AccessBasis::Recovery;
        let oldest = if is_for_another { 0 } else { owned_since };
        let generation = match generations {
            _ if is_exact => identity.generation(),
            // A client that knows no generations reads only the first key, and needs it for an old file.
            Generations::Named if !key_use.signs() && oldest == 0 => 0,
            _ => current,
        };

        require!(revoked_at.is_none() || *basis != AccessBasis::Owner, Revoked, "{id} is revoked");
        require!(generation <= current, Forbidden, "{id} has no generation {generation} yet");
        require!(
            generation == current || !key_use.signs(),
            Revoked,
            "generation {generation} of {id} has ended, so you can get only its decryption key"
        );
        require!(
            generation >= owned_since || *basis != AccessBasis::Owner,
            Forbidden,
            "generation {generation} of {id} belonged to someone else, so only a recovery gets its key"
        );
        let is_recovery = is_for_another || generation < owned_since;
        let all = oldest.max(current.saturating_sub(MAX_EARLIER_KEYS))..=current;
        let has_others = !is_exact && key_use.decrypts();
        Ok(Decision {
            issuance: if is_recovery { Issuance::Recovered } else { Issuance::Issued },
            identity: identity.with_generation(generation)?,
            others: all.filter(|&it| has_others && it != generation).collect(),
            current_generation: current,
            enrolment: None,
            sign_of_clone: None,
        })
    }
}

impl PendingRequest {
    pub(super) fn ids(&self) -> impl Iterator<Item = String> {
        self.requester_ids.iter().cloned().chain(self.grant.iter().map(|grant| grant.identity.id()))
    }

    /// Whether the request writes more than its audit record.
    pub(super) fn spends(&self) -> bool {
        self.grant.as_ref().is_ok_and(|it| it.spends.is_some() || it.is_once())
    }

    /// Nothing is spent unless the key is issued.
    pub(super) async fn decide(
        &self,
        connection: &mut AnyConnection,
        standings: &Standings,
    ) -> Result<Result<Decision, Refusal>> {
        let (grant, mut decision) = match self.check_standings(standings) {
            Ok(allowed) => allowed,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let AuditRecord { time, subject, fingerprint, key_use, .. } = &self.record;
        // An invitation gets every generation that its holder may have, so a retry may ask for another.
        let (identity, name) = (decision.identity.as_str(), decision.identity.with_generation(0)?);
        let fields = [subject, fingerprint, name.as_str(), key_use, &self.transport_key.0];
        let (claim, now) = (Digest::of("claim", &fields.map(str::as_bytes)).0, seconds(*time));

        // The invitation was read before this transaction began.
        if let Some(SingleUse::Invitation(digest)) = &grant.spends {
            let query = sqlx::query("SELECT 1 FROM invitations WHERE digest = $1").bind(&*digest.0);
            if query.fetch_optional(&mut *connection).await?.is_none() {
                return Ok(Err(Code::Unauthenticated.because("this invitation was cancelled")));
            }
        }
        let once = grant.is_once().then(|| SingleUse::once(fingerprint, identity));
        let mut fresh = Vec::new();
        for item in grant.spends.iter().chain(&once) {
            let span = grant.enrols_for.filter(|_| matches!(item, SingleUse::Invitation(_)));
            let claim = if span.is_some() { &self.transport_key.0 } else { &claim };
            // In schema 1, a one-time key was spent for all authorities at once.
            let for_all = matches!(item, SingleUse::Once(_))
                .then(|| Digest::of("once", &[identity.as_bytes()]).0);
            let query =
                sqlx::query_as("SELECT claim, spent_at FROM spent WHERE digest IN ($1, $2)");
            let query = query.bind(item.kind_and_digest().1).bind(for_all.unwrap_or_default());
            let spent: Option<(String, i64)> = query.fetch_optional(&mut *connection).await?;
            if let Some(span) = span {
                let end = timestamp(spent.as_ref().map_or(now, |it| it.1) + i64::from(span))?;
                decision.enrolment = Some(Enrolment { end, is_new: spent.is_none() });
            }
            let Some((first, spent_at)) = spent else {
                fresh.push((item, claim));
                continue;
            };
            if span.is_some() {
                if first == *claim {
                    continue;
                }
                let message = format!(
                    "this invitation belongs to the device that first used it, at {}; use it there, or ask for a new one",
                    timestamp(spent_at)?
                );
                return Ok(Err(Code::Spent.because(message)));
            }
            let may_retry = !matches!(item, SingleUse::Nonce(_));
            if !(may_retry && first == *claim && now - spent_at <= RETRY_SECONDS) {
                let message = format!("{} at {}", item.describe(), timestamp(spent_at)?);
                return Ok(Err(Code::Spent.because(message)));
            }
            if decision.issuance == Issuance::Issued {
                decision.issuance = Issuance::Repeated;
            }
        }

        for (item, claim) in fresh {
            // The primary key is the last guard, should a writer ever lack the lock.
            if !item.spend(connection, claim, &self.record).await? {
                return Err(Error::new("two requests spent one credential at the same time"));
            }
        }
        if let Some(SingleUse::Nonce(_)) = grant.spends {
            let signer = subject.parse()?;
            decision.sign_of_clone =
                clones::note_renewal(connection, &signer, &self.transport_key, &self.record)
                    .await?;
        }
        Ok(Ok(decision))
    }

    pub(super) fn records_of(
        &self,
        outcome: &Result<Decision, Refusal>,
    ) -> impl Iterator<Item = AuditRecord> {
        let cloned =
            outcome.as_ref().ok().and_then(|it| it.sign_of_clone).map(|sign| AuditRecord {
                event: "cloned".into(),
                identity: self.record.subject.clone(),
                reason: sign.into(),
                ..self.record.clone()
            });
        self.record_of(outcome).into_iter().chain(cloned)
    }

    fn record_of(&self, outcome: &Result<Decision, Refusal>) -> Option<AuditRecord> {
        match outcome {
            Ok(Decision { issuance, identity, others, enrolment, .. }) => Some(AuditRecord {
                credential: match enrolment {
                    Some(Enrolment { is_new: false, .. }) => "enrolment".into(),
                    _ => self.record.credential.clone(),
                },
                event: issuance.name().into(),
                identity: identity.as_str().into(),
                reason: match others[..] {
                    [] => String::new(),
                    _ => format!("with the decryption keys of the generations {others:?}"),
                },
                ..self.record.clone()
            }),
            Err(refusal) => self.records_refusal.then(|| AuditRecord {
                event: "refused".into(),
                error: refusal.code.name().into(),
                reason: refusal.message.clone(),
                ..self.record.clone()
            }),
        }
    }

    fn check_standings(&self, standings: &Standings) -> Result<(&Grant, Decision), Refusal> {
        // The policy comes first, or anyone could claim an address to learn whether it is revoked.
        let grant = self.grant.as_ref().map_err(Clone::clone)?;
        let standing_of = |id: &str| match (standings.of(id), self.generations) {
            (standing, Generations::Ignored) => {
                Standing { generation: 0, owned_since: 0, ..standing }
            }
            (standing, _) => standing,
        };
        for id in &self.requester_ids {
            self.credential_age.check(id, standing_of(id))?;
        }
        Ok((grant, grant.decide(standing_of(&grant.identity.id()), self.generations)?))
    }
}

impl CredentialAge {
    /// `id` is one of the holder's.
    pub fn check(self, id: &str, standing: Standing) -> Result<(), Refusal> {
        require!(standing.revoked_at.is_none(), Revoked, "{id} is revoked");
        match (self, standing.reissued_at) {
            (Self::IssuedAt(issued_at), Some(time)) => require!(
                issued_at.is_some_and(|it| it >= Duration::from_secs(time.to_unix()).as_secs_f64()),
                Unauthenticated,
                "{id} was reissued at {time}, and this token is not newer; log in again"
            ),
            (Self::Generation(generation), _) => require!(
                generation >= standing.generation,
                Revoked,
                "{id} was reissued, so this key renews nothing; get the new key with a login or an invitation"
            ),
            _ => {}
        }
        Ok(())
    }
}

impl Store {
    /// A nonce lasts minutes. The rest of a day allows for instances whose clocks differ.
    pub(crate) async fn forget_old_nonces(&self, now: Timestamp) -> Result<()> {
        let query = sqlx::query("DELETE FROM spent WHERE kind = 'nonce' AND spent_at < $1");
        query.bind(seconds(now) - RETRY_SECONDS).execute(&self.pool).await?;
        Ok(())
    }
}
