//! The same identity in another epoch or generation, without an allocator.

use super::{
    GENERATION,
    borrowed::IdentityRef,
    json::{Value, name_order},
};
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
        let ([before, after], mut writer) = (self.around(GENERATION)?, Writer::new(output));
        writer.put(before.as_bytes())?;
        if let Some(last_place) = generation.checked_ilog10() {
            writer.put(b"\"$generation\":")?;
            for place in (0..=last_place).rev() {
                writer.put(&[b'0' + (generation / 10u16.pow(place) % 10).to_le_bytes()[0]])?;
            }
            writer.put(b",")?;
        }
        writer.put(after.as_bytes())?;
        IdentityRef::from_canonical(writer.finish())
    }

    /// Without an `epoch`, it stays as it is.
    pub(crate) fn write(self, epoch: Option<Epoch>, writer: &mut Writer<'_>) -> Result<()> {
        let Some(epoch) = epoch else { return writer.put(self.text.as_bytes()) };
        let ([before, after], (year, month, day)) = (self.around("epoch")?, epoch.parts());
        writer.put(before.as_bytes())?;
        writer.put(b"\"epoch\":\"")?;
        // By hand, as `core::fmt` would cost a small device a tenth of its flash.
        let digits = |pair: u16| [pair / 10, pair % 10].map(|digit| b'0' + digit.to_le_bytes()[0]);
        writer.put([digits(year / 100), digits(year % 100)].as_flattened())?;
        for part in month.into_iter().chain(day) {
            writer.put(b"-")?;
            writer.put(&digits(part.into()))?;
        }
        writer.put(b"\",")?;
        writer.put(after.as_bytes())
    }

    /// The text before and after the place of an attribute, with its comma. `id` must come later.
    pub(crate) fn around(self, attribute: &str) -> Result<[&'a str; 2]> {
        let (mut start, mut end) = (1, 1);
        for (name, value) in Value::parse(self.text)?.members() {
            let order = name_order(name.chars(), attribute.chars());
            if order.is_le() {
                end += name.text().len() + value.text().len() + 2;
            }
            if order.is_lt() {
                start = end;
            }
        }
        Ok([&self.text[..start], &self.text[end..]])
    }
}
