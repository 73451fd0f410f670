//! What needs no credential: the public file, the status and stamps.

use axum::http::Method;
use byname::{OsRandom, PublicParams, SetupOptions, Signer, Stamp, status::Status};
use serde_json::json;

use crate::support::{DAY, Flags, KIM, Site, base64, decode};

#[tokio::test]
async fn the_status_has_each_change_at_once_and_lasts_a_week() {
    let site = Site::new();
    let server = site.start("").await;
    let first = *server.status().await.head();
    assert_eq!(
        (first.issued_at, first.expires_at),
        (site.clock.time(), site.clock.in_seconds(7 * DAY.cast_signed()))
    );

    server.set_revoked(KIM, true).await;
    let second = *server.status().await.head();
    assert!(first.is_older_than(&second) && first.issued_at == second.issued_at);
    assert_eq!(server.published(KIM).await, (0, None, Some(site.clock.time())));
    server.set_revoked(KIM, false).await;
    assert_eq!(server.published(KIM).await, (0, None, None));

    site.clock.advance(30);
    assert_eq!(server.status().await.head().issued_at, site.clock.time());
}

#[tokio::test]
async fn after_a_rotation_the_earlier_authority_is_retired_and_generations_go_on() {
    let site = Site::new();
    site.setup("new", SetupOptions::new());
    let server = site.start("").await;
    server.reissue(KIM, false).await;
    server.stop().await;

    let config = r#"public_url = "https://Keys.invalid/""#;
    let server = site
        .try_start(Flags { masters: &["new", "acme"], config, ..Flags::default() })
        .await
        .unwrap();
    assert_eq!(server.published(KIM).await.0, 1);
    for (name, is_retired) in [("new", false), ("acme", true)] {
        let fingerprint = *site.authority(name).public_params().fingerprint();
        let get = async |path| {
            server
                .call(Method::GET, path)
                .query(&format!("fingerprint={fingerprint}"))
                .send()
                .await
                .bytes
        };
        let (params, status) = (
            PublicParams::parse(get("/authority.pub").await).unwrap(),
            Status::from_bytes(get("/v1/status").await).unwrap(),
        );
        assert_eq!(
            (params.fingerprint(), params.server()),
            (&fingerprint, Some("https://keys.invalid"))
        );
        assert_eq!((status.authority(), status.head().is_retired), (&fingerprint, is_retired));
    }
    server
        .call(Method::GET, "/v1/status")
        .query("fingerprint=00")
        .refused("wrong-authority", "no authority")
        .await;
    assert!(site.log().contains("https://keys.invalid/authority.pub"));

    // Devices have room for keys of one length.
    let key = server.ask(&server.invite(KIM, byname::KeyUse::Both).await, ()).key().await;
    assert_eq!(key.public_params().server(), None);
}

#[tokio::test]
async fn a_stamp_has_the_servers_time_and_leaves_no_record() {
    for scheme in ["vbnn-ristretto255", "hess-bls12381"] {
        let site = Site::with(SetupOptions::new().signature(scheme));
        let server = site.start("limits.client_per_minute = 4").await;
        let key = site.extract(KIM);
        let request = Signer::new(&key, b"")
            .unwrap()
            .finish_for_stamp(site.clock.in_seconds(-999), &mut OsRandom)
            .unwrap();

        let call =
            server.call(Method::POST, "/v1/stamps").body(json!({"hash": base64(request.hash())}));
        let reply = call.granted().await;
        assert_eq!(reply["time"], site.clock.time().to_string());
        request
            .finish(key.public_params(), Stamp::new(site.clock.time(), decode(&reply["signature"])))
            .unwrap();

        call.with("hash", base64(&[0; 31])).refused("malformed", "32 bytes").await;
        call.with("time", "2020-01-01").refused("malformed", "unknown field").await;
        call.with("fingerprint", "00").refused("wrong-authority", "no authority").await;
        call.refused("rate-limited", "at most 4").await;
        assert!(server.audit().await.is_empty());
    }
}
