//! Who gets which key with a valid token, and the reason for each refusal.

use byname::{Identity, IdentityKey};
use byname_server::store::AuditFilter;
use serde_json::{Value, json};

use crate::support::{Instance, KIM, LEE, NO_LIMITS, ONCE, Provider, Site};

const INFO: &str = "info@example.org";
const LEGAL: &str = "legal@example.org";

/// The first two lines add to the provider's usual rule.
const RULES: &str = r#"
    attributes = { dept = "departments" }
    free = ["topic"]

    [[allow]]
    provider = "staff"
    claim = "aliases"
    ids = { domain = "example.org" }
    use = "decrypt"

    [[allow]]
    provider = "staff"
    claim = "groups"
    ids = { prefix = "team:" }
    use = "decrypt"
    require = { mfa = true }

    [[recover]]
    provider = "staff"
    claim = "email"
    people = ["legal@example.org"]
    ids = { domain = "example.org" }
"#;

async fn start_with(limits: &str) -> (Site, Provider, Instance) {
    let site = Site::monthly();
    let provider = Provider::start(&site).await;
    let server = site.start(&[limits, &provider.policy(), RULES].concat()).await;
    (site, provider, server)
}

async fn start() -> (Site, Provider, Instance) {
    start_with(NO_LIMITS).await
}

#[tokio::test]
async fn people_get_their_own_keys_encrypted_to_their_transport_key() {
    let (_site, provider, server) = start().await;
    let kim = provider.login(KIM);
    let request = server.ask(&kim, ());
    let mut reply = request.granted().await;
    let identity = r#"{"epoch":"2027-03","id":"kim@example.org"}"#;
    let key = IdentityKey::from_bytes(&request.unwrap(&reply).unwrap()).unwrap();
    assert_eq!(key.identity().as_str(), identity);
    assert!(server.ask(&kim, ()).unwrap(&reply).is_err());
    reply.as_object_mut().unwrap().remove("wrapped_key");
    assert_eq!(reply, json!({"identity": identity, "use": "decrypt", "recovery": false}));

    server.ask(&kim, "Kim Lee <KIM@example.org>").with("use", "both").granted().await;
    server.ask(&provider.login("Kim@Example.ORG"), KIM).granted().await;
    server.ask(&kim, LEE).refused("forbidden", "claim email does not name lee@example.org").await;
}

#[tokio::test]
async fn an_address_must_be_verified() {
    let (_site, provider, server) = start().await;
    let ask = |flag: Value| server.ask(&provider.token(KIM, &json!({"email_verified": flag})), KIM);
    ask(json!("true")).granted().await;
    for flag in [json!(false), json!("false"), json!(1), json!(null), json!([true])] {
        ask(flag).refused("forbidden", "not verified").await;
    }
}

#[tokio::test]
async fn domains_that_look_alike_or_end_alike_are_refused() {
    let (_site, provider, server) = start().await;
    for domain in [
        "ex\u{430}mple.org",
        "notexample.org",
        "mail.example.org",
        "example.org.test",
        "example.org.",
    ] {
        let email = format!("kim@{domain}");
        let token = provider.login(&email);
        server
            .ask(&token, json!({"id": email}))
            .refused("forbidden", "no rule lets users of the provider staff")
            .await;
        server.ask(&token, KIM).refused("forbidden", "does not name").await;
    }
}

#[tokio::test]
async fn a_claim_that_matches_only_in_canonical_form_is_refused() {
    let (_site, provider, server) = start().await;
    for email in [
        "\u{212a}im@example.org",
        " kim@example.org",
        "Eve <kim@example.org>",
        "mailto:kim@example.org",
    ] {
        for identity in [Some(KIM), Some(email), None] {
            let request = server.ask(&provider.login(email), identity);
            request.refused("forbidden", "resembles kim@example.org").await;
        }
    }
    let object = provider.login(&json!({"id": KIM}).to_string());
    server.ask(&object, KIM).refused("forbidden", "does not name").await;
}

