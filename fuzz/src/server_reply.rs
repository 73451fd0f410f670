//! What a client reads. An input is the body of every reply of a server, and also a token and a URL.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
    time::Duration,
};

use byname::{
    RandomSource, Timestamp,
    transport::{TransportKey, TransportPublicKey},
};
use byname_client::{
    Client, Credential, Driver, Request, RequestedKey, Response, Result, ServerUrl,
    http::secure_url, protocol::Base64,
};
use byname_test_support::Seeded;
use serde_json::json;

use crate::{
    Outcome, Target,
    stored::{self, Set},
};

/// Only the requested key is accepted, errors are safe to show, and plain HTTP goes only to loopback.
pub const TARGET: Target = Target { name: "server_reply", check, seeds };

/// Answers every request with the same body. Nothing is sent anywhere.
struct Canned<'a>(&'a [u8]);

impl Driver for Canned<'_> {
    async fn send(&self, _: Request) -> Result<Response> {
        let mut response = Response::new(200, None, 1 << 20);
        response.append(self.0).map(|()| response)
    }

    /// A pause takes no time. No timeout ends, since a reply is always there first.
    async fn sleep(&self, _: Duration) {}

    fn now(&self) -> Result<Timestamp> {
        Ok(stored::now())
    }

    fn random(&self) -> impl RandomSource {
        Seeded::new(0)
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let (key, rng) = (&Set::get(0).key, &mut Seeded::new(0));
    let transport = TransportKey::generate_with_rng(key.public_params(), rng).unwrap();
    let public = TransportPublicKey::from_bytes(transport.public_key()).unwrap();
    // One object serves as the description, as the key's reply and as a refusal.
    let reply = json!({
        "authorities": [{ "fingerprint": "", "public_file": key.public_params().serialize() }],
        "logins": [{ "name": "staff", "issuer": "", "client_id": "", "scopes": ["openid"] }],
        "app_logins": [], "renewal": true,
        "identity": "", "use": "both", "recovery": false,
        "wrapped_key": Base64(public.wrap_key_with_rng(&key.to_bytes(), rng).unwrap()),
        "error": "rate-limited", "message": "wait\u{1b}",
    });
    let texts = [&reply.to_string(), "e30.eyJhdWQiOlsiYSJdfQ.e30", "http://[::1]:8470/keys/"];
    texts.map(Into::into).into()
}

fn check(input: &[u8]) -> Outcome {
    let text = String::from_utf8_lossy(input);
    let is_credential = Credential::parse(&text).is_ok();
    check_url(&text).or(check_reply(input)).or(is_credential.then_some(()))
}

fn check_url(text: &str) -> Outcome {
    let url = secure_url(text.parse::<ServerUrl>().ok()?.as_str()).unwrap();
    let address = url.host_str().unwrap().trim_matches(['[', ']']);
    let is_loopback = address.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback());
    assert!(url.scheme() == "https" || address == "localhost" || is_loopback);
    assert_eq!((url.username(), url.password(), url.query()), ("", None, None));
    Some(())
}

fn check_reply(body: &[u8]) -> Outcome {
    let key = &Set::get(0).key;
    let server =
        ("https://keys.invalid".parse().unwrap(), Credential::parse("e30.e30.e30").unwrap());
    let mut client = Client::new(Canned(body), (), [server], &[]).unwrap();
    let fetch = pin!(async {
        client.discover().await?;
        client
            .fetch(key.public_params(), &RequestedKey::new(Some(key.identity().clone()), None))
            .await
    });
    let Poll::Ready(outcome) = fetch.poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("the client is stuck");
    };
    let fetched = outcome.inspect_err(|it| assert!(!it.to_string().contains(char::is_control)));
    assert_eq!(fetched.ok()?.to_bytes(), key.to_bytes());
    Some(())
}
