//! The receiving half.

use core::ops::Range;
use std::{
    io::{self, BufRead, Read},
    vec,
    vec::Vec,
};

use zeroize::Zeroizing;

use super::Frames;
use crate::{
    Result,
    channel::{MAX_RECORD_DATA_LEN, Received, Receiver},
};

/// Reads from a channel. It returns only authentic bytes, and reports the end of data only where
/// the peer closed.
///
/// A failure of the channel itself is an [`io::Error`] that holds an [`Error`](crate::Error).
pub struct ChannelReader<R> {
    pub(super) receiver: Receiver,
    frames: Frames<R>,
    data: Zeroizing<Vec<u8>>,
    unread: Range<usize>,
}

impl<R: Read> ChannelReader<R> {
    pub(super) fn new(receiver: Receiver, frames: Frames<R>) -> Self {
        Self { receiver, frames, data: vec![0; MAX_RECORD_DATA_LEN].into(), unread: 0..0 }
    }

    pub(super) fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// The stream's end is an error here, as a clean one comes only after the last record.
    pub(super) fn receive(&mut self) -> Result<()> {
        let Some(frame) = self.frames.next()? else { return self.receiver.check_ended() };
        if let Received::Data(len) = self.receiver.receive(frame, &mut self.data)? {
            self.unread = 0..len;
        }
        Ok(())
    }
}

impl<R: Read> BufRead for ChannelReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while !self.has_unread() && !self.receiver.is_closed() {
            self.receive().map_err(crate::Error::into_io)?;
        }
        Ok(&self.data[self.unread.clone()])
    }

    fn consume(&mut self, amount: usize) {
        self.unread.start += amount.min(self.unread.len());
    }
}

impl<R: Read> Read for ChannelReader<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(output)?;
        self.consume(count);
        Ok(count)
    }
}

opaque_debug!(ChannelReader<R>);
