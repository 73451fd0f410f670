//! The `id`s that get no more keys, under any authority.

use std::collections::HashSet;

use byname::{Identity, Timestamp};
use sea_query::{Expr, ExprTrait, Query};
use sqlx::{AnyConnection, Row};

use super::{
    AuditRecord, Digest, Store, audit,
    rows::{self, ROWS_PER_STATEMENT},
    seconds, timestamp,
};
use crate::Result;

fn digest(id: &str) -> String {
    Digest::of("revocation", &[id.as_bytes()]).0
}

impl Store {
    /// Revokes a canonical `id`, or restores it. Returns whether that changed anything.
    pub async fn set_revoked(&self, id: &str, is_revoked: bool, now: Timestamp) -> Result<bool> {
        let (event, change) = if is_revoked {
            let sql = "INSERT INTO revocations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            ("revoked", sqlx::query(sql).bind(digest(id)).bind(id).bind(seconds(now)))
        } else {
            ("restored", sqlx::query("DELETE FROM revocations WHERE digest = $1").bind(digest(id)))
        };
        let record = AuditRecord {
            identity: Identity::from_id(id)?.as_str().into(),
            ..AuditRecord::new(now, event)
        };

        let mut transaction = self.begin(false).await?;
        let has_changed = change.execute(&mut *transaction).await?.rows_affected() > 0;
        if has_changed {
            audit::append(&mut transaction, &[record]).await?;
        }
        transaction.commit().await?;
        Ok(has_changed)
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
