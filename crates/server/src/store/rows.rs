//! Statements for many rows at once.

use sea_query::{Expr, PostgresQueryBuilder, Query, SqliteQueryBuilder, Value};
use sea_query_sqlx::SqlxBinder;
use sqlx::{AnyConnection, any::AnyRow};

use crate::{Error, Result};

/// Keeps a statement far below either database's limit on parameters.
pub const ROWS_PER_STATEMENT: usize = 256;

/// `SQLite` understands `PostgreSQL`'s placeholders too, but takes quadratic time to look them up. The
/// statement is not kept prepared, since its length varies.
pub async fn run(connection: &mut AnyConnection, query: &impl SqlxBinder) -> Result<Vec<AnyRow>> {
    let (sql, values) = if connection.backend_name() == "SQLite" {
        query.build_sqlx(SqliteQueryBuilder)
    } else {
        query.build_sqlx(PostgresQueryBuilder)
    };
    Ok(sqlx::query_with(&sql, values).persistent(false).fetch_all(connection).await?)
}

pub async fn insert(
    connection: &mut AnyConnection,
    table: &'static str,
    columns: &[&str],
    rows: &[Vec<Value>],
) -> Result<()> {
    for rows in rows.chunks(ROWS_PER_STATEMENT) {
        let mut query = Query::insert();
        query.into_table(table).columns(columns.iter().map(ToString::to_string));
        for row in rows {
            query.values(row.iter().cloned().map(Expr::from)).map_err(Error::new)?;
        }
        run(connection, &query).await?;
    }
    Ok(())
}
