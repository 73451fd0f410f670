//! Invitations. Only the digest of a code is kept.

use byname::{Identity, KeyUse, PublicParams, Timestamp};
use byname_client::InvitationCode;
use sea_query::Value;
use sqlx::{Any, AnyConnection, Connection, Executor, Transaction};

use super::{
    AuditRecord, Digest, Location, Lock, Store, audit,
    rows::{ROWS_PER_STATEMENT, insert},
    seconds, timestamp,
};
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

/// Codes that do not work yet. If this is dropped, they never will.
pub struct NewInvitations {
    /// One for each identity, in the same order.
    pub codes: Vec<InvitationCode>,
    store: Store,
    /// It holds the temporary table `new_invitations`, which ends with the connection.
    connection: AnyConnection,
    now: Timestamp,
}

impl NewInvitations {
    /// Makes all the codes work, or none. `deliver` is the last step before they do, so that no code
    /// works unless someone has it.
    pub async fn activate<E: From<Error>>(
        mut self,
        deliver: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let transaction = self.insert().await?;
        deliver()?;
        Ok(transaction.commit().await.map_err(Error::from)?)
    }

    async fn insert(&mut self) -> Result<Transaction<'_, Any>> {
        let mut transaction = self.connection.begin_with(self.store.begin_statement()).await?;
        self.store.take(Lock::Exclusive, &mut transaction).await?;
        self.store.check_current(&mut transaction).await?;
        if matches!(self.store.location, Location::Postgres(_)) {
            transaction.execute("SET LOCAL statement_timeout = 0").await?;
        }
        transaction
            .execute("INSERT INTO invitations SELECT * FROM new_invitations ORDER BY digest")
            .await?;
        audit::append_for_each(&mut transaction, "new_invitations", self.now, "invited", "")
            .await?;
        Ok(transaction)
    }
}

impl Store {
    /// Makes a code for each identity. This takes no lock: only `activate` makes the server wait.
    pub async fn prepare_invitations(
        &self,
        identities: &[Identity],
        terms: &InvitationTerms<'_>,
        now: Timestamp,
    ) -> Result<NewInvitations> {
        let mut connection = self.pool.acquire().await?.detach();
        self.check_current(&mut connection).await?;
        let sql = "CREATE TEMPORARY TABLE new_invitations AS SELECT * FROM invitations LIMIT 0";
        connection.execute(sql).await?;

        let (fingerprint, key_use) = (terms.params.fingerprint().to_string(), terms.key_use.name());
        let mut codes = Vec::with_capacity(identities.len());
        for identities in identities.chunks(ROWS_PER_STATEMENT) {
            let mut rows = Vec::new();
            for identity in identities.iter().map(Identity::as_str) {
                let code = InvitationCode::generate(&mut byname::OsRandom)?;
                let texts = [&digest_of(&code).0, &fingerprint, identity, key_use].map(Value::from);
                rows.push([&texts[..], &[seconds(terms.expires_at).into()]].concat());
                codes.push(code);
            }
            let columns = ["digest", "fingerprint", "identity", "key_use", "expires_at"];
            insert(&mut connection, "new_invitations", &columns, &rows).await?;
        }
        Ok(NewInvitations { codes, store: self.clone(), connection, now })
    }

    /// Cancels a code, and returns the invited identity. An unknown or spent code is an error.
    pub async fn cancel(&self, code: &InvitationCode, now: Timestamp) -> Result<Identity> {
        let invitation = self.invitation(code).await?;
        let Invitation { digest, fingerprint, identity, key_use, .. } =
            invitation.ok_or_else(|| Error::new("this store has no such invitation"))?;

        let mut transaction = self.begin(Lock::Exclusive).await?;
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

/// Spent ones go too, because their request can be retried.
pub(super) async fn cancel_all_of(
    connection: &mut AnyConnection,
    id: &str,
    now: Timestamp,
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
            audit::append_for_each(connection, &source, now, "cancelled", "the id was reissued")
                .await?;
            connection.execute(&*format!("DELETE FROM {source}")).await?;
        }
    }
    Ok(())
}

/// All that is stored of a code. A code is too long to guess, so a fast hash serves.
fn digest_of(code: &InvitationCode) -> Digest {
    Digest::of("invitation", &[code.as_bytes()])
}
