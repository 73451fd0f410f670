//! A request that is well formed, and the rules that hold whatever its credential.

use std::sync::Arc;

use byname::{Identity, KeyUse, Timestamp, transport::TransportPublicKey};
use byname_client::protocol::KeyRequest;

use crate::{
    Master,
    refusal::{Code, Refusal, Verdict, require},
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

/// The key that a request comes to, once its credential has filled in what it left out.
pub struct Wish {
    pub identity: Identity,
    pub key_use: KeyUse,
}

impl Request {
    pub fn new(sent: &KeyRequest, masters: &[Arc<Master>], now: Timestamp) -> Verdict<Self> {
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

    /// With the current epoch, if it needs one.
    pub fn resolve(&self, identity: &Identity) -> Verdict<Identity> {
        Ok(self.master.public_params().resolve(identity, self.now)?)
    }

    pub fn is_post_quantum(&self) -> bool {
        self.master.public_params().encryption_scheme().post_quantum
    }

    /// All but the epoch, which a renewal or a repeat judges in its own way.
    pub fn check(&self, Wish { identity, key_use }: &Wish) -> Verdict<()> {
        if let Some(after) = identity.after().filter(|&after| self.now < after) {
            return Err(locked_until(
                after,
                format!("this key is time-locked, and unlocks at {after}"),
            ));
        }
        if let Some(until) = identity.until() {
            require!(self.now <= until, Expired, "this key was to be issued only until {until}");
        }
        require!(
            self.is_current_authority || !key_use.signs(),
            Forbidden,
            "this authority was replaced, and issues only decryption keys"
        );
        require!(
            self.is_transport_post_quantum || !(self.is_post_quantum() && key_use.decrypts()),
            Malformed,
            "a post-quantum decryption key needs a transport key with ML-KEM"
        );
        Ok(())
    }

    pub fn check_epoch(&self, Wish { identity, key_use }: &Wish) -> Verdict<()> {
        let Some(epoch) = identity.epoch() else { return Ok(()) };
        let begins = epoch.first_second();
        if self.now < begins {
            let message = format!("the epoch {epoch} has not begun; its keys unlock at {begins}");
            return Err(locked_until(begins.max(identity.after().unwrap_or(begins)), message));
        }
        require!(
            self.now <= epoch.last_second() || !key_use.signs(),
            Expired,
            "the epoch {epoch} is over, so only its decryption key is issued"
        );
        Ok(())
    }
}

fn locked_until(time: Timestamp, message: String) -> Refusal {
    Refusal { unlocks_at: Some(time), ..Code::NotYetValid.because(message) }
}
