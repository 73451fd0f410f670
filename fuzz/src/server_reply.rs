//! What a client reads. An input is the body of every reply of a server, and also a token and a URL.

use std::{
    pin::pin,
    sync::LazyLock,
    task::{Context, Poll, Waker},
    time::Duration,
};

use byname::{
    IdentityKey, KeyUse, RandomSource, Signature, Signer, StampRequest, Timestamp,
    transport::{TransportKey, TransportPublicKey},
};
use byname_client::{
    Client, Credential, Driver, Request, RequestedKey, Response, Result, ServerUrl, fetch_stamp,
    fetch_status, http::secure_url, protocol::Base64,
};
use byname_test_support::Seeded;
use serde_json::json;

use crate::{
    Outcome, Target,
    status::{AUTHORITY, STORED_STATUS},
    stored::Set,
};

/// Only what the authority issued or signed is accepted, errors are safe to show, and plain HTTP goes only to loopback.
pub const TARGET: Target = Target { name: "server_reply", check, seeds };

/// Answers every request with the same body. Nothing is sent anywhere.
struct Canned<'a>(&'a [u8]);

impl Driver for Canned<'_> {
    async fn send(&self, request: Request) -> Result<Response> {
        let mut response = Response::new(200, None, request.max_reply_len);
        response.append(self.0).map(|()| response)
    }

    /// A pause takes no time. No timeout ends, since a reply is always there first.
    async fn sleep(&self, _: Duration) {}

    fn now(&self) -> Result<Timestamp> {
        // After the stored status was issued.
        Ok("2026-07-01".parse()?)
    }

    fn random(&self) -> impl RandomSource {
        Seeded::new(0)
    }
}

/// The reissued key of the first set's Kim.
static NEXT_KEY: LazyLock<IdentityKey> = LazyLock::new(|| {
    let next = Set::get(0).key.identity().with_generation(1).unwrap();
    Set::get(0).authority().extract(&next, KeyUse::Decrypt).unwrap()
});

/// A request, and the signature that its true stamp gives.
static STAMPING: LazyLock<(StampRequest, Signature)> = LazyLock::new(|| {
    // No key of that year has expired.
    let time = "9000-01-01".parse().unwrap();
    let signer = AUTHORITY.public_params().resolve(&"kim".parse().unwrap(), time).unwrap();
    let (key, rng) = (AUTHORITY.extract(&signer, KeyUse::Sign).unwrap(), &mut Seeded::new(0));
    let request = Signer::new(&key, b"").unwrap().finish_for_stamp(time, rng).unwrap();
    let stamp = AUTHORITY.stamp(request.hash(), time, rng).unwrap();
    let stamped = request.finish(AUTHORITY.public_params(), stamp).unwrap();
    (request, stamped)
});

fn seeds() -> Vec<Vec<u8>> {
    let (key, rng) = (&Set::get(0).key, &mut Seeded::new(0));
    let transport = TransportKey::generate_with_rng(key.public_params(), rng).unwrap();
    let public = TransportPublicKey::from_bytes(transport.public_key()).unwrap();
    let mut wrap =
        |key: &IdentityKey| Base64(public.wrap_key_with_rng(&key.to_bytes(), rng).unwrap());
    let (earlier, stamp) =
        (IdentityKey::parse(Set::get(0).file("decrypt.key")).unwrap(), STAMPING.1.stamp().unwrap());
    // One object serves as the description, as the key's reply and as a refusal.
    let mut reply = json!({
        "authorities": [{ "fingerprint": "", "public_file": key.public_params().serialize() }],
        "logins": [{ "name": "staff", "issuer": "", "client_id": "", "scopes": ["openid"] }],
        "app_logins": [], "renewal": true,
        "identity": "", "use": "both", "recovery": false,
        "wrapped_key": wrap(key),
        "error": "rate-limited", "message": "wait\u{1b}",
    });
    let one_key = reply.to_string();
    reply["wrapped_key"] = json!(wrap(&NEXT_KEY));
    (reply["other_wrapped_keys"], reply["current_generation"]) =
        (json!([wrap(&earlier)]), json!(1));
    let stamp =
        json!({ "time": stamp.time().to_string(), "signature": Base64(stamp.signature().into()) });
    let texts = [
        &one_key,
        &reply.to_string(),
        &stamp.to_string(),
        "e30.eyJhdWQiOlsiYSJdfQ.e30",
        "http://[::1]:8470/keys/",
    ];
    texts.map(Into::into).into_iter().chain([STORED_STATUS.clone()]).collect()
}

fn check(input: &[u8]) -> Outcome {
    let text = String::from_utf8_lossy(input);
    let is_credential = Credential::parse(&text).is_ok();
    check_url(&text)
        .or(check_keys(input))
        .or(check_status(input))
        .or(check_stamp(input))
        .or(is_credential.then_some(()))
}

fn check_url(text: &str) -> Outcome {
    let url = secure_url(text.parse::<ServerUrl>().ok()?.as_str()).unwrap();
    let address = url.host_str().unwrap().trim_matches(['[', ']']);
    let is_loopback = address.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback());
    assert!(url.scheme() == "https" || address == "localhost" || is_loopback);
    assert_eq!((url.username(), url.password(), url.query()), ("", None, None));
    Some(())
}

fn server() -> ServerUrl {
    "https://keys.invalid".parse().unwrap()
}

fn run<T>(work: impl Future<Output = Result<T>>) -> Option<T> {
    let Poll::Ready(outcome) = pin!(work).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("the client is stuck");
    };
    outcome.inspect_err(|it| assert!(!it.to_string().contains(char::is_control))).ok()
}

fn check_keys(body: &[u8]) -> Outcome {
    let (set, credential) = (Set::get(0), Credential::parse("e30.e30.e30").unwrap());
    let requested = RequestedKey::new(Some(set.key.identity().clone()), None);
    let mut client = Client::new(Canned(body), (), [(server(), credential)], &[]).unwrap();
    let keys = run(async {
        client.discover().await?;
        client.fetch_generations(set.key.public_params(), &requested).await
    })?;
    for key in keys {
        assert_eq!(&key.identity().with_generation(0).unwrap(), set.key.identity());
        let issued = set.authority().extract(key.identity(), key.key_use()).unwrap();
        assert_eq!(key.to_bytes(), issued.to_bytes());
    }
    Some(())
}

fn check_status(body: &[u8]) -> Outcome {
    let fetched = run(fetch_status(&Canned(body), &(), AUTHORITY.public_params(), &server()));
    assert_eq!(fetched.is_some(), body == *STORED_STATUS);
    fetched.map(drop)
}

fn check_stamp(body: &[u8]) -> Outcome {
    let (request, stamped) = &*STAMPING;
    let fetched = run(fetch_stamp(&Canned(body), AUTHORITY.public_params(), &server(), request))?;
    assert_eq!(fetched.stamp(), stamped.stamp());
    Some(())
}
