//! Finding, creating and moving `SQLite` stores, without ever losing a revocation.

use std::{fs, os::unix::fs::PermissionsExt};

use byname::SetupOptions;

use crate::support::{Flags, KIM, LEE, Provider, Site, assert_fails};

#[tokio::test]
async fn only_init_creates_a_store() {
    let site = Site::new();
    let (path, plain) = (site.path("acme/byname.db"), Flags::default);
    let assert_no_store = async || {
        for cause in ["there is no store here", "--init"] {
            assert_fails(site.try_start(plain()).await, cause);
            assert_fails(site.operator("acme", None).await, cause);
        }
    };
    assert_no_store().await;

    let server = site.start("").await;
    server.set_revoked(KIM, true).await;
    server.stop().await;
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let server = site.start("").await;
    assert_eq!(server.server.store().revocations().await.unwrap()[0].0, KIM);
    server.stop().await;

    fs::write(&path, "").unwrap();
    assert_no_store().await;
    fs::remove_file(&path).unwrap();
    assert_no_store().await;

    // A new store in place of a lost one is as old as a store can be.
    assert_fails(site.try_start(Flags { init: true, ..plain() }).await, "--restored");
    let server = site.try_start(Flags { init: true, restored: true, ..plain() }).await.unwrap();
    assert_eq!(server.server.store().revocations().await.unwrap()[0].0, KIM);
    server.stop().await;
    site.try_start(plain()).await.unwrap();
}

#[tokio::test]
async fn another_authoritys_store_is_refused() {
    let site = Site::new();
    site.start("").await.stop().await;
    site.setup("other", SetupOptions::new());
    let database = || Some(site.file("acme/byname.db"));
    let flags = Flags { masters: &["other"], database: database(), ..Flags::default() };
    assert_fails(site.try_start(flags).await, "served none of these authorities");
    assert_fails(site.operator("other", database()).await, "no server of this authority");
}

#[tokio::test]
async fn a_stores_name_may_have_characters_that_are_special_in_a_url() {
    let mut site = Site::new();
    site.database = Some(site.file("a #?%.db"));
    site.start("").await.stop().await;
    assert!(fs::metadata(site.path("a #?%.db")).unwrap().len() > 0);
}

#[tokio::test]
async fn no_sequence_of_moves_lifts_a_revocation() {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let start = async |config: &str, name: &str, init| {
        let database = Some(site.file(name));
        site.try_start(Flags { config, database, init, ..Flags::default() }).await
    };
    let [first, copy, second, third] =
        ["acme/byname.db", "copy.db", "second.db", "third.db"].map(|name| site.file(name));

    site.start("").await.stop().await;
    fs::copy(site.path("acme/byname.db"), site.path("copy.db")).unwrap();
    let both = format!("both {first} and {copy} are stores in use");
    assert_fails(start("", "copy.db", false).await, &both);

    let server = start("", "second.db", true).await.unwrap();
    server.set_revoked(KIM, true).await;
    server.stop().await;
    assert_fails(start("", "third.db", true).await, &format!("store is {second}, and a new store"));

    let config = &format!("database = \"second.db\"\n{}", provider.policy());
    let server = start(config, "third.db", true).await.unwrap();
    server.ask(&provider.login(KIM), ()).refused("revoked", KIM).await;
    server.set_revoked(LEE, true).await;
    server.stop().await;
    let moved = format!("moved from this store to {third}");
    assert_fails(site.try_start(Flags { config, ..Flags::default() }).await, &moved);
    assert_fails(start("", "acme/byname.db", false).await, &moved);

    assert_fails(start(config, "second.db", true).await, "--init --restored");
    let back =
        Flags { config, database: Some(second), init: true, restored: true, ..Flags::default() };
    site.try_start(back).await.unwrap().ask(&provider.login(LEE), ()).refused("revoked", LEE).await;
}

#[tokio::test]
async fn a_lost_stores_revocations_are_found_under_any_spelling_and_for_any_new_place() {
    let site = Site::new();
    let start = async |name, restored| {
        let database = Some(site.file(name));
        site.try_start(Flags { database, init: true, restored, ..Flags::default() }).await
    };
    let server = start("first.db", false).await.unwrap();
    server.set_revoked(KIM, true).await;
    server.stop().await;
    fs::remove_file(site.path("first.db")).unwrap();

    assert_fails(start("acme/../first.db", false).await, "--restored");
    let server = start("second.db", true).await.unwrap();
    assert_eq!(server.server.store().revocations().await.unwrap()[0].0, KIM);
}
