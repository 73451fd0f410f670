//! Reading the audit, through its indexes.

use std::collections::HashSet;

use byname::{Identity, Timestamp};
use sqlx::Row;

use super::{AuditRecord, Store, seconds, standings::STATUS_EVENTS};
use crate::{Result, spelling};

const PAGE_LEN: usize = 5000;

/// Which records to read.
#[derive(Default)]
pub struct AuditFilter {
    /// Only records in which this `id` asked or was asked for.
    pub id: Option<String>,
    /// Only records from this time on.
    pub since: Option<Timestamp>,
}

/// The reason in the record of an invitation that was cancelled at once.
pub(crate) const UNSENT: &str = "its mail could not be sent";

impl AuditRecord {
    /// The `id` whose key the record is about.
    pub fn id(&self) -> Option<String> {
        Some(Identity::parse(&self.identity).ok()?.id())
    }

    fn names(&self, id: &str) -> bool {
        let requester = || Some(Identity::from_id(&self.requester).ok()?.id());
        let is_meant = |name: String| spelling::in_ascii(&name) == spelling::in_ascii(id);
        self.id().is_some_and(is_meant) || requester().is_some_and(is_meant)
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
        let since = filter.since.map_or(0, seconds);
        if *position == 0 && since > 0 {
            // Clocks can go back, so the earliest record need not be the first. `+ 0` keeps the search on the index.
            let sql = "SELECT COALESCE(MIN(number + 0), 0) FROM audit WHERE recorded_at >= $1";
            match sqlx::query_scalar::<_, i64>(sql).bind(since).fetch_one(&self.pool).await? {
                0 => return Ok(None),
                first => *position = first - 1,
            }
        }
        let (ids, page) = (
            filter.id.as_deref().map(spelling::all_of),
            format!("ORDER BY number LIMIT {PAGE_LEN}"),
        );
        // The indexes hold only the start of a name, and so narrow the search.
        let searches = (2..).take(ids.as_ref().map_or(0, Vec::len)).flat_map(|place| {
            [
                format!("{} = substr(${place}, 1, 200)", self.id_expression()),
                format!("requester <> '' AND lower(substr(requester, 1, 200)) = lower(substr(${place}, 1, 200))"),
            ]
        });
        let search = |it| {
            format!(
                "SELECT number FROM (SELECT number FROM audit WHERE {it} AND number > $1 {page}) AS found"
            )
        };
        let searches: Vec<_> = searches.map(search).collect();
        let condition = if ids.is_some() {
            format!("IN ({})", searches.join(" UNION ALL "))
        } else {
            "> $1".into()
        };
        let sql = format!("SELECT * FROM audit WHERE number {condition} {page}");
        let query = ids
            .iter()
            .flatten()
            .fold(sqlx::query(&sql).bind(*position), |query, id| query.bind(&**id));
        let rows = query.fetch_all(&self.pool).await?;

        let Some(last) = rows.last() else { return Ok(None) };
        *position = last.try_get("number")?;
        let mut records = rows.iter().map(AuditRecord::from_row).collect::<Result<Vec<_>>>()?;
        records.retain(|it| {
            since <= seconds(it.time) && filter.id.as_ref().is_none_or(|id| it.names(id))
        });
        Ok(Some(records))
    }

    /// Whether this `id` was ever invited, even if the invitation was cancelled, as it is when a mailbox is in
    /// wrong hands. One that could not be sent does not count.
    pub(crate) async fn was_invited(&self, id: &str) -> Result<bool> {
        let subjects = format!(
            "SELECT subject FROM audit WHERE {} = substr($1, 1, 200)",
            self.id_expression()
        );
        let sql = format!(
            "{subjects} AND event = 'invited' EXCEPT {subjects} AND event = 'cancelled' AND reason = '{UNSENT}'"
        );
        for id in spelling::all_of(id) {
            if sqlx::query(&sql).bind(id).fetch_optional(&self.pool).await?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether this `id` has been invited, has got a key or has asked for one. A refused request can name any
    /// identity, and an earlier revocation can have the same typing error, so neither counts.
    pub async fn knows(&self, id: &str) -> Result<bool> {
        let (filter, mut position) = (AuditFilter { id: Some(id.into()), since: None }, 0);
        while let Some(records) = self.audit(&filter, &mut position).await? {
            let counts = |record: AuditRecord| match &*record.event {
                "refused" => AuditRecord { identity: String::new(), ..record }.names(id),
                event => !STATUS_EVENTS.contains(event),
            };
            if records.into_iter().any(counts) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The known `id` that is spelled most like `id`, of those that are `allowed`. Only the newest records are read.
    pub async fn nearest(
        &self,
        id: &str,
        allowed: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        let sql = format!(
            "SELECT CASE WHEN event = 'refused' THEN '' ELSE identity END, requester
            FROM audit WHERE event NOT IN {STATUS_EVENTS} ORDER BY number DESC LIMIT 100000"
        );
        let rows: Vec<(String, String)> = sqlx::query_as(&sql).fetch_all(&self.pool).await?;
        let names: HashSet<_> = rows.iter().flat_map(|(whose, who)| [whose, who]).collect();
        let known = names
            .into_iter()
            .filter_map(|name| Some(Identity::parse(name).ok()?.id()))
            .filter(|it| allowed(it));
        Ok(known.map(|it| (strsim::osa_distance(id, &it), it)).min().map(|(_, it)| it))
    }
}
