//! Making signatures that hold their message.

use alloc::vec::Vec;

use super::{
    Signature,
    signer::{SignOptions, check_can_verify, sign_statement},
    stamp::StampRequest,
};
use crate::{
    IdentityKey, RandomSource, Result,
    encoding::wire::{self, Extension},
    registry::Purpose,
    signature::{recovery, statement::Statement},
};

/// Makes a signature that names its signer and holds its message, which
/// [`recover`](crate::recover) gives back. The authority must have a `tso-*` scheme.
///
/// **Anyone can read the message.**
///
/// ```
/// # use byname::{Authority, KeyUse, SetupOptions, SignOptions, VerifyOptions};
/// # let now = "2027-03-01".parse()?;
/// let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381"))?;
/// let key = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// let signature = byname::embed(&key, b"approved", SignOptions::at(now))?;
///
/// let options = VerifyOptions::at(now);
/// let found: byname::Recovered = byname::recover(authority.public_params(), None, &signature, options)?;
/// assert_eq!((found.signer.id().as_ref(), &found.message[..]), ("kim", &b"approved"[..]));
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn embed(key: &IdentityKey, message: &[u8], options: SignOptions<'_>) -> Result<Signature> {
    embed_with_rng(key, message, options, &mut crate::OsRandom)
}

/// [`embed`], with the caller's randomness.
pub fn embed_with_rng(
    key: &IdentityKey,
    message: &[u8],
    options: SignOptions<'_>,
    rng: &mut dyn RandomSource,
) -> Result<Signature> {
    embed_for_stamp(key, message, options, rng).map(|request| request.signature().clone())
}

/// [`embed`], in order to stamp the signature.
pub fn embed_for_stamp(
    key: &IdentityKey,
    message: &[u8],
    options: SignOptions<'_>,
    rng: &mut dyn RandomSource,
) -> Result<StampRequest> {
    check_can_verify(key, Some(options.signed_at))?;
    let (carried, rest) = recovery::split_message(key.public_params().signature(), message)?;
    let extensions = wire::only_extension(Extension::MESSAGE_REST, rest);
    let statement = Statement::of(options.context, &[]).detached(options.signed_at, &extensions);
    let value = sign_statement(key, Purpose::EMBEDDED_SIGNATURE, carried, &statement, rng)?;
    let signature = Signature::new(key, options.signed_at, value, extensions);
    Ok(StampRequest::new(Signature { message_rest: Some(rest.to_vec()), ..signature }, &statement))
}

/// Makes a compact signature that holds its message, for a verifier who knows the signer. The
/// message's first 15 bytes travel inside the signature, and the rest follow the signature. The
/// authority must have a `tso-*` scheme.
///
/// ```
/// # use byname::{Authority, KeyUse, SetupOptions, VerifyOptions};
/// # let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381"))?;
/// # let (params, sensor) = (authority.public_params(), "sensor-17".parse()?);
/// # let key = authority.extract(&sensor, KeyUse::Sign)?;
/// # let options = VerifyOptions::at("2027-03-01".parse()?);
/// let packet = byname::embed_compact(&key, b"21.5 C", b"")?;
/// assert_eq!(packet.len(), 80);
/// assert_eq!(byname::recover_compact(params, &sensor, &packet, options)?, b"21.5 C");
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn embed_compact(key: &IdentityKey, message: &[u8], context: &[u8]) -> Result<Vec<u8>> {
    check_can_verify(key, crate::clock::now())?;
    embed_compact_with_rng(key, message, context, &mut crate::OsRandom)
}

/// [`embed_compact`], with the caller's randomness.
pub fn embed_compact_with_rng(
    key: &IdentityKey,
    message: &[u8],
    context: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    let (carried, rest) = recovery::split_message(key.public_params().signature(), message)?;
    let statement = Statement::of(context, rest).compact();
    let mut signed =
        sign_statement(key, Purpose::COMPACT_EMBEDDED_SIGNATURE, carried, &statement, rng)?;
    signed.extend_from_slice(rest);
    Ok(signed)
}
