//! The checks that need the store: revocation, and single use.

use std::collections::HashSet;

use byname::{Identity, KeyUse, Timestamp};
use sqlx::AnyConnection;

use super::{AuditRecord, Digest, Store, seconds, timestamp};
use crate::{
    Error, Result,
    policy::AccessBasis,
    refusal::{Code, Refusal, require},
};

/// How long a one-time request can be retried, in case its reply was lost.
const RETRY_SECONDS: i64 = 24 * 3600;

/// An authenticated request, which has been through every check but the store's.
pub struct PendingRequest {
    pub record: AuditRecord,
    /// The `id`s of whoever asks.
    pub requester_ids: Vec<String>,
    pub transport_key: Digest,
    pub grant: Result<Grant, Refusal>,
    pub records_refusal: bool,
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
        revoked: &HashSet<String>,
    ) -> Result<Result<Issuance, Refusal>> {
        let (grant, mut issuance) = match self.check_revocation(revoked) {
            Ok(allowed) => allowed,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let AuditRecord { time, subject, fingerprint, identity, key_use, .. } = &self.record;
        let fields = [subject, fingerprint, identity, key_use, &self.transport_key.0];
        let (claim, now) = (Digest::of("claim", &fields.map(String::as_bytes)).0, seconds(*time));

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
            // In schema 1, a one-time key was spent for all authorities at once.
            let for_all = matches!(item, SingleUse::Once(_))
                .then(|| Digest::of("once", &[identity.as_bytes()]).0);
            let query =
                sqlx::query_as("SELECT claim, spent_at FROM spent WHERE digest IN ($1, $2)");
            let query = query.bind(item.kind_and_digest().1).bind(for_all.unwrap_or_default());
            let Some::<(String, i64)>((first, spent_at)) =
                query.fetch_optional(&mut *connection).await?
            else {
                fresh.push(item);
                continue;
            };
            let may_retry = !matches!(item, SingleUse::Nonce(_));
            if !(may_retry && first == claim && now - spent_at <= RETRY_SECONDS) {
                let message = format!("{} at {}", item.describe(), timestamp(spent_at)?);
                return Ok(Err(Code::Spent.because(message)));
            }
            if issuance == Issuance::Issued {
                issuance = Issuance::Repeated;
            }
        }

        for item in fresh {
            // The primary key is the last guard, should a writer ever lack the lock.
            if !item.spend(connection, &claim, &self.record).await? {
                return Err(Error::new("two requests spent one credential at the same time"));
            }
        }
        Ok(Ok(issuance))
    }

    pub(super) fn record_of(&self, outcome: &Result<Issuance, Refusal>) -> Option<AuditRecord> {
        match outcome {
            Ok(issuance) => {
                Some(AuditRecord { event: issuance.name().into(), ..self.record.clone() })
            }
            Err(refusal) => self.records_refusal.then(|| AuditRecord {
                event: "refused".into(),
                error: refusal.code.name().into(),
                reason: refusal.message.clone(),
                ..self.record.clone()
            }),
        }
    }

    fn check_revocation(&self, revoked: &HashSet<String>) -> Result<(&Grant, Issuance), Refusal> {
        // The policy comes first, or anyone could claim an address to learn whether it is revoked.
        let grant = self.grant.as_ref().map_err(Clone::clone)?;
        for id in &self.requester_ids {
            require!(!revoked.contains(id), Revoked, "{id} is revoked");
        }
        let id = grant.identity.id();
        let is_revoked = revoked.contains(&id);
        require!(!is_revoked || grant.basis != AccessBasis::Owner, Revoked, "{id} is revoked");
        let is_recovery = is_revoked || grant.basis == AccessBasis::Recovery;
        Ok((grant, if is_recovery { Issuance::Recovered } else { Issuance::Issued }))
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
