//! What the client needs from the application: storage, logins, and a way to tell the user.

use alloc::{string::String, vec::Vec};

use byname::{Fingerprint, Identity, Timestamp};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::{Error, Result, ServerUrl, Token, error::error, protocol::Login};

/// The application around a [`Client`](crate::Client). By default it stores nothing, cannot log in,
/// and shows nothing.
///
/// Implement the storage if you fetch with invitations or fetch one-time keys. A server repeats such a
/// key only for the same transport key, so without storage a lost reply can be asked for again only
/// by the same `Client`. What is stored is secret: let only its owner read it.
#[allow(unused_variables)]
pub trait Host {
    /// Reads what was saved in a slot.
    fn load(&self, slot: &Slot) -> impl Future<Output = Result<Option<Zeroizing<Vec<u8>>>>> {
        async { Ok(None) }
    }

    /// Replaces a slot's content. The bytes must survive a crash once this has returned.
    fn save(&self, slot: &Slot, bytes: &[u8]) -> impl Future<Output = Result<()>> {
        async { Ok(()) }
    }

    /// Saves `bytes` only if the slot is empty, and gives the slot's content. Make this atomic if
    /// several clients share the storage.
    fn load_or_save(
        &self,
        slot: &Slot,
        bytes: &[u8],
    ) -> impl Future<Output = Result<Zeroizing<Vec<u8>>>> {
        async move {
            match self.load(slot).await? {
                Some(saved) => Ok(saved),
                None => self.save(slot, bytes).await.map(|()| bytes.to_vec().into()),
            }
        }
    }

    /// Says that a transport key is now an enrolment's, and must last until `end`.
    fn keep_until(&self, slot: &Slot, end: Timestamp) -> impl Future<Output = Result<()>> {
        async { Ok(()) }
    }

    /// Empties a slot.
    fn remove(&self, slot: &Slot) -> impl Future<Output = ()> {
        async {}
    }

    /// Lets the user log in at a provider, and gives the ID token. The module `http::oidc` has both of
    /// the flows for a terminal. A flow of your own must send [`login_nonce`](crate::login_nonce).
    fn log_in(&self, server: &ServerUrl, login: &Login) -> impl Future<Output = Result<Token>> {
        async { Err(error!(Login, "this application has no way to log in")) }
    }

    /// Asks the user for the code that `server` has mailed. `refusal` says what was wrong with the last one.
    fn ask_for_code(
        &self,
        server: &ServerUrl,
        address: &Identity,
        refusal: Option<&Error>,
    ) -> impl Future<Output = Result<Zeroizing<String>>> {
        async { Err(error!(Login, "this application has no way to ask for a code")) }
    }

    /// Tells the user something that does not stop the work.
    fn notify(&self, notice: Notice<'_>) {}
}

impl Host for () {}

/// The name of one stored value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Slot {
    /// `servers`, `authorities` and `audiences` for pins, `logins`, `statuses` or `transport-keys`. A transport
    /// key may be deleted two days after its last use, unless it is [kept](Host::keep_until).
    pub kind: &'static str,
    /// 32 hexadecimal digits.
    pub name: String,
}

impl Slot {
    /// The name is a hash, because `subject` can be a secret.
    pub(crate) fn new(kind: &'static str, subject: &[&str]) -> Self {
        let add = |hash: Sha256, part: &&str| hash.chain_update(part).chain_update([0]);
        let digest = subject.iter().fold(Sha256::new(), add).finalize();
        Self { kind, name: base16ct::lower::encode_string(&digest[..16]) }
    }
}

/// Something that the user should know.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// This server is used for the first time, and this authority of the server is now pinned.
    FirstUse(&'a ServerUrl, &'a Fingerprint),
    /// The server says that this authority has replaced the given one.
    Replaced(&'a Fingerprint),
    /// This server has recorded the request as a recovery of someone else's key.
    Recovery(&'a ServerUrl),
    /// The invitation gets this client further keys from this server, until this time.
    Enrolled(&'a ServerUrl, Timestamp),
    /// This server of a split authority failed or lied. The other servers may be enough.
    ServerFailed(&'a ServerUrl, &'a Error),
    /// The file was encrypted to this identity, whose key has since been replaced.
    EndedGeneration(&'a Identity),
    /// A pin, a login or a status was not saved; an old status is used, or none; or the key of one of a
    /// file's recipients was refused.
    Warning(&'a Error),
}
