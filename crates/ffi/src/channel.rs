//! An open channel's records.

use byname::channel::{self, Received, Receiver, Sender};

use crate::{
    Buffer, Bytes,
    memory::{Output, checked, store},
    slot::{self, Place, Slot},
    status::{Result, Status},
};

/// How many bytes byname_frame_len needs.
pub const BYNAME_FRAME_PREFIX_LEN: usize = 4;
/// The bytes that a record adds to its data.
pub const BYNAME_RECORD_OVERHEAD: usize = 20;
/// The most data that one record holds.
pub const BYNAME_MAX_RECORD_DATA_LEN: usize = 65536;

const _: () = assert!(
    BYNAME_FRAME_PREFIX_LEN == channel::FRAME_PREFIX_LEN
        && BYNAME_RECORD_OVERHEAD == channel::RECORD_OVERHEAD
        && BYNAME_MAX_RECORD_DATA_LEN == channel::MAX_RECORD_DATA_LEN
);

/// An open channel. Each direction carries data, then a close, then a receipt, as frames that must
/// arrive in order. The struct holds secrets, and must not be moved.
#[repr(C)]
pub struct ChannelSlot {
    opaque: [u32; 256],
}

impl Slot for ChannelSlot {
    type Held = (Sender, Receiver);

    const MARK: u64 = u64::from_le_bytes(*b"byrecord");
}

/// What an authentic record held. A later release may add kinds.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Event {
    /// The record held data, which is in the output.
    Data = 1,
    /// The peer will send no more data.
    Close = 2,
    /// The peer got all that was sent to it. The channel has ended cleanly.
    Receipt = 3,
}

/// The length of the whole frame that starts with these bytes, to find its end in a stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_frame_len(start: Bytes, len: *mut usize) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        store(len, channel::frame_len(*start.read()?.first_chunk().ok_or(Status::Malformed)?)?)
    })
}

/// Writes a record of data. The peer needs a buffer for the whole record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_channel_send(
    channel: *mut ChannelSlot,
    data: Bytes,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe {
        step(channel, [data], output, |(sender, _), [data], output| Ok(sender.send(data, output)?))
    }
}

/// Writes a record that says that no more data will come. The peer can still send.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_channel_close(
    channel: *mut ChannelSlot,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe { step(channel, [], output, |(sender, _), [], output| Ok(sender.close(output)?)) }
}

/// Writes the receipt. Call this after both sides have closed and you have stored or handled the
/// peer's data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_channel_confirm(
    channel: *mut ChannelSlot,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe {
        step(channel, [], output, |(sender, receiver), [], output| {
            Ok(sender.confirm(receiver, output)?)
        })
    }
}

/// Opens the peer's next frame. After one bad frame, all later frames are refused. A frame can be
/// tried again only if the output was too short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_channel_receive(
    channel: *mut ChannelSlot,
    frame: Bytes,
    received: *mut Event,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    unsafe {
        let mut event = None;
        let status = step(channel, [frame], output, |(_, receiver), [frame], output| {
            checked(received)?;
            let (kind, len) = match receiver.receive(frame, output)? {
                Received::Data(len) => (Event::Data, len),
                Received::Close => (Event::Close, 0),
                Received::Receipt => (Event::Receipt, 0),
                _ => return Err(Status::Unsupported),
            };
            event = Some(kind);
            Ok(len)
        });
        event.map_or(status, |kind| Status::of(|| store(received, kind)))
    }
}

/// Wipes a channel whose connection has ended. This succeeds only if the peer's receipt has come, and
/// otherwise gives BYNAME_STATUS_CUT or the reason why the channel failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_channel_end(channel: *mut ChannelSlot) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let ended =
            Place::new(channel)?.get().and_then(|(_, receiver)| Ok(receiver.check_ended()?));
        slot::wipe(channel);
        ended
    })
}

unsafe fn step<const N: usize>(
    channel: *mut ChannelSlot,
    inputs: [Bytes; N],
    output: *mut Buffer,
    work: impl FnOnce(&mut (Sender, Receiver), [&[u8]; N], &mut [u8]) -> Result<usize>,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let place = Place::beside(channel, &output)?;
        let (inputs, directions) = (output.inputs(inputs)?, place.get_mut()?);
        output.fill(|output| work(directions, inputs, output))
    })
}
