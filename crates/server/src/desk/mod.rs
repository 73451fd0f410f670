//! From a request to a key.

mod by_invitation;
mod by_renewal;
mod by_token;
mod nonces;
mod request;

use std::{net::IpAddr, num::NonZero, sync::Arc, time::SystemTime};

use byname::{Timestamp, transport::TransportPublicKey};
use byname_client::protocol::{Base64, Credential, KeyReply, KeyRequest, Use};
pub use nonces::Nonces;
use request::{Request, Wish};
use tokio::sync::Semaphore;

use crate::{
    Error, Master, Result,
    metrics::Metrics,
    oidc::Providers,
    policy::{Grounds, Policy},
    rate_limit::RateLimit,
    refusal::Verdict,
    store::{Digest, Grant, Issuance, Ledger, Record, Spendable, Store, Ticket},
};

pub struct Desk {
    /// The current one comes first.
    pub masters: Vec<Arc<Master>>,
    pub providers: Providers,
    pub policy: Policy,
    pub nonces: Nonces,
    pub store: Store,
    pub ledger: Ledger,
    pub requester_limit: RateLimit<Digest>,
    /// How many refusals of strangers are audited, for all of them together.
    pub stranger_limit: RateLimit<()>,
    pub cores: Arc<Semaphore>,
    pub metrics: Metrics,
}

/// Someone whose credential holds, and what it comes to. From here on, a refusal is audited.
struct Requester {
    credential: &'static str,
    name: String,
    subject: String,
    ids: Vec<String>,
    /// Nobody bounds the number of these: anyone at a public provider, or with an old invitation.
    is_stranger: bool,
    wish: Option<Wish>,
    grant: Verdict<Grant>,
}

impl Wish {
    fn grant(&self, spends: Option<Spendable>) -> Grant {
        let (identity, key_use) = (self.identity.clone(), self.key_use);
        Grant {
            identity,
            key_use,
            grounds: Grounds::Own,
            spends,
            renewal_decrypts: key_use.decrypts(),
        }
    }
}

pub fn now() -> Result<Timestamp> {
    Timestamp::try_from(SystemTime::now()).map_err(|error| Error::from(error).about("the clock"))
}

pub fn one_for_each_core() -> Arc<Semaphore> {
    Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)).into()
}

impl Desk {
    pub async fn answer(&self, sent: KeyRequest, client: IpAddr) -> Verdict<KeyReply> {
        let request = Request::new(&sent, &self.masters, now()?)?;
        let requester = match sent.credential {
            Credential::Token(token) => self.by_token(&request, &token).await,
            Credential::Invitation(code) => self.by_invitation(&request, &code).await,
            Credential::Renewal { signer, nonce, signature } => {
                self.by_renewal(&request, &signer, [nonce.0, signature.0]).await
            }
        }?;
        // By who asks, so that nobody can use up another's allowance. This also bounds the audit's growth.
        self.requester_limit.admit(&Digest::of("subject", &[requester.subject.as_bytes()]))?;

        let (credential, grant) = (requester.credential, requester.grant.clone());
        let records_refusal = !requester.is_stranger || self.stranger_limit.admit(&()).is_ok();
        let ticket = Ticket { records_refusal, ..ticket(&request, requester, client) };
        let issuance = self.ledger.settle(ticket).await?;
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

    /// Some schemes take a second, for which the connections must not wait.
    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let core = Arc::clone(&self.cores).acquire_owned().await.map_err(Error::new)?;
        let task = tokio::task::spawn_blocking(move || (work(), drop(core)).0);
        task.await.map_err(Error::new)
    }
}

fn ticket(request: &Request, requester: Requester, client: IpAddr) -> Ticket {
    let Requester { credential, name, subject, ids, wish, grant, .. } = requester;
    let identity = wish.as_ref().map(|wish| &wish.identity).or(request.identity.as_ref());
    let key_use = wish.as_ref().map(|wish| wish.key_use).or(request.key_use);
    let record = Record {
        identity: identity.map(|it| it.as_str().into()).unwrap_or_default(),
        key_use: key_use.map(|it| it.name().into()).unwrap_or_default(),
        fingerprint: request.master.fingerprint(),
        credential: credential.into(),
        requester: name,
        subject,
        client: client.to_string(),
        ..Record::new(request.now, "")
    };
    let transport_key = Digest::of("transport-key", &[&request.transport_key]);
    Ticket { record, requester_ids: ids, transport_key, grant, records_refusal: true }
}
