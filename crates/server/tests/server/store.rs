//! What must hold in either database. The target `postgres` runs this file too.

use std::{fs, time::Duration};

use byname::{Identity, KeyUse, SetupOptions};
use byname_server::store::{AuditRecord, InvitationTerms, Location};
use futures_util::future::join_all;
use serde_json::{Value, json};
use sqlx::Executor;

use crate::{
    Database,
    support::{
        DAY, Flags, Instance, KIM, LEE, NO_LIMITS, ONCE, Provider, RELEASE_1, Site, assert_fails,
        base64,
    },
};

const RENEWALS: &str = "[[renew]]\nids = { domain = \"example.org\" }";

pub fn new_site() -> (Site, Database) {
    let mut site = Site::monthly();
    let database = Database::attach(&mut site);
    (site, database)
}

#[tokio::test]
async fn of_100_requests_to_two_instances_one_gets_a_one_time_key() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let config = [NO_LIMITS, &provider.policy()].concat();
    let servers = join_all([site.start(&config), site.start(&config)]).await;

    for round in 0..3 {
        let invitation = servers[0].invite(KIM, KeyUse::Both).await;
        let once = json!({"id": KIM, "once": base64(&[round; 16])});
        for (credential, identity) in [(invitation, json!(KIM)), (provider.login(KIM), once)] {
            let ask = |index: usize| servers[index % 2].ask(&credential, identity.clone());
            let requests: Vec<_> = (0..100).map(ask).collect();
            let replies = join_all(requests.iter().map(async |it| it.send().await.status)).await;
            assert_eq!(replies.iter().filter(|&&status| status == 410).count(), 99);
            let winner = replies.iter().position(|&status| status == 200).unwrap();
            requests[winner].to(&servers[1 - winner % 2]).granted().await;
        }
    }
    let events = servers[0].events().await;
    let count = |name| events.iter().filter(|&event| event == name).count();
    assert_eq!(["issued", "repeated", "refused"].map(count), [6, 6, 594]);
}

#[tokio::test]
async fn instances_that_start_at_once_share_one_store_and_its_nonces() {
    let (site, _database) = new_site();
    let servers = join_all([(); 4].map(|()| site.start(RENEWALS))).await;
    let key = site.extract(json!({"id": KIM, "epoch": "2027-03"}));
    for (server, other) in servers.iter().zip(servers.iter().cycle().skip(1)) {
        let request = server.renew(&key).await;
        request.to(other).granted().await;
        request.refused("spent", "replay").await;
    }
}

#[tokio::test]
async fn a_one_time_request_can_be_retried_for_a_day_from_the_first_time() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    let request = server.ask(&server.invite(KIM, KeyUse::Both).await, ());
    request.granted().await;
    site.clock.advance(DAY);
    request.granted().await;
    site.clock.advance(1);
    request.refused("spent", "invitation was already used").await;
    assert_eq!(server.events().await, ["invited", "issued", "repeated", "refused"]);
}

#[tokio::test]
async fn a_request_for_a_spent_one_time_key_does_not_spend_its_invitation() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    let once = || json!({"id": KIM, "once": ONCE});
    server.ask(&server.invite(KIM, KeyUse::Both).await, once()).granted().await;
    let second = server.invite(KIM, KeyUse::Both).await;
    server.ask(&second, once()).refused("spent", "one-time key").await;
    server.ask(&second, ()).granted().await;
    assert_eq!(server.events().await, ["invited", "issued", "invited", "refused", "issued"]);
}

#[tokio::test]
async fn a_one_time_key_is_spent_only_for_decryption_and_for_each_authority() {
    let (site, _database) = new_site();
    site.setup("new", SetupOptions::new().period(byname::Period::Month));
    let provider = Provider::start(&site).await;
    let (config, masters) = (&provider.policy(), &["new", "acme"]);
    let server =
        site.try_start(Flags { masters, config, init: true, ..Flags::default() }).await.unwrap();
    let ask = || server.ask(&provider.login(KIM), json!({"id": KIM, "once": ONCE}));
    let old = site.authority("acme").public_params().fingerprint().to_string();

    ask().with("use", "sign").granted().await;
    ask().granted().await;
    ask().with("use", "both").refused("spent", "one-time key").await;
    ask().with("fingerprint", &*old).granted().await;
    ask().with("fingerprint", old).refused("spent", "one-time key").await;
}

