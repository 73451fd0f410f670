//! Getting a device's first key through a factory that cannot read it.

use byname::embedded::{Enrolment, IdentityRef};

use crate::{
    Buffer, Bytes, Random,
    bundle::BundleSlot,
    memory::{Output, checked},
    status::{Result, Status},
};

/// A new device's secret transport key. Store it in flash until the answer comes, and then erase it.
#[repr(C)]
pub struct EnrolmentBytes {
    bytes: [u8; 100],
}

/// # Safety
///
/// `stored` must be null or valid for reading.
unsafe fn load(stored: *const EnrolmentBytes, output: &Output) -> Result<Enrolment> {
    // SAFETY: the caller's promise, and `checked`.
    let stored = output.apart(unsafe { checked(stored.cast_mut())?.as_ref() })?;
    Ok(Enrolment::from_bytes(&stored.bytes)?)
}

/// Makes a transport key, once in a device's life. The bundle is the one that all devices share,
/// from `byname export` without a key. A post-quantum authority needs the feature ml-kem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_enrolment_start(
    enrolment: *mut EnrolmentBytes,
    bundle: *const BundleSlot,
    random: Random,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let place = checked(enrolment)?;
        let started = Enrolment::start(BundleSlot::get(bundle)?, &mut random.source()?)?;
        (*place.as_ptr()).bytes.copy_from_slice(started.as_bytes());
        Ok(())
    })
}

/// Writes the request for `byname extract --wrap-to`. It is public text: 144 characters, or 2512
/// with ML-KEM. An enrolment that was never started gives BYNAME_STATUS_INVALID_KEY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_enrolment_request(
    enrolment: *const EnrolmentBytes,
    bundle: *const BundleSlot,
    identity: Bytes,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [identity]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs([identity])?);
        let (started, identity) =
            (load(enrolment, &output)?, IdentityRef::from_canonical(identity)?);
        output.fill(|output| Ok(started.write_request(bundle, identity, output)?))
    })
}

/// Unwraps the authority's answer, tests the key, and writes the device's own bundle: that key,
/// and the shared bundle's recipients in its epoch. The key must have every attribute of identity.
/// Store the new bundle in flash, and wipe the output. The output needs the shared bundle's length
/// plus three times the wrapped key's length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_enrolment_finish(
    enrolment: *const EnrolmentBytes,
    bundle: *const BundleSlot,
    identity: Bytes,
    wrapped_key: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [identity, wrapped]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs([identity, wrapped_key])?);
        let (started, identity) =
            (load(enrolment, &output)?, IdentityRef::from_canonical(identity)?);
        let mut rng = random.source()?;
        output.fill(|output| Ok(started.finish(bundle, identity, wrapped, &mut rng, output)?))
    })
}
