//! The same identity in another epoch or generation, without an allocator.

use super::{GENERATION, borrowed::IdentityRef, json::name_order};
use crate::{Epoch, Result, encoding::writer::Writer};

impl<'a> IdentityRef<'a> {
    /// Writes this identity with `epoch` in the place of its own, if it has one. `output` needs 21 bytes
    /// more than this identity has.
    ///
    /// ```
    /// use byname::embedded::IdentityRef;
    ///
    /// let (gateway, mut room) = (IdentityRef::from_canonical(br#"{"id":"gateway"}"#)?, [0; 64]);
    /// let in_march = gateway.with_epoch("2027-03".parse()?, &mut room)?;
    /// assert_eq!(in_march.as_str(), r#"{"epoch":"2027-03","id":"gateway"}"#);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn with_epoch(self, epoch: Epoch, output: &mut [u8]) -> Result<IdentityRef<'_>> {
        let mut writer = Writer::new(output);
        self.write(Some(epoch), &mut writer)?;
        IdentityRef::from_canonical(writer.finish())
    }

    /// Writes this identity in another generation. `output` needs 20 bytes more than this identity has.
    pub fn with_generation(self, generation: u16, output: &mut [u8]) -> Result<IdentityRef<'_>> {
        let ([before, after], mut writer) = (self.around(GENERATION), Writer::new(output));
        writer.put(before.as_bytes())?;
        write_generation(generation, &mut writer)?;
        writer.put(after.as_bytes())?;
        IdentityRef::from_canonical(writer.finish())
    }

    /// Without an `epoch`, it stays as it is.
    pub(crate) fn write(self, epoch: Option<Epoch>, writer: &mut Writer<'_>) -> Result<()> {
        let Some(epoch) = epoch else { return writer.put(self.text.as_bytes()) };
        let [before, after] = self.around("epoch");
        writer.put(before.as_bytes())?;
        write_epoch(epoch, writer)?;
        writer.put(after.as_bytes())
    }

    /// The text before and after the place of an attribute, with its comma. `id` must come later.
    pub(crate) fn around(self, attribute: &str) -> [&'a str; 2] {
        let (mut start, mut end) = (1, 1);
        for (name, value) in self.members() {
            let order = name_order(name.chars(), attribute.chars());
            if order.is_le() {
                end += name.text().len() + value.text().len() + 2;
            }
            if order.is_lt() {
                start = end;
            }
        }
        [&self.text[..start], &self.text[end..]]
    }
}

/// Writes the attribute and its comma. Generation 0 has neither.
pub(super) fn write_generation(generation: u16, writer: &mut Writer<'_>) -> Result<()> {
    if generation == 0 {
        return Ok(());
    }
    writer.put(b"\"$generation\":")?;
    write_decimal(generation, 1, writer)?;
    writer.put(b",")
}

/// Writes the attribute and its comma.
pub(super) fn write_epoch(epoch: Epoch, writer: &mut Writer<'_>) -> Result<()> {
    let (year, month, day) = epoch.parts();
    writer.put(b"\"epoch\":\"")?;
    write_decimal(year, 4, writer)?;
    for part in month.into_iter().chain(day) {
        writer.put(b"-")?;
        write_decimal(part.into(), 2, writer)?;
    }
    writer.put(b"\",")
}

/// With at least `width` digits. By hand, as `core::fmt` would cost a small device a tenth of its flash.
fn write_decimal(number: u16, width: u8, writer: &mut Writer<'_>) -> Result<()> {
    if number > 9 || width > 1 {
        write_decimal(number / 10, width.saturating_sub(1), writer)?;
    }
    writer.put(&[b'0' + (number % 10).to_le_bytes()[0]])
}
