//! Cuts a stream into frames.

use std::{
    io::{ErrorKind, Read},
    vec::Vec,
};

use crate::{
    Error, Result,
    channel::{FRAME_PREFIX_LEN, frame_len},
};

/// It reads no further than the next frame's prefix, so a frame costs one call and is never moved. A read
/// that times out loses nothing.
pub(super) struct Frames<R> {
    input: R,
    buffer: Vec<u8>,
    filled: usize,
    /// The length of the frame that was last handed out.
    used: usize,
}

impl<R: Read> Frames<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), filled: 0, used: 0 }
    }

    /// None if the stream ends before the frame does.
    pub(super) fn next(&mut self) -> Result<Option<&[u8]>> {
        self.buffer.copy_within(self.used..self.filled, 0);
        (self.filled, self.used) = (self.filled - self.used, 0);
        loop {
            let prefix = self.buffer[..self.filled].first_chunk().copied();
            let len = prefix.map(frame_len).transpose()?;
            if let Some(len) = len.filter(|&len| len <= self.filled) {
                self.used = len;
                return Ok(Some(&self.buffer[..len]));
            }
            let wanted = len.unwrap_or(0) + FRAME_PREFIX_LEN;
            self.buffer.resize(self.buffer.len().max(wanted), 0);
            match self.input.read(&mut self.buffer[self.filled..wanted]) {
                Ok(0) => return Ok(None),
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::ConnectionReset => return Ok(None),
                Err(error) => return Err(Error::reading(error)),
            }
        }
    }
}
