//! The three ways to get a file's key.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use byname::{
    Authority, Identity, IdentityKey, KeyUse, Keyring,
    file::{FileKey, Header},
};
use byname_client::RequestedKey;

use super::plan::named_in;
use crate::{
    client::Client,
    failure::{Failure, Result},
    runtime::Runtime,
    trust::Known,
};

/// How many fetched keys are remembered.
const CACHE_LEN: usize = 256;

pub enum Opener<'a> {
    Master(&'a Authority),
    Keys(&'a Keyring),
    Server(&'a KeyServer),
}

impl Opener<'_> {
    pub fn file_key(&self, header: &Header) -> Result<FileKey> {
        match self {
            Self::Keys(keyring) => Ok(header.file_key(*keyring)?),
            Self::Server(server) => server.file_key(header),
            Self::Master(authority) => {
                let own = authority.public_params().fingerprint();
                let name = named_in(header).find(|(it, _)| *it == own).map(|(_, name)| name);
                let name = name.ok_or_else(|| {
                    Failure::new(format!("it names no recipient of the authority {own}"))
                })?;
                Ok(header
                    .file_key(&authority.extract_ignoring_time_lock(name, KeyUse::Decrypt)?)?)
            }
        }
    }

    /// The keys that open one of the file's hidden stanzas, and so show whose that is.
    pub fn hidden_recipients(&self, header: &Header) -> Result<Vec<&IdentityKey>> {
        let Self::Keys(keyring) = self else { return Ok(Vec::new()) };
        byname::Keys::from(&**keyring).check_guesses(header.recipients())?;
        let is_named = |key: &IdentityKey| {
            named_in(header).any(|it| it == (key.public_params().fingerprint(), key.identity()))
        };
        let keys = keyring.identity_keys().iter();
        Ok(keys.filter(|&key| !is_named(key) && header.file_key(key).is_ok()).collect())
    }
}

pub struct KeyServer {
    runtime: Runtime,
    may_recover: bool,
    /// The client, and the keys that it fetched last.
    state: Mutex<(Client, VecDeque<IdentityKey>)>,
}

impl KeyServer {
    /// Also gives the server's authorities.
    pub fn discover(mut client: Client, may_recover: bool) -> Result<(Self, Vec<Known>)> {
        let runtime = Runtime::new()?;
        runtime.block_on(client.discover())?;
        let (url, served) = client.served();
        let known = |params: &_| Known {
            params: Clone::clone(params),
            server: Some(url.clone()),
            file: None,
        };
        let authorities = served.iter().map(known).collect();
        Ok((Self { runtime, may_recover, state: (client, VecDeque::new()).into() }, authorities))
    }

    fn file_key(&self, header: &Header) -> Result<FileKey> {
        if named_in(header).any(|(_, name)| name.is_once()) {
            return Err(Failure::new("fetching its one-time key would use that key up")
                .hint("open it with -m"));
        }
        let (client, keys) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(file_key) = header.file_key(&*keys.make_contiguous()) {
            return Ok(file_key);
        }
        let first_served = named_in(header)
            .find(|(it, _)| client.served().1.iter().any(|own| own.fingerprint() == *it));
        let owner: Option<Identity> =
            first_served.filter(|_| self.may_recover).map(|(_, name)| name.clone());
        let requested = RequestedKey::new(owner, Some(KeyUse::Decrypt));
        let key =
            self.runtime.block_on(client.fetch_for_file(header, &requested)).map_err(|error| {
                match error.hint() {
                    Some(byname_client::Hint::NameOwner | byname_client::Hint::NameRecipient) => {
                        Failure::new(error.message())
                            .hint("if a recovery rule covers you, add --recover")
                    }
                    _ => error.into(),
                }
            })?;
        keys.truncate(CACHE_LEN - 1);
        keys.push_front(key);
        Ok(header.file_key(&keys[0])?)
    }
}