#[tokio::test]
async fn a_request_that_waits_for_the_store_sees_a_cancellation_or_a_revocation() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    let invited = server.ask(&server.invite(LEE, KeyUse::Both).await, ());
    server.set_revoked(KIM, true).await;
    site.sql("CREATE TABLE later AS SELECT * FROM revocations; DELETE FROM revocations").await;

    for (request, change, code) in [
        (invited, "DELETE FROM invitations", "unauthenticated"),
        (
            server.ask(&provider.login(KIM), ()),
            "INSERT INTO revocations SELECT * FROM later",
            "revoked",
        ),
    ] {
        let mut operator = site.connect().await;
        let lock = match site.database {
            Some(Location::Postgres(_)) => "BEGIN; SELECT pg_advisory_xact_lock(108273682443621)",
            _ => "BEGIN IMMEDIATE",
        };
        operator.execute(&*format!("{lock}; {change}")).await.unwrap();
        let commit = async {
            tokio::time::sleep(Duration::from_millis(500)).await;
            operator.execute("COMMIT").await.unwrap();
        };
        tokio::join!(request.refused(code, ""), commit);
    }
}

#[tokio::test]
async fn a_misspelt_id_is_unknown_even_after_it_was_asked_for_and_revoked() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    let (store, typo) = (server.server.store(), "kim@exmaple.org");
    assert_eq!(store.nearest(typo, |_| true).await.unwrap(), None);

    server.invite(LEE, KeyUse::Both).await;
    server.ask(&provider.login(KIM), typo).refused("forbidden", "").await;
    server.set_revoked(typo, true).await;
    for id in [KIM, LEE] {
        assert!(store.knows(id).await.unwrap());
    }
    assert!(!store.knows(typo).await.unwrap());
    assert_eq!(store.nearest(typo, |_| true).await.unwrap().as_deref(), Some(KIM));
    assert_eq!(store.nearest(typo, |it| it != KIM).await.unwrap().as_deref(), Some(LEE));
}

#[tokio::test]
async fn only_nonces_are_forgotten_and_only_after_a_day() {
    let (site, _database) = new_site();
    let server = site.start(RENEWALS).await;
    let invitation = server.invite(KIM, KeyUse::Both).await;
    let renewal = server.renew(&server.ask(&invitation, ()).key().await).await;
    renewal.granted().await;

    // The clock goes back afterwards, or the nonce would be refused for its age.
    let clean_up_after = async |seconds| {
        let now = site.clock.time();
        site.clock.advance(seconds);
        server.server.clean_up().await.unwrap();
        site.clock.set(now);
    };
    clean_up_after(DAY).await;
    renewal.refused("spent", "replay").await;
    server.ask(&invitation, ()).refused("spent", "invitation").await;
    clean_up_after(DAY + 1).await;
    renewal.granted().await;
    server.ask(&invitation, ()).refused("spent", "invitation").await;
}

#[tokio::test]
async fn only_an_unused_invitation_can_be_cancelled() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    let [leaked, kept] =
        [server.invite(KIM, KeyUse::Both).await, server.invite(KIM, KeyUse::Both).await];
    let cancel = async |credential: &Value| {
        server.operate(json!({"cancel": {"code": credential["invitation"]}})).await
    };
    assert_eq!(
        cancel(&leaked).await.unwrap()["invitations"][0]["identity"],
        json!({"id": KIM}).to_string()
    );
    server.ask(&leaked, ()).refused("unauthenticated", "no such invitation").await;
    server.ask(&kept, ()).granted().await;
    assert_fails(cancel(&leaked).await, "no such invitation");
    assert_fails(cancel(&kept).await, "was already used");
    assert_fails(cancel(&kept).await, "revoke the id");
    assert_eq!(server.events().await, ["invited", "invited", "cancelled", "issued"]);
}

