//! Getting the next epoch's key.

use byname::embedded::Renewal;

use crate::{
    Buffer, Bytes, Random,
    bundle::BundleSlot,
    memory::{Output, store},
    slot::{self, Place, Slot},
    status::Status,
};

/// A request for the next epoch's key, which waits for its reply. It holds a secret, and must not be moved.
#[repr(C)]
pub struct RenewalSlot {
    opaque: [u32; 352],
}

impl Slot for RenewalSlot {
    type Held = Renewal;

    const MARK: u64 = u64::from_le_bytes(*b"byrenews");
}

/// Answers the nonce that the key server gave. The output is the request's signature, of signature_len
/// bytes. Send it with the nonce, the transport key, the key's identity and the authority's fingerprint.
///
/// A key that decrypts is renewed to one that decrypts; under a post-quantum authority, that needs the
/// feature ml-kem. If the key only signs, or the build lacks the encryption scheme, ask for the use "sign".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_renewal_start(
    renewal: *mut RenewalSlot,
    bundle: *const BundleSlot,
    nonce: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let mut place = Place::beside(renewal, &output)?;
        place.wipe();
        let (bundle, [nonce]) = (BundleSlot::beside(bundle, &output)?, output.inputs([nonce])?);
        let mut rng = random.source()?;
        output.fill(|output| {
            let (started, len) = Renewal::start(bundle.key()?, nonce, &mut rng, output)?;
            place.put(started);
            Ok(len)
        })
    })
}

/// Answers a new nonce with the same transport key, after a reply was lost. A second
/// byname_renewal_start would look like a clone to the server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_renewal_retry(
    renewal: *const RenewalSlot,
    bundle: *const BundleSlot,
    nonce: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let started = Place::beside(renewal, &output)?.get()?;
        let (bundle, [nonce]) = (BundleSlot::beside(bundle, &output)?, output.inputs([nonce])?);
        let mut rng = random.source()?;
        output.fill(|output| Ok(started.retry(bundle.key()?, nonce, &mut rng, output)?))
    })
}

/// The request's transport key, which is public. Its bytes lie inside the renewal: 65, or 1249 with ML-KEM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_renewal_transport_key(
    renewal: *const RenewalSlot,
    transport_key: *mut Bytes,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        store(transport_key, Bytes::of(Place::new(renewal)?.get()?.transport_key()))
    })
}

/// Checks the reply's wrapped key, which must do all that the old key does. Then writes a new
/// bundle: the new key, and the same recipients in the new epoch. Store the new bundle in flash, and
/// wipe the output. The output needs the old bundle's length plus twice the wrapped key's length.
/// Success wipes the renewal; after a failure another reply may be tried.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_renewal_finish(
    renewal: *mut RenewalSlot,
    bundle: *const BundleSlot,
    wrapped_key: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let place = Place::beside(renewal, &output)?;
        let (bundle, [wrapped]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs([wrapped_key])?);
        let (started, mut rng) = (place.get()?, random.source()?);
        output.fill(|output| Ok(started.finish(bundle, wrapped, &mut rng, output)?))?;
        slot::wipe(renewal);
        Ok(())
    })
}

/// Abandons a renewal. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_renewal_wipe(renewal: *mut RenewalSlot) {
    // SAFETY: the header's rules.
    unsafe { slot::wipe(renewal) };
}
