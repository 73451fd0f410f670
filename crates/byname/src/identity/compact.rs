//! An identity that has no attributes but an id, an epoch and a generation, as a packet names its sender.

use super::{
    borrowed::IdentityRef,
    rewrite::{write_epoch, write_generation},
    validity::Validity,
};
use crate::{Epoch, Result, encoding::writer::Writer};

/// The most bytes of an id, whose length takes one byte.
pub(crate) const MAX_ID_LEN: usize = 255;
const MAX_TEXT_LEN: usize =
    r#"{"$generation":65535,"epoch":"2027-01-31","id":""}"#.len() + MAX_ID_LEN;

/// The three parts. The id is as it stands between its quotes.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub(crate) id: &'a [u8],
    pub(crate) epoch: Option<Epoch>,
    pub(crate) generation: u16,
}

impl<'a> Parts<'a> {
    pub(crate) fn of(identity: IdentityRef<'a>) -> Result<Self> {
        let (epoch, generation) = (identity.epoch(), identity.generation());
        let count = 1 + usize::from(epoch.is_some()) + usize::from(generation > 0);
        ensure!(
            identity.members().count() == count,
            InvalidIdentity,
            "a packet's sender may have only id, epoch and $generation: {identity} has more"
        );
        let quoted = identity.quoted_id().as_bytes();
        let id = quoted.get(1..quoted.len() - 1).filter(|id| id.len() <= MAX_ID_LEN);
        let id = id
            .ok_or_else(|| error!(TooLarge, "the id of a packet's sender has at most 255 bytes"))?;
        Ok(Self { id, epoch, generation })
    }
}

/// The canonical text of such an identity.
pub(crate) struct Expanded {
    text: [u8; MAX_TEXT_LEN],
    len: usize,
    validity: Validity,
}

impl Expanded {
    pub(crate) fn new(Parts { id, epoch, generation }: Parts<'_>) -> Result<Self> {
        let mut text = [0; MAX_TEXT_LEN];
        let mut writer = Writer::new(&mut text);
        writer.put(b"{")?;
        write_generation(generation, &mut writer)?;
        epoch.map_or(Ok(()), |epoch| write_epoch(epoch, &mut writer))?;
        [b"\"id\":\"", id, b"\"}"].iter().try_for_each(|part| writer.put(part))?;
        // A quote in the id could end it, and bring in further attributes.
        let identity = IdentityRef::from_canonical(writer.finish()).ok();
        let identity = identity.filter(|it| it.quoted_id().len() == id.len() + 2);
        let IdentityRef { text: written, validity } = identity
            .ok_or_else(|| error!(Malformed, "the id of the packet's sender is damaged"))?;
        let len = written.len();
        Ok(Self { text, len, validity })
    }

    pub(crate) fn to_ref(&self) -> IdentityRef<'_> {
        let text = str::from_utf8(&self.text[..self.len]).unwrap_or_default();
        IdentityRef { text, validity: self.validity }
    }
}
