//! A token's signature (RFC 7515), and the keys that check one (RFC 7517).

use aws_lc_rs::signature::{ECDSA_P521_SHA512_FIXED, UnparsedPublicKey};
use base64ct::{Base64UrlUnpadded, Encoding};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, crypto};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::Claims;
use crate::refusal::{Code, Result, require};

/// `jsonwebtoken` has every other algorithm.
const ES512: &str = "ES512";

#[derive(Deserialize)]
pub struct Header {
    alg: String,
    kid: Option<String>,
    pub typ: Option<String>,
    crit: Option<Value>,
}

/// A token that is not verified yet.
pub struct Jws<'a> {
    pub header: Header,
    pub claims: Claims,
    message: &'a str,
    signature: &'a str,
}

impl<'a> Jws<'a> {
    pub fn parse(token: &'a str) -> Result<Self> {
        fn json<T: DeserializeOwned>(part: &str) -> Option<T> {
            serde_json::from_slice(&Base64UrlUnpadded::decode_vec(part).ok()?).ok()
        }
        let parsed = token.rsplit_once('.').and_then(|(message, signature)| {
            let (header, claims) = message.split_once('.')?;
            Some(Self { header: json(header)?, claims: json(claims)?, message, signature })
        });
        let jws = parsed.ok_or_else(|| {
            Code::Unauthenticated.because("the token is not a JWT; send an OpenID Connect ID token")
        })?;
        let Header { alg, crit, .. } = &jws.header;
        let is_public = alg == ES512
            || alg.parse().is_ok_and(|it: Algorithm| it.family() != AlgorithmFamily::Hmac);
        require!(
            is_public && crit.is_none(),
            Unauthenticated,
            "the token's algorithm is not accepted; use RSA, ECDSA or EdDSA"
        );
        Ok(jws)
    }
}

pub struct Jwk {
    id: Option<String>,
    algorithm: Option<String>,
    key: Key,
}

enum Key {
    /// An uncompressed point.
    P521(Vec<u8>),
    Other(DecodingKey),
}

impl Jwk {
    /// Gives nothing for a key that does not sign, or is of an unknown kind.
    pub fn read(json: &Value) -> Option<Self> {
        let text = |name| json[name].as_str().map(str::to_owned);
        let key = if json["crv"] == "P-521" {
            let coordinate = |name| Base64UrlUnpadded::decode_vec(&text(name)?).ok();
            Key::P521([vec![4], coordinate("x")?, coordinate("y")?].concat())
        } else {
            Key::Other(DecodingKey::from_jwk(&serde_json::from_value(json.clone()).ok()?).ok()?)
        };
        text("use").is_none_or(|it| it == "sig").then(|| Self {
            id: text("kid"),
            algorithm: text("alg"),
            key,
        })
    }

    pub fn may_have_signed(&self, Header { alg, kid, .. }: &Header) -> bool {
        let is_of_family = match &self.key {
            Key::P521(_) => alg == ES512,
            Key::Other(key) => alg.parse().is_ok_and(|it: Algorithm| it.family() == key.family()),
        };
        is_of_family
            && (kid.is_none() || *kid == self.id)
            && self.algorithm.as_ref().is_none_or(|it| it == alg)
    }

    /// The key must be one that [`may_have_signed`](Self::may_have_signed) the token.
    pub fn has_signed(&self, Jws { header, message, signature, .. }: &Jws<'_>) -> bool {
        match &self.key {
            Key::P521(point) => Base64UrlUnpadded::decode_vec(signature).is_ok_and(|signature| {
                UnparsedPublicKey::new(&ECDSA_P521_SHA512_FIXED, point)
                    .verify(message.as_bytes(), &signature)
                    .is_ok()
            }),
            Key::Other(key) => header
                .alg
                .parse()
                .and_then(|it| crypto::verify(signature, message.as_bytes(), key, it))
                .unwrap_or(false),
        }
    }
}
