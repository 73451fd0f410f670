//! Asking one server for a key or for a part of one, and trying again where that can help.

use alloc::{string::ToString, vec::Vec};
use core::time::Duration;

use byname::{
    PublicParams,
    renewal::{self, Challenge},
    transport::TransportKey,
};
use zeroize::Zeroizing;

use crate::{
    Credential, Driver, Error, ErrorKind, Hint, Host, Notice, RequestedKey, Result, ServerUrl,
    Slot, Token,
    error::not_own,
    login::LoggedIn,
    protocol::{self, Base64, KeyRequest, Login, Use},
    routes::{Reply, RequestError},
};

/// An unavailable server is tried this often, within this time.
const OUTAGE_TRIES: u32 = 3;
const OUTAGE_PATIENCE: Duration = Duration::from_secs(2);
const OUTAGE_PAUSE: Duration = Duration::from_millis(500);

pub struct Server {
    pub url: ServerUrl,
    pub credential: Credential,
    /// Known once the server has described itself.
    pub logins: Option<Vec<Login>>,
    logged_in: Option<LoggedIn>,
    /// The transport keys with which an invitation or a one-time key may have been spent.
    pub pending: Vec<(Slot, Zeroizing<Vec<u8>>)>,
}

/// Keys, or a part of one, in binary form and not yet checked.
pub struct Answer {
    pub key: Zeroizing<Vec<u8>>,
    pub other_keys: Vec<Zeroizing<Vec<u8>>>,
    pub current_generation: u16,
}

impl Server {
    pub fn new((url, credential): (ServerUrl, Credential)) -> Self {
        Self { url, credential, logins: None, logged_in: None, pending: Vec::new() }
    }

    pub fn needs_login(&self) -> bool {
        matches!(self.credential, Credential::Login(_))
    }

    /// The ID token, if the credential is a token or a login.
    pub async fn token(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
    ) -> Result<Option<&Token>> {
        if let (Credential::Login(options), None) = (&self.credential, &self.logged_in) {
            let offered = match &mut self.logins {
                Some(known) => known,
                unknown => unknown.insert(self.url.describe(driver).await?.logins),
            };
            self.logged_in = Some(options.log_in(host, &self.url, offered, driver.now()?).await?);
        }
        Ok(match &self.credential {
            Credential::Token(token) => Some(token),
            _ => self.logged_in.as_ref().map(|login| &login.token),
        })
    }

    /// Every try has the same transport key, for which the server repeats even a one-time key.
    pub async fn ask(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<Answer> {
        let transport = self.transport_key(driver, host, params, requested).await?;
        let (mut outages, mut slowed_for) = (0, Duration::ZERO);
        let started = driver.now()?.to_unix();
        loop {
            let RequestError { error, retry_after } =
                match self.ask_once(driver, host, params, requested, &transport).await {
                    Ok(key) => return Ok(key),
                    Err(failed) => failed,
                };
            match error.kind() {
                ErrorKind::Unavailable => {
                    outages += 1;
                    let pause = retry_after.unwrap_or_default().max(OUTAGE_PAUSE);
                    // Even after a long silence, a lost reply is asked for once more.
                    let elapsed = driver.now()?.to_unix().saturating_sub(started);
                    let elapsed = Duration::from_secs(if outages == 1 { 0 } else { elapsed });
                    if outages == OUTAGE_TRIES || elapsed.saturating_add(pause) > OUTAGE_PATIENCE {
                        let may_be_spent = !self.pending.is_empty();
                        return Err(if may_be_spent {
                            error.with_hint(Hint::Repeat)
                        } else {
                            error
                        });
                    }
                    driver.sleep(pause).await;
                }
                ErrorKind::RateLimited => {
                    RequestError { error, retry_after }.wait_out(driver, &mut slowed_for).await?;
                }
                ErrorKind::Unauthenticated if self.forget_saved_login() => {}
                ErrorKind::Forbidden | ErrorKind::Revoked
                    if self.needs_login() && error.hint().is_none() =>
                {
                    return Err(error.with_hint(Hint::NewLogin));
                }
                _ => return Err(error),
            }
        }
    }

    async fn ask_once(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
        params: &PublicParams,
        requested: &RequestedKey,
        transport: &TransportKey,
    ) -> Reply<Answer> {
        let proved = self.credential.decryption_proof(requested.key_use).cloned();
        let credential = match &self.credential {
            Credential::Invitation(code) => protocol::Credential::Invitation(code.text()),
            // A nonce serves once, so each try signs a new one.
            Credential::Renewal(key) => {
                let nonce = self.url.nonce(driver).await?.nonce;
                let challenge = Challenge::new(&nonce.0, transport.public_key())
                    .with_decryption(proved.is_some());
                let signature =
                    Base64(renewal::sign_with_rng(key, challenge, &mut driver.random())?);
                let signer = key.identity().as_str().into();
                protocol::Credential::Renewal { signer, nonce, signature }
            }
            Credential::Token(_) | Credential::Login(_) => {
                let token = self.token(driver, host).await?;
                protocol::Credential::Token(token.map(|it| it.text.clone()).unwrap_or_default())
            }
        };
        let request = KeyRequest {
            credential,
            fingerprint: params.fingerprint().to_string(),
            identity: requested.identity.as_ref().map(|identity| identity.as_str().into()),
            key_use: requested.key_use_for(&self.credential).map(Use),
            transport_key: Base64(transport.public_key().into()),
        };
        let reply = self.url.key(driver, &request).await?;
        if reply.recovery {
            if !requested.may_recover {
                return Err(not_own().into());
            }
            host.notify(Notice::Recovery(&self.url));
        }
        let key = match proved {
            Some(old) => transport.unwrap_renewed_key(&old, &reply.wrapped_key.0),
            None => transport.unwrap_key(&reply.wrapped_key.0),
        };
        let others = reply.other_wrapped_keys.iter().map(|it| transport.unwrap_key(&it.0));
        Ok(Answer {
            key: key.map_err(Error::wrong_answer)?,
            other_keys: others.collect::<byname::Result<_>>().map_err(Error::wrong_answer)?,
            current_generation: reply.current_generation.unwrap_or(0),
        })
    }

    /// A transport key for something that can be spent is saved before it is used.
    async fn transport_key(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<TransportKey> {
        let fresh = TransportKey::generate_with_rng(params, &mut driver.random())?;
        let slot = |spent| Slot::new("transport-keys", &[&params.fingerprint().to_string(), spent]);
        let code;
        let slot = match (&self.credential, &requested.identity) {
            (Credential::Invitation(invitation), _) => {
                code = invitation.text();
                slot(&code)
            }
            (_, Some(identity)) if identity.is_once() => slot(identity.as_str()),
            _ => return Ok(fresh),
        };
        if let Some((_, secret)) = self.pending.iter().find(|(known, _)| *known == slot) {
            return Ok(TransportKey::from_bytes(secret)?);
        }
        let secret = host.load_or_save(&slot, fresh.secret_bytes()).await.map_err(|error| {
            error.about("cannot save the transport key, which is needed if the reply is lost")
        })?;
        let key = TransportKey::from_bytes(&secret);
        let key = key.map_err(|error| Error::from(error).about("the saved transport key"))?;
        self.pending.push((slot, secret));
        Ok(key)
    }

    /// Gives whether a saved login was in use, so that a new one is worth trying.
    fn forget_saved_login(&mut self) -> bool {
        let Credential::Login(options) = &mut self.credential else { return false };
        options.fresh = true;
        self.logged_in.take_if(|login| login.was_saved).is_some()
    }
}
