//! Which ID tokens are accepted.

use byname::OsRandom;
use byname_client::login_nonce;
use serde_json::{Value, json};

use crate::support::{DAY, Instance, KIM, Provider, SigningKey, Site};

async fn start() -> (Site, Provider, Instance) {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    (site, provider, server)
}

#[tokio::test]
async fn the_issuer_the_audience_and_the_subject_must_be_right() {
    let (_site, provider, server) = start().await;
    for (claims, cause) in [
        (json!({"iss": format!("{}/", provider.issuer)}), "issuer is not trusted"),
        (json!({"aud": "share-1"}), "audience"),
        (json!({"aud": ["keys", "share-1"]}), "audience"),
        (json!({"sub": null}), "claim sub is missing"),
    ] {
        server.ask(&provider.token(KIM, &claims), ()).refused("unauthenticated", cause).await;
    }
    server.ask(&provider.token(KIM, &json!({"aud": ["keys"]})), KIM).granted().await;
}

#[tokio::test]
async fn times_may_be_off_by_sixty_seconds() {
    let (site, provider, server) = start().await;
    let now = site.clock.time().to_unix();
    let ask = |claims: Value| server.ask(&provider.token(KIM, &claims), ());
    ask(json!({"iat": now + 60, "nbf": now + 60})).granted().await;
    ask(json!({"exp": now - 60})).granted().await;
    for (claims, cause) in [
        (json!({"exp": now - 61}), "has expired"),
        (json!({"nbf": now + 61}), "not valid yet"),
        (json!({"iat": now + 61}), "issued in the future"),
        (json!({"exp": null}), "claim exp is missing"),
        (json!({"exp": "never"}), "claim exp is missing or malformed"),
        (json!({"nbf": "now"}), "claim nbf is missing or malformed"),
        (json!({"nbf": -1}), "claim nbf is missing or malformed"),
    ] {
        ask(claims).refused("unauthenticated", cause).await;
    }

    let request = ask(json!({}));
    site.clock.advance(660);
    request.granted().await;
    site.clock.advance(1);
    request.refused("unauthenticated", "has expired").await;
}

#[tokio::test]
async fn the_signature_must_be_by_a_published_key_with_its_algorithm() {
    let (_site, provider, server) = start().await;
    let ask = |key| server.ask(&provider.signed(KIM, &json!({}), key), KIM);
    ask(SigningKey::FIRST).granted().await;
    ask(SigningKey::ELLIPTIC).granted().await;
    for (key, cause) in [
        (SigningKey { alg: "HS256", ..SigningKey::FIRST }, "algorithm is not accepted"),
        (SigningKey { alg: "none", ..SigningKey::FIRST }, "algorithm is not accepted"),
        (SigningKey { alg: "PS256", ..SigningKey::FIRST }, "does not list the key"),
        (SigningKey { kid: "first", ..SigningKey::SECOND }, "signature is not valid"),
    ] {
        ask(key).refused("unauthenticated", cause).await;
    }
    server.ask(&json!({"token": "opaque"}), ()).refused("unauthenticated", "not a JWT").await;
}

#[tokio::test]
async fn signing_keys_outlast_an_outage_and_follow_a_rotation() {
    let (site, provider, server) = start().await;
    let [old, new] = [SigningKey::FIRST, SigningKey::SECOND]
        .map(|key| server.ask(&provider.signed(KIM, &json!({}), key), ()));
    old.granted().await;

    provider.published().keys = None;
    site.clock.advance(5);
    new.refused("unavailable", "provider's signing keys").await;
    old.granted().await;
    let latecomer = site.start(&provider.policy()).await;
    new.to(&latecomer).refused("unavailable", "provider's signing keys").await;

    provider.published().keys = Some(vec![SigningKey::SECOND]);
    site.clock.advance(5);
    new.granted().await;
    new.to(&latecomer).granted().await;
    old.refused("unauthenticated", "does not list the key").await;
}

#[tokio::test]
async fn unknown_key_ids_cause_one_fetch_in_five_seconds() {
    let (site, provider, server) = start().await;
    for second in 0..50 {
        let key = SigningKey { kid: &format!("key {second}"), ..SigningKey::FIRST };
        let request = server.ask(&provider.signed(KIM, &json!({}), key), ());
        request.refused("unauthenticated", "does not list the key").await;
        assert_eq!(provider.published().fetches, 1 + second / 5);
        site.clock.advance(1);
    }
}

#[tokio::test]
async fn other_audiences_need_this_server_as_the_authorized_party() {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy_with("other_audiences = ['project']")).await;
    let ask = |claims| server.ask(&provider.token(KIM, &claims), ());
    ask(json!({"aud": ["project", "keys"], "azp": "keys"})).granted().await;
    for claims in [
        json!({"aud": ["project", "keys"]}),
        json!({"aud": ["project", "keys"], "azp": "project"}),
        json!({"aud": ["keys", "third"], "azp": "keys"}),
        json!({"aud": "project", "azp": "keys"}),
    ] {
        ask(claims).refused("unauthenticated", "audience").await;
    }
    ask(json!({"azp": "another"})).refused("unauthenticated", "another application").await;
}

#[tokio::test]
async fn a_token_is_at_most_a_day_old_and_so_are_the_keys() {
    let (site, provider, server) = start().await;
    let now = site.clock.time().to_unix();
    let ask = |claims| server.ask(&provider.token(KIM, &claims), ());
    ask(json!({"iat": now - DAY})).granted().await;
    for claims in [json!({"iat": now - DAY - 61}), json!({"iat": null, "exp": 4_000_000_000_u32})] {
        ask(claims).refused("unauthenticated", "more than 24 hours old").await;
    }

    provider.published().keys = None;
    site.clock.advance(DAY - 1);
    ask(json!({})).granted().await;
    site.clock.advance(1);
    ask(json!({})).refused("unavailable", "provider's signing keys").await;
}

#[tokio::test]
async fn a_bound_token_works_only_at_a_public_url() {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let urls = "public_url = ['https://keys.test', 'https://old.test/keys']";
    let server = site.start(&[urls, &provider.policy()].concat()).await;
    let ask = |nonce: &str| server.ask(&provider.token(KIM, &json!({"nonce": nonce})), ());
    let bound = |url: &str| login_nonce(&url.parse().unwrap(), &mut OsRandom).unwrap();
    for nonce in [bound("https://keys.test"), bound("https://old.test"), "of a job".into()] {
        ask(&nonce).granted().await;
    }
    for url in ["https://other.test", "https://keys.test:444", "http://127.0.0.1:8470"] {
        let relayed = ask(&bound(url)).header("host", "other.test");
        relayed.refused("unauthenticated", "another key server").await;
    }
}

#[tokio::test]
async fn entra_may_write_true_as_1() {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy_with("verified_claim = 'xms_edov'")).await;
    server.ask(&provider.token(KIM, &json!({"xms_edov": "1"})), ()).granted().await;
    let unverified = provider.token(KIM, &json!({"xms_edov": "0"}));
    server.ask(&unverified, ()).refused("forbidden", "not verified").await;
}
