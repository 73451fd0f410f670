//! What a server remembers, in `SQLite` or `PostgreSQL`: invitations, what is spent, revocations,
//! generations and the audit.

mod audit;
mod audit_search;
mod batches;
mod checkpoint;
mod clones;
mod digest;
mod group_commit;
mod invitations;
mod issuance;
mod location;
mod mail_logins;
mod open;
mod postgres_url;
mod reissues;
mod restore;
mod revocations;
mod rows;
mod schema;
mod standings;
mod transfer;

use std::{sync::Arc, time::Duration};

pub(crate) use audit::Actor;
pub use audit::AuditRecord;
pub use audit_search::AuditFilter;
pub(crate) use audit_search::UNSENT;
pub use batches::{InvitationTerms, NewInvitations};
use byname::Timestamp;
use checkpoint::Checkpoint;
pub(crate) use digest::Digest;
pub(crate) use group_commit::GroupCommit;
pub(crate) use invitations::Invitation;
pub(crate) use issuance::{
    CredentialAge, Decision, Generations, Grant, Issuance, PendingRequest, SingleUse,
};
pub use location::Location;
pub(crate) use open::Startup;
pub use open::{beside, near_config};
pub(crate) use postgres_url::{POOLER_HINT, TLS_HINT};
pub use reissues::Reissue;
use sqlx::{
    Any, AnyConnection, AnyPool, Connection, Executor, Row, Transaction, any::AnyPoolOptions,
    error::DatabaseError,
};
pub use standings::{Standing, Standings};
use transfer::check_not_moved;

use crate::{Error, Result};

/// A record is on the disk before its transaction ends.
const SQLITE_SESSION: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// Likewise for `PostgreSQL`. An instance that hangs must not keep the lock from the others.
const POSTGRES_SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
    SET statement_timeout = '8s';
    SET idle_in_transaction_session_timeout = '5s'";
const SQLITE_BUSY: &str = "5";
/// "byname" in ASCII, as a number that other users of the database will not take.
const POSTGRES_LOCK: u64 = 108_273_682_443_621;

/// What a transaction that writes waits for, in every instance. In `SQLite` each is exclusive.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lock {
    /// For adding audit records only.
    Shared,
    /// For changing what decides a request. No request is decided meanwhile.
    Exclusive,
}

/// An open store. Clones share its connections.
#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    location: Location,
    /// What is kept outside the store, to notice that a backup has replaced it.
    checkpoint: Arc<Checkpoint>,
    /// Whom the audit names for an operator's acts.
    actor: Option<Arc<Actor>>,
}

impl Store {
    async fn connect(location: Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let is_postgres = matches!(location, Location::Postgres(_));
        let session = if is_postgres { POSTGRES_SESSION } else { SQLITE_SESSION };
        // A pool would keep trying, and then hide the cause behind its timeout.
        let url = location.url()?;
        let probe = tokio::time::timeout(Duration::from_secs(10), async {
            let mut probe = AnyConnection::connect(&url).await?;
            if is_postgres && is_behind_transaction_pooler(&mut probe, &url).await? {
                return Err(Error::new("a connection pooler shares this database's sessions")
                    .with_hint(POOLER_HINT));
            }
            // SQLite does not wait for the lock that it needs to turn a new file to WAL mode.
            while let Err(error) = probe.execute(session).await {
                if error.as_database_error().and_then(DatabaseError::code).as_deref()
                    != Some(SQLITE_BUSY)
                {
                    return Err(error.into());
                }
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(probe.close().await?)
        });
        probe.await.unwrap_or_else(|_| Err(sqlx::Error::PoolTimedOut.into()))?;

        let pool = AnyPoolOptions::new()
            .max_connections(4)
            .acquire_timeout(Duration::from_secs(3))
            .after_connect(move |connection, _| {
                Box::pin(async move { connection.execute(session).await.map(drop) })
            })
            // This takes the place of sqlx's ping. After a failover, the old primary still answers.
            .test_before_acquire(false)
            .before_acquire(move |connection, _| {
                Box::pin(async move {
                    let sql = "SELECT 1 WHERE current_setting('transaction_read_only') = 'off'";
                    Ok(!is_postgres || connection.fetch_optional(sql).await?.is_some())
                })
            })
            // A full disk makes SQLite roll back by itself, after which sqlx never begins again.
            .after_release(|connection, _| {
                Box::pin(async move { Ok(!connection.is_in_transaction()) })
            });
        Ok(Self {
            pool: pool.connect_lazy(&url)?,
            location,
            checkpoint: Arc::default(),
            actor: None,
        })
    }

    /// Where the store is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Waits for the connections to end. Unless another process has it open, an `SQLite` file is then
    /// complete without its write-ahead log. An error means only that the last checkpoint was not saved.
    pub async fn close(&self) -> Result<()> {
        let saved = self.save_checkpoint().await;
        if matches!(self.location, Location::File(_)) {
            _ = self.pool.execute("PRAGMA wal_checkpoint(TRUNCATE)").await;
        }
        self.pool.close().await;
        saved
    }

    async fn begin(&self, lock: Lock) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.pool.begin_with(self.begin_statement()).await?;
        self.take(lock, &mut transaction).await.map(|()| transaction)
    }

