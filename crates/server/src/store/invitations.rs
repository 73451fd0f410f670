//! Invitations. Only the digest of a code is kept.

use byname::{Identity, KeyUse, PublicParams, Timestamp};
use byname_client::InvitationCode;
use sea_query::Value;

use super::{AuditRecord, Digest, Store, audit, rows::insert, seconds, timestamp};
use crate::{Error, Result};

/// What some invitations have in common.
pub struct InvitationTerms<'a> {
    /// The authority whose keys they get.
    pub params: &'a PublicParams,
    /// The most that those keys can do.
    pub key_use: KeyUse,
    /// The last second at which one can be spent.
    pub expires_at: Timestamp,
}

pub(crate) struct Invitation {
    pub(crate) digest: Digest,
    pub(crate) fingerprint: String,
    pub(crate) identity: Identity,
    pub(crate) key_use: KeyUse,
    pub(crate) expires_at: Timestamp,
    /// Whose key it got, if it is spent.
    pub(crate) spent_on: Option<Identity>,
}

impl Store {
    /// Makes a code for each identity.
    pub async fn invite(
        &self,
        identities: &[Identity],
        terms: &InvitationTerms<'_>,
        now: Timestamp,
    ) -> Result<Vec<InvitationCode>> {
        let (fingerprint, key_use) = (terms.params.fingerprint().to_string(), terms.key_use.name());
        let mut codes = Vec::with_capacity(identities.len());
        // A long list must not lock the server out of its store for long.
        for identities in identities.chunks(1000) {
            let (mut rows, mut records) = (Vec::new(), Vec::new());
            for identity in identities.iter().map(Identity::as_str) {
                let code = InvitationCode::generate(&mut byname::OsRandom)?;
                let digest = digest_of(&code);
                let texts = [&digest.0, &fingerprint, identity, key_use].map(Value::from);
                rows.push([&texts[..], &[seconds(terms.expires_at).into()]].concat());
                records.push(AuditRecord {
                    identity: identity.into(),
                    key_use: key_use.into(),
                    fingerprint: fingerprint.clone(),
                    subject: digest.prefix().into(),
                    ..AuditRecord::new(now, "invited")
                });
                codes.push(code);
            }
            let mut transaction = self.begin(false).await?;
            let columns = ["digest", "fingerprint", "identity", "key_use", "expires_at"];
            insert(&mut transaction, "invitations", &columns, &rows).await?;
            audit::append(&mut transaction, &records).await?;
            transaction.commit().await?;
        }
        Ok(codes)
    }

    /// Cancels a code, and returns the invited identity. An unknown or spent code is an error.
    pub async fn cancel(&self, code: &InvitationCode, now: Timestamp) -> Result<Identity> {
        let invitation = self.invitation(code).await?;
        let Invitation { digest, fingerprint, identity, key_use, .. } =
            invitation.ok_or_else(|| Error::new("this store has no such invitation"))?;

        let mut transaction = self.begin(true).await?;
        let sql = "DELETE FROM invitations
            WHERE digest = $1 AND NOT EXISTS (SELECT 1 FROM spent WHERE digest = $1)";
        let deleted = sqlx::query(sql).bind(&*digest.0).execute(&mut *transaction).await?;
        if deleted.rows_affected() == 0 {
            return Err(Error::new(format_args!(
                "this invitation was already used, by {identity}"
            ))
            .with_hint("to stop further keys, revoke the id"));
        }
        let record = AuditRecord {
            identity: identity.as_str().into(),
            key_use: key_use.name().into(),
            fingerprint,
            subject: digest.prefix().into(),
            ..AuditRecord::new(now, "cancelled")
        };
        audit::append(&mut transaction, &[record]).await?;
        transaction.commit().await?;
        Ok(identity)
    }

    pub(crate) async fn invitation(&self, code: &InvitationCode) -> Result<Option<Invitation>> {
        let sql = "
            SELECT fingerprint, invitations.identity, key_use, expires_at, COALESCE(spent.identity, '')
            FROM invitations LEFT JOIN spent USING (digest) WHERE digest = $1";
        let digest = digest_of(code);
        let row: Option<(String, String, String, i64, String)> =
            sqlx::query_as(sql).bind(&*digest.0).fetch_optional(&self.pool).await?;
        let Some((fingerprint, identity, key_use, expires_at, spent_on)) = row else {
            return Ok(None);
        };
        Ok(Some(Invitation {
            digest,
            fingerprint,
            identity: identity.parse()?,
            key_use: key_use.parse()?,
            expires_at: timestamp(expires_at)?,
            spent_on: (!spent_on.is_empty()).then(|| spent_on.parse()).transpose()?,
        }))
    }
}

/// All that is stored of a code. A code is too long to guess, so a fast hash serves.
fn digest_of(code: &InvitationCode) -> Digest {
    Digest::of("invitation", &[code.as_bytes()])
}
