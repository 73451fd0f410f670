//! Making invitations. A batch is stored in short transactions, between which the server goes on, and its
//! codes work only once the last has listed it in `batches`.

use std::time::Duration;

use byname::{Identity, KeyUse, PublicParams, Timestamp};
use byname_client::InvitationCode;
use serde::Serializer;

use super::{Digest, Location, Lock, Store, audit, invitations::digest_of, seconds};
use crate::{Error, Result};

const ROWS_PER_TRANSACTION: usize = 4000;
/// Long enough for a writer that [polls](Store::wait_for_turn) to get its turn.
const PAUSE: Duration = Duration::from_millis(2);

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

/// Codes that do not work yet. If this is dropped, they never will.
pub struct NewInvitations<'a> {
    /// One for each identity, in the same order.
    pub codes: Vec<InvitationCode>,
    identities: &'a [Identity],
    store: &'a Store,
    /// The terms, as columns in SQL.
    terms: String,
    now: Timestamp,
}

impl NewInvitations<'_> {
    /// Makes all the codes work, or none. `deliver` is the last step before they do, so that no code
    /// works unless someone has it.
    pub async fn activate<E: From<Error>>(
        self,
        deliver: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let transaction = self.insert().await?;
        deliver()?;
        Ok(transaction.commit().await.map_err(Error::from)?)
    }

    /// Gives the last transaction.
    async fn insert(&self) -> Result<sqlx::Transaction<'static, sqlx::Any>> {
        let Self { store, terms, .. } = self;
        let digests: Vec<_> = self.codes.iter().map(digest_of).collect();
        // Each table is filled in the order of its index, so that a transaction writes few pages.
        let pairs =
            digests.iter().map(|it| &*it.0).zip(self.identities.iter().map(Identity::as_str));
        let mut by_digest: Vec<_> = pairs.collect();
        let mut by_name = by_digest.clone();
        by_digest.sort_unstable();
        if by_name.len() > ROWS_PER_TRANSACTION {
            by_name.sort_unstable_by_key(|&(_, identity)| identity);
        }
        let batch = digests.first().map_or("", Digest::prefix);
        let source = |place| {
            let members = match store.location {
                Location::File(_) => format!("json_each(${place})"),
                Location::Postgres(_) => format!("json_each_text(${place}::json)"),
            };
            format!("(SELECT key AS digest, value AS identity, {terms} FROM {members}) AS new")
        };
        let columns = "digest, identity, fingerprint, key_use, expires_at, span";
        let insert = format!(
            "INSERT INTO invitations ({columns}, batch) SELECT {columns}, '{batch}' FROM {}",
            source(1)
        );

        let mut parts =
            by_digest.chunks(ROWS_PER_TRANSACTION).zip(by_name.chunks(ROWS_PER_TRANSACTION));
        loop {
            let (invitations, records) = parts.next().unwrap_or_default();
            let (invitations, records) = (as_json(invitations)?, as_json(records)?);
            let mut transaction = store.begin(Lock::Exclusive).await?;
            store.check_current(&mut transaction).await?;
            sqlx::query(&insert).bind(invitations).execute(&mut *transaction).await?;
            let like = store.record(self.now, "invited");
            audit::append_for_each_of(&mut transaction, &source(7), Some(records), &like).await?;
            if parts.len() == 0 {
                let list = sqlx::query("INSERT INTO batches VALUES ($1) ON CONFLICT DO NOTHING");
                list.bind(batch).execute(&mut *transaction).await?;
                return Ok(transaction);
            }
            transaction.commit().await?;
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// One parameter for all rows costs far less than one for each cell.
fn as_json(pairs: &[(&str, &str)]) -> Result<String> {
    let mut json = serde_json::Serializer::new(Vec::new());
    json.collect_map(pairs.iter().copied()).map_err(Error::new)?;
    String::from_utf8(json.into_inner()).map_err(Error::new)
}

impl Store {
    /// Makes a code for each identity, and stores nothing yet.
    pub async fn prepare_invitations<'a>(
        &'a self,
        identities: &'a [Identity],
        terms: &InvitationTerms<'_>,
        now: Timestamp,
    ) -> Result<NewInvitations<'a>> {
        self.check_current(&mut *self.pool.acquire().await?).await?;
        let codes = identities.iter().map(|_| InvitationCode::generate(&mut byname::OsRandom));
        let terms = format!(
            "'{}' AS fingerprint, '{}' AS key_use, {} AS expires_at, {} AS span",
            terms.params.fingerprint(),
            terms.key_use.name(),
            seconds(terms.expires_at),
            terms.span.unwrap_or(0),
        );
        Ok(NewInvitations {
            codes: codes.collect::<byname::Result<_>>()?,
            identities,
            store: self,
            terms,
            now,
        })
    }
}
