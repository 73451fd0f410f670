//! Compact signatures, with and without their message inside.

use super::{IdentityKeyRef, IdentityRef, PublicParamsRef, start_of};
use crate::{
    RandomSource, Result, VerifyOptions,
    registry::Purpose,
    signature::{
        recovery::{self, MAX_CARRIED_LEN},
        statement::{Statement, bad_signature, bad_signing_key},
    },
};

/// The length of a compact signature.
pub fn signature_len(params: &PublicParamsRef<'_>) -> Result<usize> {
    Ok(params.signature()?.scheme.sizes().output)
}

/// Writes a compact signature to the start of `output`, and returns its length.
pub fn sign_compact(
    key: &IdentityKeyRef<'_>,
    message: &[u8],
    context: &[u8],
    rng: &mut dyn RandomSource,
    output: &mut [u8],
) -> Result<usize> {
    key.sign(Purpose::COMPACT_SIGNATURE, &Statement::of(context, message).compact(), rng, output)
}

impl IdentityKeyRef<'_> {
    pub(crate) fn sign(
        &self,
        purpose: Purpose,
        statement: &[u8; 32],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let params = self.public_params();
        let (entry, secret) = (params.signature()?, self.signing_key()?);
        let output = start_of(output, entry.scheme.sizes().output)?;
        let context = entry.context(params.fingerprint(), self.identity(), purpose);
        (entry.scheme.sign(params.signature_key, secret, &context, [&[], statement], rng, output))
            .map_err(bad_signing_key)?;
        Ok(output.len())
    }
}

/// Checks a compact signature, and that `signer` is valid at the time that `options` give.
pub fn verify_compact(
    params: &PublicParamsRef<'_>,
    signer: IdentityRef<'_>,
    message: &[u8],
    signature: &[u8],
    options: VerifyOptions<'_>,
) -> Result<()> {
    let statement = Statement::of(options.context, message).compact();
    params.verify(signer, Purpose::COMPACT_SIGNATURE, &statement, signature)?;
    options.check_validity(signer, None)
}

impl PublicParamsRef<'_> {
    pub(crate) fn verify(
        &self,
        signer: IdentityRef<'_>,
        purpose: Purpose,
        statement: &[u8; 32],
        signature: &[u8],
    ) -> Result<()> {
        let entry = self.signature()?;
        let context = entry.context(self.fingerprint(), signer, purpose);
        (entry.scheme.verify(self.signature_key, &context, statement, signature))
            .map_err(bad_signature)
    }
}

/// Writes a compact signature that holds its message to the start of `output`, and returns its length.
/// The authority must have a `tso-*` scheme.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381"))?;
/// # let key = authority.extract(&"sensor-17".parse()?, KeyUse::Sign)?;
/// # let (key, rng, options) = (key.to_ref(), &mut OsRandom, VerifyOptions::during("2027".parse()?));
/// # let (params, sensor) = (key.public_params(), key.identity());
/// let (mut packet, mut reading) = ([0; 80], [0; 80]);
/// let len = embedded::embed_compact(&key, b"21.5", b"", rng, &mut packet)?;
/// let len = embedded::recover_compact(params, sensor, &packet[..len], options, &mut reading)?;
/// assert_eq!(&reading[..len], b"21.5");
/// # Ok::<(), byname::Error>(())
/// ```
pub fn embed_compact(
    key: &IdentityKeyRef<'_>,
    message: &[u8],
    context: &[u8],
    rng: &mut dyn RandomSource,
    output: &mut [u8],
) -> Result<usize> {
    let params = key.public_params();
    let (entry, secret) = (params.signature()?, key.signing_key()?);
    let (carried, rest) = recovery::split_message(entry, message)?;
    let value_len = entry.scheme.sizes().output;
    let (value, after) = start_of(output, value_len + rest.len())?.split_at_mut(value_len);

    let statement = Statement::of(context, rest).compact();
    let (signed, purpose) = ([carried, &*statement], Purpose::COMPACT_EMBEDDED_SIGNATURE);
    let context = entry.context(params.fingerprint(), key.identity(), purpose);
    (entry.scheme.sign(params.signature_key, secret, &context, signed, rng, value))
        .map_err(bad_signing_key)?;
    after.copy_from_slice(rest);
    Ok(value_len + rest.len())
}

/// Checks a signature from [`embed_compact`], and its signer. If both are valid, writes the message
/// to the start of `output` and returns its length. The message is shorter than `signed`.
pub fn recover_compact(
    params: &PublicParamsRef<'_>,
    signer: IdentityRef<'_>,
    signed: &[u8],
    options: VerifyOptions<'_>,
    output: &mut [u8],
) -> Result<usize> {
    let entry = params.signature()?;
    recovery::check_scheme(entry)?;
    let (value, rest) = recovery::split_compact(entry, signed);
    let statement = Statement::of(options.context, rest).compact();
    let context = entry.context(params.fingerprint(), signer, Purpose::COMPACT_EMBEDDED_SIGNATURE);
    let mut carried = [0; MAX_CARRIED_LEN];
    let len =
        (entry.scheme.recover(params.signature_key, &context, &*statement, value, &mut carried))
            .map_err(bad_signature)?;
    recovery::check_split(entry, len, rest)?;
    options.check_validity(signer, None)?;

    let (start, after) = start_of(output, len + rest.len())?.split_at_mut(len);
    start.copy_from_slice(&carried[..len]);
    after.copy_from_slice(rest);
    Ok(len + rest.len())
}
