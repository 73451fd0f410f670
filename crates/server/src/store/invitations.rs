//! Invitations. Only the digest of a code is kept.

use byname::{Identity, KeyUse, Timestamp};
use byname_client::InvitationCode;
use sqlx::{AnyConnection, Executor};

use super::{AuditRecord, Digest, Lock, Store, audit, seconds, timestamp};
use crate::{Error, Result, refusal::Code};

pub(crate) struct Invitation {
    pub(crate) digest: Digest,
    pub(crate) fingerprint: String,
    pub(crate) identity: Identity,
    pub(crate) key_use: KeyUse,
    pub(crate) expires_at: Timestamp,
    pub(crate) span: Option<u32>,
    /// Whose key it first got and when, if it was used.
    pub(crate) spent: Option<(Identity, Timestamp)>,
}

const SELECT: &str = "SELECT digest, fingerprint, invitations.identity, key_use, expires_at, span,
    COALESCE(spent.identity, ''), COALESCE(spent_at, 0) FROM invitations LEFT JOIN spent USING (digest)
    WHERE (batch = '' OR EXISTS (SELECT 1 FROM batches WHERE name = batch))";

type Selected = (String, String, String, String, i64, i64, String, i64);

impl Invitation {
    fn from_row(
        (digest, fingerprint, identity, key_use, expires_at, span, spent_on, spent_at): Selected,
    ) -> Result<Self> {
        Ok(Self {
            digest: Digest(digest),
            fingerprint,
            identity: identity.parse()?,
            key_use: key_use.parse()?,
            expires_at: timestamp(expires_at)?,
            span: span.try_into().ok().filter(|&it| it > 0),
            spent: if spent_on.is_empty() {
                None
            } else {
                Some((spent_on.parse()?, timestamp(spent_at)?))
            },
        })
    }

    /// The last second at which it gets a new key, unless it is used up.
    pub(crate) fn works_until(&self) -> Option<Timestamp> {
        match &self.spent {
            None => Some(self.expires_at),
            Some((_, time)) => timestamp(seconds(*time) + i64::from(self.span?)).ok(),
        }
    }
}

impl Store {
    /// Cancels an open invitation, or ends an enrolment.
    pub(crate) async fn cancel(
        &self,
        invitation: &Invitation,
        reason: &str,
        now: Timestamp,
    ) -> Result<()> {
        let Invitation { digest: Digest(digest), identity, .. } = invitation;
        // A digest is hexadecimal.
        let source = format!(
            "invitations WHERE digest = '{digest}' AND (span > 0 OR NOT EXISTS (SELECT 1 FROM spent WHERE digest = '{digest}'))"
        );
        let mut transaction = self.begin(Lock::Exclusive).await?;
        let like = AuditRecord { reason: reason.into(), ..self.record(now, "cancelled") };
        if audit::append_for_each(&mut transaction, &source, &like).await? == 0 {
            return Err(Error::refusing(
                Code::Spent,
                format_args!("this invitation was already used, by {identity}"),
            )
            .with_hint("to stop further keys, revoke the id"));
        }
        transaction.execute(&*format!("DELETE FROM {source}")).await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn invitation(&self, code: &InvitationCode) -> Result<Option<Invitation>> {
        let sql = format!("{SELECT} AND digest = $1");
        sqlx::query_as(&sql)
            .bind(digest_of(code).0)
            .fetch_optional(&self.pool)
            .await?
            .map(Invitation::from_row)
            .transpose()
    }

    /// Those that still get a key.
    pub(crate) async fn open_invitations(&self, now: Timestamp) -> Result<Vec<Invitation>> {
        let sql = format!(
            "{SELECT} AND ((spent_at IS NULL AND expires_at >= $1) OR (span > 0 AND spent_at + span >= $1))
            ORDER BY invitations.identity, expires_at"
        );
        let rows = sqlx::query_as(&sql).bind(seconds(now)).fetch_all(&self.pool).await?;
        rows.into_iter().map(Invitation::from_row).collect()
    }
}

/// Spent ones go too, because their request can be retried.
pub(super) async fn cancel_all_of(
    connection: &mut AnyConnection,
    id: &str,
    reissue: &AuditRecord,
) -> Result<()> {
    // `LIKE` only narrows the search, so its wildcards do no harm.
    let plain = Identity::from_id(id)?;
    let pattern = format!("%{}%", plain.as_str().trim_matches(['{', '}']).replace('\\', "_"));
    let query = sqlx::query_as("SELECT digest, identity FROM invitations WHERE identity LIKE $1");
    let found: Vec<(String, String)> = query.bind(pattern).fetch_all(&mut *connection).await?;
    for (digest, identity) in found {
        if Identity::parse(&identity)?.id() == id {
            // A digest is hexadecimal.
            let source = format!("invitations WHERE digest = '{digest}'");
            let like = AuditRecord {
                event: "cancelled".into(),
                reason: "the id was reissued".into(),
                ..reissue.clone()
            };
            audit::append_for_each(connection, &source, &like).await?;
            connection.execute(&*format!("DELETE FROM {source}")).await?;
        }
    }
    Ok(())
}

/// All that is stored of a code. A code is too long to guess, so a fast hash serves.
pub(super) fn digest_of(code: &InvitationCode) -> Digest {
    Digest::of("invitation", &[code.as_bytes()])
}
