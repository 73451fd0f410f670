//! A request that is well formed, and the rules that hold whatever its credential.

use std::sync::Arc;

use byname::{Identity, KeyUse, Timestamp, transport::TransportPublicKey};
use byname_client::protocol::KeyRequest;

use crate::{
    Master,
    refusal::{Code, Refusal, require},
};

pub struct Request {
    pub master: Arc<Master>,
    pub is_current_authority: bool,
    pub identity: Option<Identity>,
    pub key_use: Option<KeyUse>,
    pub transport_key: Vec<u8>,
    is_transport_post_quantum: bool,
    pub now: Timestamp,
}

/// The key that a request asks for, with the credential's defaults filled in.
#[derive(Clone)]
pub struct RequestedKey {
    pub identity: Identity,
    pub key_use: KeyUse,
}

impl Request {
    pub fn new(
        sent: &KeyRequest,
        masters: &[Arc<Master>],
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let is_meant =
            |master: &Arc<Master>| master.fingerprint().eq_ignore_ascii_case(&sent.fingerprint);
        let index = masters.iter().position(is_meant).ok_or_else(|| {
            Code::WrongAuthority.because("this server has no authority with that fingerprint")
        })?;
        Ok(Self {
            master: Arc::clone(&masters[index]),
            is_current_authority: index == 0,
            identity: sent.identity.as_deref().map(Identity::parse).transpose()?,
            key_use: sent.key_use.map(|it| it.0),
            is_transport_post_quantum: TransportPublicKey::from_bytes(&sent.transport_key.0)?
                .is_post_quantum(),
            transport_key: sent.transport_key.0.clone(),
            now,
        })
    }

    /// Adds the current epoch, if the identity needs one.
    pub fn resolve(&self, identity: &Identity) -> Result<Identity, Refusal> {
        Ok(self.master.public_params().resolve(identity, self.now)?)
    }

    pub fn is_post_quantum(&self) -> bool {
        self.master.public_params().encryption_scheme().post_quantum
    }

    /// Checks all but the epoch, for which renewals and retries have their own rules.
    pub fn check(&self, RequestedKey { identity, key_use }: &RequestedKey) -> Result<(), Refusal> {
        if let Some(after) = identity.after().filter(|&after| self.now < after) {
            return Err(locked_until(
                after,
                format!("this key is time-locked, and unlocks at {after}"),
            ));
        }
        if let Some(until) = identity.until() {
            require!(self.now <= until, Expired, "the deadline to fetch this key was {until}");
        }
        require!(
            self.is_current_authority || !key_use.signs(),
            Forbidden,
            "this authority was replaced by a newer one, and issues only decryption keys"
        );
        require!(
            self.is_transport_post_quantum || !(self.is_post_quantum() && key_use.decrypts()),
            Malformed,
            "a post-quantum decryption key needs a transport key with ML-KEM"
        );
        Ok(())
    }

    pub fn check_epoch(
        &self,
        RequestedKey { identity, key_use }: &RequestedKey,
    ) -> Result<(), Refusal> {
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

fn locked_until(time: Timestamp, message: String) -> Refusal {
    Refusal { unlocks_at: Some(time), ..Code::NotYetValid.because(message) }
}
