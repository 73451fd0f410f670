//! The store's tests again, each on a `PostgreSQL` of its own, and those that only it can have.

#[path = "../server/backups.rs"]
mod backups;
mod database;
#[path = "../server/reissues.rs"]
mod reissues;
#[path = "../server/store.rs"]
mod store;
#[allow(dead_code, unused_imports, reason = "the target `server` uses the rest")]
#[path = "../server/support/mod.rs"]
mod support;

use byname::KeyUse;
use database::Database;
use sqlx::AnyConnection;
use store::assert_survives;
use support::{Flags, KIM, LEE, Provider, Site, assert_fails};

#[tokio::test]
async fn no_key_is_issued_while_the_database_is_down() {
    let mut site = Site::new();
    let database = Database::attach(&mut site);
    assert_survives(&site, async || database.crash(), async || database.start()).await;
}

/// This is what hosted databases do when their disk is full.
#[tokio::test]
async fn no_key_is_issued_while_the_database_is_read_only() {
    let mut site = Site::new();
    let database = Database::attach(&mut site);
    let set_read_only = |value| {
        database.sql(&format!("ALTER SYSTEM SET default_transaction_read_only = {value}"));
        database.crash();
        database.start();
    };
    let fail = async || {
        set_read_only("on");
        site.operator("acme", None).await.unwrap().revocations().await.unwrap();
    };
    assert_survives(&site, fail, async || set_read_only("off")).await;
    assert!(site.log().contains("read-only transaction"));
}

#[tokio::test]
async fn a_move_from_sqlite_copies_everything_and_the_old_store_refuses() {
    let mut site = Site::new();
    let provider = Provider::start(&site).await;
    let old = site.start(&provider.policy()).await;
    let [spent, fresh] = [old.invite(LEE, KeyUse::Both).await, old.invite(LEE, KeyUse::Both).await];
    old.ask(&spent, ()).granted().await;
    old.set_revoked(KIM, true).await;
    old.reissue(KIM, false).await;
    let mut source = site.connect().await;

    let _database = Database::attach(&mut site);
    let new = site.start(&provider.policy()).await;
    assert_eq!(new.audit().await, old.audit().await);
    assert_same_row_counts(&mut source, &mut site.connect().await).await;
    old.ask(&fresh, ()).refused("unavailable", "cannot issue keys").await;
    new.ask(&provider.login(KIM), ()).refused("revoked", KIM).await;
    new.ask(&spent, ()).refused("spent", "invitation").await;
    new.ask(&fresh, ()).granted().await;

    site.database = None;
    let moved = "has moved from this store to postgres://localhost/postgres\n";
    assert_fails(site.operator("acme", None).await, moved);
    for database in [None, Some(site.file("acme/byname.db"))] {
        assert_fails(site.try_start(Flags { database, ..Flags::default() }).await, moved);
    }
}

/// Fails for a new table until this test fills it and a move copies it.
async fn assert_same_row_counts(source: &mut AnyConnection, target: &mut AnyConnection) {
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('settings', 'mail_logins')";
    let tables: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut *source).await.unwrap();
    for table in tables {
        let sql = format!("SELECT COUNT(*) FROM {table}");
        let before: i64 = sqlx::query_scalar(&sql).fetch_one(&mut *source).await.unwrap();
        let after: i64 = sqlx::query_scalar(&sql).fetch_one(&mut *target).await.unwrap();
        assert!(before > 0 && after == before, "{table}: {after} of {before} rows");
    }
}
