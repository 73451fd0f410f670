//! The record of each key that was issued or refused, and of what operators did.

use byname::{Identity, Timestamp, text::Printable};
use byname_client::protocol::Time;
use sea_query::Value;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sqlx::{AnyConnection, Row, any::AnyRow};

use super::{Digest, Store, rows::insert, seconds, timestamp};
use crate::Result;

const COLUMNS: &str = "recorded_at event identity key_use fingerprint credential requester subject \
    client error reason";

/// One event. Fields that do not apply are empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditRecord {
    /// When it happened.
    #[serde(serialize_with = "write_time", deserialize_with = "read_time")]
    pub time: Timestamp,
    /// `issued`, `repeated`, `recovered`, `refused`, `invited`, `cancelled`, `revoked`, `restored`,
    /// `reissued` or `reassigned`.
    pub event: String,
    /// Whose key, in canonical form.
    pub identity: String,
    /// `decrypt`, `sign` or `both`.
    pub key_use: String,
    /// The authority's fingerprint.
    pub fingerprint: String,
    /// `invitation`, `token` or `renewal`.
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
    /// went with a key, or the time as of which a change holds.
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

/// Appends a record for each invitation that `source` selects. `source` is SQL that follows `FROM`.
pub(super) async fn append_for_each(
    connection: &mut AnyConnection,
    source: &str,
    now: Timestamp,
    event: &str,
    reason: &str,
) -> Result<u64> {
    let (columns, prefix_len) = (COLUMNS.replace(' ', ", "), Digest::PREFIX_LEN);
    let sql = format!(
        "INSERT INTO audit ({columns}) SELECT $1, $2, identity, key_use, fingerprint, '', '', \
         substr(digest, 1, {prefix_len}), '', '', $3 FROM {source}"
    );
    let query = sqlx::query(&sql).bind(seconds(now)).bind(event).bind(reason);
    Ok(query.execute(connection).await?.rows_affected())
}

/// Which records to read.
#[derive(Default)]
pub struct AuditFilter {
    /// Only records in which this `id` asked or was asked for.
    pub id: Option<String>,
    /// Only records from this time on.
    pub since: Option<Timestamp>,
}

impl AuditFilter {
    fn admits(&self, record: &AuditRecord) -> bool {
        let has_id = |id: &String| {
            let names = [Identity::parse(&record.identity), Identity::from_id(&record.requester)];
            names
                .into_iter()
                .flatten()
                .any(|name| crate::spelling::in_ascii(&name.id()) == crate::spelling::in_ascii(id))
        };
        self.since.is_none_or(|since| since <= record.time) && self.id.as_ref().is_none_or(has_id)
    }
}

impl Store {
    /// Some of the records after `position`, which starts at 0 and is advanced. None means that there
    /// are no more. No transaction stays open while the caller is slow.
    pub async fn audit(
        &self,
        filter: &AuditFilter,
        position: &mut i64,
    ) -> Result<Option<Vec<AuditRecord>>> {
        let sql = "SELECT * FROM audit WHERE number > $1 ORDER BY number LIMIT 1000";
        let rows = sqlx::query(sql).bind(*position).fetch_all(&self.pool).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        *position = last.try_get("number")?;
        let mut records = rows.iter().map(AuditRecord::from_row).collect::<Result<Vec<_>>>()?;
        records.retain(|record| filter.admits(record));
        Ok(Some(records))
    }
}