#[tokio::test]
async fn each_attribute_must_match_a_claim_unless_it_is_free() {
    let (_site, provider, server) = start().await;
    let auditor = provider.token(KIM, &json!({"departments": ["audit", "7"]}));
    let ask = |name: &str, value: Value| server.ask(&auditor, json!({"id": KIM, name: value}));
    ask("dept", json!("audit")).with("use", "both").granted().await;
    for dept in [json!("Audit"), json!("sales"), json!(7), json!(["audit"])] {
        ask("dept", dept)
            .refused("forbidden", "departments does not match the attribute dept")
            .await;
    }
    ask("role", json!("root")).refused("forbidden", "no rule covers the attribute role").await;
    ask("topic", json!({"any": "thing"})).granted().await;
    ask("topic", json!("x")).with("use", "sign").refused("forbidden", "signing key cannot").await;
}

#[tokio::test]
async fn aliases_and_groups_come_from_arrays_and_have_their_own_use() {
    let (_site, provider, server) = start().await;
    let mut claims = json!({"aliases": [INFO], "groups": ["team:red", format!("team:{KIM}")]});
    let without_mfa = server.ask(&provider.token(KIM, &claims), "team:red");
    without_mfa.refused("forbidden", "claim mfa does not have the required value").await;

    claims["mfa"] = true.into();
    let member = provider.token(KIM, &claims);
    for id in [INFO, "team:red"] {
        let request = server.ask(&member, id);
        request.granted().await;
        request.with("use", "sign").refused("forbidden", "only a key to decrypt").await;
    }
    server.ask(&member, "team:Red").refused("forbidden", "does not name").await;
}

#[tokio::test]
async fn a_past_epoch_only_decrypts_and_a_future_one_is_locked() {
    let (site, provider, server) = start().await;
    let ask = |epoch| server.ask(&provider.login(KIM), json!({"id": KIM, "epoch": epoch}));
    ask("2027-02").granted().await;
    ask("2027-02").with("use", "sign").refused("expired", "only its decryption key").await;
    ask("2020").refused("wrong-period", "month").await;

    site.clock.set("2027-03-31T23:59:59Z".parse().unwrap());
    ask("2027-03").with("use", "sign").granted().await;
    let early = ask("2027-04").refused("not-yet-valid", "has not begun").await;
    assert_eq!(early.body["unlocks_at"], "2027-04-01T00:00:00Z");
    site.clock.advance(1);
    ask("2027-04").granted().await;
    ask("2027-03").with("use", "sign").refused("expired", "only its decryption key").await;
}

#[tokio::test]
async fn time_locks_and_deadlines_are_exact_to_the_second() {
    let (site, provider, server) = start().await;
    let [after, until] = [1, 2].map(|seconds| site.clock.in_seconds(seconds).to_string());
    let identity = json!({"id": KIM, "after": after, "until": until});
    let request = server.ask(&provider.login(KIM), identity);
    assert_eq!(request.refused("not-yet-valid", &after).await.body["unlocks_at"], after);
    for _ in 0..2 {
        site.clock.advance(1);
        request.granted().await;
    }
    site.clock.advance(1);
    request.refused("expired", &format!("deadline to fetch this key was {until}")).await;
}

#[tokio::test]
async fn a_one_time_key_is_repeated_only_for_its_requester_and_transport_key() {
    let (_site, provider, server) = start().await;
    let identity = json!({"id": INFO, "once": ONCE});
    let [kim, lee] = [KIM, LEE].map(|email| provider.token(email, &json!({"aliases": [INFO]})));
    server.ask(&provider.login(KIM), identity.clone()).refused("forbidden", "does not name").await;

    let request = server.ask(&kim, identity.clone());
    assert_eq!(request.key().await.to_bytes(), request.key().await.to_bytes());
    server.ask(&kim, identity).refused("spent", "one-time key was already issued").await;
    request.with("credential", lee).refused("spent", "one-time key was already issued").await;
    server.set_revoked(INFO, true).await;
    request.refused("revoked", INFO).await;
}