#[tokio::test]
async fn a_refusal_is_audited_only_if_the_credential_is_valid_and_as_text() {
    let (site, _database) = new_site();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    let unknown_code = format!("byn-{}", "0".repeat(32));
    server.ask(&json!({"token": "opaque"}), KIM).refused("unauthenticated", "JWT").await;
    server.ask(&json!({"invitation": unknown_code}), KIM).refused("unauthenticated", "code").await;
    let (token, note) = (provider.login("\x1b[2J\0<b>@example.org"), "\x1b[2J\u{202e}'$1?");
    let request = server.ask(&token, json!({"id": KIM, "note": note}));
    request.refused("forbidden", "does not name").await;

    let [record] = &server.audit().await[..] else { panic!("expected one record") };
    assert_eq!(
        [&record.event, &record.error, &record.client],
        ["refused", "forbidden", "127.0.0.1"]
    );
    assert_eq!(serde_json::from_str::<Value>(&record.identity).unwrap()["note"], note);
    assert!(!record.requester.contains(char::is_control));
}

#[tokio::test]
async fn long_lists_are_invited_and_checked_for_revocations() {
    let (site, _database) = new_site();
    let server = site.start("").await;
    let (store, authority) = (server.server.store(), site.authority("acme"));
    let identities: Vec<_> =
        (0..1100).map(|it| Identity::from_id(&format!("{it}")).unwrap()).collect();
    let terms = InvitationTerms {
        params: authority.public_params(),
        key_use: KeyUse::Sign,
        expires_at: site.clock.in_seconds(1),
        span: None,
    };
    let prepare =
        async || store.prepare_invitations(&identities, &terms, site.clock.time()).await.unwrap();

    // Codes that could not be delivered leave no trace.
    let undelivered = prepare().await;
    let dead = json!({"invitation": *undelivered.codes[0].text()});
    assert_fails(
        undelivered.activate(|| "".parse::<Location>().map(drop)).await,
        "the database must be",
    );
    server.ask(&dead, ()).refused("unauthenticated", "no such invitation").await;

    let new = prepare().await;
    let codes = new.codes.clone();
    new.activate(|| Ok::<_, byname_server::Error>(())).await.unwrap();
    let audited: Vec<_> = server.audit().await.into_iter().map(|it| it.identity).collect();
    assert_eq!(audited, identities.iter().map(Identity::as_str).collect::<Vec<_>>());
    let last = server.ask(&json!({"invitation": *codes[1099].text()}), ()).key().await;
    assert_eq!(last.identity().id(), "1099");

    let revoked = ["0", "300", "600", "900", "1099"];
    for id in revoked {
        server.set_revoked(id, true).await;
    }
    let ids = identities.iter().map(Identity::id);
    let standings = store.standings(ids.clone().collect()).await.unwrap();
    let found: std::collections::HashSet<_> =
        ids.filter(|id| standings.of(id).revoked_at.is_some()).collect();
    assert_eq!(found, revoked.map(String::from).into());
}

/// No key is issued and nothing is spent between `fail` and `repair`, and then all is as before.
pub async fn assert_survives(site: &Site, fail: impl AsyncFn(), repair: impl AsyncFn()) {
    let provider = Provider::start(site).await;
    let server = site.start(&provider.policy()).await;
    let login = server.ask(&provider.login(KIM), ());
    let invited = server.ask(&server.invite(LEE, KeyUse::Both).await, ());
    login.granted().await;
    assert_eq!(server.health().await, 200);

    fail().await;
    login.refused("unavailable", "try again later").await;
    invited.refused("unavailable", "try again later").await;
    site.clock.advance(1);
    assert_eq!(server.health().await, 503);

    repair().await;
    site.clock.advance(3);
    assert_eq!(server.health().await, 200);
    invited.granted().await;
    assert_eq!(server.events().await, ["invited", "issued", "issued"]);
}

#[tokio::test]
async fn no_key_is_issued_while_the_audit_cannot_be_written() {
    let (site, _database) = new_site();
    let fail = async || site.sql("ALTER TABLE audit RENAME TO hidden").await;
    let repair = async || site.sql("ALTER TABLE hidden RENAME TO audit").await;
    assert_survives(&site, fail, repair).await;
}

#[tokio::test]
async fn the_store_of_a_later_release_is_refused() {
    let (site, _database) = new_site();
    site.start("").await.stop().await;
    site.sql("UPDATE settings SET value = '999' WHERE name = 'version'").await;
    let cause = "a store of version 999 needs a newer Byname";
    assert_fails(site.try_start(Flags { init: true, ..Flags::default() }).await, cause);
    assert_fails(site.operator("acme", None).await, cause);
}

