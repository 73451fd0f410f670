//! The tables, and the migrations that bring an older store up to date.

use std::pin::Pin;

use sqlx::{
    AnyConnection, Executor,
    error::BoxDynError,
    migrate::{Migration, MigrationSource, MigrationType, Migrator},
};

use super::{Location, Store, set, setting};
use crate::{Error, Result, error::ensure};

/// Each has the version that it takes a store to. A released one never changes: sqlx compares checksums.
const MIGRATIONS: &[(i64, &str)] = &[(1, include_str!("migrations/1_tables.sql"))];
const LATEST_VERSION: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

/// What a move to another store copies: every table but `settings`.
pub const TABLES: &[&str] =
    &["authorities", "invitations", "spent", "revocations", "signing_keys", "audit"];

/// The migrations, in one database's dialect.
#[derive(Debug)]
struct Migrations {
    /// Replaces `{serial}`, the type of a primary key that counts up.
    serial: &'static str,
}

impl MigrationSource<'static> for Migrations {
    fn resolve(self) -> Pin<Box<dyn Future<Output = Result<Vec<Migration>, BoxDynError>> + Send>> {
        let migration = |&(version, sql): &(i64, &str)| {
            let sql = sql.replace("{serial}", self.serial);
            Migration::new(version, "byname".into(), MigrationType::Simple, sql.into(), false)
        };
        Box::pin(std::future::ready(Ok(MIGRATIONS.iter().map(migration).collect())))
    }
}

impl Store {
    /// The schema's version, or `None` if the database holds no store. Every release reads this setting,
    /// and so refuses the store of a later one.
    pub(super) async fn version(&self, connection: &mut AnyConnection) -> Result<Option<i64>> {
        let find = match self.location {
            Location::File(_) => "SELECT 1 FROM sqlite_master WHERE name = 'settings'",
            Location::Postgres(_) => "SELECT 1 WHERE to_regclass('settings') IS NOT NULL",
        };
        if connection.fetch_optional(find).await?.is_none() {
            return Ok(None);
        }
        let version = setting(connection, "version").await?.and_then(|text| text.parse().ok());
        let version = version.ok_or_else(|| Error::new("this database is not a Byname store"))?;
        ensure!(version <= LATEST_VERSION, "a store of version {version} needs a newer Byname");
        Ok(Some(version))
    }

    /// The caller holds an exclusive transaction, so one instance migrates, completely or not at all.
    pub(super) async fn migrate(
        &self,
        connection: &mut AnyConnection,
        from_version: Option<i64>,
    ) -> Result<()> {
        // sqlx would create its own table, which a read-only connection may not do.
        if from_version == Some(LATEST_VERSION) {
            return Ok(());
        }
        let serial = match self.location {
            Location::File(_) => "INTEGER PRIMARY KEY",
            Location::Postgres(_) => "BIGSERIAL PRIMARY KEY",
        };
        let mut migrator = Migrator::new(Migrations { serial }).await.map_err(Error::new)?;
        migrator.set_locking(false).run(&mut *connection).await.map_err(Error::new)?;
        set(connection, "version", &LATEST_VERSION.to_string()).await
    }
}
