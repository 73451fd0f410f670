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
}

impl ChannelOptions {
    /// The peer's `epoch`, `after` and `until` must include `time`, which is usually now.
    pub fn at(time: Timestamp) -> Self {
        Self { first: time, last: time, cipher: Cipher::default() }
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

/// Checks that an identity has only `id`, `epoch`, `after` and `until`. Both sides of a channel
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
