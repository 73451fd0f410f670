//! The tables, and the migrations that bring an older store up to date.

use std::pin::Pin;

use sqlx::{
    Any, AnyConnection, Transaction,
    error::BoxDynError,
    migrate::{Migration, MigrationSource, MigrationType, Migrator},
};

use super::{Location, Lock, Store, revocations::add_ascii_spellings, set, setting};
use crate::{Error, Result, error::ensure};

/// Each has the version that it takes a store to. A released one never changes: sqlx compares checksums.
const MIGRATIONS: &[(i64, &str)] = &[
    (1, include_str!("migrations/1_tables.sql")),
    (2, include_str!("migrations/2_no_signing_keys.sql")),
    (3, include_str!("migrations/3_generations.sql")),
    (4, include_str!("migrations/4_logins.sql")),
];
const LATEST_VERSION: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

/// What a move to another store copies: every table but `settings` and the short-lived `mail_logins`.
pub const TABLES: &[&str] =
    &["authorities", "invitations", "batches", "spent", "revocations", "reissues", "audit"];

/// The migrations, in one database's dialect.
#[derive(Debug)]
struct Migrations {
    /// Replaces `{serial}`, the type of a primary key that counts up.
    serial: &'static str,
    /// Replaces `{id}`.
    id: &'static str,
}

impl MigrationSource<'static> for Migrations {
    fn resolve(self) -> Pin<Box<dyn Future<Output = Result<Vec<Migration>, BoxDynError>> + Send>> {
        let migration = |&(version, sql): &(i64, &str)| {
            let sql = sql.replace("{serial}", self.serial).replace("{id}", self.id);
            Migration::new(version, "byname".into(), MigrationType::Simple, sql.into(), false)
        };
        Box::pin(std::future::ready(Ok(MIGRATIONS.iter().map(migration).collect())))
    }
}

impl Store {
    /// The start of an audit record's `id`, as it is indexed.
    pub(super) fn id_expression(&self) -> &'static str {
        match self.location {
            Location::File(_) => "substr(json_extract(NULLIF(identity, ''), '$.id'), 1, 200)",
            // A NUL in any attribute would make the extraction fail.
            Location::Postgres(_) => {
                r"substr(replace(NULLIF(identity, ''), '\u0000', '\u0001')::json ->> 'id', 1, 200)"
            }
        }
    }

    /// The schema's version, or `None` if the database holds no store. Every release reads this setting,
    /// and so refuses the store of a later one.
    pub(super) async fn version(&self, connection: &mut AnyConnection) -> Result<Option<i64>> {
        if !self.has_table(connection, "settings").await? {
            // The first migration would adopt another program's table of the same name.
            for table in TABLES.iter().chain(&["signing_keys", "mail_logins", "_sqlx_migrations"]) {
                ensure!(
                    !self.has_table(connection, table).await?,
                    "this database has another program's table {table}; give Byname a database of its own"
                );
            }
            return Ok(None);
        }
        let version = setting(connection, "version").await?.and_then(|text| text.parse().ok());
        let version = version.ok_or_else(|| Error::new("this database is not a Byname store"))?;
        ensure!(version <= LATEST_VERSION, "a store of version {version} needs a newer Byname");
        Ok(Some(version))
    }

    async fn has_table(&self, connection: &mut AnyConnection, name: &str) -> Result<bool> {
        let find = match self.location {
            Location::File(_) => "SELECT 1 FROM sqlite_master WHERE name = $1",
            Location::Postgres(_) => "SELECT 1 WHERE to_regclass($1) IS NOT NULL",
        };
        Ok(sqlx::query(find).bind(name).fetch_optional(connection).await?.is_some())
    }

    /// A transaction in which an older store is migrated, or `None` if the store is up to date.
    pub(super) async fn begin_migration(&self) -> Result<Option<Transaction<'static, Any>>> {
        // Only when needed: sqlx would create its own table, which a read-only connection may not do.
        if self.version(&mut *self.pool.acquire().await?).await? == Some(LATEST_VERSION) {
            return Ok(None);
        }
        let mut transaction = self.begin(Lock::Exclusive).await?;
        self.migrate(&mut transaction).await.map(|()| Some(transaction))
    }

    /// The caller holds an exclusive transaction, so one instance migrates, completely or not at all.
    pub(super) async fn migrate(&self, connection: &mut AnyConnection) -> Result<()> {
        let serial = match self.location {
            Location::File(_) => "INTEGER PRIMARY KEY",
            Location::Postgres(_) => "BIGSERIAL PRIMARY KEY",
        };
        // A long audit takes its time to be indexed.
        self.lift_time_limit(connection).await?;
        let mut migrator = Migrator::new(Migrations { serial, id: self.id_expression() })
            .await
            .map_err(Error::new)?;
        migrator.set_locking(false).run(&mut *connection).await.map_err(Error::new)?;
        add_ascii_spellings(connection).await?;
        set(connection, "version", &LATEST_VERSION.to_string()).await
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    /// A store that ran the old text would refuse the next migration.
    #[test]
    fn no_migration_changes() {
        let hash = |(_, sql): &(i64, &str)| base16ct::lower::encode_string(&Sha256::digest(sql));
        let hashes: Vec<_> = super::MIGRATIONS.iter().map(hash).collect();
        assert_eq!(
            hashes,
            [
                "f189c5034c473529a7b488100095b5a3f18a866b9a4f5c7e222f39d25844cc14",
                "48c8d607e36814133d0cd9180cb9e7d54a7132ed525f514c5a1cba3682c08668",
                "12c13e4626522f3551a4e4dae903abdba683549aba9067dafe3ca746f4260b02",
                "6599c2b38bc975cdba68eefe96a31306d53cc01847f79c15d7fba0aa9346b1a9"
            ]
        );
    }
}
