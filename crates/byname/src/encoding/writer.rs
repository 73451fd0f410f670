//! Fields, written into the caller's buffer.

use crate::Result;

const LENGTH_LEN: usize = 4;

pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    len: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0 }
    }

    pub(crate) fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.advance(bytes.len())?.1.copy_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn finish(self) -> &'a [u8] {
        &self.buffer[..self.len]
    }

    /// All that came before, and the next `len` bytes.
    fn advance(&mut self, len: usize) -> Result<(&[u8], &mut [u8])> {
        let (earlier, rest) = self.buffer.split_at_mut(self.len);
        let next =
            rest.get_mut(..len).ok_or_else(|| error!(BufferTooSmall, "the output is too short"))?;
        self.len += len;
        Ok((earlier, next))
    }

    pub(crate) fn field(&mut self, bytes: &[u8]) -> Result<()> {
        self.field_of(|writer| writer.put(bytes)).map(drop)
    }

    /// Makes one field of all that `write` writes, and gives that.
    pub(crate) fn field_of(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&[u8]> {
        let start = self.len;
        self.advance(LENGTH_LEN)?;
        write(self)?;
        let (length, contents) = self.buffer[start..self.len].split_at_mut(LENGTH_LEN);
        let len =
            u32::try_from(contents.len()).map_err(|_| error!(TooLarge, "a field is under 4 GiB"));
        length.copy_from_slice(&len?.to_be_bytes());
        Ok(contents)
    }

    /// Adds a field for the caller to fill. Gives all that came before it, too.
    pub(crate) fn blank_field(&mut self, len: usize) -> Result<(&[u8], &mut [u8])> {
        let start = self.len;
        self.field_of(|writer| writer.advance(len).map(drop))?;
        let (earlier, field) = self.buffer[..self.len].split_at_mut(start);
        Ok((earlier, &mut field[LENGTH_LEN..]))
    }
}