    /// `SQLite` looks for its lock ever more rarely, and would miss the pauses in a batch of invitations. This
    /// looks every millisecond, and returns when the lock was free or after a second.
    async fn wait_for_turn(&self) -> Result<()> {
        if matches!(self.location, Location::File(_)) {
            let mut connection = self.pool.acquire().await?;
            let patience: i64 = connection.fetch_one("PRAGMA busy_timeout").await?.try_get(0)?;
            for _ in 0..1000 {
                if connection
                    .execute("PRAGMA busy_timeout = 1; BEGIN IMMEDIATE; COMMIT")
                    .await
                    .is_ok()
                {
                    break;
                }
            }
            connection.execute(&*format!("PRAGMA busy_timeout = {patience}")).await?;
        }
        Ok(())
    }

    fn begin_statement(&self) -> &'static str {
        match self.location {
            Location::File(_) => "BEGIN IMMEDIATE",
            // A stricter level would take its snapshot before it has the lock.
            Location::Postgres(_) => "BEGIN ISOLATION LEVEL READ COMMITTED",
        }
    }

    async fn take(&self, lock: Lock, transaction: &mut AnyConnection) -> Result<()> {
        if matches!(self.location, Location::Postgres(_)) {
            let kind = if lock == Lock::Shared { "_shared" } else { "" };
            let sql = format!("SELECT 1 FROM pg_advisory_xact_lock{kind}({POSTGRES_LOCK})");
            transaction.execute(&*sql).await?;
        }
        Ok(())
    }

    /// For the rest of a transaction.
    async fn lift_time_limit(&self, transaction: &mut AnyConnection) -> Result<()> {
        if matches!(self.location, Location::Postgres(_)) {
            transaction.execute("SET LOCAL statement_timeout = 0").await?;
        }
        Ok(())
    }

    /// Checks that this store is still the one to use: the server has not left it, and no backup has
    /// replaced it.
    async fn check_current(&self, connection: &mut AnyConnection) -> Result<()> {
        check_not_moved(connection).await?;
        self.checkpoint.check(connection).await
    }

    /// The MAC key of all instances' nonces.
    pub(crate) async fn nonce_key(&self) -> Result<String> {
        let key = setting(&mut *self.pool.acquire().await?, "nonce_key").await?;
        key.ok_or_else(|| Error::new("the store is damaged: it has no key for nonces"))
    }

    /// Checks that a write succeeds, without making the store larger.
    pub(crate) async fn check_health(&self, now: Timestamp) -> Result<()> {
        let mut transaction = self.begin(Lock::Shared).await?;
        self.check_current(&mut transaction).await?;
        set(&mut transaction, "checked_at", &now.to_string()).await?;
        Ok(transaction.commit().await?)
    }
}

/// The store needs settings that last for a session. Such a pooler gives two connections
/// one session, or one connection two.
async fn is_behind_transaction_pooler(first: &mut AnyConnection, url: &str) -> Result<bool> {
    async fn session(connection: &mut AnyConnection) -> Result<i32> {
        Ok(connection.fetch_one("SELECT pg_backend_pid()").await?.try_get(0)?)
    }
    let mut second = AnyConnection::connect(url).await?;
    let sessions = [session(first).await?, session(&mut second).await?, session(first).await?];
    second.close().await?;
    Ok(sessions[0] == sessions[1] || sessions[0] != sessions[2])
}

async fn setting(connection: &mut AnyConnection, name: &str) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = $1").bind(name);
    Ok(query.fetch_optional(connection).await?)
}

async fn set(connection: &mut AnyConnection, name: &str, value: &str) -> Result<()> {
    let sql = "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
    sqlx::query(sql).bind(name).bind(value).execute(connection).await?;
    Ok(())
}

fn seconds(time: Timestamp) -> i64 {
    time.to_unix().cast_signed()
}

fn timestamp(seconds: i64) -> Result<Timestamp> {
    Ok(Timestamp::from_unix(seconds.cast_unsigned())?)
}
