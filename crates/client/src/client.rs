//! The client, and how it checks that a server sent the requested key.

use alloc::vec::Vec;
use core::{cmp::Reverse, fmt};

use byname::{Identity, IdentityKey, KeyUse, PublicParams};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Credential, Driver, Error, Host, Result, ServerUrl,
    error::ensure,
    protocol::{ADMIN_PATH, AdminRequest},
    quorum,
    server::Server,
    trust::Trust,
};

/// The key to ask for. The credential decides whatever is left out.
#[derive(Clone, Debug, Default)]
pub struct RequestedKey {
    pub(crate) identity: Option<Identity>,
    pub(crate) key_use: Option<KeyUse>,
    /// Only the caller's own choice of an identity can ask for someone else's key.
    pub(crate) may_recover: bool,
}

impl RequestedKey {
    /// The server adds the current epoch and generation to an identity that needs them. Without `key_use`, a token gets
    /// a decryption key, an invitation gets all that it grants, and a renewal keeps the old key's use.
    pub fn new(identity: Option<Identity>, key_use: Option<KeyUse>) -> Self {
        Self { may_recover: identity.is_some(), identity, key_use }
    }

    pub(crate) fn key_use_for(&self, credential: &Credential) -> Option<KeyUse> {
        match credential {
            Credential::Renewal(old) => self.key_use.or(Some(old.key_use())),
            _ => self.key_use,
        }
    }

    pub(crate) fn check(
        &self,
        by: &Credential,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<()> {
        let is_chosen =
            self.identity.as_ref().is_some_and(|asked| asked.generation() > 0 || asked.is_once());
        let named = identity.with_generation(if is_chosen { identity.generation() } else { 0 })?;
        let without_epoch = named.without_attribute("epoch")?;
        if self.identity.as_ref().is_none_or(|asked| [&named, &without_epoch].contains(&asked))
            && self.key_use_for(by).is_none_or(|asked| asked == key_use)
            && by.admits(identity)
        {
            return Ok(());
        }
        let key_use = key_use.name();
        Err(Error::wrong_answer(format_args!("it sent the key of {identity} (use: {key_use})")))
    }
}

/// Fetches keys from one server, or from the servers of a split authority.
pub struct Client<D, H = ()> {
    pub(crate) driver: D,
    pub(crate) host: H,
    /// At least one.
    pub(crate) servers: Vec<Server>,
    pub(crate) trust: Trust,
    pub(crate) is_split: bool,
}

impl<D: Driver, H: Host> Client<D, H> {
    /// Checks that the arguments fit together. Nothing is sent yet.
    ///
    /// Give one server, or one for each share of a split authority, each with its own credential. Never
    /// take a server's address from the sender of a file.
    ///
    /// `authorities` are the ones that you trust, the current one first. If there are none, a renewal
    /// trusts its own key's authority, and other credentials need [`discover`](Self::discover).
    pub fn new(
        driver: D,
        host: H,
        servers: impl IntoIterator<Item = (ServerUrl, Credential)>,
        authorities: &[PublicParams],
    ) -> Result<Self> {
        let servers: Vec<_> = servers.into_iter().map(Server::new).collect();
        let mut authorities = authorities.to_vec();
        ensure!(!servers.is_empty(), InvalidArgument, "give at least one server");
        for Server { credential, .. } in &servers {
            let Credential::Renewal(key) = credential else { continue };
            if !key.key_use().signs() {
                let kind = crate::ErrorKind::Library(byname::ErrorKind::WrongKeyUse);
                return Err(Error::new(
                    kind,
                    "this key only decrypts; a renewal needs a signing key",
                ));
            }
            if authorities.is_empty() {
                authorities.push(key.public_params().clone());
            }
        }
        let is_split = quorum::check_servers(&servers, &authorities)?;
        Ok(Self { driver, host, servers, trust: Trust::new(authorities), is_split })
    }

    /// Names the copy of the key that is renewed, such as by its file. Two copies on one host are then flagged as
    /// clones, as two hosts are.
    #[must_use]
    pub fn renewing_copy(mut self, name: &str) -> Self {
        self.servers.iter_mut().for_each(|server| server.holder = name.into());
        self
    }

