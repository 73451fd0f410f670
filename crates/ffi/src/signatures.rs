//! Compact and detached signatures.

use byname::embedded::{self, IdentityRef};

use crate::{
    Buffer, Bytes, Random, bundle::BundleSlot, memory::Output, status::Status,
    status_list::StatusListSlot, time::When,
};

/// Signs with the bundle's key. The output needs signature_len bytes. The context names what the
/// signature is for, and is not sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_sign_compact(
    bundle: *const BundleSlot,
    message: Bytes,
    context: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe { sign_by(embedded::sign_compact, bundle, [message, context], random, output) }
}

/// Checks a signature under the bundle's authority, and that the signer is valid at the given time.
/// The signer is a whole identity, with its epoch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_verify_compact(
    bundle: *const BundleSlot,
    signer: Bytes,
    message: Bytes,
    context: Bytes,
    signature: Bytes,
    time: When,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let (params, options) =
            (BundleSlot::get(bundle)?.public_params(), time.for_signer(context.read()?)?);
        let signer = IdentityRef::from_canonical(signer.read()?)?;
        Ok(embedded::verify_compact(params, signer, message.read()?, signature.read()?, options)?)
    })
}

/// Checks a detached signature, as on a firmware update, from `byname export --signature`. Its
/// signer must have every attribute of from, which needs no epoch. A stamped signature is judged
/// at the time of its stamp, and so outlives its signer's key. list may be NULL; with a list, a
/// signer who was revoked by then is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_verify(
    bundle: *const BundleSlot,
    list: *const StatusListSlot,
    from: Bytes,
    message: Bytes,
    context: Bytes,
    signature: Bytes,
    time: When,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let (params, options) =
            (BundleSlot::get(bundle)?.public_params(), time.for_signer(context.read()?)?);
        let status = (!list.is_null()).then(|| StatusListSlot::get(list, time)).transpose()?;
        let from = IdentityRef::from_canonical(from.read()?)?;
        Ok(embedded::verify(
            params,
            status.as_ref(),
            from,
            message.read()?,
            signature.read()?,
            options,
        )
        .map(drop)?)
    })
}

/// Writes a signature that holds its message, under a tso-* scheme. The output needs at most signature_len
/// bytes more than the message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_embed_compact(
    bundle: *const BundleSlot,
    message: Bytes,
    context: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe { sign_by(embedded::embed_compact, bundle, [message, context], random, output) }
}

/// Checks a signature from byname_embed_compact, and writes its message only if the signature is
/// valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_recover_compact(
    bundle: *const BundleSlot,
    signer: Bytes,
    signed_message: Bytes,
    context: Bytes,
    time: When,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let params = BundleSlot::beside(bundle, &output)?.public_params();
        let [signer, signed, context] = output.inputs([signer, signed_message, context])?;
        let (signer, options) = (IdentityRef::from_canonical(signer)?, time.for_signer(context)?);
        output
            .fill(|output| Ok(embedded::recover_compact(params, signer, signed, options, output)?))
    })
}

type Signing = fn(
    &embedded::IdentityKeyRef<'_>,
    &[u8],
    &[u8],
    &mut dyn byname::RandomSource,
    &mut [u8],
) -> byname::Result<usize>;

unsafe fn sign_by(
    sign: Signing,
    bundle: *const BundleSlot,
    inputs: [Bytes; 2],
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [message, context]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs(inputs)?);
        let mut rng = random.source()?;
        output.fill(|output| Ok(sign(bundle.key()?, message, context, &mut rng, output)?))
    })
}
