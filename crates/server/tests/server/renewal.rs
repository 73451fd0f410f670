//! Getting the next epoch's key with a signature.

use byname::{IdentityKey, KeyUse, Period, SetupOptions, transport::TransportKey};
use serde_json::json;

use crate::support::{Instance, Site, base64};

const RULES: &str = r#"
    [[renew]]
    ids = { prefix = "sensor-" }
    missed_epochs = 1

    [[renew]]
    ids = { prefix = "factory-" }
"#;

async fn start() -> (Site, Instance, IdentityKey) {
    let site = Site::monthly();
    let server = site.start(RULES).await;
    let key = site.extract(json!({"id": "sensor-1", "epoch": "2027-03"}));
    (site, server, key)
}

#[tokio::test]
async fn a_renewal_changes_only_the_epoch_and_by_at_most_one() {
    let (site, server, _) = start().await;
    let code = server.invite(json!({"id": "sensor-1", "site": "Oslo"}), KeyUse::Both).await;
    let current = server.ask(&code, ()).key().await;
    let next = server.renew(&current).await.key().await;
    assert_eq!(next.identity().as_str(), r#"{"epoch":"2027-04","id":"sensor-1","site":"Oslo"}"#);
    assert_eq!(next.key_use(), KeyUse::Both);
    server.renew(&next).await.refused("not-yet-valid", "before its epoch begins").await;

    for (name, value, cause) in [
        ("epoch", "2027-05", "must be for the epoch 2027-03 or 2027-04"),
        ("epoch", "2027-02", "must be for the epoch 2027-03 or 2027-04"),
        ("site", "Rome", "every attribute"),
        ("id", "sensor-2", "must keep the id"),
    ] {
        let mut identity = json!({"epoch": "2027-03", "id": "sensor-1", "site": "Oslo"});
        identity[name] = value.into();
        let request = server.renew(&current).await.with("identity", identity.to_string());
        request.refused("forbidden", cause).await;
    }

    site.clock.set("2027-04-01T00:00:00Z".parse().unwrap());
    server.renew(&next).await.granted().await;
    server.set_revoked("sensor-1", true).await;
    server.renew(&next).await.refused("revoked", "sensor-1").await;
}

#[tokio::test]
async fn a_renewal_needs_a_rule_and_a_recent_key() {
    let (site, server, _) = start().await;
    let renew =
        async |id, epoch| server.renew(&site.extract(json!({"id": id, "epoch": epoch}))).await;
    renew("printer", "2027-03").await.refused("forbidden", "no rule lets").await;
    renew("sensor-1", "2027-01").await.refused("expired", "too old").await;
    renew("factory-1", "2027-02").await.refused("expired", "too old").await;
    let late = renew("sensor-1", "2027-02").await.key().await;
    assert_eq!(late.identity().as_str(), r#"{"epoch":"2027-03","id":"sensor-1"}"#);
    assert_eq!(late.key_use(), KeyUse::Both);
}

#[tokio::test]
async fn a_signing_key_gains_no_use_whatever_else_its_id_was_issued() {
    let (site, server, _) = start().await;
    server.ask(&server.invite("sensor-1", KeyUse::Both).await, ()).granted().await;
    let signer = site.extract_for(json!({"id": "sensor-1", "epoch": "2027-03"}), KeyUse::Sign);
    for key_use in [json!("both"), json!("decrypt"), json!(null)] {
        server
            .renew(&signer)
            .await
            .with("use", key_use)
            .refused("forbidden", "ask for the use sign")
            .await;
    }
    assert_eq!(server.renew(&signer).await.with("use", "sign").key().await.key_use(), KeyUse::Sign);

    // A false claim gets a reply, which opens neither with the transport key nor with another id's key.
    let mut request = server.renew_claiming(&signer, &server.nonce().await, true);
    let reply = request.granted().await;
    for old in
        [None, Some(signer), Some(site.extract(json!({"id": "sensor-2", "epoch": "2027-03"})))]
    {
        request.renewed = old;
        assert!(request.unwrap(&reply).is_err());
    }
}

#[tokio::test]
async fn issuing_a_signing_key_does_not_end_the_renewal_of_a_decryption_key() {
    let (_site, server, key) = start().await;
    server.ask(&server.invite("sensor-1", KeyUse::Sign).await, ()).granted().await;
    assert_eq!(server.renew(&key).await.key().await.key_use(), KeyUse::Both);
}

#[tokio::test]
async fn a_renewal_works_once_and_only_for_its_transport_key() {
    let (_site, server, key) = start().await;
    let request = server.renew(&key).await;
    request.granted().await;
    request.refused("spent", "replay").await;
    let stolen = server.ask(&request.body["credential"], ());
    stolen.refused("unauthenticated", "renewal signature is not valid").await;
}

#[tokio::test]
async fn the_signature_of_a_message_is_not_a_renewal() {
    let (_site, server, key) = start().await;
    let nonce = server.nonce().await;
    let mut request = server.renew_with(&key, &nonce);
    let message = [&nonce, request.transport.as_ref().unwrap().public_key()].concat();
    let mut signer = byname::Signer::new(&key, b"").unwrap();
    signer.update(&message);
    let signature = signer.finish_compact_with_rng(&mut byname::OsRandom).unwrap();
    request.body["credential"]["renewal"]["signature"] = base64(&signature).into();
    request.refused("unauthenticated", "renewal signature is not valid").await;
}

#[tokio::test]
async fn a_nonce_must_be_this_servers_and_unchanged() {
    let (_site, server, key) = start().await;
    let nonce = server.nonce().await;
    let mut forgeries = vec![vec![0; nonce.len()], Site::new().start("").await.nonce().await];
    for index in 0..nonce.len() {
        let mut changed = nonce.clone();
        changed[index] ^= 1;
        forgeries.extend([changed, nonce[..index].into()]);
    }
    for forgery in forgeries {
        let request = server.renew_with(&key, &forgery);
        request.refused("unauthenticated", "not issued by this server").await;
    }
}

#[tokio::test]
async fn a_nonce_lasts_five_minutes() {
    let (site, server, key) = start().await;
    let (first, second) = (server.renew(&key).await, server.renew(&key).await);
    site.clock.advance(300);
    first.granted().await;
    site.clock.advance(1);
    second.refused("unauthenticated", "over five minutes old").await;
}

#[tokio::test]
async fn a_post_quantum_decryption_key_needs_ml_kem_in_a_renewal_too() {
    let site = Site::with(SetupOptions::new().period(Period::Month).encryption("hybrid"));
    let server = site.start(RULES).await;
    let request = server.ask(&server.invite("sensor-1", KeyUse::Both).await, ());
    site.setup("classical", SetupOptions::new());
    let classical = TransportKey::generate(site.authority("classical").public_params()).unwrap();
    let downgraded = request.transport(classical.into());
    downgraded.refused("malformed", "needs a transport key with ML-KEM").await;

    let key = request.key().await;
    assert_eq!(key.key_use(), KeyUse::Both);
    assert_eq!(server.renew(&key).await.key().await.key_use(), KeyUse::Both);
}
