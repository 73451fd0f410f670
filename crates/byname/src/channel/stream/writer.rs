//! The sending half.

use core::ops::Range;
use std::{
    io::{self, Read, Write},
    vec,
    vec::Vec,
};

use super::ChannelReader;
use crate::{
    Error, Result,
    channel::{MAX_RECORD_DATA_LEN, RECORD_OVERHEAD, Sender},
};

/// Writes to a channel. Each `write` makes one record and sends it at once.
pub struct ChannelWriter<W> {
    sender: Sender,
    output: W,
    frame: Vec<u8>,
    /// What the stream has not taken yet. A record has its number, and cannot be made again.
    unsent: Range<usize>,
}

impl<W: Write> ChannelWriter<W> {
    pub(super) fn new(sender: Sender, output: W) -> Self {
        Self { sender, output, frame: vec![0; MAX_RECORD_DATA_LEN + RECORD_OVERHEAD], unsent: 0..0 }
    }

    /// Tells the peer that no more data will come. A second call does nothing. The peer can still
    /// send.
    pub fn close(&mut self) -> Result<()> {
        self.flush().map_err(Error::writing)?;
        if !self.sender.is_closed() {
            self.unsent = 0..self.sender.close(&mut self.frame)?;
        }
        self.flush().map_err(Error::writing)
    }

    /// Closes, and waits until the peer has closed and has confirmed that it got everything. It is an error
    /// if the peer has sent data that was not read.
    pub fn finish<R: Read>(mut self, mut reader: ChannelReader<R>) -> Result<()> {
        self.close()?;
        while !reader.has_unread() && !reader.receiver.is_closed() {
            reader.receive()?;
        }
        ensure!(!reader.has_unread(), OutOfTurn, "the peer has sent data that was not read");
        self.unsent = 0..self.sender.confirm(&reader.receiver, &mut self.frame)?;
        self.flush().map_err(Error::writing)?;
        reader.receive()
    }

    fn drain(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            match self.output.write(&self.frame[self.unsent.clone()]) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => self.unsent.start += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<W: Write> Write for ChannelWriter<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.drain()?;
        let data = &data[..data.len().min(MAX_RECORD_DATA_LEN)];
        if !data.is_empty() {
            self.unsent = 0..self.sender.send(data, &mut self.frame).map_err(Error::into_io)?;
            // The data is taken. If the stream fails now, the next call says so.
            _ = self.drain();
        }
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain().and_then(|()| self.output.flush())
    }
}

opaque_debug!(ChannelWriter<W>);
