//! Authenticates a request, authorizes it, records it and makes the key.

mod invitation;
mod nonces;
mod renewal;
mod request;
mod token;

use std::{net::IpAddr, num::NonZero, sync::Arc};

use byname::transport::TransportPublicKey;
use byname_client::protocol::{Base64, Credential, KeyReply, KeyRequest, Use};
pub use nonces::Nonces;
use request::{Request, RequestedKey};
use tokio::sync::Semaphore;

use crate::{
    Clock, Error, Master, Result,
    metrics::Metrics,
    oidc::Providers,
    policy::{AccessBasis, Policy},
    rate_limit::RateLimit,
    refusal::Refusal,
    store::{AuditRecord, Digest, Grant, GroupCommit, Issuance, PendingRequest, SingleUse, Store},
};

pub struct KeyService {
    /// The current one comes first.
    pub masters: Vec<Arc<Master>>,
    pub providers: Providers,
    pub policy: Policy,
    pub nonces: Nonces,
    pub store: Store,
    pub commits: GroupCommit,
    pub requester_limit: RateLimit<Digest>,
    /// Limits the audited refusals of all unknown callers together.
    pub unknown_limit: RateLimit<()>,
    pub cores: Arc<Semaphore>,
    pub metrics: Metrics,
    pub clock: Arc<dyn Clock>,
}

/// A caller whose credential is valid, and the key that the policy grants. From here on, a refusal is audited.
struct Requester {
    credential: &'static str,
    name: String,
    subject: String,
    /// The `id`s by which the caller may have been revoked.
    ids: Vec<String>,
    /// A login that no rule is about, or an old invitation. Such callers are unlimited, so their audit
    /// records are rate-limited.
    is_unknown: bool,
    requested: Option<RequestedKey>,
    grant: Result<Grant, Refusal>,
}

impl RequestedKey {
    fn grant(&self, spends: Option<SingleUse>) -> Grant {
        let (identity, key_use) = (self.identity.clone(), self.key_use);
        Grant {
            identity,
            key_use,
            basis: AccessBasis::Owner,
            spends,
            renewal_decrypts: key_use.decrypts(),
        }
    }
}

pub fn one_permit_per_core() -> Arc<Semaphore> {
    Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)).into()
}

impl KeyService {
    pub async fn issue(&self, sent: KeyRequest, client: IpAddr) -> Result<KeyReply, Refusal> {
        let request = Request::new(&sent, &self.masters, self.clock.now()?)?;
        let requester = match sent.credential {
            Credential::Token(token) => self.check_token(&request, &token).await,
            Credential::Invitation(code) => self.check_invitation(&request, &code).await,
            Credential::Renewal { signer, nonce, signature } => {
                self.check_renewal(&request, &signer, [nonce.0, signature.0]).await
            }
        }?;
        // Counted by requester, so that nobody can use up another's allowance. This also bounds the audit's growth.
        self.requester_limit.admit(&Digest::of("subject", &[requester.subject.as_bytes()]))?;

        let (credential, grant) = (requester.credential, requester.grant.clone());
        let records_refusal = !requester.is_unknown || self.unknown_limit.admit(&()).is_ok();
        let pending = pending(&request, requester, client, records_refusal);
        let issuance = self.commits.submit(pending).await?;
        let Grant { identity, key_use, .. } = grant?;
        let reply = self.compute(move || -> Result<KeyReply> {
            let key = request.master.extract(&identity, key_use)?;
            Ok(KeyReply {
                identity: identity.as_str().into(),
                key_use: Use(key_use),
                recovery: issuance == Issuance::Recovered,
                wrapped_key: Base64(
                    TransportPublicKey::from_bytes(&request.transport_key)?.wrap_key(&key)?,
                ),
            })
        });
        let reply = reply.await??;
        let labels = [("credential", credential), ("event", issuance.name())];
        self.metrics.keys.get_or_create(&labels).inc();
        Ok(reply)
    }

    /// Runs `work` on another thread. Some schemes take a second, and connections must not wait for them.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let core = Arc::clone(&self.cores).acquire_owned().await.map_err(Error::new)?;
        let task = tokio::task::spawn_blocking(move || (work(), drop(core)).0);
        task.await.map_err(Error::new)
    }
}

fn pending(
    request: &Request,
    requester: Requester,
    client: IpAddr,
    records_refusal: bool,
) -> PendingRequest {
    let Requester { credential, name, subject, ids, requested, grant, .. } = requester;
    let identity =
        requested.as_ref().map(|requested| &requested.identity).or(request.identity.as_ref());
    let key_use = requested.as_ref().map(|requested| requested.key_use).or(request.key_use);
    let record = AuditRecord {
        identity: identity.map(|it| it.as_str().into()).unwrap_or_default(),
        key_use: key_use.map(|it| it.name().into()).unwrap_or_default(),
        fingerprint: request.master.fingerprint(),
        credential: credential.into(),
        requester: name,
        subject,
        client: client.to_string(),
        ..AuditRecord::new(request.now, "")
    };
    let transport_key = Digest::of("transport-key", &[&request.transport_key]);
    PendingRequest { record, requester_ids: ids, transport_key, grant, records_refusal }
}
