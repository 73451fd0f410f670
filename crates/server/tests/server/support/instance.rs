//! A running server: the requests that tests send most, and what its operator can do.

use std::sync::Arc;

use axum::{Router, http::Method};
use byname::{
    Authority, Identity, IdentityKey, KeyUse, Timestamp,
    renewal::{self, Challenge},
    status::{Status, StatusRef},
    transport::TransportKey,
};
use byname_server::{
    Config, Server,
    operator::Operator,
    store::{AuditFilter, AuditRecord, InvitationTerms, Reissue},
};
use serde_json::{Value, json};

use super::{
    Call, DAY, base64,
    call::{decode, identity_text},
    clock::ManualClock,
};

pub struct Instance {
    pub server: Server,
    pub(super) router: Router,
    authority: Authority,
    clock: Arc<ManualClock>,
}

impl Instance {
    pub(super) fn new(server: Server, authority: Authority, clock: Arc<ManualClock>) -> Self {
        Self { router: server.router(), server, authority, clock }
    }

    pub fn call(&self, method: Method, path: &str) -> Call {
        Call::new(self.router.clone(), method, path)
    }

    /// Asks for a key of the current authority, with a new transport key.
    pub fn ask(&self, credential: &Value, identity: impl Into<Value>) -> Call {
        let params = self.authority.public_params();
        self.call(Method::POST, "/v1/keys")
            .with("credential", credential.clone())
            .with("fingerprint", params.fingerprint().to_string())
            .with("identity", identity_text(identity))
            .transport(TransportKey::generate(params).unwrap().into())
    }

    pub async fn nonce(&self) -> Vec<u8> {
        decode(&self.call(Method::POST, "/v1/nonces").granted().await["nonce"])
    }

    pub async fn renew(&self, key: &IdentityKey) -> Call {
        self.renew_with(key, &self.nonce().await)
    }

    pub fn renew_with(&self, key: &IdentityKey, nonce: &[u8]) -> Call {
        self.renew_claiming(key, nonce, key.key_use().decrypts())
    }

    pub fn renew_claiming(&self, key: &IdentityKey, nonce: &[u8], decrypts: bool) -> Call {
        let mut call = self.ask(&Value::Null, ());
        call.renewed = decrypts.then(|| key.clone());
        let challenge = Challenge::new(nonce, call.transport.as_ref().unwrap().public_key())
            .with_decryption(decrypts);
        let signature = base64(&renewal::sign(key, challenge).unwrap());
        let signer = key.identity().as_str();
        let renewal = json!({"signer": signer, "nonce": base64(nonce), "signature": signature});
        call.with("credential", json!({"renewal": renewal}))
    }

    pub async fn health(&self) -> u16 {
        self.call(Method::GET, "/healthz").send().await.status
    }

    /// The credential of a new invitation, which lasts a week.
    pub async fn invite(&self, identity: impl Into<Value>, key_use: KeyUse) -> Value {
        self.invite_for(identity, key_use, None).await
    }

    /// What someone gets who acts on the store itself, by the system's clock.
    pub async fn operate(&self, action: Value) -> byname_server::Result<Value> {
        let operator = Operator::local(
            self.server.store(),
            self.authority.public_params(),
            &Config::default(),
            false,
        )?;
        operator.perform(&serde_json::from_value(action).unwrap()).await.map(|it| json!(it))
    }

    pub async fn invite_for(
        &self,
        identity: impl Into<Value>,
        key_use: KeyUse,
        span: Option<u32>,
    ) -> Value {
        let identity = Identity::parse(&identity_text(identity).unwrap()).unwrap();
        let expires_at = self.clock.in_seconds(7 * DAY.cast_signed());
        let terms =
            InvitationTerms { params: self.authority.public_params(), key_use, expires_at, span };
        let identities = [identity];
        let new = self
            .server
            .store()
            .prepare_invitations(&identities, &terms, self.clock.time())
            .await
            .unwrap();
        let credential = json!({"invitation": *new.codes[0].text()});
        new.activate(|| Ok::<_, byname_server::Error>(())).await.unwrap();
        credential
    }

    pub async fn set_revoked(&self, id: &str, is_revoked: bool) {
        assert!(
            self.server
                .store()
                .set_revoked(id, is_revoked.then(|| self.clock.time()), self.clock.time())
                .await
                .unwrap()
        );
    }

    /// As the command does, this waits for the second at which the reissue holds.
    pub async fn reissue(&self, id: &str, has_new_owner: bool) -> u16 {
        self.clock.advance(1);
        let reissue =
            Reissue { since: self.clock.time(), has_new_owner, lifts_revocation: has_new_owner };
        self.server.store().reissue(id, reissue, self.clock.time()).await.unwrap()
    }

    pub async fn status(&self) -> Status {
        Status::from_bytes(self.call(Method::GET, "/v1/status").send().await.bytes).unwrap()
    }

    /// What the status that the server publishes says of an id: its generation, when the generation
    /// before ended, and when it was revoked. The test's clock is not the system's, so no time is checked.
    pub async fn published(&self, id: &str) -> (u16, Option<Timestamp>, Option<Timestamp>) {
        let (status, id) = (self.status().await, Identity::from_id(id).unwrap());
        let status =
            StatusRef::verify(&self.authority.public_params().to_ref(), status.as_bytes()).unwrap();
        let standing = status.standing(id.to_ref());
        (
            standing.generation(),
            standing.ended_at(standing.generation().saturating_sub(1)),
            standing.revoked_at(),
        )
    }

    pub async fn audit_where(&self, filter: AuditFilter) -> Vec<AuditRecord> {
        let (mut records, mut position) = (Vec::new(), 0);
        while let Some(page) = self.server.store().audit(&filter, &mut position).await.unwrap() {
            records.extend(page);
        }
        records
    }

    pub async fn audit(&self) -> Vec<AuditRecord> {
        self.audit_where(AuditFilter::default()).await
    }

    pub async fn events(&self) -> Vec<String> {
        self.audit().await.into_iter().map(|record| record.event).collect()
    }

    pub async fn stop(self) {
        _ = self.server.store().close().await;
    }
}
