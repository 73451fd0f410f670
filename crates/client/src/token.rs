//! ID tokens. Only the server verifies a token. The client reads its claims to decide where to send it.

use alloc::{string::String, vec::Vec};
use core::fmt;

use base64ct::{Base64UrlUnpadded, Encoding};
use byname::{Identity, Timestamp};
use serde_json::{Map, Value};
use zeroize::Zeroizing;

use crate::{Result, error::error, protocol};

/// An OpenID Connect ID token.
#[derive(Clone)]
#[expect(clippy::struct_field_names, reason = "it is the name that OAuth has")]
pub struct Token {
    pub(crate) text: Zeroizing<String>,
    claims: Map<String, Value>,
    pub(crate) access_token: Option<Zeroizing<String>>,
}

impl Token {
    /// Reads a JWT, without verifying it.
    pub fn parse(text: &str) -> Result<Self> {
        let payload = text.split('.').nth(1).filter(|_| text.split('.').count() == 3);
        let json = payload.and_then(|payload| Base64UrlUnpadded::decode_vec(payload).ok());
        let claims = json.and_then(|json| serde_json::from_slice(&json).ok()).ok_or_else(|| {
            error!(
                Unauthenticated,
                "not an ID token: a token is three parts with dots between them"
            )
        })?;
        Ok(Self { text: String::from(text).into(), claims, access_token: None })
    }

    /// Adds the access token of the same login. It is kept only if the ID token does not say whose verified
    /// address it is, so that the server must ask the provider's `UserInfo` endpoint. One that could itself pass
    /// for an ID token is never kept, since no nonce binds it to a server.
    #[must_use]
    pub fn with_access_token(self, access_token: &str) -> Self {
        let has = |name| self.claims.contains_key(name);
        let is_complete = has("email") && (has("email_verified") || has("xms_edov"));
        let could_pass = Self::parse(access_token).is_ok_and(|it| it.audience() == self.audience());
        Self {
            access_token: (!is_complete && !could_pass).then(|| String::from(access_token).into()),
            ..self
        }
    }

    /// The one audience, or among several the one that the token was issued to.
    pub fn audience(&self) -> Option<&str> {
        match self.claims.get("aud")? {
            Value::Array(all) if all.len() == 1 => all[0].as_str(),
            Value::Array(all) => {
                self.text_claim("azp").filter(|&party| all.iter().any(|it| it == party))
            }
            other => other.as_str(),
        }
    }

    /// The e-mail address that the token claims. Only a server verifies it.
    pub fn address(&self) -> Option<&str> {
        self.text_claim("email")
    }

    pub(crate) fn to_credential(&self) -> protocol::Credential {
        match self.access_token.clone() {
            Some(access_token) => {
                protocol::Credential::Tokens { id_token: self.text.clone(), access_token }
            }
            None => protocol::Credential::Token(self.text.clone()),
        }
    }

    /// The tokens, one on each line.
    pub(crate) fn to_saved(&self) -> Zeroizing<String> {
        let lines: Vec<_> =
            [&self.text].into_iter().chain(&self.access_token).map(|it| it.as_str()).collect();
        lines.join("\n").into()
    }

    pub(crate) fn from_saved(saved: &[u8]) -> Option<Self> {
        let mut lines = str::from_utf8(saved).ok()?.lines();
        let token = Self::parse(lines.next()?).ok()?;
        Some(lines.fold(token, Self::with_access_token))
    }

    pub(crate) fn text_claim(&self, name: &str) -> Option<&str> {
        self.claims.get(name)?.as_str()
    }

    pub(crate) fn is_valid_at(&self, time: Timestamp) -> bool {
        self.claims.get("exp").and_then(Value::as_u64).is_some_and(|expiry| time.to_unix() < expiry)
    }

    /// Whether any claim has this `id`.
    pub(crate) fn mentions(&self, identity: &Identity) -> bool {
        let ids: Vec<_> = identity.spellings().iter().map(Identity::id).collect();
        let values = self.claims.values().flat_map(|value| match value {
            Value::Array(values) => &values[..],
            _ => core::slice::from_ref(value),
        });
        let mut texts = values.filter_map(Value::as_str);
        texts.any(|text| ids.iter().any(|id| text.to_lowercase() == id.to_lowercase()))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").finish_non_exhaustive()
    }
}
