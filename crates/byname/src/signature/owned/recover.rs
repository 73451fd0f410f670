//! Checking signatures that hold their message, and giving it back.

use alloc::vec::Vec;

use byname_schemes::Digest;

use super::Signature;
use crate::{
    Identity, PublicParams, Result, VerifyOptions,
    registry::Purpose,
    signature::{
        recovery::{self, MAX_CARRIED_LEN},
        statement::{Statement, bad_signature},
    },
};

/// The signer and the message of a valid signature.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recovered {
    /// The signer's whole identity.
    pub signer: Identity,
    /// The whole message.
    pub message: Vec<u8>,
}

/// Verifies a signature from [`embed`](crate::embed), with the checks of [`verify`](crate::verify),
/// and returns its message.
pub fn recover(
    params: &PublicParams,
    from: Option<&Identity>,
    signature: &Signature,
    options: VerifyOptions<'_>,
) -> Result<Recovered> {
    signature.check_authority(params)?;
    let (message, statement) = message_of(params, signature, options.context)?;
    let stamped = signature.stamp_hash(&statement);
    let signer = signature.check_signer(params, &stamped, from, options)?.clone();
    Ok(Recovered { signer, message })
}

/// Verifies a signature from [`embed_compact`](crate::embed_compact), and returns its message.
/// `signer` is the whole identity, with its epoch if it has one.
pub fn recover_compact(
    params: &PublicParams,
    signer: &Identity,
    signed: &[u8],
    options: VerifyOptions<'_>,
) -> Result<Vec<u8>> {
    let (value, rest) = recovery::split_compact(params.signature(), signed);
    let statement = Statement::of(options.context, rest).compact();
    let purpose = Purpose::COMPACT_EMBEDDED_SIGNATURE;
    let message = whole_message(params, signer, purpose, &*statement, [value, rest])?;
    params.check_holder(signer.to_ref(), None)?;
    options.check_validity(signer.to_ref(), None).map(|()| message)
}

/// The message and the statement. Whether the signer is acceptable is still to be checked.
pub(super) fn message_of(
    params: &PublicParams,
    signature: &Signature,
    context: &[u8],
) -> Result<(Vec<u8>, Digest)> {
    let Signature { signer, signed_at, value, extensions, message_rest, .. } = signature;
    let rest = message_rest.as_ref().ok_or_else(|| {
        error!(WrongObject, "this signature holds no message: verify it against its file")
    })?;
    let statement = Statement::of(context, &[]).detached(*signed_at, extensions);
    whole_message(params, signer, Purpose::EMBEDDED_SIGNATURE, &*statement, [value, rest])
        .map(|message| (message, statement))
}

fn whole_message(
    params: &PublicParams,
    signer: &Identity,
    purpose: Purpose,
    statement: &[u8],
    [value, rest]: [&[u8]; 2],
) -> Result<Vec<u8>> {
    recovery::check_scheme(params.signature())?;
    let (context, mut carried) = (params.signature_context(signer, purpose), [0; MAX_CARRIED_LEN]);
    let len = params.verifier().recover(&context, statement, value, &mut carried);
    let len = recovery::check_split(params.signature(), len.map_err(bad_signature)?, rest)?;
    Ok([&carried[..len], rest].concat())
}
