//! Moving to another store. Only one is in use at a time, and it knows all that the earlier ones knew.

use byname::text::Printable;
use sea_query::Value;
use sqlx::{AnyConnection, Column, Executor, Row, any::AnyRow};

use super::{Location, Store, rows::insert, schema::TABLES, set, setting};
use crate::{Error, Result, error::ensure};

pub(super) const FORGET_MOVE: &str = "DELETE FROM settings WHERE name = 'moved_to'";

/// A revocation in a store that the server has left would do nothing, and one in its new store would not
/// reach a server that stayed.
pub(super) async fn check_not_moved(connection: &mut AnyConnection) -> Result<()> {
    let Some(other) = setting(connection, "moved_to").await? else { return Ok(()) };
    Err(Error::new(format_args!("the server has moved from this store to {other}"))
        .with_hint("name the current store with --config, --database or BYNAME_DATABASE_URL; to go back to this one, start the server once with --init --restored, and name this store with --database"))
}

pub(super) fn both_in_use(first: &Location, second: &Location) -> Error {
    Error::new(format_args!("both {first} and {second} are stores in use"))
        .with_hint("stores cannot be merged; rename the one that is out of date")
}

impl Store {
    pub(super) async fn moved_to(&self) -> Result<Option<String>> {
        setting(&mut *self.pool.acquire().await?, "moved_to").await
    }

    /// Which of the `earlier` stores a new one starts from. A move that was cut short is done again.
    pub(super) async fn predecessor<'a>(
        earlier: &[&'a Self],
        successor: &Location,
    ) -> Result<Option<&'a Self>> {
        let (mut in_use, mut elsewhere) = (Vec::new(), None);
        for &store in earlier {
            match store.moved_to().await?.filter(|it| *it != successor.in_full()) {
                None => in_use.push(store),
                moved => elsewhere = moved,
            }
        }
        match (&in_use[..], elsewhere) {
            ([], None) => Ok(None),
            ([only], _) => Ok(Some(only)),
            ([first, second, ..], _) => Err(both_in_use(&first.location, &second.location)),
            ([], Some(other)) => Err(Error::new(format_args!(
                "the server's store is {other}, and a new store would lack its revocations and records"
            ))
            .with_hint("restore a backup of the server's store here, and leave out --init")),
        }
    }

    /// Copies every table. This store is marked as moved first, so that nothing is added to it meanwhile.
    pub(super) async fn move_to(
        &self,
        successor: &Location,
        target: &mut AnyConnection,
    ) -> Result<()> {
        let mut source = self.pool.acquire().await?;
        set(&mut source, "moved_to", &successor.in_full()).await?;
        if let Err(error) = copy(&mut source, target).await {
            source.execute(FORGET_MOVE).await?;
            return Err(error.about(format_args!("copying {}", self.location)));
        }
        tracing::info!(from = %Printable(&self.location), "copied the earlier store");
        Ok(())
    }
}

/// `source` is always an `SQLite` file.
async fn copy(source: &mut AnyConnection, target: &mut AnyConnection) -> Result<()> {
    const PAGE: usize = 10_000;

    for table in TABLES {
        let sql = format!(
            "SELECT *, rowid AS position FROM {table} WHERE rowid > $1 ORDER BY rowid LIMIT {PAGE}"
        );
        let mut last = 0;
        loop {
            let page = sqlx::query(&sql).bind(last).fetch_all(&mut *source).await?;
            let Some(end) = page.last() else { break };
            let rowid: i64 = end.try_get("position")?;
            ensure!(rowid > last, "the table {table} is damaged");
            // The new store numbers the audit's records itself.
            let columns = end.columns().iter().map(Column::name);
            let columns: Vec<_> =
                columns.filter(|&it| it != "position" && it != "number").collect();
            let rows: Vec<_> =
                page.iter().map(|row| values(row, &columns)).collect::<Result<_>>()?;
            insert(target, table, &columns, &rows).await?;
            last = rowid;
        }
    }
    Ok(())
}

fn values(row: &AnyRow, columns: &[&str]) -> Result<Vec<Value>> {
    let value = |&column: &&str| {
        let integer = row.try_get::<i64, _>(column).map(Value::from);
        Ok(integer.or_else(|_| row.try_get::<String, _>(column).map(Value::from))?)
    };
    columns.iter().map(value).collect()
}
