//! A backup in the store's place, in either database. The target `postgres` runs this file too.

use std::fs;

use byname::KeyUse;
use serde_json::json;

use crate::{
    store::new_site,
    support::{Flags, KIM, LEE, ONCE, Provider, Site, assert_fails},
};

const TABLES: [&str; 7] =
    ["settings", "batches", "invitations", "spent", "revocations", "reissues", "audit"];

pub async fn back_up(site: &Site) {
    site.sql(&TABLES.map(|it| format!("CREATE TABLE old_{it} AS SELECT * FROM {it};")).concat())
        .await;
}

pub async fn restore(site: &Site) {
    site.sql(
        &TABLES
            .map(|it| format!("DELETE FROM {it}; INSERT INTO {it} SELECT * FROM old_{it};"))
            .concat(),
    )
    .await;
}

#[tokio::test]
async fn a_backup_is_refused_until_it_is_made_safe() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let config = &provider.policy();
    let start =
        async |restored| site.try_start(Flags { config, restored, ..Flags::default() }).await;
    let once = json!({"id": LEE, "once": ONCE});

    let server = site.start(config).await;
    let open = server.invite(LEE, KeyUse::Both).await;
    back_up(&site).await;
    for (id, is_revoked) in [(KIM, true), (LEE, true), (LEE, false)] {
        server.set_revoked(id, is_revoked).await;
    }
    // The server does not stop, so this request alone must save the checkpoint.
    server.ask(&provider.login(LEE), once.clone()).granted().await;

    restore(&site).await;
    server.ask(&provider.login(KIM), ()).refused("unavailable", "try again later").await;
    assert_eq!(server.health().await, 503);
    assert_fails(start(false).await, "--restored");

    // More records than were lost do not hide the loss.
    let operator = site.operator("acme", None).await.unwrap();
    for id in 0..9 {
        operator
            .set_revoked(&id.to_string(), Some(site.clock.time()), site.clock.time())
            .await
            .unwrap();
    }
    assert_fails(operator.close().await, "older than one that the server has used");
    assert_fails(start(false).await, "--restored");

    let server = start(true).await.unwrap();
    server.ask(&provider.login(KIM), ()).refused("revoked", KIM).await;
    server.ask(&provider.login(LEE), ()).granted().await;
    server.ask(&provider.login(LEE), once).refused("spent", "one-time key").await;
    server.ask(&open, ()).refused("unauthenticated", "no such invitation").await;
    assert_eq!(server.events().await.iter().filter(|&it| it == "cancelled").count(), 1);

    // The flag does no harm if it is left in the command.
    let new = server.invite(LEE, KeyUse::Both).await;
    server.stop().await;
    start(true).await.unwrap().ask(&new, ()).granted().await;

    // The same backup again still gets the revocation.
    restore(&site).await;
    assert_fails(start(false).await, "--restored");
    start(true).await.unwrap().ask(&provider.login(KIM), ()).refused("revoked", KIM).await;
    start(false).await.unwrap();
}

#[tokio::test]
async fn a_revocation_made_while_the_server_is_down_outlives_a_backup_of_the_whole_folder() {
    let (site, _database) = new_site();
    site.start("").await.stop().await;
    back_up(&site).await;
    let operator = site.operator("acme", None).await.unwrap();
    operator.set_revoked(KIM, Some(site.clock.time()), site.clock.time()).await.unwrap();
    operator.close().await.unwrap();

    restore(&site).await;
    fs::remove_dir_all(site.path("acme/.store-checkpoints")).unwrap();
    assert_fails(site.try_start(Flags::default()).await, "older than one that the server has used");
    let server = site.try_start(Flags { restored: true, ..Flags::default() }).await.unwrap();
    assert_eq!(server.server.store().revocations().await.unwrap()[0].0, KIM);
}

#[tokio::test]
async fn on_a_new_machine_the_flag_cancels_invitations_even_if_the_last_start_had_it() {
    let (site, _database) = new_site();
    let restored = || Flags { init: true, restored: true, ..Flags::default() };
    let server = site.try_start(restored()).await.unwrap();
    let open = server.invite(LEE, KeyUse::Both).await;
    server.stop().await;
    for folder in ["acme/.store-checkpoints", "state"] {
        fs::remove_dir_all(site.path(folder)).unwrap();
    }
    let server = site.try_start(restored()).await.unwrap();
    server.ask(&open, ()).refused("unauthenticated", "no such invitation").await;
}

#[tokio::test]
async fn a_server_that_cannot_write_a_checkpoint_does_not_start() {
    let (site, _database) = new_site();
    for blocked in ["acme/.store-checkpoints", "state"] {
        fs::write(site.path(blocked), "").unwrap();
    }
    assert_fails(site.try_start(Flags { init: true, ..Flags::default() }).await, "XDG_STATE_HOME");
}
