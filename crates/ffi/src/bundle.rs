//! What `byname export` wrote, in flash.

use byname::{
    Epoch,
    embedded::{self, Bundle},
};

use crate::{
    Bytes,
    memory::{Output, store},
    slot::{Place, Slot},
    status::{Result, Status},
    time::{Date, timestamp},
};

/// An authority, perhaps a key, and perhaps some recipients. The struct holds no secret, only
/// pointers to the bytes that it was loaded from, and may be copied.
#[repr(C)]
pub struct BundleSlot {
    mark: [u32; 2],
    opaque: [usize; 64],
}

impl Slot for BundleSlot {
    type Held = Bundle<'static>;

    const MARK: u64 = u64::from_le_bytes(*b"bybundle");
    const MAY_MOVE: bool = true;
}

impl BundleSlot {
    /// # Safety
    ///
    /// See [`Place::new`]. What it was loaded from must still be there.
    pub(crate) unsafe fn get<'a>(slot: *const Self) -> Result<&'a Bundle<'static>> {
        // SAFETY: the caller's promise.
        unsafe { Place::new(slot) }?.get()
    }

    /// The same, for a call that writes to `output`.
    pub(crate) unsafe fn beside<'a>(
        slot: *const Self,
        output: &Output,
    ) -> Result<&'a Bundle<'static>> {
        // SAFETY: the caller's promise.
        let bundle = output.apart(unsafe { Self::get(slot) }?)?;
        output.apart(bundle.as_bytes()).map(|_| bundle)
    }
}

/// What a bundle holds. The byname_bytes fields point into the bundle's bytes.
#[repr(C)]
pub struct BundleInfo {
    /// The bundle's bytes, without whatever followed them in flash.
    pub bytes: Bytes,
    /// The authority's fingerprint.
    pub fingerprint: [u8; 32],
    /// The key's identity, or empty if there is no key.
    pub identity: Bytes,
    /// The epoch of the key's identity.
    pub epoch: Date,
    /// Whether there is a key that opens messages and channels.
    pub decrypts: bool,
    /// Whether there is a key that signs.
    pub signs: bool,
    /// The number of recipients, for byname_bundle_recipient.
    pub recipient_count: usize,
    /// The bytes that sealing adds to a plaintext, or 0 if this build lacks the scheme.
    pub sealed_overhead: usize,
    /// The length of a compact signature, or 0 if this build lacks the scheme.
    pub signature_len: usize,
}

/// Loads the bundle at the start of flash, and checks its checksum. Bytes after the bundle are
/// ignored. Nothing is copied, so those bytes must stay as they are for as long as the bundle is
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_bundle_load(bundle: *mut BundleSlot, flash: Bytes) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let mut place = Place::new(bundle)?;
        place.wipe();
        place.put(Bundle::load(flash.read()?)?);
        Ok(())
    })
}

/// Says what a bundle holds, and how long the output buffers must be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_bundle_describe(
    bundle: *const BundleSlot,
    info: *mut BundleInfo,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe { store(info, describe(BundleSlot::get(bundle)?)) })
}

fn describe(bundle: &Bundle<'_>) -> BundleInfo {
    let (params, key) = (bundle.public_params(), bundle.key().ok());
    BundleInfo {
        bytes: Bytes::of(bundle.as_bytes()),
        fingerprint: *params.fingerprint().as_bytes(),
        identity: Bytes::of(key.map_or("", |key| key.identity().as_str()).as_bytes()),
        epoch: key.and_then(|key| key.identity().epoch()).into(),
        decrypts: key.is_some_and(|key| key.key_use().decrypts()),
        signs: key.is_some_and(|key| key.key_use().signs()),
        recipient_count: bundle.recipients().count(),
        sealed_overhead: embedded::sealed_len(params, 0).unwrap_or(0),
        signature_len: embedded::signature_len(params).unwrap_or(0),
    }
}

/// The identity of a recipient, counting from 0 in the order of the --to flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_bundle_recipient(
    bundle: *const BundleSlot,
    index: usize,
    identity: *mut Bytes,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let found =
            BundleSlot::get(bundle)?.recipients().nth(index).ok_or(Status::InvalidArgument)?;
        store(identity, Bytes::of(found.as_str().as_bytes()))
    })
}

/// The epoch in which a time lies, by the period of the bundle's authority. An authority without a
/// period gives BYNAME_STATUS_WRONG_PERIOD.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_epoch_at(
    bundle: *const BundleSlot,
    unix_seconds: u64,
    epoch: *mut Date,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let period =
            BundleSlot::get(bundle)?.public_params().period().ok_or(Status::WrongPeriod)?;
        store(epoch, Some(Epoch::containing(timestamp(unix_seconds)?, period)).into())
    })
}
