//! The start of a packet: its sender and its counter, in as few bytes as they need.

use crate::{
    Epoch, Result,
    encoding::{object::Format, wire::Reader, writer::Writer},
    identity::compact::Parts,
};

const IS_SEALED: u8 = 1;
const HAS_EPOCH: u8 = 2;
const HAS_GENERATION: u8 = 4;

pub(super) struct Head<'a> {
    pub(super) sender: Parts<'a>,
    pub(super) counter: u64,
    pub(super) is_sealed: bool,
}

impl<'a> Head<'a> {
    /// Returns its length.
    pub(super) fn write(&self, output: &mut [u8]) -> Result<usize> {
        let (Parts { id, epoch, generation }, mut writer) = (self.sender, Writer::new(output));
        let flags = (u8::from(self.is_sealed) * IS_SEALED)
            | (u8::from(epoch.is_some()) * HAS_EPOCH)
            | (u8::from(generation > 0) * HAS_GENERATION);
        writer.put(&[Format::PACKET.tag | flags, id.len().to_le_bytes()[0]])?;
        writer.put(id)?;
        if let Some([high, low, month, day]) = epoch.map(Epoch::to_bytes) {
            let year = u32::from(u16::from_be_bytes([high, low]));
            writer.put(&(year << 9 | u32::from(month) << 5 | u32::from(day)).to_be_bytes()[1..])?;
        }
        if generation > 0 {
            writer.put(&generation.to_be_bytes())?;
        }
        // LEB128.
        let mut rest = self.counter;
        while rest >= 0x80 {
            writer.put(&[rest.to_le_bytes()[0] | 0x80])?;
            rest >>= 7;
        }
        writer.put(&[rest.to_le_bytes()[0]])?;
        Ok(writer.finish().len())
    }

    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (found, [tag, id_len]) = (Format::kind_of(reader.rest()), *reader.array()?);
        let flags = tag ^ Format::PACKET.tag;
        if flags > IS_SEALED | HAS_EPOCH | HAS_GENERATION {
            return Err(Format::PACKET.kind.not_found(found));
        }
        let mut sender = Parts { id: reader.take(id_len.into())?, epoch: None, generation: 0 };
        if flags & HAS_EPOCH != 0 {
            let [a, b, c] = *reader.array()?;
            let [high, low] = (u16::from_be_bytes([a, b]) >> 1).to_be_bytes();
            let epoch = Epoch::from_bytes([high, low, (b & 1) << 3 | c >> 5, c & 31]);
            sender.epoch = Some(
                epoch.map_err(|_| error!(Malformed, "the packet's epoch is not a valid date"))?,
            );
        }
        if flags & HAS_GENERATION != 0 {
            sender.generation = u16::from_be_bytes(*reader.array()?);
            ensure!(sender.generation > 0, Malformed, "the packet's generation is damaged");
        }
        Ok(Self { sender, counter: read_counter(reader)?, is_sealed: flags & IS_SEALED != 0 })
    }
}

/// Takes only the shortest encoding of a number below 2⁶⁴.
fn read_counter(reader: &mut Reader<'_>) -> Result<u64> {
    let (mut counter, mut shift) = (0, 0);
    loop {
        let [byte] = *reader.array()?;
        let is_canonical = (byte != 0 || shift == 0) && (byte <= 1 || shift < 63);
        ensure!(is_canonical, Malformed, "the packet's counter is damaged");
        counter |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(counter);
        }
        shift += 7;
    }
}
