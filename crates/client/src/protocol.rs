//! The JSON of a key server's routes, for clients and servers. A server describes each field at
//! `/openapi.json`. Any release may add fields to these types.
//!
//! A request with an unknown field is refused, since the field may have been meant to restrict something.
//! Clients ignore unknown fields of replies.

#![allow(missing_docs)]
#![allow(missing_debug_implementations, reason = "a request holds a credential")]

use alloc::{string::String, vec::Vec};
use core::fmt;

use base64ct::{Base64UrlUnpadded, Encoding};
use byname::{KeyUse, Timestamp};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error, IgnoredAny, MapAccess, Visitor},
};
use zeroize::Zeroizing;

pub const DESCRIPTION_PATH: &str = "/.well-known/byname";
pub const KEYS_PATH: &str = "/v1/keys";
pub const NONCES_PATH: &str = "/v1/nonces";
pub const STATUS_PATH: &str = "/v1/status";
pub const STAMPS_PATH: &str = "/v1/stamps";
pub const HOLDER_PATH: &str = "/v1/holder";
pub const MAIL_CODES_PATH: &str = "/v1/mail/codes";
pub const MAIL_SESSIONS_PATH: &str = "/v1/mail/sessions";
pub const ADMIN_PATH: &str = "/v1/admin";

#[derive(Serialize, Deserialize)]
pub struct Description {
    /// The current one comes first.
    pub authorities: Vec<AuthorityDescription>,
    pub logins: Vec<Login>,
    pub app_logins: Vec<Login>,
    pub renewal: bool,
    #[serde(default)]
    pub mail: bool,
}

#[derive(Serialize, Deserialize)]
pub struct AuthorityDescription {
    pub fingerprint: String,
    pub public_file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<u8>,
}

/// An identity provider at which the server's users can log in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub name: String,
    pub issuer: String,
    pub client_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub public_client_secret: Option<String>,
    pub scopes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirect_uri: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeyRequest {
    pub credential: Credential,
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    #[serde(rename = "use", skip_serializing_if = "Option::is_none")]
    pub key_use: Option<Use>,
    pub transport_key: Base64,
}

/// Reads a request's body.
pub fn parse_request<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    let request = serde_json::from_slice(body)?;
    serde_json::from_slice(body).map(|WithoutLists| request)
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Credential {
    Invitation(Zeroizing<String>),
    Token(Zeroizing<String>),
    /// An ID token that lacks the e-mail address, and the access token with which to ask for that.
    Tokens {
        id_token: Zeroizing<String>,
        access_token: Zeroizing<String>,
    },
    Session(Zeroizing<String>),
    Renewal {
        signer: String,
        nonce: Base64,
        signature: Base64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct KeyReply {
    pub identity: String,
    #[serde(rename = "use")]
    pub key_use: Use,
    pub recovery: bool,
    pub wrapped_key: Base64,
    /// The decryption keys of the id's other generations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_wrapped_keys: Vec<Base64>,
    /// Of an id that was reissued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_generation: Option<u16>,
    /// Until when the invitation gets further keys, for the same transport key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enrolled_until: Option<Time>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HolderRequest {
    pub credential: Credential,
}

#[derive(Serialize, Deserialize)]
pub struct HolderReply {
    pub id: String,
    /// Whether it is an invitation that gets more than one key.
    pub enrols: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeRequest {
    pub address: String,
    /// Of the server, as the client reaches it.
    pub origin: String,
    pub session: Zeroizing<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeConfirmation {
    pub session: Zeroizing<String>,
    pub code: Zeroizing<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdminRequest<Action> {
    pub credential: Credential,
    pub action: Action,
}

/// A reply that only says yes.
#[derive(Serialize, Deserialize)]
pub struct Nothing {}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StampRequest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    pub hash: Base64,
}

#[derive(Serialize, Deserialize)]
pub struct StampReply {
    pub time: Time,
    pub signature: Base64,
}

#[derive(Serialize, Deserialize)]
pub struct NonceReply {
    pub nonce: Base64,
}

#[derive(Serialize, Deserialize)]
pub struct ErrorReply {
    pub error: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlocks_at: Option<String>,
}

/// Bytes, as unpadded base64url.
pub struct Base64(pub Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Base64UrlUnpadded::encode_string(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Base64UrlUnpadded::decode_vec(&String::deserialize(deserializer)?);
        bytes.map(Self).map_err(|_| D::Error::custom("bytes must be in base64url, unpadded"))
    }
}

/// A time, in RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Timestamp);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(D::Error::custom)
    }
}

/// A key's use, by its name.
#[derive(Clone, Copy, Debug)]
pub struct Use(pub KeyUse);

impl Serialize for Use {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<'de> Deserialize<'de> for Use {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(D::Error::custom)
    }
}

/// Objects, strings and nulls. serde would also read a struct from a list of its fields.
struct WithoutLists;

impl<'de> Deserialize<'de> for WithoutLists {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for WithoutLists {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        while members.next_entry::<IgnoredAny, Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_str<E: Error>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}
