//! Authenticates a request, authorizes it, records it and makes the key.

mod admin;
mod invitation;
mod mail;
mod nonces;
mod published;
mod renewal;
mod request;
mod token;

use std::{
    net::IpAddr,
    num::NonZero,
    sync::{Arc, LazyLock},
    thread,
};

use byname::{KeyUse, OsRandom, transport::TransportPublicKey};
use byname_client::protocol::{
    Base64, Credential, HolderReply, HolderRequest, KeyReply, KeyRequest, Time, Use,
};
pub use nonces::Nonces;
pub use published::SignedStatus;
use request::{Request, RequestedKey, Requester};
use tokio::sync::Semaphore;

use crate::{
    Clock, Error, Master, Result,
    metrics::Metrics,
    refusal::Refusal,
    rules::Rules,
    store::{Decision, Digest, Grant, GroupCommit, Issuance, Store},
};

#[derive(Clone)]
pub struct KeyService {
    /// The current one comes first.
    pub masters: Vec<Arc<Master>>,
    /// The last status of each master.
    pub statuses: Arc<[SignedStatus]>,
    pub rules: Arc<Rules>,
    pub nonces: Nonces,
    pub store: Store,
    pub commits: GroupCommit,
    pub metrics: Arc<Metrics>,
    pub clock: Arc<dyn Clock>,
}

impl KeyService {
    pub async fn issue(&self, sent: KeyRequest, client: IpAddr) -> Result<KeyReply, Refusal> {
        let request = Request::new(&sent, &self.masters, client, self.clock.now()?)?;
        let mut pending = match sent.credential {
            Credential::Invitation(code) => self.check_invitation(&request, &code).await,
            Credential::Renewal { signer, nonce, signature } => {
                self.check_renewal(&request, &signer, [nonce.0, signature.0]).await
            }
            login => Ok(self.check_login(&request, self.log_in(&login, request.now).await?)),
        }?;
        // Counted by requester, so that nobody can use up another's allowance. This also bounds the
        // audit's growth.
        self.rules
            .requester_limit
            .admit(&Digest::of("subject", &[pending.record.subject.as_bytes()]))?;
        // Unknown callers are unlimited, so their audit records are rate-limited.
        pending.records_refusal =
            pending.records_refusal || self.rules.unknown_limit.admit(&()).is_ok();

        let (credential, grant) = (pending.record.credential.clone(), pending.grant.clone());
        let Decision { issuance, identity, others, current_generation, enrolment, sign_of_clone } =
            self.commits.submit(pending).await?;
        if let Some(sign) = sign_of_clone {
            self.metrics.clones.inc();
            tracing::warn!(sign, "a renewed key may be cloned; see `byname audit`");
        }
        let Grant { key_use, reader, .. } = grant?;
        let reply = compute(move || -> Result<KeyReply> {
            let key = request.master.extract(&identity, key_use)?;
            let transport = TransportPublicKey::from_bytes(&request.transport_key)?;
            let params = request.master.public_params();
            let wrapped = match reader {
                Some(old) => transport.wrap_renewed_key(params, &old, &key, &mut OsRandom)?,
                None => transport.wrap_key(&key)?,
            };
            let wrap_other = |generation| {
                let key = request
                    .master
                    .extract(&identity.with_generation(generation)?, KeyUse::Decrypt)?;
                Ok(Base64(transport.wrap_key(&key)?))
            };
            Ok(KeyReply {
                other_wrapped_keys: others.into_iter().map(wrap_other).collect::<Result<_>>()?,
                current_generation: (current_generation > 0).then_some(current_generation),
                enrolled_until: enrolment.map(|it| Time(it.end)),
                identity: identity.as_str().into(),
                key_use: Use(key_use),
                recovery: issuance == Issuance::Recovered,
                wrapped_key: Base64(wrapped),
            })
        });
        let reply = reply.await??;
        let labels = [("credential", credential), ("event", issuance.name().into())];
        self.metrics.keys.get_or_create(&labels).inc();
        Ok(reply)
    }

    /// Whose a credential is. This spends nothing, and shows only what its holder has a right to know.
    pub async fn holder(
        &self,
        HolderRequest { credential }: HolderRequest,
    ) -> Result<HolderReply, Refusal> {
        if let Credential::Invitation(code) = &credential {
            let invitation = self.invitation(code).await?;
            return Ok(HolderReply {
                id: invitation.identity.id(),
                enrols: invitation.span.is_some(),
            });
        }
        let (token, _) = self.log_in(&credential, self.clock.now()?).await?;
        let id = match token.claims.text("email") {
            Some(address) => address.into(),
            None => self.rules.policy.default_identity(&token)?.id(),
        };
        Ok(HolderReply { id, enrols: false })
    }
}

/// Runs `work` on one of as many threads as there are cores. Some schemes take a second, and
/// connections must not wait for them.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    static CORES: LazyLock<Semaphore> =
        LazyLock::new(|| Semaphore::new(thread::available_parallelism().map_or(1, NonZero::get)));
    let core = CORES.acquire().await.map_err(Error::new)?;
    tokio::task::spawn_blocking(move || (work(), drop(core)).0).await.map_err(Error::new)
}
