//! What the revocations and the reissues together say: of some `id`s, or of all for a status.

use std::collections::{HashMap, HashSet};

use byname::{
    PublicParams, Timestamp,
    status::{Change, Head},
};
use sea_query::{Expr, Query};
use sqlx::{AnyConnection, Row, any::AnyRow};

use super::{
    Digest, Store,
    rows::{self, ROWS_PER_STATEMENT},
    setting, timestamp,
};
use crate::{Error, Result, spelling};

/// The audit's events that change a status, as the index `audit_status_changes` has them.
pub(super) const STATUS_EVENTS: &str = "('revoked', 'restored', 'reissued', 'reassigned')";

pub(super) fn digest(id: &str) -> String {
    Digest::of("revocation", &[id.as_bytes()]).0
}

/// What a store says of one `id`.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// The time as of which the `id` is revoked.
    pub revoked_at: Option<Timestamp>,
    /// The current generation.
    pub generation: u16,
    /// The first generation of the present owner.
    pub owned_since: u16,
    /// Credentials from before this time are dead.
    pub reissued_at: Option<Timestamp>,
}

/// The standings of some `id`s.
pub struct Standings(HashMap<String, Standing>);

impl Standings {
    /// The standing of one of the `id`s that were asked for.
    pub fn of(&self, id: &str) -> Standing {
        self.0.get(&*spelling::in_ascii(id)).copied().unwrap_or_default()
    }
}

/// A revocation, which has the generation 0, or a reissue.
struct Entry {
    id: String,
    generation: u16,
    since: Timestamp,
    reissued_at: Timestamp,
    has_new_owner: bool,
}

/// The entries of the `id`s with these digests, or of all.
async fn entries(connection: &mut AnyConnection, digests: Option<&[String]>) -> Result<Vec<Entry>> {
    const BOTH: &str = "(SELECT id, generation, since, reissued_at, new_owner, digest FROM reissues
        UNION ALL SELECT id, 0, revoked_at, 0, 0, digest FROM revocations) AS entries";
    let is_wanted =
        digests.map(|digests| sea_query::ExprTrait::is_in(Expr::col("digest"), digests));
    let mut query = Query::select();
    query.expr(Expr::cust(format!("* FROM {BOTH}"))).and_where_option(is_wanted);
    let read = |row: &AnyRow| {
        Ok(Entry {
            id: row.try_get(0)?,
            generation: row.try_get::<i64, _>(1)?.try_into().map_err(Error::new)?,
            since: timestamp(row.try_get(2)?)?,
            reissued_at: timestamp(row.try_get(3)?)?,
            has_new_owner: row.try_get::<i64, _>(4)? != 0,
        })
    };
    rows::run(connection, &query).await?.iter().map(read).collect()
}

pub(super) async fn standings_of(
    connection: &mut AnyConnection,
    ids: HashSet<String>,
) -> Result<Standings> {
    let digests: Vec<_> =
        ids.iter().flat_map(|id| spelling::all_of(id)).map(|id| digest(&id)).collect();
    let mut standings = HashMap::<_, Standing>::new();
    for digests in digests.chunks(ROWS_PER_STATEMENT) {
        for entry in entries(connection, Some(digests)).await? {
            let standing = standings.entry(spelling::in_ascii(&entry.id).into_owned()).or_default();
            if entry.generation == 0 {
                standing.revoked_at = standing.revoked_at.into_iter().chain([entry.since]).min();
                continue;
            }
            standing.generation = standing.generation.max(entry.generation);
            standing.reissued_at = standing.reissued_at.max(Some(entry.reissued_at));
            if entry.has_new_owner {
                standing.owned_since = standing.owned_since.max(entry.generation);
            }
        }
    }
    Ok(Standings(standings))
}

impl Store {
    /// What the store says of each of `ids`.
    pub async fn standings(&self, ids: HashSet<String>) -> Result<Standings> {
        standings_of(&mut *self.pool.acquire().await?, ids).await
    }

    /// Changes whenever the entries of a status do.
    pub(crate) async fn status_serial(&self) -> Result<u64> {
        let connection = &mut *self.pool.acquire().await?;
        self.check_current(connection).await?;
        serial(connection).await
    }

    /// All that an authority's status says, from `now` until `expires_at`.
    pub async fn status(
        &self,
        params: &PublicParams,
        now: Timestamp,
        expires_at: Timestamp,
    ) -> Result<(Head, Vec<Change>)> {
        // A store of an earlier release is read through a migration that is never committed.
        match self.begin_migration().await? {
            Some(mut migration) => self.read_status(&mut migration, params, now, expires_at).await,
            None => self.served_status(params, now, expires_at).await,
        }
    }

    /// A server's store is always migrated.
    pub(crate) async fn served_status(
        &self,
        params: &PublicParams,
        now: Timestamp,
        expires_at: Timestamp,
    ) -> Result<(Head, Vec<Change>)> {
        self.read_status(&mut *self.pool.acquire().await?, params, now, expires_at).await
    }

    async fn read_status(
        &self,
        connection: &mut AnyConnection,
        params: &PublicParams,
        now: Timestamp,
        expires_at: Timestamp,
    ) -> Result<(Head, Vec<Change>)> {
        self.check_current(connection).await?;
        let mut head = Head::new(now, expires_at);
        // The serial comes first, so that it never claims a change which the entries lack.
        head.serial = serial(connection).await?;
        head.is_retired = is_replaced(connection, params).await?;
        let changes = |it: Entry| {
            spelling::all_of(&it.id).into_iter().map(move |id| match it.generation {
                0 => Change::revocation(id, it.since),
                generation => Change::reissue(id, generation, it.since).new_owner(it.has_new_owner),
            })
        };
        Ok((head, entries(connection, None).await?.into_iter().flat_map(changes).collect()))
    }

    /// Whether the server last ran with another authority as its current one.
    pub async fn is_replaced(&self, params: &PublicParams) -> Result<bool> {
        is_replaced(&mut *self.pool.acquire().await?, params).await
    }
}

async fn is_replaced(connection: &mut AnyConnection, params: &PublicParams) -> Result<bool> {
    let current = setting(connection, "current_authority").await?;
    Ok(current.is_some_and(|it| it != params.fingerprint().to_string()))
}

async fn serial(connection: &mut AnyConnection) -> Result<u64> {
    let sql = format!(
        "SELECT number FROM audit WHERE event IN {STATUS_EVENTS} ORDER BY number DESC LIMIT 1"
    );
    let number: Option<i64> = sqlx::query_scalar(&sql).fetch_optional(connection).await?;
    Ok(number.unwrap_or(0).cast_unsigned())
}
