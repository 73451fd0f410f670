//! The record of each key that was issued or refused, and of what operators did.

use byname::{Timestamp, text::Printable};
use byname_client::protocol::Time;
use sea_query::Value;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sqlx::{AnyConnection, Row, any::AnyRow};

use super::{Digest, Lock, Store, rows::insert, seconds, timestamp};
use crate::Result;

const COLUMNS: &str = "recorded_at event identity key_use fingerprint credential requester subject \
    client error reason";

/// One event. Fields that do not apply are empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditRecord {
    /// When it happened.
    #[serde(serialize_with = "write_time", deserialize_with = "read_time")]
    pub time: Timestamp,
    /// `issued`, `repeated`, `recovered`, `cloned`, `refused`, `invited`, `cancelled`, `revoked`, `restored`,
    /// `reissued`, `reassigned` or `inspected`.
    pub event: String,
    /// Whose key, in canonical form.
    pub identity: String,
    /// `decrypt`, `sign` or `both`.
    pub key_use: String,
    /// The authority's fingerprint.
    pub fingerprint: String,
    /// `invitation`, `enrolment`, `token`, `mail`, `renewal` or `admin`.
    pub credential: String,
    /// Who asked, by a name that people know.
    pub requester: String,
    /// Who asked, exactly: an issuer and its subject, an invitation's digest, or the signer.
    pub subject: String,
    /// The address that the request came from.
    pub client: String,
    /// A refusal's code.
    pub error: String,
    /// A refusal's message, why the server itself cancelled an invitation, the earlier generations that
    /// went with a key, the sign of a clone, or the time as of which a change holds.
    pub reason: String,
}

impl AuditRecord {
    pub(crate) fn new(time: Timestamp, event: &str) -> Self {
        Self {
            time,
            event: event.into(),
            identity: String::new(),
            key_use: String::new(),
            fingerprint: String::new(),
            credential: String::new(),
            requester: String::new(),
            subject: String::new(),
            client: String::new(),
            error: String::new(),
            reason: String::new(),
        }
    }

    /// The record of a change that holds from `since` on.
    pub(super) fn holding_since(self, since: Timestamp) -> Self {
        if since == self.time { self } else { Self { reason: format!("as of {since}"), ..self } }
    }

    pub(super) fn since(&self) -> Timestamp {
        self.reason.strip_prefix("as of ").and_then(|time| time.parse().ok()).unwrap_or(self.time)
    }

    /// A provider's text can hold a NUL, for which `PostgreSQL` would fail everyone's transaction.
    fn to_row(&self) -> Vec<Value> {
        let escaped = |text: &String| Printable(text).to_string();
        let texts = [
            &self.event,
            &self.identity,
            &self.key_use,
            &self.fingerprint,
            &self.credential,
            &escaped(&self.requester),
            &escaped(&self.subject),
            &self.client,
            &self.error,
            &self.reason,
        ];
        [seconds(self.time).into()].into_iter().chain(texts.map(Value::from)).collect()
    }

    pub(super) fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            time: timestamp(row.try_get("recorded_at")?)?,
            event: row.try_get("event")?,
            identity: row.try_get("identity")?,
            key_use: row.try_get("key_use")?,
            fingerprint: row.try_get("fingerprint")?,
            credential: row.try_get("credential")?,
            requester: row.try_get("requester")?,
            subject: row.try_get("subject")?,
            client: row.try_get("client")?,
            error: row.try_get("error")?,
            reason: row.try_get("reason")?,
        })
    }
}

fn write_time<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    Time(*time).serialize(serializer)
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    Time::deserialize(deserializer).map(|time| time.0)
}

pub(super) async fn append(connection: &mut AnyConnection, records: &[AuditRecord]) -> Result<()> {
    let rows: Vec<_> = records.iter().map(AuditRecord::to_row).collect();
    insert(connection, "audit", &COLUMNS.split(' ').collect::<Vec<_>>(), &rows).await
}

/// Appends a record like `like` for each invitation that `source` selects. `source` is SQL that follows `FROM`.
pub(super) async fn append_for_each(
    connection: &mut AnyConnection,
    source: &str,
    like: &AuditRecord,
) -> Result<u64> {
    append_for_each_of(connection, source, None, like).await
}

/// The same, where `source` may have a parameter `$7`.
pub(super) async fn append_for_each_of(
    connection: &mut AnyConnection,
    source: &str,
    parameter: Option<String>,
    like: &AuditRecord,
) -> Result<u64> {
    let (columns, prefix_len) = (COLUMNS.replace(' ', ", "), Digest::PREFIX_LEN);
    let sql = format!(
        "INSERT INTO audit ({columns}) SELECT $1, $2, identity, key_use, fingerprint, $3, $4, \
         substr(digest, 1, {prefix_len}), $5, '', $6 FROM {source}"
    );
    let query =
        sqlx::query(&sql).bind(seconds(like.time)).bind(&*like.event).bind(&*like.credential);
    let query =
        query.bind(Printable(&like.requester).to_string()).bind(&*like.client).bind(&*like.reason);
    Ok(parameter
        .into_iter()
        .fold(query, sqlx::query::Query::bind)
        .execute(connection)
        .await?
        .rows_affected())
}

/// An administrator on another machine.
pub struct Actor {
    pub name: String,
    pub subject: String,
    pub client: String,
}

impl Store {
    pub(crate) fn acting_for(&self, actor: Actor) -> Self {
        Self { actor: Some(actor.into()), ..self.clone() }
    }

    /// The record of an operator's act.
    pub(super) fn record(&self, time: Timestamp, event: &str) -> AuditRecord {
        let record = AuditRecord::new(time, event);
        let Some(Actor { name, subject, client }) = self.actor.as_deref() else { return record };
        let (requester, subject, client) = (name.clone(), subject.clone(), client.clone());
        AuditRecord { credential: "admin".into(), requester, subject, client, ..record }
    }

    /// Records an operator's act that changes nothing.
    pub(crate) async fn note(
        &self,
        time: Timestamp,
        event: &str,
        error: &str,
        reason: &str,
    ) -> Result<()> {
        let record =
            AuditRecord { error: error.into(), reason: reason.into(), ..self.record(time, event) };
        let mut transaction = self.begin(Lock::Shared).await?;
        append(&mut transaction, &[record]).await?;
        Ok(transaction.commit().await?)
    }
}
