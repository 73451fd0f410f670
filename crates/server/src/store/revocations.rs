//! The `id`s that get no more keys, under any authority.

use std::collections::HashSet;

use byname::{Identity, Timestamp};
use sqlx::AnyConnection;

use super::{
    AuditRecord, Lock, Store, audit, seconds,
    standings::{STATUS_EVENTS, digest},
    timestamp,
};
use crate::{Result, spelling};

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
    /// Revokes a canonical `id` as of `since`, or without a time restores it. Returns whether that changed
    /// anything.
    pub async fn set_revoked(
        &self,
        id: &str,
        since: Option<Timestamp>,
        now: Timestamp,
    ) -> Result<bool> {
        let mut transaction = self.begin(Lock::Exclusive).await?;
        let has_changed = set_revoked(&mut transaction, id, since, now).await?;
        transaction.commit().await?;
        Ok(has_changed)
    }

    /// Whether this `id` has been invited, has got a key or has asked for one.
    pub async fn acquaintance(&self, id: &str) -> Result<Acquaintance> {
        // A refused request can name any identity, and an earlier revocation can have the same typo.
        let sql = format!(
            "SELECT number, CASE WHEN event = 'refused' THEN '' ELSE identity END, requester
            FROM audit WHERE number < $1 AND event NOT IN {STATUS_EVENTS}
            ORDER BY number DESC LIMIT 10000"
        );
        let (mut before, mut nearest) = (i64::MAX, None);
        loop {
            let rows: Vec<(i64, String, String)> =
                sqlx::query_as(&sql).bind(before).fetch_all(&self.pool).await?;
            let Some((last, ..)) = rows.last() else { break };
            before = *last;
            let names: HashSet<_> = rows.iter().flat_map(|(_, whose, who)| [whose, who]).collect();
            for known in names.into_iter().filter_map(|name| Some(Identity::parse(name).ok()?.id()))
            {
                if spelling::in_ascii(&known) == spelling::in_ascii(id) {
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
}

/// Revokes `id` in its ASCII spelling, or restores it in every one.
pub(super) async fn set_revoked(
    connection: &mut AnyConnection,
    id: &str,
    since: Option<Timestamp>,
    now: Timestamp,
) -> Result<bool> {
    let mut has_changed = false;
    for id in spelling::all_of(id).iter().take(if since.is_some() { 1 } else { usize::MAX }) {
        has_changed |= set_spelling_revoked(connection, id, since, now).await?;
    }
    Ok(has_changed)
}

/// An `id` that is already revoked can only be revoked as of an earlier time.
pub(super) async fn set_spelling_revoked(
    connection: &mut AnyConnection,
    id: &str,
    since: Option<Timestamp>,
    now: Timestamp,
) -> Result<bool> {
    let record = |event| -> Result<_> {
        Ok(AuditRecord {
            identity: Identity::from_id(id)?.as_str().into(),
            ..AuditRecord::new(now, event)
        })
    };
    let sql = "DELETE FROM revocations WHERE digest = $1 AND revoked_at > $2";
    let delete = sqlx::query(sql).bind(digest(id)).bind(since.map_or(-1, seconds));
    let mut records = Vec::new();
    // A backdated revocation replaces the old one, so that the table and the audit stay in balance.
    if delete.execute(&mut *connection).await?.rows_affected() > 0 {
        let reason =
            since.map(|_| "to be revoked as of an earlier time".into()).unwrap_or_default();
        records.push(AuditRecord { reason, ..record("restored")? });
    }
    if let Some(since) = since {
        let sql = "INSERT INTO revocations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(sql).bind(digest(id)).bind(id).bind(seconds(since));
        if insert.execute(&mut *connection).await?.rows_affected() > 0 {
            records.push(record("revoked")?.holding_since(since));
        }
    }
    audit::append(connection, &records).await.map(|()| !records.is_empty())
}
