//! Generations, in either database. The target `postgres` runs this file too.

use byname::KeyUse::{Both, Decrypt, Sign};
use byname_server::store::Reissue;
use serde_json::json;

use crate::{
    Database,
    backups::{back_up, restore},
    store::new_site,
    support::{Flags, KIM, LEE, ONCE, Provider, Site, assert_fails},
};

const LEGAL: &str = "legal@example.org";
const RULES: &str = r#"
    [[allow]]
    provider = "staff"
    claim = "groups"
    ids = { prefix = "/teams/" }
    use = "decrypt"

    [[recover]]
    provider = "staff"
    claim = "email"
    people = ["legal@example.org"]
    ids = { domain = "example.org" }

    [[renew]]
    ids = { domain = "example.org" }
"#;

#[tokio::test]
async fn the_owner_gets_every_generation_but_signs_only_with_the_current_one() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    assert_eq!([server.reissue(KIM, false).await, server.reissue(KIM, false).await], [1, 2]);
    let ask = |generation: u16| {
        let identity = if generation == 0 {
            json!(KIM)
        } else {
            json!({"id": KIM, "$generation": generation})
        };
        server.ask(&provider.login(KIM), identity)
    };

    assert_eq!(
        ask(0).with("use", "both").generations().await,
        [(2, Both), (0, Decrypt), (1, Decrypt)]
    );
    assert_eq!(ask(0).with("use", "sign").generations().await, [(2, Sign)]);
    assert_eq!(ask(1).generations().await, [(1, Decrypt)]);
    assert_eq!(server.ask(&provider.login(KIM), ()).key().await.identity().generation(), 2);
    assert_eq!(ask(0).generations().await, [(0, Decrypt), (1, Decrypt), (2, Decrypt)]);
    assert_eq!(ask(0).granted().await["current_generation"], 2);
    ask(1).with("use", "both").refused("revoked", "only its decryption key").await;
    ask(3).refused("forbidden", "no generation 3 yet").await;
    let role = json!({"id": "authority", "$role": "status"});
    server.ask(&provider.login(KIM), role).refused("invalid-identity", "reserved").await;

    let invited = server.ask(&server.invite(KIM, Both).await, ());
    assert_eq!(invited.generations().await, [(2, Both), (0, Decrypt), (1, Decrypt)]);
    assert_eq!(invited.generations().await.len(), 3);
    let record = server.audit().await.pop().unwrap();
    assert!(
        record.identity.starts_with(r#"{"$generation":2,"#) && record.reason.contains("[0, 1]")
    );

    // A one-time key belongs to one file, and so to one generation.
    let once = server.ask(&provider.login(KIM), json!({"id": KIM, "once": ONCE}));
    assert_eq!(once.generations().await, [(0, Decrypt)]);
}

#[tokio::test]
async fn every_credential_from_before_a_reissue_is_dead() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&(provider.policy() + RULES)).await;
    let token = provider.token(LEGAL, &json!({"groups": ["/teams/audit"]}));
    let (open, others) = (
        server.invite(json!({"id": LEGAL, "site": "Oslo"}), Both).await,
        server.invite(LEE, Both).await,
    );
    let retry = server.ask(&server.invite(LEGAL, Both).await, ());
    let stolen = retry.key().await;
    for name in [LEGAL, "/teams/audit", KIM] {
        server.ask(&token, name).granted().await;
    }

    server.reissue(LEGAL, false).await;
    for name in [LEGAL, "/teams/audit", KIM] {
        server.ask(&token, name).refused("unauthenticated", "was reissued").await;
    }
    server
        .ask(&provider.token(LEGAL, &json!({"iat": null})), ())
        .refused("unauthenticated", "was reissued")
        .await;
    server.ask(&open, ()).refused("unauthenticated", "no such invitation").await;
    retry.refused("unauthenticated", "no such invitation").await;
    server.renew(&stolen).await.refused("revoked", "renews nothing").await;

    server.ask(&others, ()).granted().await;
    let new = server.ask(&provider.login(LEGAL), ()).with("use", "both").key().await;
    assert_eq!(server.renew(&new).await.key().await.identity().generation(), 1);
    server.stop().await;
    site.start("").await;
}

#[tokio::test]
async fn an_id_with_wildcards_or_escapes_loses_only_its_own_invitations() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    for (id, other) in [("a%", "ab"), ("a_", "ac"), (r#"a\"b"#, "axxxxb"), ("}Kim{", "}kim{")] {
        let invite = async |id| server.invite(json!({"id": id}), Both).await;
        let (own, kept) = (invite(id).await, invite(other).await);
        server.reissue(id, false).await;
        server.ask(&own, ()).refused("unauthenticated", "no such invitation").await;
        server.ask(&kept, ()).granted().await;
        assert_eq!(server.published(id).await.0, 1);
    }
}

