//! An identity provider on loopback that only publishes its keys. The tests sign its tokens.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use aws_lc_rs::{
    hmac,
    rand::SystemRandom,
    rsa::{self, KeySize, PublicKeyComponents},
    signature::{self, ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use axum::{Json, Router, http::StatusCode, routing::get};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{Site, base64, clock::ManualClock};

/// RSA keys are slow to make, so all tests share two.
static RSA: LazyLock<[rsa::KeyPair; 2]> =
    LazyLock::new(|| [(); 2].map(|()| rsa::KeyPair::generate(KeySize::Rsa2048).unwrap()));
static ECDSA: LazyLock<EcdsaKeyPair> =
    LazyLock::new(|| EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap());

#[derive(Clone, Copy)]
pub struct SigningKey<'a> {
    pub alg: &'a str,
    pub kid: &'a str,
    /// Which RSA key it is, unless `alg` is `ES256`.
    pub rsa: usize,
}

impl SigningKey<'_> {
    pub const FIRST: Self = Self { alg: "RS256", kid: "first", rsa: 0 };
    /// A provider publishes it only if the test says so.
    pub const SECOND: Self = Self { alg: "RS256", kid: "second", rsa: 1 };
    pub const ELLIPTIC: Self = Self { alg: "ES256", kid: "elliptic", rsa: 0 };

    fn jwk(self) -> Value {
        let Self { alg, kid, rsa } = self;
        if alg == "ES256" {
            let (x, y) = ECDSA.public_key().as_ref()[1..].split_at(32);
            let (x, y) = (base64(x), base64(y));
            return json!({"alg": alg, "kid": kid, "kty": "EC", "crv": "P-256", "x": x, "y": y});
        }
        let PublicKeyComponents::<Vec<u8>> { n, e } = RSA[rsa].public_key().into();
        json!({"alg": alg, "kid": kid, "kty": "RSA", "n": base64(&n), "e": base64(&e)})
    }

    fn sign(self, message: &[u8]) -> Vec<u8> {
        let (key, random) = (&RSA[self.rsa], SystemRandom::new());
        let with_padding = |padding| {
            let mut signature = vec![0; key.public_modulus_len()];
            key.sign(padding, &random, message, &mut signature).unwrap();
            signature
        };
        match self.alg {
            "RS256" => with_padding(&signature::RSA_PKCS1_SHA256),
            "PS256" => with_padding(&signature::RSA_PSS_SHA256),
            "ES256" => ECDSA.sign(&random, message).unwrap().as_ref().into(),
            // The well-known confusion: the public key serves as the MAC's secret.
            "HS256" => {
                let secret = hmac::Key::new(hmac::HMAC_SHA256, key.public_key().as_ref());
                hmac::sign(&secret, message).as_ref().into()
            }
            _ => Vec::new(),
        }
    }
}

pub struct Published {
    /// `None` is an outage.
    pub keys: Option<Vec<SigningKey<'static>>>,
    pub fetches: usize,
}

pub struct Provider {
    pub issuer: String,
    published: Arc<Mutex<Published>>,
    clock: Arc<ManualClock>,
}

impl Provider {
    pub async fn start(site: &Site) -> Self {
        // Not while the server waits for an answer.
        LazyLock::force(&RSA);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let keys = Some(vec![SigningKey::FIRST, SigningKey::ELLIPTIC]);
        let published = Arc::new(Mutex::new(Published { keys, fetches: 0 }));

        let shared = Arc::clone(&published);
        let key_set = async move || {
            let mut published = shared.lock().unwrap();
            published.fetches += 1;
            let keys = published.keys.as_ref().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
            let keys: Vec<_> = keys.iter().map(|key| key.jwk()).collect();
            Ok::<_, StatusCode>(Json(json!({"keys": keys})))
        };
        let discovery = Json(json!({"issuer": issuer, "jwks_uri": format!("{issuer}/jwks")}));
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/jwks", get(key_set));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { issuer, published, clock: Arc::clone(&site.clock) }
    }

    pub fn published(&self) -> MutexGuard<'_, Published> {
        self.published.lock().unwrap()
    }

    /// A configuration that gives everyone at example.org their own keys.
    pub fn policy(&self) -> String {
        self.policy_with("")
    }

    /// The same, with more settings of the provider.
    pub fn policy_with(&self, settings: &str) -> String {
        format!(
            r#"
            [[provider]]
            name = "staff"
            issuer = "{}"
            audience = "keys"
            {settings}

            [[allow]]
            provider = "staff"
            claim = "email"
            ids = {{ domain = "example.org" }}
            use = "both"
            "#,
            self.issuer
        )
    }

    /// The credential of a usual login, which lasts ten minutes.
    pub fn login(&self, email: &str) -> Value {
        self.token(email, &json!({}))
    }

    /// `changes` replace the usual claims. A null removes one.
    pub fn token(&self, email: &str, changes: &Value) -> Value {
        self.signed(email, changes, SigningKey::FIRST)
    }

    pub fn signed(&self, email: &str, changes: &Value, key: SigningKey<'_>) -> Value {
        let now = self.clock.time().to_unix();
        let mut claims = json!({
            "iss": self.issuer, "aud": "keys", "sub": format!("id of {email}"),
            "iat": now, "exp": now + 600, "email": email, "email_verified": true,
        });
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());

        let parts = [json!({"alg": key.alg, "kid": key.kid}), claims];
        let message = parts.map(|part| base64(part.to_string().as_bytes())).join(".");
        json!({"token": format!("{message}.{}", base64(&key.sign(message.as_bytes())))})
    }
}
