//! The authorities, keys, signers and recipients that were used last, with their tables.
//!
//! JavaScript owns the bytes of each, and sends them with every request. So memory stays bounded
//! whether or not objects are disposed of, and a new instance of the module can take over at once.
//! Nothing here has a status: two statuses of one authority would look alike.

use alloc::{rc::Rc, vec::Vec};

use byname::{
    Authority, IdentityKey, Keyring, PublicParams, RecentNames, Result, embedded::IdentityKeyRef,
};

use super::records::{Keys, Secret};
use crate::Global;

/// The latest comes last.
struct Recent<T, const CAPACITY: usize>(Global<Vec<T>>);

static PARAMS: Recent<PublicParams, 16> = Recent::new();
static KEYS: Recent<(u64, IdentityKey), 32> = Recent::new();
static AUTHORITIES: Recent<(u64, Rc<Authority>), 4> = Recent::new();
pub static SIGNERS: Global<RecentNames> = Global::new(RecentNames::new(128));
pub static RECIPIENTS: Global<RecentNames> = Global::new(RecentNames::new(32));

impl<T: Clone, const CAPACITY: usize> Recent<T, CAPACITY> {
    const fn new() -> Self {
        Self(Global::new(Vec::new()))
    }

    fn find_or_load(
        &self,
        is_wanted: impl Fn(&T) -> bool,
        load: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let entry = match self.take(is_wanted) {
            Some(entry) => entry,
            None => load()?,
        };
        self.add(entry.clone());
        Ok(entry)
    }

    fn add(&self, entry: T) {
        let mut entries = self.0.get();
        if entries.len() == CAPACITY {
            entries.remove(0);
        }
        entries.push(entry);
    }

    fn take(&self, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        let mut entries = self.0.get();
        entries.iter().position(is_wanted).map(|index| entries.remove(index))
    }
}

pub fn params(bytes: &[u8]) -> Result<PublicParams> {
    PARAMS.find_or_load(|known| known.as_bytes() == bytes, || PublicParams::from_bytes(bytes))
}

/// Keeps parameters that were just loaded, since they are about to be used.
pub fn keep_params(loaded: &PublicParams) -> &PublicParams {
    let known = PARAMS.take(|known| known.as_bytes() == loaded.as_bytes());
    PARAMS.add(known.unwrap_or_else(|| loaded.clone()));
    loaded
}

pub fn keep_authority(number: u64, authority: Authority) {
    AUTHORITIES.add((number, Rc::new(authority)));
}

pub fn authority(&Secret { number, ref bytes }: &Secret) -> Result<Rc<Authority>> {
    let load = || Ok((number, Rc::new(Authority::parse(&bytes[..])?)));
    Ok(AUTHORITIES.find_or_load(|known| known.0 == number, load)?.1)
}

pub fn key(&Secret { number, ref bytes }: &Secret) -> Result<IdentityKey> {
    Ok(KEYS.find_or_load(|known| known.0 == number, || Ok((number, reload(bytes)?)))?.1)
}

/// JavaScript holds only keys that a module has issued or verified.
pub fn reload(key: &[u8]) -> Result<IdentityKey> {
    let params = params(IdentityKeyRef::from_bytes(key)?.public_params().as_bytes())?;
    IdentityKey::from_trusted_bytes(&params, key)
}

/// Only the keys that `may_be_used` are cached, so that a long list does not evict those.
pub fn keyring(keys: &Keys, may_be_used: &dyn Fn(&IdentityKeyRef<'_>) -> bool) -> Result<Keyring> {
    let mut keyring = Keyring::new();
    for secret in &keys.identity_keys {
        let is_cached = may_be_used(&IdentityKeyRef::from_bytes(&secret.bytes)?);
        keyring.add(if is_cached { key(secret) } else { reload(&secret.bytes) }?);
    }
    for file in &keys.age_key_files {
        keyring.add_file(&file.bytes[..], |_| false)?;
    }
    Ok(keyring)
}

pub fn forget(number: u64) {
    KEYS.take(|known| known.0 == number);
    AUTHORITIES.take(|known| known.0 == number);
}
