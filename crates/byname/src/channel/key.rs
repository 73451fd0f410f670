//! One's own key, whether it is borrowed or loaded.

use byname_schemes::{Context, SharedSecret};

use crate::{
    KeyUse, RandomSource, Result,
    delivery::wrapping::suite_for,
    embedded::{IdentityKeyRef, IdentityRef, PublicParamsRef, key::cannot_decrypt},
    registry::Purpose,
    sealed,
};

/// A decryption key. Make one with `into`, from `&IdentityKey` or `&IdentityKeyRef`.
#[derive(Clone, Copy, Debug)]
pub struct ChannelKey<'a>(Held<'a>);

#[derive(Clone, Copy, Debug)]
enum Held<'a> {
    Borrowed(&'a IdentityKeyRef<'a>),
    #[cfg(feature = "alloc")]
    Loaded(&'a crate::IdentityKey),
}

impl<'a> From<&'a IdentityKeyRef<'a>> for ChannelKey<'a> {
    fn from(key: &'a IdentityKeyRef<'a>) -> Self {
        Self(Held::Borrowed(key))
    }
}

#[cfg(feature = "alloc")]
impl<'a> From<&'a crate::IdentityKey> for ChannelKey<'a> {
    fn from(key: &'a crate::IdentityKey) -> Self {
        Self(Held::Loaded(key))
    }
}

impl<'a> ChannelKey<'a> {
    #[cfg_attr(not(feature = "alloc"), expect(clippy::unnecessary_wraps))]
    pub(super) fn verified(self) -> Result<Self> {
        #[cfg(feature = "alloc")]
        if let Held::Loaded(key) = self.0 {
            key.verify_once()?;
        }
        Ok(self)
    }

    /// Its authority and its identity, if it can decrypt.
    pub(super) fn describe(self) -> Result<(PublicParamsRef<'a>, IdentityRef<'a>)> {
        let (params, identity, key_use) = match self.0 {
            Held::Borrowed(key) => (*key.public_params(), key.identity(), key.key_use()),
            #[cfg(feature = "alloc")]
            Held::Loaded(key) => {
                (key.public_params().to_ref(), key.identity().to_ref(), key.key_use())
            }
        };
        key_use.decrypts().then_some((params, identity)).ok_or_else(cannot_decrypt)
    }

    /// Checks a peer against the status that a loaded key follows.
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables, clippy::unnecessary_wraps))]
    pub(super) fn check_status(self, peer: IdentityRef<'_>, is_caller: bool) -> Result<()> {
        match self.0 {
            Held::Borrowed(_) => Ok(()),
            #[cfg(feature = "alloc")]
            Held::Loaded(key) if is_caller => key.public_params().check_holder(peer, None),
            #[cfg(feature = "alloc")]
            Held::Loaded(key) => key.public_params().check_addressee(peer),
        }
    }

    /// To another identity of the same authority.
    pub(super) fn encapsulate(
        self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> byname_schemes::Result<SharedSecret> {
        match self.0 {
            Held::Borrowed(key) => {
                let params = key.public_params();
                let scheme = params.encryption().map_err(unusable)?.scheme;
                scheme.encapsulate(params.public_for(context), context, rng, output)
            }
            #[cfg(feature = "alloc")]
            Held::Loaded(key) => {
                key.public_params().encapsulator().encapsulate(context, rng, output)
            }
        }
    }

    pub(super) fn decapsulate(
        self,
        context: &Context<'_>,
        encapsulation: &[u8],
    ) -> byname_schemes::Result<SharedSecret> {
        match self.0 {
            Held::Borrowed(key) => {
                let (params, secret) =
                    (key.public_params(), key.decryption_key().map_err(unusable)?);
                let scheme = params.encryption().map_err(unusable)?.scheme;
                scheme.decapsulate(params.public_for(context), secret, context, encapsulation)
            }
            #[cfg(feature = "alloc")]
            Held::Loaded(key) => key.decapsulator().map_err(unusable)?(context, encapsulation),
        }
    }
}

/// The callers have looked up the scheme and the key's use before, with errors of their own.
fn unusable(_: crate::Error) -> byname_schemes::Error {
    byname_schemes::Error::KeyMismatch
}

/// For Nb, which the answer carries to the initiator.
pub(super) fn answer_context<'a>(
    params: &'a PublicParamsRef<'_>,
    initiator: IdentityRef<'a>,
) -> Result<Context<'a>> {
    Ok(params.encryption()?.context(params.fingerprint(), initiator, Purpose::CHANNEL_ANSWER))
}

/// An `output` buffer of this length is enough for every step of a handshake, on either side, if
/// the initiator's canonical identity has at most `identity_len` bytes. No frame of that handshake
/// is longer.
pub fn handshake_buffer_len(params: &PublicParamsRef<'_>, identity_len: usize) -> Result<usize> {
    // The end of the buffer holds the hello's plaintext. An answer is shorter than its hello.
    let plaintext_len =
        suite_for(params, KeyUse::Decrypt)?.public_len().saturating_add(identity_len);
    Ok(super::FRAME_PREFIX_LEN + sealed::len(params.encryption()?, plaintext_len)? + plaintext_len)
}
