//! Asking one server for a key or for a part of one, and trying again where that can help.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::time::Duration;

use byname::{
    Identity, PublicParams,
    renewal::{self, Challenge},
    transport::TransportKey,
};
use serde::{Serialize, de::DeserializeOwned};
use zeroize::Zeroizing;

use crate::{
    Credential, Driver, Error, ErrorKind, Hint, Host, LoginOptions, MailSession, Notice,
    RequestedKey, Result, ServerUrl, Slot,
    error::not_own,
    protocol::{
        self, Base64, Description, HOLDER_PATH, HolderReply, HolderRequest, KeyRequest, Time, Use,
    },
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
    pub description: Option<Description>,
    /// The token or the session of a login, and whether that came from storage.
    logged_in: Option<(Credential, bool)>,
    needs_fresh_login: bool,
    /// The transport keys with which an invitation or a one-time key may have been spent.
    pub pending: Vec<(Slot, Zeroizing<Vec<u8>>)>,
    /// Whether the server has said that the invitation gets further keys.
    pub is_enrolled: bool,
    /// The same, before its first use.
    pub will_enrol: bool,
    /// Tells apart the copies of a key that share one host.
    pub holder: String,
}

/// Keys, or a part of one, in binary form and not yet checked.
pub struct Answer {
    pub key: Zeroizing<Vec<u8>>,
    pub other_keys: Vec<Zeroizing<Vec<u8>>>,
    pub current_generation: u16,
}

impl Server {
    pub fn new((url, credential): (ServerUrl, Credential)) -> Self {
        let (description, logged_in, pending) = Default::default();
        Self {
            url,
            credential,
            description,
            logged_in,
            needs_fresh_login: false,
            pending,
            is_enrolled: false,
            will_enrol: false,
            holder: String::new(),
        }
    }

    pub fn needs_login(&self) -> bool {
        matches!(self.credential, Credential::Login(_) | Credential::Mail(_))
    }

    /// The credential, or for a login its result.
    pub async fn logged_in(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
    ) -> Result<&Credential> {
        let (url, fresh) = (&self.url, self.needs_fresh_login);
        match (&self.credential, &self.logged_in) {
            (Credential::Login(options), None) => {
                let offered = match &mut self.description {
                    Some(known) => known,
                    unknown => unknown.insert(url.describe(driver).await?),
                };
                let options = LoginOptions { fresh: fresh || options.fresh, ..options.clone() };
                let (token, was_saved) = options.log_in(host, url, offered, driver.now()?).await?;
                self.logged_in = Some((Credential::Token(token), was_saved));
            }
            (Credential::Mail(address), None) => {
                let (session, was_saved) =
                    MailSession::log_in(driver, host, url, address, fresh).await?;
                self.logged_in = Some((Credential::Session(session), was_saved));
            }
            _ => {}
        }
        Ok(self.logged_in.as_ref().map_or(&self.credential, |(result, _)| result))
    }

    /// Posts what `request` makes of the credential, and logs in again if a saved login has ended.
    pub async fn post<Q: Serialize, A: DeserializeOwned>(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
        path: &str,
        request: impl Fn(protocol::Credential) -> Q,
    ) -> Result<A> {
        loop {
            let request = request(self.logged_in(driver, host).await?.as_bearer()?);
            match self.url.post(driver, path, &request).await {
                Err(error)
                    if error.kind() == ErrorKind::Unauthenticated && self.forget_saved_login() => {}
                outcome => return outcome,
            }
        }
    }

    /// Whose the credential is. The server is asked only if the credential does not show that.
    pub async fn holder(&mut self, driver: &impl Driver, host: &impl Host) -> Result<Identity> {
        if let Credential::Mail(address) = &self.credential {
            return Ok(address.clone());
        }
        let own = |id: &str| Ok(Identity::from_id(id)?.spellings().swap_remove(0));
        match self.logged_in(driver, host).await? {
            Credential::Renewal(key) => return Ok(key.identity().without_attribute("epoch")?),
            Credential::Token(token) if token.address().is_some() => {
                return own(token.address().unwrap_or_default());
            }
            _ => {}
        }
        let request = |credential| HolderRequest { credential };
        let HolderReply { id, enrols } = self.post(driver, host, HOLDER_PATH, request).await?;
        self.will_enrol = enrols;
        own(&id)
    }

    /// Every try has the same transport key, for which the server repeats even a one-time key. An
    /// invitation keeps its transport key, so that one suits the `strongest` of the server's authorities.
    pub async fn ask(
        &mut self,
        driver: &impl Driver,
        host: &impl Host,
        [params, strongest]: [&PublicParams; 2],
        requested: &RequestedKey,
    ) -> Result<Answer> {
        let transport = self.transport_key(driver, host, [params, strongest], requested).await?;
        let (mut outages, mut slowed_for) = (0, Duration::ZERO);
        let started = driver.now()?.to_unix();
        loop {
            // Each further try at this would use up the address's allowance of mail.
            if matches!(self.credential, Credential::Mail(_)) {
                self.logged_in(driver, host).await?;
            }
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
                    if matches!(self.credential, Credential::Login(_))
                        && error.hint().is_none() =>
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
            _ => self.logged_in(driver, host).await?.as_bearer()?,
        };
        let request = KeyRequest {
            credential,
            fingerprint: params.fingerprint().to_string(),
            identity: requested.identity.as_ref().map(|identity| identity.as_str().into()),
            key_use: requested.key_use_for(&self.credential).map(Use),
            transport_key: Base64(transport.public_key().into()),
        };
        let reply = self.url.key(driver, &request).await?;
        if let (Some(Time(end)), Some((slot, _)), false) =
            (reply.enrolled_until, self.pending.first(), self.is_enrolled)
        {
            self.is_enrolled = true;
            match host.keep_until(slot, end).await {
                Ok(()) => host.notify(Notice::Enrolled(&self.url, end)),
                Err(error) => {
                    host.notify(Notice::Warning(&error.about("the enrolment was not saved")));
                }
            }
        }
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
        [params, strongest]: [&PublicParams; 2],
        requested: &RequestedKey,
    ) -> Result<TransportKey> {
        let generate = |params| TransportKey::generate_with_rng(params, &mut driver.random());
        let slot = |subject: &[&str]| Slot::new("transport-keys", subject);
        let (slot, fresh) = match (&self.credential, &requested.identity) {
            (Credential::Invitation(code), _) => (slot(&[&code.text()]), generate(strongest)?),
            (Credential::Renewal(old), _) => {
                return crate::renewal::transport_key(driver, host, params, old, &self.holder)
                    .await;
            }
            (_, Some(identity)) if identity.is_once() => {
                (slot(&[&params.fingerprint().to_string(), identity.as_str()]), generate(params)?)
            }
            _ => return Ok(generate(params)?),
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
        self.needs_fresh_login = true;
        self.logged_in.take_if(|(_, was_saved)| *was_saved).is_some()
    }
}
