//! The encryption of a key to a transport key, as far as devices share it.

use byname_schemes::{SharedSecret, exchange::SecretKey, hash};

use crate::{
    Error, ErrorKind, Result,
    aead::{ChaCha, TAG_LEN, ZERO_NONCE},
};

pub(crate) fn cipher(secret: &SharedSecret) -> ChaCha {
    ChaCha::new(&hash("byname/v1/transport", &[&**secret]))
}

pub(crate) fn unwrapped_len(transport: &SecretKey, wrapped: &[u8]) -> usize {
    wrapped.len().saturating_sub(transport.suite().reply_len() + TAG_LEN)
}

/// Fills `key`, whose length must come from [`unwrapped_len`].
pub(crate) fn unwrap(transport: &SecretKey, wrapped: &[u8], key: &mut [u8]) -> Result<()> {
    let failed = || error!(DecryptionFailed, "the key is damaged, or for another transport key");
    let (reply, sealed) =
        wrapped.split_at_checked(transport.suite().reply_len()).ok_or_else(failed)?;
    let secret = transport.finish(reply).map_err(|_| failed())?;
    cipher(&secret).open(ZERO_NONCE, &[], sealed, key).then_some(()).ok_or_else(failed)
}

pub(crate) fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the transport key")(cause)
}
