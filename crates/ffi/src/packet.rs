//! Packets.

use byname::{
    embedded::IdentityRef,
    packet::{self, Packet, Window},
};

use crate::{
    Buffer, Bytes, Random,
    bundle::BundleSlot,
    memory::{Output, fetch, store},
    status::Status,
    time::When,
};

/// The most bytes that a packet adds to its sender's id, its payload and signature_len. A sealed
/// packet also adds sealed_overhead.
pub const BYNAME_PACKET_OVERHEAD: usize = 17;
const _: () = assert!(BYNAME_PACKET_OVERHEAD == packet::MAX_OVERHEAD);

/// Which counters of one sender were accepted. All zeros means none. It may be copied and stored.
#[repr(C)]
pub struct WindowBytes {
    bytes: [u8; 16],
}

/// Writes a packet that is signed with the bundle's key. Never use a counter twice with one key:
/// store it before you send. If to is not empty, only that identity can read the payload, and no
/// other receiver accepts the packet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_packet_send(
    bundle: *const BundleSlot,
    counter: u64,
    payload: Bytes,
    to: Bytes,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (key, [payload, to]) =
            (BundleSlot::beside(bundle, &output)?.key()?, output.inputs([payload, to])?);
        let to = (!to.is_empty()).then(|| IdentityRef::from_canonical(to)).transpose()?;
        let mut rng = random.source()?;
        output.fill(|output| Ok(packet::write(key, counter, payload, to, &mut rng, output)?))
    })
}

/// Writes the identity that a packet claims to be from, for choosing a window and for
/// byname_status_list_check. Nothing is proved yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_packet_sender(
    bundle: *const BundleSlot,
    packet: Bytes,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [packet]) = (BundleSlot::beside(bundle, &output)?, output.inputs([packet])?);
        let packet = Packet::parse(bundle.public_params(), packet)?;
        let sender = packet.claimed_sender().as_str().as_bytes();
        output.fill(|output| {
            output.get_mut(..sender.len()).ok_or(Status::BufferTooSmall)?.copy_from_slice(sender);
            Ok(sender.len())
        })
    })
}

/// Checks a packet, and writes its payload. The sender must have every attribute of from, and
/// window must be the one that you keep for from. Only success changes the window: store it before
/// you act on the payload. With a clock, an epoch is accepted for an hour after its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_packet_receive(
    bundle: *const BundleSlot,
    packet: Bytes,
    from: Bytes,
    time: When,
    window: *mut WindowBytes,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [packet, from]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs([packet, from])?);
        let mut seen = Window::from_bytes(fetch(window)?.bytes);
        output.apart(&*window)?;
        let (params, options) = (bundle.public_params(), time.for_sender()?);
        let packet = Packet::parse(params, packet)?;
        if !packet.claimed_sender().matches(IdentityRef::from_canonical(from)?) {
            return Err(Status::WrongSigner);
        }
        output.fill(|output| {
            Ok(packet.receive(params, bundle.key().ok(), options, &mut seen, output)?)
        })?;
        store(window, WindowBytes { bytes: seen.to_bytes() })
    })
}