#[tokio::test]
async fn a_revocation_stops_the_id_and_all_that_its_owner_asks_for() {
    let (site, provider, server) = start().await;
    server.set_revoked(LEE, true).await;
    let lee = provider.token(LEE, &json!({"aliases": [INFO]}));
    for identity in [json!(LEE), json!({"id": LEE, "epoch": "2026-12"}), json!(INFO)] {
        server.ask(&lee, identity).refused("revoked", "lee@example.org is revoked").await;
    }
    server.ask(&provider.token(KIM, &json!({"aliases": [LEE]})), LEE).refused("revoked", LEE).await;
    let revocations = server.server.store().revocations().await.unwrap();
    assert_eq!(revocations, [(LEE.to_owned(), site.clock.time())]);
    assert!(site.log().contains(r#""route":"/v1/keys","status":403,"error":"revoked""#));
}

#[tokio::test]
async fn named_people_recover_a_leavers_decryption_keys_on_record() {
    let (site, provider, server) = start().await;
    server.set_revoked(LEE, true).await;
    let legal = provider.login(LEGAL);
    assert_eq!(server.ask(&legal, LEE).granted().await["recovery"], true);
    assert_eq!(server.ask(&legal, ()).granted().await["recovery"], false);
    let filter = AuditFilter { id: Some(LEE.into()), since: None };
    let record = server.audit_where(filter).await.pop().unwrap();
    let id = Identity::parse(&record.identity).unwrap().id();
    assert_eq!([record.event, record.requester, id], ["recovered", LEGAL, LEE]);

    server.ask(&legal, LEE).with("use", "sign").refused("forbidden", "does not name").await;
    server.ask(&legal, "lee@example.com").refused("forbidden", "no rule").await;
    let unverified = provider.token(LEGAL, &json!({"email_verified": false}));
    server.ask(&unverified, LEE).refused("forbidden", "does not name").await;
    let locked = json!({"id": LEE, "after": site.clock.in_seconds(60).to_string()});
    server.ask(&legal, locked).refused("not-yet-valid", "time-locked").await;
    server.set_revoked(LEGAL, true).await;
    server.ask(&legal, LEE).refused("revoked", LEGAL).await;
}

#[tokio::test]
async fn unknown_callers_neither_fill_the_audit_nor_learn_who_is_revoked() {
    let (site, provider, server) = start_with("limits.audited_strangers_per_minute = 1").await;
    server.set_revoked(KIM, true).await;
    let stranger = |name| server.ask(&provider.login(&format!("{name}@example.net")), ());
    for name in ["a", "b", "c"] {
        stranger(name).refused("forbidden", "no rule").await;
    }
    server.ask(&provider.login(LEE), KIM).refused("forbidden", "does not name").await;
    site.clock.advance(60);
    stranger("d").refused("forbidden", "no rule").await;
    let requesters: Vec<_> = server.audit().await.into_iter().map(|it| it.requester).collect();
    assert_eq!(requesters[1..], ["a@example.net", LEE, "d@example.net"]);

    let unverified = provider.token(KIM, &json!({"email_verified": false}));
    server.ask(&unverified, ()).refused("forbidden", "not verified").await;
}

#[tokio::test]
async fn a_revoked_member_cannot_get_the_teams_key_by_hiding_their_address() {
    let (_site, provider, server) = start().await;
    server.set_revoked(KIM, true).await;
    let ask = |email, mut claims: Value| {
        (claims["groups"], claims["mfa"]) = (json!(["team:red"]), json!(true));
        server.ask(&provider.token(email, &claims), "team:red")
    };
    ask(LEE, json!({})).granted().await;
    ask(KIM, json!({})).refused("revoked", KIM).await;
    ask(KIM, json!({"email": null})).refused("forbidden", "no email").await;
    ask(KIM, json!({"email": LEE, "email_verified": false})).refused("forbidden", "verified").await;
}
