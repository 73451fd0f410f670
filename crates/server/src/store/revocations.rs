//! The `id`s that get no more keys, under any authority.

use std::collections::HashSet;

use byname::{Identity, Timestamp};
use sea_query::{Expr, ExprTrait, Query};
use sqlx::{AnyConnection, Row};

use super::{
    AuditRecord, Digest, Lock, Store, audit,
    rows::{self, ROWS_PER_STATEMENT},
    seconds, timestamp,
};
use crate::Result;

fn digest(id: &str) -> String {
    Digest::of("revocation", &[id.as_bytes()]).0
}

/// What a store has seen of an `id`.
pub enum Acquaintance {
    /// The `id` is in its records.
    Known,
    /// The `id` is not in its records.
    Unknown {
        /// The known `id` with the most similar spelling.
        nearest: Option<String>,
    },
}

impl Store {
    /// Revokes a canonical `id`, or restores it. Returns whether that changed anything.
    pub async fn set_revoked(&self, id: &str, is_revoked: bool, now: Timestamp) -> Result<bool> {
        let mut transaction = self.begin(Lock::Exclusive).await?;
        let has_changed = set_revoked(&mut transaction, id, is_revoked, now).await?;
        transaction.commit().await?;
        Ok(has_changed)
    }

    /// Whether this `id` has been invited, has got a key or has asked for one.
    pub async fn acquaintance(&self, id: &str) -> Result<Acquaintance> {
        // A refused request can name any identity, and an earlier revocation can have the same typo.
        let sql = "SELECT number, CASE WHEN event = 'refused' THEN '' ELSE identity END, requester
            FROM audit WHERE number < $1 AND event NOT IN ('revoked', 'restored')
            ORDER BY number DESC LIMIT 10000";
        let (mut before, mut nearest) = (i64::MAX, None);
        loop {
            let rows: Vec<(i64, String, String)> =
                sqlx::query_as(sql).bind(before).fetch_all(&self.pool).await?;
            let Some((last, ..)) = rows.last() else { break };
            before = *last;
            let names: HashSet<_> = rows.iter().flat_map(|(_, whose, who)| [whose, who]).collect();
            for known in names.into_iter().filter_map(|name| Some(Identity::parse(name).ok()?.id()))
            {
                if known == id {
                    return Ok(Acquaintance::Known);
                }
                let candidate = (strsim::osa_distance(id, &known), known);
                nearest = nearest.into_iter().chain([candidate]).min();
            }
        }
        Ok(Acquaintance::Unknown { nearest: nearest.map(|(_, known)| known) })
    }

    /// Each `id` that is revoked, and since when.
    pub async fn revocations(&self) -> Result<Vec<(String, Timestamp)>> {
        let sql = "SELECT id, revoked_at FROM revocations ORDER BY revoked_at, id";
        let rows: Vec<(String, i64)> = sqlx::query_as(sql).fetch_all(&self.pool).await?;
        rows.into_iter().map(|(id, time)| Ok((id, timestamp(time)?))).collect()
    }

    /// Those of `ids` that are revoked.
    pub async fn revoked_among(&self, ids: HashSet<String>) -> Result<HashSet<String>> {
        revoked_among(&mut *self.pool.acquire().await?, ids).await
    }
}

pub(super) async fn set_revoked(
    connection: &mut AnyConnection,
    id: &str,
    is_revoked: bool,
    time: Timestamp,
) -> Result<bool> {
    let (event, change) = if is_revoked {
        let sql = "INSERT INTO revocations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        ("revoked", sqlx::query(sql).bind(digest(id)).bind(id).bind(seconds(time)))
    } else {
        ("restored", sqlx::query("DELETE FROM revocations WHERE digest = $1").bind(digest(id)))
    };
    let identity = Identity::from_id(id)?.as_str().into();
    let has_changed = change.execute(&mut *connection).await?.rows_affected() > 0;
    if has_changed {
        audit::append(connection, &[AuditRecord { identity, ..AuditRecord::new(time, event) }])
            .await?;
    }
    Ok(has_changed)
}

pub(super) async fn revoked_among(
    connection: &mut AnyConnection,
    ids: HashSet<String>,
) -> Result<HashSet<String>> {
    let digests: Vec<_> = ids.iter().map(|id| digest(id)).collect();
    let mut revoked = HashSet::new();
    for digests in digests.chunks(ROWS_PER_STATEMENT) {
        let mut query = Query::select();
        query.column("id").from("revocations").and_where(Expr::col("digest").is_in(digests));
        for row in rows::run(connection, &query).await? {
            revoked.insert(row.try_get(0)?);
        }
    }
    Ok(revoked)
}
