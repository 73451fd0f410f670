//! The encryption of a key to a transport key, as far as devices share it.

use byname_schemes::{
    SharedSecret,
    exchange::{SecretKey, Suite},
    hash,
};

use crate::{
    Error, ErrorKind, KeyUse, Result,
    aead::{ChaCha, TAG_LEN, ZERO_NONCE},
    embedded::{IdentityKeyRef, PublicParamsRef},
    registry::Purpose,
};

/// `proof` is the secret that a renewal's reply encapsulates to the old identity.
pub(crate) fn cipher(exchanged: &SharedSecret, proof: Option<&SharedSecret>) -> ChaCha {
    let key = match proof {
        Some(proof) => hash("byname/v1/transport/renewal", &[&**exchanged, &**proof]),
        None => hash("byname/v1/transport", &[&**exchanged]),
    };
    ChaCha::new(&key)
}

/// Opens the encapsulation that starts a renewal's reply. Gives its secret, and the rest of the reply.
pub(crate) fn prove<'a>(
    old: &IdentityKeyRef<'_>,
    wrapped: &'a [u8],
) -> Result<(SharedSecret, &'a [u8])> {
    let (params, secret) = (old.public_params(), old.decryption_key()?);
    let entry = params.encryption()?;
    let (encapsulation, rest) =
        wrapped.split_at_checked(entry.scheme.sizes().output).ok_or_else(failed)?;
    let context = entry.context(params.fingerprint(), old.identity(), Purpose::RENEWED_KEY);
    let proof =
        entry.scheme.decapsulate(params.public_for(&context), secret, &context, encapsulation);
    Ok((proof.map_err(|_| failed())?, rest))
}

pub(crate) fn unwrapped_len(transport: &SecretKey, wrapped: &[u8]) -> usize {
    wrapped.len().saturating_sub(transport.suite().reply_len() + TAG_LEN)
}

/// Fills `key`, whose length must come from [`unwrapped_len`].
pub(crate) fn unwrap(
    transport: &SecretKey,
    proof: Option<&SharedSecret>,
    wrapped: &[u8],
    key: &mut [u8],
) -> Result<()> {
    let (reply, sealed) =
        wrapped.split_at_checked(transport.suite().reply_len()).ok_or_else(failed)?;
    let exchanged = transport.finish(reply).map_err(|_| failed())?;
    cipher(&exchanged, proof).open(ZERO_NONCE, &[], sealed, key).then_some(()).ok_or_else(failed)
}

/// An exchange that is post-quantum if a key of this use is.
pub(crate) fn suite_for(params: &PublicParamsRef<'_>, key_use: KeyUse) -> Result<Suite> {
    if !params.has_post_quantum_key(key_use) {
        return Ok(Suite::Classical);
    }
    let is_built = Suite::STRONGEST != Suite::Classical;
    ensure!(is_built, Unsupported, "a post-quantum key exchange needs the feature ml-kem");
    Ok(Suite::STRONGEST)
}

fn failed() -> Error {
    error!(DecryptionFailed, "the key is damaged, or for another request")
}

pub(crate) fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the transport key")(cause)
}
