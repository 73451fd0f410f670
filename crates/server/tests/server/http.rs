//! Malformed requests, rate limits and origins.

use axum::http::Method;
use byname::KeyUse;
use serde_json::json;

use crate::support::{Call, Instance, KIM, LEE, Provider, Site, base64};

const LOW_LIMITS: &str = "limits = { client_per_minute = 8, identity_per_minute = 2 }\n";
const BEHIND_PROXY: &str = "trusted_proxies = [\"127.0.0.1\"]\n";

#[tokio::test]
async fn a_malformed_request_is_refused_with_its_cause_and_spends_nothing() {
    let site = Site::new();
    let server = site.start("").await;
    let code = server.invite(KIM, KeyUse::Both).await;
    let good = server.ask(&code, ());
    let two_credentials = json!({"invitation": code["invitation"], "token": ""});
    let elsewhere = |path| server.call(Method::POST, path).body(good.body.clone());
    for (request, error, cause) in [
        (good.body(""), "malformed", "EOF"),
        (good.body("[".repeat(60_000)), "malformed", "the request is malformed"),
        (good.with("credential", ()), "malformed", "missing field `credential`"),
        (good.with("credential", two_credentials), "malformed", "the request is malformed"),
        (good.with("until", "2000-01-01"), "malformed", "unknown field `until`"),
        (good.with("use", "all"), "malformed", "decrypt, sign or both"),
        (good.with("transport_key", "a+b="), "malformed", "base64url"),
        (good.with("transport_key", "AAAA"), "malformed", "65 or 1249 bytes"),
        (good.with("transport_key", base64(&[4; 65])), "malformed", "transport key"),
        (good.with("identity", format!("{KIM}, {LEE}")), "invalid-identity", "address"),
        (good.with("identity", "k".repeat(5000)), "invalid-identity", "4"),
        (good.with("fingerprint", "00"), "wrong-authority", "fingerprint"),
        (good.header("content-type", "text/plain"), "not-json", "application/json"),
        (elsewhere("/v2/keys"), "not-found", "no such route"),
        (elsewhere("/healthz"), "wrong-method", "HTTP method"),
    ] {
        request.refused(error, cause).await;
    }
    assert_eq!(server.events().await, ["invited"]);
    good.granted().await;
}

#[tokio::test]
async fn each_requester_has_their_own_rate_from_any_address() {
    let site = Site::new();
    let provider = Provider::start(&site).await;
    let server = site.start(&[BEHIND_PROXY, LOW_LIMITS, &provider.policy()].concat()).await;
    let ask = |email, identity: &str, hops| {
        server.ask(&provider.login(email), identity).header("x-forwarded-for", hops)
    };

    // Lee's requests for Kim's key cost Kim nothing.
    for address in ["192.0.2.1", "192.0.2.2"] {
        ask(LEE, KIM, address).refused("forbidden", "does not name").await;
    }
    let limited = ask(LEE, LEE, "192.0.2.3").refused("rate-limited", "from this identity").await;
    ask(KIM, KIM, "made up, 192.0.2.9, 192.0.2.4").granted().await;
    assert_eq!(server.audit().await.last().unwrap().client, "192.0.2.4");

    site.clock.advance(limited.headers["retry-after"].to_str().unwrap().parse().unwrap());
    ask(LEE, LEE, "192.0.2.3").granted().await;
}

#[tokio::test]
async fn a_client_is_an_ipv4_address_or_an_ipv6_network_that_a_trusted_proxy_reports() {
    async fn limited_of_twenty(server: &Instance, network: &str) -> usize {
        let mut limited = 0;
        for host in 0..20 {
            let request = server.ask(&json!({"token": ""}), KIM);
            let reply = request.header("x-forwarded-for", &format!("{network}{host}")).send().await;
            limited += usize::from(reply.status == 429);
        }
        limited
    }

    let site = Site::new();
    let proxied = site.start(&[BEHIND_PROXY, LOW_LIMITS].concat()).await;
    assert_eq!(limited_of_twenty(&proxied, "198.51.100.").await, 0);
    assert_eq!(limited_of_twenty(&proxied, "2001:db8::").await, 12);
    assert_eq!(limited_of_twenty(&site.start(LOW_LIMITS).await, "198.51.100.").await, 12);
}

#[tokio::test]
async fn by_default_a_client_has_1200_requests_a_minute_and_an_identity_120() {
    async fn exhaust(request: &Call, per_minute: usize) {
        for _ in 0..per_minute {
            request.granted().await;
        }
        request.refused("rate-limited", &format!("at most {per_minute} a minute")).await;
    }

    let site = Site::new();
    let provider = Provider::start(&site).await;
    let server = site.start(&provider.policy()).await;
    exhaust(&server.ask(&provider.login(KIM), KIM), 120).await;
    exhaust(&site.start("").await.call(Method::POST, "/v1/nonces"), 1200).await;
}

#[tokio::test]
async fn only_the_allowed_origins_may_read_replies() {
    let site = Site::new();
    let server = site.start(r#"allowed_origins = ["https://app.example.org"]"#).await;
    let preflight = server.call(Method::OPTIONS, "/v1/keys");
    let preflight = preflight.header("access-control-request-method", "POST");
    let allowed = async |origin| {
        preflight
            .header("origin", origin)
            .send()
            .await
            .headers
            .remove("access-control-allow-origin")
    };
    assert_eq!(allowed("https://app.example.org").await.unwrap(), "https://app.example.org");
    assert_eq!(allowed("https://app.example.org.test").await, None);
}

#[tokio::test]
async fn metrics_are_only_for_loopback_and_for_listed_clients() {
    let site = Site::new();
    let server = site
        .start("trusted_proxies = ['127.0.0.1', '10.0.0.1']\nmetrics_clients = ['10.0.0.0/24']")
        .await;
    for (peer, header, status) in [
        ("127.0.0.1", None, 200),
        ("::1", None, 200),
        ("10.0.0.7", None, 200),
        ("127.0.0.1", Some(("x-forwarded-for", "10.0.0.7")), 200),
        ("192.0.2.1", None, 403),
        ("192.0.2.1", Some(("x-forwarded-for", "10.0.0.7")), 403),
        ("127.0.0.1", Some(("x-forwarded-for", "10.0.0.7, 192.0.2.1")), 403),
        ("127.0.0.1", Some(("x-forwarded-for", "127.0.0.2")), 403),
        ("::1", Some(("x-real-ip", "192.0.2.1")), 403),
        ("10.0.0.1", Some(("forwarded", "for=192.0.2.1")), 403),
    ] {
        let mut call = server.call(Method::GET, "/metrics");
        call.peer.set_ip(peer.parse().unwrap());
        let call = header.into_iter().fold(call, |call, (name, value)| call.header(name, value));
        assert_eq!(call.send().await.status, status, "{peer} {header:?}");
    }
}