#[tokio::test]
async fn the_tables_of_another_program_are_not_adopted() {
    let (site, _database) = new_site();
    site.start("").await.stop().await;
    site.sql("DROP TABLE settings").await;
    let init = Flags { init: true, ..Flags::default() };
    assert_fails(site.try_start(init).await, "another program's table authorities");
}

fn release_1() -> (Site, Database) {
    let mut site = Site::new();
    fs::copy(format!("{RELEASE_1}/acme/authority.key"), site.path("acme/authority.key")).unwrap();
    let database = Database::with_release_1(&mut site);
    (site, database)
}

/// As `byname audit --json` prints it.
fn as_json(record: &AuditRecord) -> Value {
    let mut fields = json!({
        "time": record.time.to_string(), "event": record.event,
        "identity": serde_json::from_str::<Value>(&record.identity).unwrap(),
        "use": record.key_use, "authority": record.fingerprint, "credential": record.credential,
        "requester": record.requester, "subject": record.subject, "client": record.client,
        "error": record.error, "reason": record.reason,
    });
    fields.as_object_mut().unwrap().retain(|_, value| value != "");
    fields
}

async fn assert_has_all_of_release_1(server: &Instance) {
    let read = |name| fs::read_to_string(format!("{RELEASE_1}/{name}")).unwrap();
    let stored = read("audit.json");
    let stored: Vec<Value> = stored.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(server.audit().await.iter().map(as_json).collect::<Vec<_>>(), stored);

    let [spent, fresh] = ["spent.code", "fresh.code"].map(|name| json!({"invitation": read(name)}));
    server.ask(&spent, ()).refused("spent", "invitation").await;
    server.ask(&fresh, json!({"id": KIM, "once": ONCE})).refused("spent", "one-time key").await;
    server.ask(&fresh, ()).granted().await;
    server.ask(&server.invite(LEE, KeyUse::Both).await, ()).refused("revoked", LEE).await;
}

#[tokio::test]
async fn the_store_of_release_1_has_forgotten_nothing() {
    let (site, _database) = release_1();
    assert_has_all_of_release_1(&site.try_start(Flags::default()).await.unwrap()).await;
}

#[tokio::test]
async fn instances_that_start_at_once_migrate_the_store_of_release_1_once() {
    let (site, _database) = release_1();
    let start = async |()| site.try_start(Flags::default()).await.unwrap();
    let servers = join_all([(); 4].map(start)).await;
    assert_has_all_of_release_1(&servers[0]).await;

    let applied = sqlx::query_scalar("SELECT COUNT(*) FROM _sqlx_migrations WHERE version = 1");
    let applied: i64 = applied.fetch_one(&mut site.connect().await).await.unwrap();
    assert_eq!(applied, 1);
}

#[tokio::test]
async fn a_revocation_of_release_1_covers_the_ascii_spelling_of_its_domain() {
    let (site, _database) = release_1();
    site.sql("UPDATE revocations SET id = 'lee@bücher.example'").await;
    let server = site.try_start(Flags::default()).await.unwrap();
    for id in ["lee@bücher.example", "lee@xn--bcher-kva.example"] {
        assert!(server.published(id).await.2.is_some(), "{id}");
    }
}

#[tokio::test]
async fn a_batch_of_several_transactions_works_whole_or_not_at_all() {
    let mut site = Site::new();
    let _database = Database::attach(&mut site);
    let (server, authority) = (site.start("").await, site.authority("acme"));
    let names: Vec<_> =
        (0..9000).map(|it| format!(r#"{{"id":"'{it}\\"}}"#).parse().unwrap()).collect();
    let (params, expires_at) = (authority.public_params(), site.clock.in_seconds(60));
    let terms = byname_server::store::InvitationTerms {
        params,
        key_use: KeyUse::Both,
        expires_at,
        span: None,
    };
    for (delivery, status) in [(Err(std::io::Error::other("full").into()), 401), (Ok(()), 200)] {
        let new = server
            .server
            .store()
            .prepare_invitations(&names, &terms, site.clock.time())
            .await
            .unwrap();
        let codes = new.codes.clone();
        _ = new.activate::<Box<dyn std::error::Error>>(|| delivery).await;
        for (code, name) in codes.iter().zip(&names).step_by(999) {
            assert_eq!(
                server.ask(&json!({"invitation": *code.text()}), name.as_str()).send().await.status,
                status
            );
        }
    }
}
