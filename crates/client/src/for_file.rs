//! Finding out which key a file needs.

use alloc::vec::Vec;

use byname::{
    Identity, IdentityKey, KeyUse, PublicParams,
    file::{Header, RecipientInfo},
};

use crate::{
    Client, Credential, Driver, Error, ErrorKind, Hint, Host, Notice, RequestedKey, Result,
    error::{ensure, error, not_own},
    trust::Trust,
};

/// A server audits each refusal, so only a few keys are tried blindly.
const MAX_GUESSES: usize = 8;

type Candidate = (PublicParams, Identity);

impl<D: Driver, H: Host> Client<D, H> {
    /// Fetches the key that the file with this header needs.
    ///
    /// The requested identity chooses among the file's recipients, and needs only the attributes that tell
    /// them apart. For a hidden recipient it must be whole. Unless a use is requested, an invitation gets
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
        let pattern = requested.identity.as_ref();
        let mut candidates = candidates(&self.trust, header.recipients(), pattern)?;
        if pattern.is_none() {
            self.keep_own(&mut candidates).await?;
        }
        if candidates.len() > MAX_GUESSES {
            let error = error!(RecipientNeeded, "the file has several recipients");
            return Err(error.with_hint(Hint::NameRecipient));
        }

        let (mut errors, mut spent) = (Vec::<Error>::new(), None);
        for (params, identity) in candidates {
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
                        _ => errors.extend(header.file_key(&keys[0]).err().map(Error::from)),
                    }
                }
                Err(error) if error.kind() == ErrorKind::RateLimited => return Err(error),
                Err(error) => errors.push(error),
            }
        }
        if let Some(keys) = spent {
            return Ok((keys, 0));
        }
        // That a key is someone else's says the least.
        errors.sort_by_key(|error| error.kind() != ErrorKind::Forbidden);
        let last = errors.pop().unwrap_or_else(not_own);
        for error in &errors {
            self.host.notify(Notice::Warning(error));
        }
        Err(last)
    }

    /// An invitation may try a few candidates, because a refusal does not spend it.
    async fn keep_own(&mut self, candidates: &mut Vec<Candidate>) -> Result<()> {
        let (server, driver, host) = (&mut self.servers[0], &self.driver, &self.host);
        let token = match server.logged_in(driver, host).await? {
            Credential::Invitation(_) if candidates.len() <= MAX_GUESSES => return Ok(()),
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

fn candidates(
    Trust { served, is_discovered, .. }: &Trust,
    recipients: &[RecipientInfo],
    pattern: Option<&Identity>,
) -> Result<Vec<Candidate>> {
    let (mut named, mut hidden_schemes, mut foreign) = (Vec::new(), Vec::new(), None);
    for recipient in recipients {
        match recipient {
            RecipientInfo::Hidden { scheme, .. } => hidden_schemes.push(scheme.as_str()),
            RecipientInfo::Identity { authority, identity, .. }
                if pattern.is_none_or(|pattern| identity.matches(pattern)) =>
            {
                match served.iter().find(|params| params.fingerprint() == authority) {
                    Some(params) => named.push((params.clone(), identity.clone())),
                    None => foreign = Some(authority),
                }
            }
            _ => {}
        }
    }
    if !named.is_empty() {
        return Ok(named);
    }
    let lacking = if *is_discovered { "this server does not have" } else { "was not given" };
    let has_hidden = !hidden_schemes.is_empty();
    Err(match (pattern, foreign) {
        (Some(whole), _) if has_hidden => {
            let fitting =
                served.iter().filter(|it| hidden_schemes.contains(&it.encryption_scheme().name));
            let guesses: Vec<_> =
                fitting.take(MAX_GUESSES).map(|params| (params.clone(), whole.clone())).collect();
            if !guesses.is_empty() {
                return Ok(guesses);
            }
            error!(WrongAuthority, "the file needs a key of an authority that {lacking}")
        }
        (_, Some(authority)) => error!(
            WrongAuthority,
            "the file needs a key of the authority {authority}, which {lacking}"
        ),
        (Some(pattern), None) => {
            error!(NotARecipient, "the file is not for {pattern}").with_hint(Hint::NameRecipient)
        }
        (None, None) if has_hidden => error!(RecipientNeeded, "the file hides its recipients")
            .with_hint(Hint::NameHiddenRecipient),
        (None, None) => {
            error!(WrongAuthority, "the file is not encrypted to a name, so no server has its key")
        }
    })
}
