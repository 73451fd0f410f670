//! Finding out which key a file needs.

use alloc::vec::Vec;
use core::iter;

use byname::{
    Epoch, Identity, IdentityKey, KeyUse, PublicParams, Timestamp,
    file::{Header, RecipientInfo},
};

use crate::{
    Client, Credential, Driver, Error, ErrorKind, Hint, Host, Notice, RequestedKey, Result,
    error::{ensure, error, not_own},
};

/// A server audits each refusal, so only a few keys are tried blindly.
const MAX_GUESSES: usize = 8;
/// For a hidden recipient. The most keys stay below a server's default limit for a minute.
const MAX_EPOCHS_BACK: usize = 24;
const MAX_HIDDEN_GUESSES: usize = 96;

type Candidate = (PublicParams, Identity);

impl<D: Driver, H: Host> Client<D, H> {
    /// Fetches the key that the file with this header needs.
    ///
    /// The requested identity chooses among the file's recipients, and needs only the attributes that tell
    /// them apart. For a hidden recipient, the credential's own name is tried, or the requested identity, which
    /// must then be whole but for its epoch. Unless a use is requested, an invitation gets
    /// all that it grants where a signing key is of use, and any other credential gets a decryption key.
    ///
    /// A token gets someone else's key, under a recovery rule, only if an identity is requested.
    ///
    /// The file chooses among the given authorities, or after [`discover`](Self::discover) among the server's.
    ///
    /// A key that spent an invitation is returned even if it does not open the file, since it cannot be
    /// fetched again. So is a one-time key, if no other key opens the file.
    pub async fn fetch_for_file(
        &mut self,
        header: &Header,
        requested: &RequestedKey,
    ) -> Result<IdentityKey> {
        let (mut keys, place) = self.keys_for_file(header, requested).await?;
        Ok(keys.swap_remove(place))
    }

    /// [`fetch_for_file`](Self::fetch_for_file), with the other generations that came with that key, the
    /// newest first. So an invitation that is spent on an old file also gives the current key.
    pub async fn fetch_generations_for_file(
        &mut self,
        header: &Header,
        requested: &RequestedKey,
    ) -> Result<Vec<IdentityKey>> {
        Ok(self.keys_for_file(header, requested).await?.0)
    }

    /// The keys of one reply, and the place of the file's own among them.
    async fn keys_for_file(
        &mut self,
        header: &Header,
        requested: &RequestedKey,
    ) -> Result<(Vec<IdentityKey>, usize)> {
        let decrypts = requested.key_use.is_none_or(KeyUse::decrypts);
        ensure!(decrypts, InvalidArgument, "a key that only signs cannot open a file");
        let (candidates, are_hidden) =
            self.candidates(header.recipients(), requested.identity.as_ref()).await?;

        let (mut errors, mut spent, mut refusing) = (Vec::<Error>::new(), None, Vec::new());
        for (params, identity) in candidates {
            if refusing.contains(params.fingerprint()) {
                continue;
            }
            let only_decrypts = !self.may_also_sign(&params, &identity)?;
            let key_use = requested.key_use.or(only_decrypts.then_some(KeyUse::Decrypt));
            let needed = identity.generation();
            // Only the current generation can sign, and the others come with it.
            let is_exact = key_use == Some(KeyUse::Decrypt) || identity.is_once();
            let identity = identity.with_generation(if is_exact { needed } else { 0 })?;
            let one = RequestedKey { identity: Some(identity), key_use, ..*requested };
            match self.fetch_keys(&params, &one).await {
                Ok((keys, current)) => {
                    if let Some(place) = keys.iter().position(|key| header.file_key(key).is_ok()) {
                        if keys[place].identity().generation() < current {
                            self.host.notify(Notice::EndedGeneration(keys[place].identity()));
                        }
                        return Ok((keys, place));
                    }
                    match keys[0].identity() {
                        _ if self.is_single_use() => return Ok((keys, 0)),
                        name if name.is_once() => spent = Some(keys),
                        name if keys.iter().all(|key| key.identity().generation() > needed) => errors.push(error!(
                            Forbidden,
                            "no key of yours opens the file: generation {needed} of {} belonged to someone else",
                            name.id()
                        )),
                        _ if are_hidden => {}
                        _ => errors.extend(header.file_key(&keys[0]).err().map(Error::from)),
                    }
                }
                Err(error) if error.kind() == ErrorKind::RateLimited => return Err(error),
                Err(error) => {
                    refusing.extend(are_hidden.then(|| *params.fingerprint()));
                    errors.push(error);
                }
            }
        }
        if let Some(keys) = spent {
            return Ok((keys, 0));
        }
        // That a key is someone else's says the least.
        errors.sort_by_key(|error| error.kind() != ErrorKind::Forbidden);
        let last = errors.pop().unwrap_or_else(|| {
            let kind = ErrorKind::Library(byname::ErrorKind::NoMatchingKey);
            Error::new(kind, "the file hides its recipients, and none of your recent keys opens it")
                .with_hint(Hint::NameHiddenRecipient)
        });
        for error in &errors {
            self.host.notify(Notice::Warning(error));
        }
        Err(last)
    }

