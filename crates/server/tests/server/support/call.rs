//! Requests to a server's router. They are JSON written by hand, as another client would write it.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Router,
    body::{Body, to_bytes},
    http::{HeaderMap, HeaderValue, Method, Request},
};
use base64ct::{Base64UrlUnpadded, Encoding};
use byname::{IdentityKey, KeyUse, transport::TransportKey};
use serde_json::{Value, json};
use tower::ServiceExt;

use super::Instance;

pub fn base64(bytes: &[u8]) -> String {
    Base64UrlUnpadded::encode_string(bytes)
}

pub fn decode(text: &Value) -> Vec<u8> {
    Base64UrlUnpadded::decode_vec(text.as_str().unwrap()).unwrap()
}

/// Tests give an identity as a string, as a JSON object, or as `()` for none.
pub(super) fn identity_text(identity: impl Into<Value>) -> Option<String> {
    match identity.into() {
        Value::Null => None,
        Value::String(text) => Some(text),
        object => Some(object.to_string()),
    }
}

/// One request. Sending it again is a retry, with the same transport key.
#[derive(Clone)]
pub struct Call {
    router: Router,
    method: Method,
    path: String,
    headers: HeaderMap,
    /// A string is sent as it is.
    pub body: Value,
    pub transport: Option<Arc<TransportKey>>,
    /// The key that opens the reply to a renewal.
    pub renewed: Option<IdentityKey>,
    pub peer: SocketAddr,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null, unless the reply is JSON.
    pub body: Value,
    pub bytes: Vec<u8>,
}

impl Call {
    pub(super) fn new(router: Router, method: Method, path: &str) -> Self {
        Self {
            router,
            method,
            path: path.into(),
            headers: HeaderMap::new(),
            body: Value::Null,
            transport: None,
            renewed: None,
            peer: ([127, 0, 0, 1], 1).into(),
        }
        .header("content-type", "application/json")
    }

    /// Sets a field of the body. `()` removes the field.
    pub fn with(&self, field: &str, value: impl Into<Value>) -> Self {
        let mut call = self.clone();
        call.body[field] = value.into();
        call.body.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        call
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut call = self.clone();
        call.headers.insert(name, HeaderValue::from_str(value).unwrap());
        call
    }

    pub fn query(&self, query: &str) -> Self {
        Self { path: format!("{}?{query}", self.path), ..self.clone() }
    }

    pub fn transport(&self, key: Arc<TransportKey>) -> Self {
        let call = self.with("transport_key", base64(key.public_key()));
        Self { transport: Some(key), ..call }
    }

    pub fn body(&self, body: impl Into<Value>) -> Self {
        Self { body: body.into(), ..self.clone() }
    }

    /// The same request, for another instance.
    pub fn to(&self, instance: &Instance) -> Self {
        Self { router: instance.router.clone(), ..self.clone() }
    }

    pub async fn send(&self) -> Reply {
        let text = self.body.as_str().map_or_else(|| self.body.to_string(), str::to_owned);
        let request = Request::builder().method(&self.method).uri(&self.path);
        let request = request.extension(self.peer);
        let mut request = request.body(Body::from(text)).unwrap();
        request.headers_mut().clone_from(&self.headers);

        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let bytes = to_bytes(body, usize::MAX).await.unwrap().to_vec();
        let body = serde_json::from_slice(&bytes);
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.unwrap_or_default(),
            bytes,
        }
    }

    pub async fn granted(&self) -> Value {
        let Reply { status, body, .. } = self.send().await;
        assert_eq!(status, 200, "{} got {body}", self.body);
        body
    }

    /// The key that was granted.
    pub async fn key(&self) -> IdentityKey {
        IdentityKey::from_bytes(&self.unwrap(&self.granted().await).unwrap()).unwrap()
    }

    /// The generation and the use of each key in the reply.
    pub async fn generations(&self) -> Vec<(u16, KeyUse)> {
        let reply = self.granted().await;
        let others = reply["other_wrapped_keys"].as_array().into_iter().flatten();
        let wrapped = [&reply["wrapped_key"]].into_iter().chain(others);
        let keys = wrapped.map(|it| {
            IdentityKey::from_bytes(&self.unwrap(&json!({"wrapped_key": it})).unwrap()).unwrap()
        });
        keys.map(|key| (key.identity().generation(), key.key_use())).collect()
    }

    pub fn unwrap(&self, reply: &Value) -> byname::Result<Vec<u8>> {
        let (transport, wrapped) =
            (self.transport.as_ref().unwrap(), decode(&reply["wrapped_key"]));
        let key = match &self.renewed {
            Some(old) => transport.unwrap_renewed_key(old, &wrapped)?,
            None => transport.unwrap_key(&wrapped)?,
        };
        Ok(key.to_vec())
    }

    /// Asserts the error code, its HTTP status, and that the message contains `cause`.
    pub async fn refused(&self, error: &str, cause: &str) -> Reply {
        let reply = self.send().await;
        let (body, context) = (&reply.body, format!("{} got {}", self.body, reply.body));
        assert_eq!((reply.status, &body["error"]), (status_of(error), &json!(error)), "{context}");
        assert!(body["message"].as_str().unwrap().contains(cause), "{context}, without {cause:?}");
        assert!(body.get("wrapped_key").is_none());
        reply
    }
}

fn status_of(error: &str) -> u16 {
    match error {
        "malformed" | "invalid-identity" | "wrong-period" => 400,
        "unauthenticated" => 401,
        "forbidden" | "revoked" | "not-yet-valid" | "expired" => 403,
        "wrong-authority" | "not-found" => 404,
        "wrong-method" => 405,
        "spent" => 410,
        "not-json" => 415,
        "rate-limited" => 429,
        "unavailable" => 503,
        _ => panic!("add the status of {error}"),
    }
}
