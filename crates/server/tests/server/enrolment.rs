//! Invitations that go on getting keys for the client that first used them.

use byname::{KeyUse, Period, SetupOptions};
use serde_json::json;

use crate::support::{DAY, Flags, KIM, LEE, ONCE, Site};

const SPAN: Option<u32> = Some(40 * 86_400);

#[tokio::test]
async fn the_first_client_alone_gets_every_key_of_the_id_until_the_end() {
    let site = Site::monthly();
    let server = site.start("").await;
    let invitation = server.invite_for(KIM, KeyUse::Decrypt, SPAN).await;
    site.clock.advance(6 * DAY);
    let first = server.ask(&invitation, ());
    let end = site.clock.in_seconds(40 * DAY.cast_signed()).to_string();
    assert_eq!(first.granted().await["enrolled_until"], end);
    let ask =
        |identity| server.ask(&invitation, identity).transport(first.transport.clone().unwrap());

    site.clock.advance(40 * DAY);
    for identity in
        [json!(KIM), json!({"id": KIM, "epoch": "2020-01"}), json!({"id": KIM, "once": ONCE})]
    {
        assert_eq!(ask(identity.clone()).granted().await["enrolled_until"], end);
        server.ask(&invitation, identity).refused("spent", "").await;
    }
    ask(json!(LEE)).refused("forbidden", "this invitation is for").await;
    ask(json!(KIM)).with("use", "sign").refused("forbidden", "only for a key to decrypt").await;
    ask(json!({"id": KIM, "after": "2999-01-01T00:00:00Z"})).refused("not-yet-valid", "").await;
    site.clock.advance(1);
    ask(json!(KIM)).refused("expired", &end).await;
}

#[tokio::test]
async fn it_reaches_earlier_authorities() {
    let site = Site::monthly();
    site.start("").await.stop().await;
    site.setup("new", SetupOptions::new().period(Period::Month));
    let server =
        site.try_start(Flags { masters: &["new", "acme"], ..Flags::default() }).await.unwrap();
    let old = site.authority("acme").public_params().fingerprint().to_string();
    for (span, status) in [(SPAN, 200), (None, 403)] {
        let ask = server.ask(&server.invite_for(KIM, KeyUse::Both, span).await, ());
        assert_eq!(
            ask.with("fingerprint", &*old).with("use", "decrypt").send().await.status,
            status
        );
    }
}

#[tokio::test]
async fn a_cancellation_or_a_reissue_ends_it() {
    let site = Site::new();
    let server = site.start("").await;
    let [kim, lee] = [
        server.ask(&server.invite_for(KIM, KeyUse::Both, SPAN).await, ()),
        server.ask(&server.invite_for(LEE, KeyUse::Both, SPAN).await, ()),
    ];
    for ask in [&kim, &lee] {
        ask.granted().await;
    }
    server
        .operate(json!({"cancel": {"code": kim.body["credential"]["invitation"]}}))
        .await
        .unwrap();
    server.reissue(LEE, false).await;
    for ask in [&kim, &lee] {
        ask.refused("unauthenticated", "cancelled").await;
    }
}
