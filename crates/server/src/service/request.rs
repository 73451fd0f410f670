//! A request that is well formed, and the rules that hold whatever its credential.

use std::{net::IpAddr, sync::Arc};

use byname::{ErrorKind, Identity, KeyUse, Timestamp, transport::TransportPublicKey};
use byname_client::protocol::KeyRequest;

use crate::{
    Master,
    policy::AccessBasis,
    refusal::{Code, Refusal, Result, require},
    store::{AuditRecord, CredentialAge, Digest, Generations, Grant, PendingRequest, SingleUse},
};

pub struct Request {
    pub master: Arc<Master>,
    pub is_current_authority: bool,
    pub identity: Option<Identity>,
    pub key_use: Option<KeyUse>,
    pub transport_key: Vec<u8>,
    is_transport_post_quantum: bool,
    client: IpAddr,
    pub now: Timestamp,
}

/// The key that a request asks for, with the credential's defaults filled in.
#[derive(Clone)]
pub struct RequestedKey {
    pub identity: Identity,
    pub key_use: KeyUse,
}

impl RequestedKey {
    pub fn grant(self, spends: Option<SingleUse>) -> Grant {
        let (Self { identity, key_use }, basis) = (self, AccessBasis::Owner);
        Grant { identity, key_use, basis, spends, reader: None, enrols_for: None }
    }
}

/// A caller whose credential is valid.
pub struct Requester {
    pub credential: &'static str,
    pub name: String,
    pub subject: String,
    /// The `id`s by which the caller may have been revoked.
    pub ids: Vec<String>,
    pub age: CredentialAge,
    /// False for a login that no rule is about, and for an old invitation.
    pub is_known: bool,
}

impl Request {
    pub fn new(
        sent: &KeyRequest,
        masters: &[Arc<Master>],
        client: IpAddr,
        now: Timestamp,
    ) -> Result<Self> {
        let index = place_of(masters, Some(&sent.fingerprint))?;
        Ok(Self {
            master: Arc::clone(&masters[index]),
            is_current_authority: index == 0,
            identity: sent.identity.as_deref().map(Identity::parse).transpose()?,
            key_use: sent.key_use.map(|it| it.0),
            is_transport_post_quantum: TransportPublicKey::from_bytes(&sent.transport_key.0)?
                .is_post_quantum(),
            transport_key: sent.transport_key.0.clone(),
            client,
            now,
        })
    }

    /// The request as the store needs it, once its credential is known to be valid.
    pub fn pending(
        &self,
        requester: Requester,
        key: Option<RequestedKey>,
        grant: Result<Grant>,
    ) -> PendingRequest {
        let key_use = key.as_ref().map(|key| key.key_use).or(self.key_use);
        let identity = key.map(|key| key.identity).or_else(|| self.identity.clone());
        let record = AuditRecord {
            identity: identity.map(|it| it.as_str().into()).unwrap_or_default(),
            key_use: key_use.map(|it| it.name().into()).unwrap_or_default(),
            fingerprint: self.master.fingerprint(),
            credential: requester.credential.into(),
            requester: requester.name,
            subject: requester.subject,
            client: self.client.to_string(),
            ..AuditRecord::new(self.now, "")
        };
        let transport_key = Digest::of("transport-key", &[&self.transport_key]);
        let generations = match (requester.age, &self.identity) {
            _ if self.master.share_number().is_some() => Generations::Ignored,
            (CredentialAge::Generation(_), _) => Generations::Exact,
            (_, Some(_)) => Generations::Named,
            (_, None) => Generations::Implied,
        };
        PendingRequest {
            record,
            requester_ids: requester.ids,
            credential_age: requester.age,
            generations,
            transport_key,
            grant,
            records_refusal: requester.is_known,
        }
    }

    /// Adds the current epoch, if the identity needs one.
    pub fn resolve(&self, identity: &Identity) -> Result<Identity> {
        Ok(self.master.public_params().resolve(identity, self.now)?)
    }

    /// Checks all but the epoch, for which renewals and retries have their own rules.
    pub fn check(&self, RequestedKey { identity, key_use }: &RequestedKey) -> Result<()> {
        if let Some(after) = identity.after().filter(|&after| self.now < after) {
            return Err(locked_until(
                after,
                format!("this key is time-locked, and unlocks at {after}"),
            ));
        }
        self.master.public_params().check_obtainable(identity, self.now).map_err(|error| {
            if error.kind() == ErrorKind::Expired { Code::Expired } else { Code::Forbidden }
                .because(error)
        })?;
        require!(
            self.is_current_authority || !key_use.signs(),
            Forbidden,
            "this authority was replaced by a newer one, and issues only decryption keys"
        );
        require!(
            self.is_transport_post_quantum
                || !self.master.public_params().has_post_quantum_key(*key_use),
            Malformed,
            "a post-quantum key needs a transport key with ML-KEM"
        );
        Ok(())
    }

    pub fn check_epoch(&self, RequestedKey { identity, key_use }: &RequestedKey) -> Result<()> {
        let Some(epoch) = identity.epoch() else { return Ok(()) };
        let begins = epoch.first_second();
        if self.now < begins {
            let message = format!("the epoch {epoch} has not begun; its keys unlock at {begins}");
            return Err(locked_until(begins.max(identity.after().unwrap_or(begins)), message));
        }
        require!(
            self.now <= epoch.last_second() || !key_use.signs(),
            Expired,
            "the epoch {epoch} is over, so you can get only its decryption key"
        );
        Ok(())
    }
}

/// The place of the authority with this fingerprint, or without one of the current authority.
pub fn place_of(masters: &[Arc<Master>], fingerprint: Option<&str>) -> Result<usize> {
    let Some(fingerprint) = fingerprint else { return Ok(0) };
    let bytes = base16ct::mixed::decode_vec(fingerprint).unwrap_or_default();
    let place =
        masters.iter().position(|it| it.public_params().fingerprint().as_bytes()[..] == bytes);
    place.ok_or_else(|| {
        Code::WrongAuthority.because("this server has no authority with that fingerprint")
    })
}

fn locked_until(time: Timestamp, message: String) -> Refusal {
    Refusal { unlocks_at: Some(time), ..Code::NotYetValid.because(message) }
}
