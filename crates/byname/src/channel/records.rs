//! The record layer. Each direction carries data, then a close, then a receipt.
//!
//! A close shows that no data was cut off on its way here. A receipt shows the same of the data that went
//! the other way, which a sender could otherwise never know.

use super::frame::{self, FRAME_PREFIX_LEN, Kind, MAX_RECORD_DATA_LEN};
use crate::{
    Result,
    aead::{Keyed, Nonce, TAG_LEN},
    embedded::start_of,
};

/// One direction, as either end sees it.
struct Direction {
    cipher: Keyed,
    records: u64,
    /// The kind of the last record, or `Data` at the start.
    last: Kind,
}

impl Direction {
    fn new(cipher: Keyed) -> Self {
        Self { cipher, records: 0, last: Kind::Data }
    }

    /// It is the record's number, which is never sent. So one that is out of its place does not open.
    fn next_nonce(&mut self) -> Result<Nonce> {
        let mut nonce = Nonce::default();
        nonce[4..].copy_from_slice(&self.records.to_be_bytes());
        let next = self.records.checked_add(1);
        self.records =
            next.ok_or_else(|| error!(TooLarge, "a channel has fewer than 2⁶⁴ records"))?;
        Ok(nonce)
    }
}

/// Makes the frames for the peer, which must be sent in order. Each method writes one frame at the
/// start of `output`, and returns its length.
pub struct Sender(Direction);

impl Sender {
    pub(super) fn new(cipher: Keyed) -> Self {
        Self(Direction::new(cipher))
    }

    /// Writes a record with at most [`MAX_RECORD_DATA_LEN`] bytes of data. The peer needs a buffer
    /// for the whole record.
    pub fn send(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        ensure!(data.len() <= MAX_RECORD_DATA_LEN, TooLarge, "a record holds at most 64 KiB");
        ensure!(!self.is_closed(), OutOfTurn, "this side of the channel is closed");
        self.write(Kind::Data, data, output)
    }

    /// Says that no more data will come. The peer can still send.
    pub fn close(&mut self, output: &mut [u8]) -> Result<usize> {
        ensure!(!self.is_closed(), OutOfTurn, "this side of the channel is closed");
        self.write(Kind::Close, &[], output)
    }

    /// Writes the receipt. Call this after both sides have closed and you have stored or handled
    /// the peer's data.
    pub fn confirm(&mut self, receiver: &Receiver, output: &mut [u8]) -> Result<usize> {
        let is_due = self.0.last == Kind::Close && receiver.is_closed();
        ensure!(is_due, OutOfTurn, "a receipt is sent once, after both sides have closed");
        self.write(Kind::Receipt, &[], output)
    }

    /// Whether this side has closed.
    pub fn is_closed(&self) -> bool {
        self.0.last != Kind::Data
    }

    fn write(&mut self, kind: Kind, data: &[u8], output: &mut [u8]) -> Result<usize> {
        let frame = kind.begin(output, data.len() + TAG_LEN)?;
        let (prefix, body) = frame.split_at_mut(FRAME_PREFIX_LEN);
        let nonce = self.0.next_nonce()?;
        self.0.cipher.seal(nonce, prefix, data, body);
        self.0.last = kind;
        Ok(frame.len())
    }
}

/// What an authentic record held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Received {
    /// This many bytes of data are at the start of the output.
    Data(usize),
    /// The peer will send no more data.
    Close,
    /// The peer got all that was sent to it. The channel has ended cleanly.
    Receipt,
}

/// Opens the peer's frames. After one bad frame, all later frames are refused.
pub struct Receiver(Option<Direction>);

impl Receiver {
    pub(super) fn new(cipher: Keyed) -> Self {
        Self(Some(Direction::new(cipher)))
    }

    /// Opens the next frame. On failure `output` holds no plaintext. A frame can be tried again
    /// only if `output` was too short.
    pub fn receive(&mut self, frame: &[u8], output: &mut [u8]) -> Result<Received> {
        let parts = frame::split(frame);
        let len = parts.as_ref().map_or(0, |(_, body)| body.len().saturating_sub(TAG_LEN));
        let output = start_of(output, len)?;
        let opened = parts.and_then(|(kind, _)| self.open(kind, frame, output));
        if opened.is_err() {
            self.0 = None;
        }
        opened
    }

    fn open(&mut self, kind: Kind, frame: &[u8], output: &mut [u8]) -> Result<Received> {
        let direction = self.0.as_mut().ok_or_else(has_failed)?;
        let received = match (direction.last, kind) {
            (Kind::Data, Kind::Data) => Received::Data(output.len()),
            (Kind::Data, Kind::Close) => Received::Close,
            (Kind::Close, Kind::Receipt) => Received::Receipt,
            (Kind::Data, _) => return Err(kind.instead_of(Kind::Data)),
            (Kind::Close, _) => return Err(kind.instead_of(Kind::Receipt)),
            _ => return Err(error!(Malformed, "the peer sent more after the channel's end")),
        };
        let ((prefix, body), nonce) = (frame.split_at(FRAME_PREFIX_LEN), direction.next_nonce()?);
        ensure!(
            direction.cipher.open(nonce, prefix, body, output),
            DecryptionFailed,
            "a record is not authentic: it was changed, replayed, reflected or reordered"
        );
        direction.last = kind;
        Ok(received)
    }

    /// Whether the peer has closed, so that all of its data has come.
    pub fn is_closed(&self) -> bool {
        self.0.as_ref().is_some_and(|direction| direction.last != Kind::Data)
    }

    /// Call this when the connection ends. It succeeds only if the peer's receipt has come.
    pub fn check_ended(&self) -> Result<()> {
        match self.0.as_ref().ok_or_else(has_failed)?.last {
            Kind::Receipt => Ok(()),
            Kind::Close => Err(error!(Cut, "the connection was cut: the peer may lack some data")),
            _ => Err(error!(Cut, "the connection was cut: some of the peer's data may be missing")),
        }
    }
}

fn has_failed() -> crate::Error {
    error!(DecryptionFailed, "an earlier record was wrong, so the channel has failed")
}

opaque_debug!(Sender, Receiver);
