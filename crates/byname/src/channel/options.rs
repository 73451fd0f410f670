//! Which peers are valid, and which cipher to use.

use crate::{
    Cipher, Epoch, Result, Timestamp,
    embedded::{IdentityRef, PublicParamsRef},
};

/// When the peer must be valid, and the cipher.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ChannelOptions {
    first: Timestamp,
    last: Timestamp,
    pub(super) cipher: Cipher,
    allows_time_locks: bool,
}

impl ChannelOptions {
    /// The peer's `epoch`, `after` and `until` must include `time`, which is usually now.
    pub fn at(time: Timestamp) -> Self {
        Self { first: time, last: time, cipher: Cipher::default(), allows_time_locks: false }
    }

    /// The peer must be valid at some moment in or after the epoch `oldest`. This is for a device
    /// that has no clock.
    pub fn since(oldest: Epoch) -> Self {
        Self { last: Timestamp::MAX, ..Self::at(oldest.first_second()) }
    }

    /// Sets the cipher. The initiator chooses it, and a responder accepts either cipher.
    pub fn cipher(self, cipher: Cipher) -> Self {
        Self { cipher, ..self }
    }

    /// Lets a responder consider callers whose identity has `after`. By default it refuses them,
    /// because a time-locked key is often published once its time has come. If you set this, decide
    /// with [`admits`], and not with `Identity::matches`.
    pub fn allow_time_locks(self, allows_time_locks: bool) -> Self {
        Self { allows_time_locks, ..self }
    }

    pub(super) fn considers(&self, caller: IdentityRef<'_>) -> bool {
        self.allows_time_locks || caller.after().is_none()
    }

    pub(super) fn check_peer(
        &self,
        params: &PublicParamsRef<'_>,
        peer: IdentityRef<'_>,
    ) -> Result<()> {
        check_identity(peer)?;
        params.check_period(peer)?;
        self.check_validity(peer).map_err(|error| error.about("the peer"))
    }

    pub(super) fn check_validity(&self, identity: IdentityRef<'_>) -> Result<()> {
        identity.validity.check(self.first, self.last)
    }
}

/// Whether `allowed` covers a caller: the caller has every attribute of `allowed`, and has `after`
/// only if `allowed` names it.
///
/// ```
/// use byname::{Identity, channel::{ChannelOptions, admits}};
///
/// let (kim, time) = (Identity::parse("kim")?, "2027-03-01".parse()?);
/// let locked = kim.with_after(time)?;
/// assert!(admits(&locked, &locked) && !admits(&kim, &locked));
/// let for_accept = ChannelOptions::at(time).allow_time_locks(true);
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn admits(allowed: &crate::Identity, caller: &crate::Identity) -> bool {
    caller.matches(allowed) && caller.after() == allowed.after()
}

/// Checks that an identity has only `id`, `epoch`, `after`, `until` and `$generation`. Both sides of a channel
/// must meet this rule. A key server may issue a decryption key with any free-form attribute, so
/// holding the key proves nothing about such attributes. A key with `once` is for one message, and
/// may have been handed on with it.
///
/// ```
/// use byname::{Identity, channel::check_identity};
///
/// let kim = Identity::parse("kim")?.with_epoch("2027".parse()?)?;
/// check_identity(kim.to_ref())?;
/// assert!(check_identity(kim.with_attribute("role", "admin")?.to_ref()).is_err());
/// # Ok::<(), byname::Error>(())
/// ```
pub fn check_identity(identity: IdentityRef<'_>) -> Result<()> {
    ensure!(
        identity.has_only_id_and_times(),
        InvalidIdentity,
        "on a channel, an identity may have only id, epoch, after and until: {identity} has more"
    );
    Ok(())
}
