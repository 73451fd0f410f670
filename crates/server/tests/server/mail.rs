//! The login by e-mail.

use axum::http::Method;
use byname::{KeyUse, OsRandom, RandomSource};
use serde_json::{Value, json};

use crate::support::{Call, Flags, Instance, KIM, Mailbox, Provider, Site, assert_fails};

const GUEST: &str = "guest@elsewhere.test";
const OUTSIDERS: &str = "
    [[allow]]
    provider = 'mail'
    ids = { any_address = true, except = ['acme.test'] }
    use = 'decrypt'
";

async fn start(limits: &str) -> (Site, Mailbox, Instance) {
    let (site, mailbox) = (Site::new(), Mailbox::start().await);
    let staff = Provider::start(&site).await.policy();
    let server = site.start(&[limits, &mailbox.config, &staff, OUTSIDERS].concat()).await;
    (site, mailbox, server)
}

fn request(server: &Instance, address: &str) -> Call {
    let mut secret = [0; 16];
    OsRandom.fill(&mut secret).unwrap();
    let session = format!("bym-{:064x}", u128::from_le_bytes(secret));
    let body = json!({"address": address, "origin": "http://127.0.0.1:8470", "session": session});
    server.call(Method::POST, "/v1/mail/codes").body(body)
}

/// Gives the credential.
async fn begin(server: &Instance, address: &str) -> Value {
    let request = request(server, address);
    assert_eq!(request.granted().await, json!({}));
    json!({"session": request.body["session"]})
}

fn confirm(server: &Instance, credential: &Value, code: &str) -> Call {
    server.call(Method::POST, "/v1/mail/sessions").body(credential.clone()).with("code", code)
}

#[tokio::test]
async fn a_code_gives_half_an_hour_with_the_keys_that_the_rule_allows() {
    let (site, mut mailbox, server) = start("").await;
    let (session, other) = (begin(&server, GUEST).await, begin(&server, KIM).await);
    let code = mailbox.code_for(GUEST).await;
    server.ask(&session, ()).refused("unauthenticated", "code was not given").await;
    confirm(&server, &other, &code).refused("unauthenticated", "code is wrong").await;
    confirm(&server, &session, &code).granted().await;

    assert_eq!(server.ask(&session, ()).key().await.identity().id(), GUEST);
    server.ask(&session, json!({"id": GUEST, "until": "2999-01-01T00:00:00Z"})).granted().await;
    server
        .ask(&session, ())
        .with("use", "sign")
        .refused("forbidden", "only a key to decrypt")
        .await;
    server.ask(&session, "other@elsewhere.test").refused("forbidden", "").await;
    assert_eq!(server.audit().await[0].credential, "mail");

    site.clock.advance(29 * 60);
    server.ask(&session, ()).granted().await;
    site.clock.advance(2 * 60);
    confirm(&server, &session, &code).refused("expired", "ask for a new one").await;
    server.ask(&session, ()).refused("unauthenticated", "has ended").await;
}

#[tokio::test]
async fn a_code_lasts_fifteen_minutes_and_takes_five_tries() {
    let (site, mut mailbox, server) = start("").await;
    for (wrong_tries, wait, works) in
        [(4, 15 * 60 - 1, true), (5, 0, false), (0, 15 * 60 + 1, false)]
    {
        let session = begin(&server, GUEST).await;
        let right = confirm(&server, &session, &mailbox.code_for(GUEST).await);
        for _ in 0..wrong_tries {
            right.with("code", "00000-00000-00000").refused("unauthenticated", "is wrong").await;
        }
        site.clock.advance(wait);
        assert_eq!(right.send().await.status, if works { 200 } else { 403 });
    }
}

#[tokio::test]
async fn mail_bypasses_no_stronger_login_and_the_reply_does_not_tell() {
    let (_site, mut mailbox, server) = start("").await;
    server.invite("invited@elsewhere.test", KeyUse::Both).await;
    server.set_revoked("revoked@elsewhere.test", true).await;
    let barred = [KIM, "KIM@example.org", "a@acme.test", "a@mail.acme.test"];
    for address in barred.into_iter().chain(["invited@elsewhere.test", "revoked@elsewhere.test"]) {
        let session = begin(&server, address).await;
        confirm(&server, &session, "00000-00000-00000")
            .refused("unauthenticated", "is wrong")
            .await;
    }
    let session = begin(&server, GUEST).await;
    confirm(&server, &session, &mailbox.code_for(GUEST).await).granted().await;

    server.invite(GUEST, KeyUse::Both).await;
    server.ask(&session, ()).refused("forbidden", "may not log in by email").await;
}

#[tokio::test]
async fn a_reissue_ends_a_session() {
    let (_site, mut mailbox, server) = start("").await;
    let session = begin(&server, GUEST).await;
    confirm(&server, &session, &mailbox.code_for(GUEST).await).granted().await;
    server.reissue(GUEST, false).await;
    server.ask(&session, ()).refused("unauthenticated", "reissue").await;
}

#[tokio::test]
async fn only_an_address_reaches_the_mail() {
    let (_site, _mailbox, server) = start("").await;
    for address in [
        "a@b.test\r\nBcc: c@d.test",
        "a@b.test, c@d.test",
        "sensor",
        "a@127.0.0.1",
        "a@intranet",
        r#"{"id":"a@b.test"}"#,
    ] {
        request(&server, address).refused("invalid-identity", "").await;
    }
    let relayed = request(&server, GUEST).with("origin", "https://other.test");
    relayed.header("host", "other.test").refused("forbidden", "public_url").await;
}

#[tokio::test]
async fn mail_is_limited_for_each_address_each_client_and_in_all() {
    let limits = "limits = { mails_per_client_per_hour = 7, mails_per_hour = 9 }\n";
    let (site, _mailbox, server) = start(limits).await;
    for tag in 0..5 {
        begin(&server, &format!("guest+{tag}@elsewhere.test")).await;
    }
    request(&server, GUEST).refused("rate-limited", "this email address").await;
    begin(&server, "b@elsewhere.test").await;
    let mut next = request(&server, "c@elsewhere.test");
    next.refused("rate-limited", "this network address").await;
    next.peer = ([127, 0, 0, 2], 1).into();
    for _ in 0..3 {
        next.granted().await;
    }
    next.refused("rate-limited", "from this server").await;
    site.clock.advance(3600);
    begin(&server, GUEST).await;
}

#[tokio::test]
async fn it_is_off_by_default_and_its_rules_are_narrow() {
    let (site, mail) = (Site::new(), Mailbox::start().await.config);
    request(&site.start("").await, GUEST).refused("forbidden", "no login by email").await;
    let staff = |table| {
        format!("{mail}[[{table}]]\nprovider = 'mail'\npeople = ['{KIM}']\nids.domain = 'a.test'")
    };
    for (config, cause) in [
        (OUTSIDERS.into(), "needs a [mail] section"),
        (mail.clone() + &OUTSIDERS.replace(", except = ['acme.test']", ""), "needs except"),
        (staff("recover"), "never grants"),
        (staff("admin"), "never grants"),
        (mail.replace("'\nsender", "?tls=opportunistic'\nsender"), "may end only in"),
        (mail.replace("smtp:", "http:"), "must be like smtp://"),
    ] {
        assert_fails(site.try_start(Flags { config: &config, ..Flags::default() }).await, cause);
    }
}
