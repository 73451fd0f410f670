//! The three messages that open a channel.

use core::ffi::c_void;

use byname::{
    channel::{Initiator, Responder, handshake_buffer_len},
    embedded::{IdentityKeyRef, IdentityRef},
};

use crate::{
    Buffer, Bytes, Random,
    bundle::BundleSlot,
    channel::ChannelSlot,
    memory::{Output, checked, store},
    sealed::cipher_of,
    slot::{self, Place, Slot},
    status::{Result, Status},
    time::When,
};

/// A channel that is being opened. It holds secrets, and must not be moved.
///
///     caller                                  listener
///     byname_handshake_connect  -- hello -->  byname_handshake_accept
///     byname_handshake_finish   <- answer --
///                               -- proof -->  byname_handshake_finish
#[repr(C)]
pub struct HandshakeSlot {
    opaque: [u32; 1280],
}

#[allow(clippy::large_enum_variant, reason = "there is no allocator")]
pub(crate) enum Side {
    Initiator(Initiator),
    Responder(Responder),
}

impl Slot for HandshakeSlot {
    type Held = Side;

    const MARK: u64 = u64::from_le_bytes(*b"byshakes");
}

/// Decides which peers a listener accepts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Admission {
    /// Gets the identity that a hello claims, and returns true to accept it. The bytes are valid
    /// only during the call. Anyone can claim any identity: the claim is proved only when
    /// byname_handshake_finish succeeds.
    pub allows: Option<unsafe extern "C" fn(context: *mut c_void, identity: Bytes) -> bool>,
    /// Passed to allows.
    pub context: *mut c_void,
}

/// An output buffer of this length is enough for every step on either side, if the caller's
/// identity has at most identity_len bytes. No frame of that handshake is longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_buffer_len(
    bundle: *const BundleSlot,
    identity_len: usize,
    len: *mut usize,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        store(len, handshake_buffer_len(BundleSlot::get(bundle)?.public_params(), identity_len)?)
    })
}

/// Writes the hello for a peer's whole identity. A post-quantum authority needs the feature ml-kem.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_connect(
    handshake: *mut HandshakeSlot,
    bundle: *const BundleSlot,
    to: Bytes,
    time: When,
    cipher: u8,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let mut place = Place::beside(handshake, &output)?;
        place.wipe();
        let (key, [to]) = (BundleSlot::beside(bundle, &output)?.key()?, output.inputs([to])?);
        let (options, mut rng) = (time.for_peer()?.cipher(cipher_of(cipher)?), random.source()?);
        let to = IdentityRef::from_canonical(to)?;
        output.fill(|output| {
            let (initiator, len) = Initiator::start(key, to, options, &mut rng, output)?;
            place.put(Side::Initiator(initiator));
            Ok(len)
        })
    })
}

/// Opens a hello with the matching bundle from an array, and writes the answer. Even after a
/// failure the output may hold a frame, which tells the caller why: send that frame before closing
/// the connection.
///
/// A caller whose identity has "after" is refused, because a time-locked key may have been published.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_accept(
    handshake: *mut HandshakeSlot,
    bundles: *const BundleSlot,
    bundle_count: usize,
    hello: Bytes,
    admission: Admission,
    time: When,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe {
        accept::<false>(handshake, (bundles, bundle_count), hello, admission, time, random, output)
    }
}

/// Like byname_handshake_accept, but also asks the admission about identities that have "after". The
/// admission must then compare that attribute too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_accept_time_locked(
    handshake: *mut HandshakeSlot,
    bundles: *const BundleSlot,
    bundle_count: usize,
    hello: Bytes,
    admission: Admission,
    time: When,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe {
        accept::<true>(handshake, (bundles, bundle_count), hello, admission, time, random, output)
    }
}

unsafe fn accept<const ALLOWS_TIME_LOCKS: bool>(
    handshake: *mut HandshakeSlot,
    (bundles, bundle_count): (*const BundleSlot, usize),
    hello: Bytes,
    admission: Admission,
    time: When,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let mut place = Place::beside(handshake, &output)?;
        place.wipe();
        let (keys, [hello]) = (keys_of(bundles, bundle_count, &output)?, output.inputs([hello])?);
        let (options, mut rng) =
            (time.for_peer()?.allow_time_locks(ALLOWS_TIME_LOCKS), random.source()?);
        let ask = admission.allows.ok_or(Status::NullPointer)?;
        let allows =
            |peer: IdentityRef<'_>| ask(admission.context, Bytes::of(peer.as_str().as_bytes()));

        let mut outcome = Ok(());
        output.fill(|output| {
            Ok(match Responder::start(keys, hello, allows, options, &mut rng, output) {
                Ok((responder, len)) => {
                    place.put(Side::Responder(responder));
                    len
                }
                Err(refusal) => {
                    outcome = Err(refusal.error.into());
                    refusal.reply_len
                }
            })
        })?;
        outcome
    })
}

/// Checks each bundle first, as the responder takes no errors.
unsafe fn keys_of<'a>(
    bundles: *const BundleSlot,
    count: usize,
    output: &Output,
) -> Result<impl Iterator<Item = &'a IdentityKeyRef<'a>> + use<'a>> {
    checked(bundles.cast_mut())?;
    let slots = (0..count).map(move |index| bundles.wrapping_add(index));
    for slot in slots.clone() {
        // SAFETY: the header's rules.
        unsafe { BundleSlot::beside(slot, output) }?.key()?;
    }
    // SAFETY: likewise.
    Ok(slots.filter_map(|slot| unsafe { BundleSlot::get(slot) }.ok()?.key().ok()))
}

/// Takes the peer's frame. On success the peer has proved its identity, and the channel is open.
/// The connecting side passes the same bundle as before, and gets the proof as its output. The
/// listener gets an empty output, and may pass NULL as its bundle. The handshake is wiped whether
/// the frame was good or bad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_finish(
    handshake: *mut HandshakeSlot,
    bundle: *const BundleSlot,
    frame: Bytes,
    channel: *mut ChannelSlot,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (mut place, mut channel) =
            (Place::beside(handshake, &output)?, Place::beside(channel, &output)?);
        let side = place.take();
        channel.wipe();
        let (bundle, [frame]) = (BundleSlot::beside(bundle, &output), output.inputs([frame])?);
        output.fill(|output| {
            let (sender, receiver, len) = match side? {
                Side::Initiator(initiator) => initiator.finish(bundle?.key()?, frame, output)?,
                Side::Responder(responder) => {
                    responder.finish(frame).map(|(to, from)| (to, from, 0))?
                }
            };
            channel.put((sender, receiver));
            Ok(len)
        })
    })
}

/// Abandons a handshake. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_handshake_wipe(handshake: *mut HandshakeSlot) {
    // SAFETY: the header's rules.
    unsafe { slot::wipe(handshake) };
}
