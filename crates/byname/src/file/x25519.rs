//! age's own recipient type.

use alloc::{boxed::Box, vec};

use byname_schemes::{declassify, random_bytes};
use x25519_dalek::{PublicKey, SharedSecret, StaticSecret};
use zeroize::Zeroizing;

use super::{FileKey, Stanza, file_key::derive_key, stanza};
use crate::{RandomSource, Result};

pub(super) const TAG: &str = "X25519";

/// Returns `None` if either point has a small order.
fn wrapping_key(
    shared: &SharedSecret,
    ephemeral: &PublicKey,
    recipient: &PublicKey,
) -> Option<Zeroizing<[u8; 32]>> {
    let salt = [ephemeral.to_bytes(), recipient.to_bytes()];
    declassify::value(shared.was_contributory())
        .then(|| derive_key(shared.as_bytes(), salt.as_flattened(), "age-encryption.org/v1/X25519"))
}

pub(super) fn wrap(
    recipient: &PublicKey,
    file_key: &FileKey,
    rng: &mut dyn RandomSource,
) -> Result<Stanza> {
    let secret = StaticSecret::from(*random_bytes(rng)?);
    let ephemeral = PublicKey::from(&secret);
    let key = wrapping_key(&secret.diffie_hellman(recipient), &ephemeral, recipient).ok_or_else(
        || error!(InvalidRecipient, "the X25519 recipient is a point of small order"),
    )?;
    Ok(Stanza::new(TAG.into(), vec![stanza::encode(ephemeral.as_bytes())], file_key.wrap(&key)))
}

pub(super) fn ephemeral_share(stanza: &Stanza) -> Result<PublicKey> {
    let share = match (stanza.arguments(), stanza.body().len()) {
        ([share], FileKey::WRAPPED_LEN) => stanza::decode_array(share),
        _ => None,
    };
    share.map(PublicKey::from).ok_or_else(|| stanza.malformed())
}

/// The secret is boxed so that a growing list of keys leaves no copy behind.
pub(crate) struct X25519Key {
    secret: Box<StaticSecret>,
    public: PublicKey,
}

impl X25519Key {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let bytes = <&[u8; 32]>::try_from(bytes)
            .map_err(|_| error!(InvalidKey, "an X25519 key has 32 bytes"))?;
        let secret = Box::new(StaticSecret::from(*bytes));
        Ok(Self { public: PublicKey::from(&*secret), secret })
    }

    /// The file key, if the stanza is for this key.
    pub(super) fn unwrap(&self, stanza: &Stanza) -> Result<Option<FileKey>> {
        let ephemeral = ephemeral_share(stanza)?;
        let key = wrapping_key(&self.secret.diffie_hellman(&ephemeral), &ephemeral, &self.public);
        Ok(FileKey::unwrap(&*key.ok_or_else(|| stanza.malformed())?, stanza.body()))
    }
}

opaque_debug!(X25519Key);