    /// Fetches one key of this authority, and checks that it is the requested one.
    pub async fn fetch(
        &mut self,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<IdentityKey> {
        Ok(self.fetch_generations(params, requested).await?.swap_remove(0))
    }

    /// [`fetch`](Self::fetch), and after that key the decryption keys of its earlier generations, which
    /// open the files from before a reissue. It is one request, so one invitation is enough.
    pub async fn fetch_generations(
        &mut self,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<Vec<IdentityKey>> {
        Ok(self.fetch_keys(params, requested).await?.0)
    }

    /// At least one key, the latest first; and the id's current generation.
    pub(crate) async fn fetch_keys(
        &mut self,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<(Vec<IdentityKey>, u16)> {
        if self.is_split {
            return Ok(([self.fetch_parts(params, requested).await?].into(), 0));
        }
        // The key takes on `params`, and so names the server that they name.
        let read = |bytes: &[u8]| {
            let key = IdentityKey::from_bytes(bytes).map_err(Error::wrong_answer)?;
            key.with_params(params)
                .map_err(|_| Error::wrong_answer("it sent a key of another authority"))
        };
        let is_post_quantum = |it: &&PublicParams| it.has_post_quantum_key(KeyUse::Both);
        let strongest = self.trust.served.iter().find(is_post_quantum).unwrap_or(params);
        let server = &mut self.servers[0];
        let answer = server.ask(&self.driver, &self.host, [params, strongest], requested).await;
        let keys = answer.and_then(|answer| {
            let first = read(&answer.key)?;
            requested.check(&server.credential, first.identity(), first.key_use())?;
            let mut keys = Vec::from([first]);
            for bytes in &answer.other_keys {
                let key = read(bytes)?;
                let (name, key_use) = (key.identity(), key.key_use());
                requested.check(&server.credential, name, keys[0].key_use())?;
                let is_same = *name == keys[0].identity().with_generation(name.generation())?;
                // The key that signs must be the latest.
                let is_earlier = name.generation() < keys[0].identity().generation();
                if !is_same
                    || key_use != KeyUse::Decrypt
                    || (keys[0].key_use().signs() && !is_earlier)
                {
                    return Err(Error::wrong_answer(format_args!(
                        "it also sent the key of {name}"
                    )));
                }
                keys.push(key);
            }
            keys.sort_by_key(|key| Reverse(key.identity().generation()));
            Ok((keys, answer.current_generation))
        });
        keys.map_err(|error| error.about(&server.url))
    }

    /// Whose key the credential is likely to get, without an epoch. This may start a login, and spends nothing.
    pub async fn own_identity(&mut self) -> Result<Identity> {
        let server = &mut self.servers[0];
        server.holder(&self.driver, &self.host).await.map_err(|error| error.about(&server.url))
    }

    /// Has the first server carry out one of the actions of `POST /v1/admin`.
    pub async fn administer<A: DeserializeOwned>(&mut self, action: &impl Serialize) -> Result<A> {
        let (server, request) =
            (&mut self.servers[0], |credential| AdminRequest { credential, action });
        server
            .post(&self.driver, &self.host, ADMIN_PATH, request)
            .await
            .map_err(|error| error.about(&server.url))
    }

    /// Whether the credential is an invitation that gets only one key, as far as the server has said.
    pub fn is_single_use(&self) -> bool {
        let Server { credential, is_enrolled, will_enrol, .. } = &self.servers[0];
        matches!(credential, Credential::Invitation(_)) && !is_enrolled && !will_enrol
    }

    /// The first server, and the authorities that keys can be fetched of there.
    pub fn served(&self) -> (&ServerUrl, &[PublicParams]) {
        (&self.servers[0].url, &self.trust.served)
    }

    /// Whether an invitation or a one-time key may have been spent. Until [`finish`](Self::finish), the
    /// same request gets the same key again for 24 hours.
    pub fn has_spent(&self) -> bool {
        self.servers.iter().any(|server| !server.is_enrolled && !server.pending.is_empty())
    }

    /// Removes the saved transport keys, so that nobody can repeat the requests. Call this only once the
    /// keys, or the files that they opened, are safely stored. An enrolment keeps its transport key.
    pub async fn finish(self) {
        // A share's server that did not answer this time has an enrolment too.
        let is_enrolled = self.servers.iter().any(|it| it.is_enrolled);
        for server in self.servers.iter().filter(|_| !is_enrolled) {
            for (slot, _) in &server.pending {
                self.host.remove(slot).await;
            }
        }
    }
}

impl<D, H> fmt::Debug for Client<D, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
