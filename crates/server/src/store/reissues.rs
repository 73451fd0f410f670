//! Generations. A reissue ends an `id`'s keys and credentials, under every authority of the store.

use byname::{Identity, Timestamp};
use sqlx::AnyConnection;

use super::{
    AuditRecord, Lock, Store, audit,
    invitations::cancel_all_of,
    revocations::set_revoked,
    seconds,
    standings::{digest, standings_of},
};
use crate::{Error, Result, spelling};

/// What `revoke --reissue` asks for.
#[derive(Clone, Copy)]
pub struct Reissue {
    /// When the current generation ends.
    pub since: Timestamp,
    /// Whether the `id` passes to someone else.
    pub has_new_owner: bool,
    /// Whether a revocation of the `id` is lifted too.
    pub lifts_revocation: bool,
}

impl Store {
    /// Starts the next generation of a canonical `id`, and returns its number. Credentials from before
    /// `now` are dead.
    pub async fn reissue(&self, id: &str, reissue: Reissue, now: Timestamp) -> Result<u16> {
        let mut transaction = self.begin(Lock::Exclusive).await?;
        self.check_current(&mut transaction).await?;
        let standing = standings_of(&mut transaction, [id.into()].into()).await?.of(id);
        let generation = standing.generation.checked_add(1);
        let generation =
            generation.ok_or_else(|| Error::new("an id has at most 65,535 generations"))?;
        // Lifting a revocation must not bring back what was signed while it held.
        let since = standing.revoked_at.map_or(reissue.since, |time| time.min(reissue.since));

        let record = AuditRecord {
            identity: Identity::from_id(&spelling::in_ascii(id))?
                .with_generation(generation)?
                .as_str()
                .into(),
            ..self.record(now, if reissue.has_new_owner { "reassigned" } else { "reissued" })
        };
        apply(&mut transaction, &record.holding_since(since), true).await?;
        if reissue.lifts_revocation {
            set_revoked(&mut transaction, id, None, &self.record(now, "")).await?;
        }
        transaction.commit().await?;
        Ok(generation)
    }
}

/// Does what the record of a reissue says. A generation that the store already has keeps its stricter terms.
pub(super) async fn apply(
    connection: &mut AnyConnection,
    record: &AuditRecord,
    is_new_to_audit: bool,
) -> Result<()> {
    const SQL: &str = "INSERT INTO reissues VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (digest, generation) DO UPDATE SET
            since = CASE WHEN $4 < reissues.since THEN $4 ELSE reissues.since END,
            reissued_at = CASE WHEN $5 > reissues.reissued_at THEN $5 ELSE reissues.reissued_at END,
            new_owner = $6 | reissues.new_owner";
    let identity = Identity::parse(&record.identity)?;
    let id = identity.id();
    let query =
        sqlx::query(SQL).bind(digest(&id)).bind(&*id).bind(i64::from(identity.generation()));
    let query = query.bind(seconds(record.since())).bind(seconds(record.time));
    query.bind(i64::from(record.event == "reassigned")).execute(&mut *connection).await?;
    if is_new_to_audit {
        for id in spelling::all_of(&id) {
            cancel_all_of(connection, &id, record).await?;
        }
        audit::append(connection, std::slice::from_ref(record)).await?;
    }
    Ok(())
}
