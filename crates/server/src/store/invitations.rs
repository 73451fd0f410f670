//! Invitations. Only the digest of a code is kept.

use byname::{Identity, KeyUse, PublicParams, Timestamp};
use byname_client::InvitationCode;
use sea_query::Value;
use sqlx::{Any, AnyConnection, Connection, Executor, Transaction};

use super::{
    AuditRecord, Digest, Lock, Store, audit,
    rows::{ROWS_PER_STATEMENT, insert},
    seconds, timestamp,
};
use crate::{Error, Result, refusal::Code};

/// What some invitations have in common.
pub struct InvitationTerms<'a> {
    /// The authority whose keys they get.
    pub params: &'a PublicParams,
    /// The most that those keys can do.
    pub key_use: KeyUse,
    /// The last second at which one can be spent.
    pub expires_at: Timestamp,
    /// For how many seconds after its first use one gets further keys, if it does.
    pub span: Option<u32>,
}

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
    COALESCE(spent.identity, ''), COALESCE(spent_at, 0) FROM invitations LEFT JOIN spent USING (digest)";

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
        self.store.lift_time_limit(&mut transaction).await?;
        transaction
            .execute("INSERT INTO invitations SELECT * FROM new_invitations ORDER BY digest")
            .await?;
        audit::append_for_each(
            &mut transaction,
            "new_invitations",
            &self.store.record(self.now, "invited"),
        )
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
                rows.push(
                    [
                        &texts[..],
                        &[seconds(terms.expires_at), terms.span.unwrap_or(0).into()]
                            .map(Value::from),
                    ]
                    .concat(),
                );
                codes.push(code);
            }
            let columns = ["digest", "fingerprint", "identity", "key_use", "expires_at", "span"];
            insert(&mut connection, "new_invitations", &columns, &rows).await?;
        }
        Ok(NewInvitations { codes, store: self.clone(), connection, now })
    }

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
        let sql = format!("{SELECT} WHERE digest = $1");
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
            "{SELECT} WHERE (spent_at IS NULL AND expires_at >= $1) OR (span > 0 AND spent_at + span >= $1)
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
fn digest_of(code: &InvitationCode) -> Digest {
    Digest::of("invitation", &[code.as_bytes()])
}
