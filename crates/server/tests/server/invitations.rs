//! What an invitation gets, and for how long.

use std::fs;

use byname::KeyUse;
use serde_json::json;

use crate::support::{DAY, KIM, LEE, Site};

#[tokio::test]
async fn an_invitation_gets_one_key_of_the_invited_identity() {
    let site = Site::new();
    let server = site.start("").await;
    let code = server.invite(KIM, KeyUse::Both).await;
    let invited = r#"is for {"id":"kim@example.org"}"#;
    server.ask(&code, LEE).refused("forbidden", invited).await;
    server.ask(&code, json!({"id": KIM, "role": "root"})).refused("forbidden", invited).await;
    assert_eq!(server.ask(&code, ()).key().await.to_bytes(), site.extract(KIM).to_bytes());
    server.ask(&code, ()).refused("spent", "already used at 2027-03-15T12:00:00Z").await;
    assert_eq!(server.events().await, ["invited", "refused", "refused", "issued", "refused"]);
}

#[tokio::test]
async fn an_invitation_is_limited_to_its_use_and_survives_a_revocation() {
    let site = Site::new();
    let server = site.start("").await;
    let request = server.ask(&server.invite(LEE, KeyUse::Decrypt).await, ());
    request.with("use", "both").refused("forbidden", "only for a key to decrypt").await;
    server.set_revoked(LEE, true).await;
    request.refused("revoked", LEE).await;
    server.set_revoked(LEE, false).await;
    assert_eq!(request.granted().await["use"], "decrypt");
}

#[tokio::test]
async fn an_invitation_expires_to_the_second() {
    let site = Site::new();
    let server = site.start("").await;
    let [first, second] =
        [server.invite(KIM, KeyUse::Both).await, server.invite(KIM, KeyUse::Both).await];
    site.clock.advance(7 * DAY);
    server.ask(&first, ()).granted().await;
    site.clock.advance(1);
    server.ask(&second, ()).refused("expired", "invitation expired at 2027-03-22T12:00:00Z").await;
}

#[tokio::test]
async fn a_retry_gets_the_same_key_after_a_new_epoch_has_begun() {
    let site = Site::monthly();
    let server = site.start("").await;
    site.clock.set("2027-03-31T23:59:59Z".parse().unwrap());
    let request = server.ask(&server.invite(KIM, KeyUse::Both).await, ());
    let first = request.key().await;
    site.clock.advance(1);
    assert_eq!(request.key().await.to_bytes(), first.to_bytes());
}

#[tokio::test]
async fn neither_the_store_nor_the_log_has_any_part_of_a_code() {
    let site = Site::new();
    let server = site.start("").await;
    let code = server.invite(KIM, KeyUse::Both).await;
    server.ask(&code, LEE).refused("forbidden", "is for").await;
    server.ask(&code, ()).granted().await;
    server.stop().await;

    let store = fs::read(site.path("acme/byname.db")).unwrap();
    let kept = site.log() + &String::from_utf8_lossy(&store);
    assert!(kept.contains(KIM));
    for part in code["invitation"].as_str().unwrap().split('-').skip(1) {
        assert!(!kept.contains(part));
    }
}
