//! A holder's state between two steps.

use alloc::{boxed::Box, string::String, vec::Vec};

use byname_schemes::exchange::SecretKey;
use ed25519_dalek::SigningKey;
use zeroize::Zeroizing;

use super::{
    Ceremony, Message, Step,
    roster::{Hello, Roster},
};
use crate::{
    PublicParams, Result,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader, length_of},
    },
};

impl Ceremony {
    /// The secret text to save. Protect it as you would a share.
    pub fn serialize(&self) -> Zeroizing<String> {
        let others = self.roster.iter().flat_map(|it| &it.hellos).map(|it| &it.message);
        let lists = [
            encode([self.hello()].into_iter().chain(&self.own_dealing)),
            encode(others),
            encode(&self.dealings),
        ];
        let old = self.old.as_ref().map_or(&[][..], PublicParams::as_bytes);
        let secrets = [&self.signing_key.as_bytes()[..], self.transport_key.secret()];
        let fields = [secrets[0], secrets[1], old, &lists[0], &lists[1], &lists[2]];
        let bytes = wire::encode(
            Format::CEREMONY_STATE,
            &[self.is_compared.into()],
            &fields,
            NO_EXTENSIONS,
        );
        Armor::CEREMONY_STATE.encode(&bytes).into()
    }

    /// Reads what [`serialize`](Self::serialize) gives, and checks every message in it again.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        let damaged = || error!(Malformed, "the ceremony's state is damaged");
        let bytes = Armor::CEREMONY_STATE.read(file.as_ref())?;
        let mut reader = Reader::new(Format::CEREMONY_STATE, &bytes)?;
        let [is_compared] = *reader.array()?;
        let seed = reader.secret_field()?.try_into().map_err(|_| damaged())?;
        let transport_key = SecretKey::decode(reader.secret_field()?).map_err(|_| damaged())?;
        let old = Some(reader.field()?).filter(|it| !it.is_empty()).map(PublicParams::from_bytes);
        let (own, hellos, dealings) =
            (decode(reader.field()?)?, decode(reader.field()?)?, decode(reader.field()?)?);
        reader.finish()?;

        let (old, hello) = (old.transpose()?, Hello::read(own.first().ok_or_else(damaged)?)?);
        let roster =
            (!hellos.is_empty()).then(|| Roster::new(&hello, old.as_ref(), &hellos)).transpose()?;
        let checked = roster.as_ref().filter(|_| !dealings.is_empty());
        let ceremony = Self {
            signing_key: Box::new(SigningKey::from_bytes(seed)),
            transport_key: Box::new(transport_key),
            is_compared: is_compared != 0,
            own_dealing: own.get(1).cloned(),
            dealings: checked
                .map_or(Ok(Vec::new()), |it| it.collect(Step::Dealing, dealings.iter()))?,
            old,
            hello,
            roster,
        };
        let is_own = ceremony.was_joined_with(
            ceremony.terms(),
            ceremony.old_params(),
            ceremony.hello().sender(),
        );
        is_own.then_some(ceremony).ok_or_else(damaged)
    }
}

fn encode<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<u8> {
    let encoded = messages.into_iter().map(Message::to_bytes);
    encoded.flat_map(|bytes| length_of(&bytes).into_iter().chain(bytes)).collect()
}

fn decode(list: &[u8]) -> Result<Vec<Message>> {
    let (mut reader, mut messages) = (Reader::within(Format::CEREMONY_STATE, list), Vec::new());
    while !reader.rest().is_empty() {
        messages.push(Message::from_bytes(reader.field()?)?);
    }
    Ok(messages)
}