    /// The keys to ask for, in order, and whether they are guesses at a hidden recipient.
    async fn candidates(
        &mut self,
        recipients: &[RecipientInfo],
        pattern: Option<&Identity>,
    ) -> Result<(Vec<Candidate>, bool)> {
        let (mut named, mut hidden_schemes, mut foreign) = (Vec::new(), Vec::new(), None);
        for recipient in recipients {
            match recipient {
                RecipientInfo::Hidden { scheme, .. } => hidden_schemes.push(scheme.as_str()),
                RecipientInfo::Identity { authority, identity, .. }
                    if pattern.is_none_or(|pattern| identity.matches(pattern)) =>
                {
                    match self.trust.served.iter().find(|it| it.fingerprint() == authority) {
                        Some(params) => named.push((params.clone(), identity.clone())),
                        None => foreign = Some(authority),
                    }
                }
                _ => {}
            }
        }
        let (has_named, has_hidden) = (!named.is_empty(), !hidden_schemes.is_empty());
        // An invitation may try a few names, because a refusal does not spend it.
        let may_try_all = self.has_invitation() && named.len() <= MAX_GUESSES && !has_hidden;
        if has_named && pattern.is_none() && !may_try_all {
            self.keep_own(&mut named).await?;
        }
        if named.len() > MAX_GUESSES {
            let error = error!(RecipientNeeded, "the file has several recipients");
            return Err(error.with_hint(Hint::NameRecipient));
        }
        if !named.is_empty() {
            return Ok((named, false));
        }
        let mut fitting = self.trust.served.clone();
        fitting.retain(|it| hidden_schemes.contains(&it.encryption_scheme().name));
        if !fitting.is_empty() {
            return Ok((self.guesses(&fitting, pattern).await?, true));
        }

        let lacking =
            if self.trust.is_discovered { "this server does not have" } else { "was not given" };
        Err(match (pattern, foreign) {
            _ if has_named => not_own(),
            _ if has_hidden => {
                error!(WrongAuthority, "the file needs a key of an authority that {lacking}")
            }
            (_, Some(authority)) => error!(
                WrongAuthority,
                "the file needs a key of the authority {authority}, which {lacking}"
            ),
            (Some(pattern), None) => error!(NotARecipient, "the file is not for {pattern}")
                .with_hint(Hint::NameRecipient),
            (None, None) => {
                error!(
                    WrongAuthority,
                    "the file is not encrypted to a name, so no server has its key"
                )
            }
        })
    }

    /// For a hidden recipient: one name under each authority, from the current epoch backwards.
    async fn guesses(
        &mut self,
        authorities: &[PublicParams],
        name: Option<&Identity>,
    ) -> Result<Vec<Candidate>> {
        let own = match name {
            Some(name) => name.clone(),
            None => self.own_identity().await?,
        };
        let (mut guesses, now) = (Vec::new(), self.driver.now()?);
        for params in authorities {
            guesses.push((0, params, own.clone()));
            let period = params.period().filter(|_| own.epoch().is_none() && !own.is_once());
            let before = |epoch: &Epoch| {
                let time = Timestamp::from_unix(epoch.first_second().to_unix().checked_sub(1)?);
                Some(Epoch::containing(time.ok()?, epoch.period()))
            };
            let epochs = iter::successors(period.map(|it| Epoch::containing(now, it)), before);
            for (age, epoch) in epochs.enumerate().skip(1).take(MAX_EPOCHS_BACK) {
                guesses.push((age, params, own.with_epoch(epoch)?));
            }
        }
        if name.is_none() && guesses.len() > 1 && self.is_single_use() {
            let error = error!(
                RecipientNeeded,
                "the file hides which key it needs, and this invitation gets only one; it was not spent"
            );
            return Err(error.with_hint(Hint::NameHiddenRecipient));
        }
        guesses.sort_by_key(|&(age, ..)| age);
        guesses.truncate(MAX_HIDDEN_GUESSES);
        Ok(guesses.into_iter().map(|(_, params, name)| (params.clone(), name)).collect())
    }

    async fn keep_own(&mut self, candidates: &mut Vec<Candidate>) -> Result<()> {
        let (server, driver, host) = (&mut self.servers[0], &self.driver, &self.host);
        let token = match server.logged_in(driver, host).await? {
            Credential::Token(token) => Some(token.clone()),
            _ => None,
        };
        let is_whole =
            token.as_ref().is_some_and(|it| it.address().is_some() || it.access_token.is_none());
        let holder = if is_whole { None } else { Some(server.holder(driver, host).await?) };
        let ids: Vec<_> = holder.iter().flat_map(Identity::spellings).map(|it| it.id()).collect();
        candidates.retain(|(_, name)| {
            name.spellings().iter().any(|it| ids.contains(&it.id()))
                || token.as_ref().is_some_and(|it| it.mentions(name))
        });
        Ok(())
    }

    fn has_invitation(&self) -> bool {
        matches!(self.servers[0].credential, Credential::Invitation(_))
    }

    /// An invitation serves once, so it should bring the signing key too, if that key works now and has
    /// no restriction.
    fn may_also_sign(&self, params: &PublicParams, identity: &Identity) -> Result<bool> {
        let is_current = params.fingerprint() == self.trust.served[0].fingerprint();
        let is_restricted = identity.after().or(identity.until()).is_some() || identity.is_once();
        Ok(self.has_invitation()
            && is_current
            && !is_restricted
            && identity.check_valid_at(self.driver.now()?).is_ok())
    }
}