#[tokio::test]
async fn a_new_owner_gets_no_earlier_key() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&(provider.policy() + RULES)).await;
    let left_at = site.clock.time();
    server.set_revoked(KIM, true).await;
    site.clock.advance(1000);
    server.reissue(KIM, true).await;
    assert_eq!(server.published(KIM).await, (1, Some(left_at), None));
    server.reissue(KIM, false).await;

    for credential in [provider.login(KIM), server.invite(KIM, Decrypt).await] {
        server
            .ask(&credential, json!({"id": KIM, "once": ONCE}))
            .refused("forbidden", "belonged to someone else")
            .await;
        assert_eq!(server.ask(&credential, KIM).generations().await, [(2, Decrypt), (1, Decrypt)]);
    }
    let recovery = server.ask(&provider.login(LEGAL), KIM);
    assert_eq!(recovery.granted().await["recovery"], true);
    assert_eq!(recovery.generations().await.len(), 3);

    // Someone who may also recover gets an earlier owner's key only by naming it.
    for _ in 0..2 {
        server.reissue(LEGAL, true).await;
    }
    assert_eq!(server.ask(&provider.login(LEGAL), LEGAL).generations().await, [(2, Decrypt)]);
    let earlier = server.ask(&provider.login(LEGAL), json!({"id": LEGAL, "$generation": 1}));
    assert_eq!(earlier.granted().await["recovery"], true);
}

#[tokio::test]
async fn a_backup_revives_no_key() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    let retry = server.ask(&server.invite(KIM, Both).await, ());
    retry.granted().await;
    back_up(&site).await;

    let (since, now) = (site.clock.in_seconds(-500), site.clock.time());
    let operator = site.operator("acme", None).await.unwrap();
    operator
        .reissue(KIM, Reissue { since, has_new_owner: true, lifts_revocation: false }, now)
        .await
        .unwrap();
    for time in [now, since] {
        assert!(operator.set_revoked(LEE, Some(time), now).await.unwrap());
    }
    assert!(!operator.set_revoked(LEE, Some(now), now).await.unwrap());
    operator.close().await.unwrap();

    restore(&site).await;
    server.call(axum::http::Method::GET, "/v1/status").refused("unavailable", "try again").await;
    assert_fails(site.try_start(Flags::default()).await, "--restored");
    let server = site.try_start(Flags { restored: true, ..Flags::default() }).await.unwrap();
    assert_eq!(server.published(KIM).await, (1, Some(since), None));
    assert_eq!(server.published(LEE).await, (0, None, Some(since)));
    retry.to(&server).refused("unauthenticated", "no such invitation").await;
    assert_eq!(server.ask(&server.invite(KIM, Both).await, ()).generations().await, [(1, Both)]);
    assert_eq!(server.reissue(KIM, false).await, 2);
}

#[tokio::test]
async fn a_store_of_release_1_gains_a_status_and_generations() {
    let mut site = Site::new();
    let _database = Database::with_release_1(&mut site);
    let secret = format!("{}/acme/authority.key", crate::support::RELEASE_1);
    std::fs::copy(secret, site.path("acme/authority.key")).unwrap();
    let server = site.try_start(Flags::default()).await.unwrap();
    assert!(server.published(LEE).await.2.is_some());
    server.reissue(KIM, false).await;
    assert_eq!(
        server.ask(&server.invite(KIM, Both).await, ()).generations().await,
        [(1, Both), (0, Decrypt)]
    );
}

#[tokio::test]
async fn the_spellings_of_an_international_domain_are_one_person() {
    const SPELLINGS: [&str; 3] =
        ["kim@xn--bcher-kva.example", "kim@bücher.example", "kim@bÜcher.example"];
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy().replace("example.org", "bücher.example")).await;
    let ask = |claim, id: &str| server.ask(&provider.login(claim), json!({"id": id}));
    for claim in SPELLINGS {
        assert_eq!(
            server.ask(&provider.login(claim), ()).key().await.identity().id(),
            SPELLINGS[0]
        );
        for id in SPELLINGS {
            assert_eq!(ask(claim, id).key().await.identity().id(), id);
        }
        ask(claim, SPELLINGS[2])
            .with("use", "sign")
            .refused("forbidden", "must have the spelling")
            .await;
        ask(claim, "lee@bücher.example").refused("forbidden", "does not name").await;
    }

    server.set_revoked(SPELLINGS[2], true).await;
    for (claim, id) in SPELLINGS.into_iter().zip(SPELLINGS.into_iter().rev()) {
        ask(claim, id).refused("revoked", "is revoked").await;
    }
    for id in &SPELLINGS[..2] {
        assert!(server.published(id).await.2.is_some());
    }
    server.set_revoked(SPELLINGS[1], false).await;
    assert_eq!(
        [server.reissue(SPELLINGS[0], false).await, server.reissue(SPELLINGS[1], false).await],
        [1, 2]
    );
    assert_eq!(
        ask(SPELLINGS[0], SPELLINGS[1]).with("use", "sign").generations().await,
        [(2, Sign)]
    );
    assert_eq!(server.published(SPELLINGS[1]).await.0, 2);
}
