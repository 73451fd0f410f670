//! The `id`s that get no more keys, under any authority.

use std::collections::HashSet;

use byname::{Identity, Timestamp};
use sqlx::AnyConnection;

use super::{AuditRecord, Lock, Store, audit, seconds, standings::digest, timestamp};
use crate::{Result, spelling};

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
        let has_changed = set_revoked(&mut transaction, id, since, &self.record(now, "")).await?;
        transaction.commit().await?;
        Ok(has_changed)
    }

    /// The first of `ids` that is revoked. There may be a million of them, so all revocations are read at once.
    pub(crate) async fn first_revoked(
        &self,
        mut ids: impl Iterator<Item = String>,
    ) -> Result<Option<String>> {
        let revoked = self.revocations().await?;
        let revoked: HashSet<_> = revoked.iter().map(|(id, _)| spelling::in_ascii(id)).collect();
        if revoked.is_empty() {
            return Ok(None);
        }
        Ok(ids.find(|id| revoked.contains(&spelling::in_ascii(id))))
    }

    /// Each `id` that is revoked, and since when.
    pub async fn revocations(&self) -> Result<Vec<(String, Timestamp)>> {
        revocations(&mut *self.pool.acquire().await?).await
    }
}

async fn revocations(connection: &mut AnyConnection) -> Result<Vec<(String, Timestamp)>> {
    let sql = "SELECT id, revoked_at FROM revocations ORDER BY revoked_at, id";
    let rows: Vec<(String, i64)> = sqlx::query_as(sql).fetch_all(connection).await?;
    rows.into_iter().map(|(id, time)| Ok((id, timestamp(time)?))).collect()
}

/// A migration: release 1 stored an international domain as it was typed.
pub(super) async fn add_ascii_spellings(connection: &mut AnyConnection) -> Result<()> {
    for (id, since) in revocations(connection).await?.into_iter().filter(|(id, _)| !id.is_ascii()) {
        set_revoked(connection, &id, Some(since), &AuditRecord::new(since, "")).await?;
    }
    Ok(())
}

/// Revokes `id` in its ASCII spelling and in any unusual one that it has, or restores it in every one. The records are `like` this one.
pub(super) async fn set_revoked(
    connection: &mut AnyConnection,
    id: &str,
    since: Option<Timestamp>,
    like: &AuditRecord,
) -> Result<bool> {
    let (ascii, mut has_changed) = (spelling::in_ascii(id), false);
    let mut spellings = vec![ascii.to_string()];
    if spelling::is_international(id) {
        let unusual = Some(id.to_owned()).filter(|id| !spelling::all_of(&ascii).contains(id));
        let stored = revocations(connection).await?.into_iter().map(|(id, _)| id);
        spellings.extend(
            stored.filter(|it| since.is_none() && spelling::in_ascii(it) == ascii).chain(unusual),
        );
    }
    for id in spellings {
        has_changed |= set_spelling_revoked(connection, &id, since, like).await?;
    }
    Ok(has_changed)
}

/// An `id` that is already revoked can only be revoked as of an earlier time.
pub(super) async fn set_spelling_revoked(
    connection: &mut AnyConnection,
    id: &str,
    since: Option<Timestamp>,
    like: &AuditRecord,
) -> Result<bool> {
    let record = |event| -> Result<_> {
        Ok(AuditRecord {
            identity: Identity::from_id(id)?.as_str().into(),
            event: String::from(event),
            ..like.clone()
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
