//! Who takes part, on what terms, and with which one-time keys.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt, str::FromStr};

use byname_schemes::{declassify, ecdh::POINT_LEN, exchange::PublicKey, hash};
use ed25519_dalek::{SigningKey, VerifyingKey};

use super::{Holder, Message, Step};
use crate::{
    Error, Period, PublicParams, Result,
    split::{Quorum, dealing::Dealing},
};

/// What all holders must agree on before they start.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Terms {
    pub(super) quorum: Quorum,
    pub(super) period: Option<Period>,
    name: String,
}

impl Terms {
    /// There will be `shares` shares, of which `threshold` issue a key.
    pub fn new(threshold: u8, shares: u8) -> Result<Self> {
        let quorum = Quorum::within_limits(threshold, shares.into())?;
        Ok(Self { quorum, period: None, name: String::new() })
    }

    /// Gives a new authority's identities an epoch of this length.
    pub fn period(self, period: Period) -> Self {
        Self { period: Some(period), ..self }
    }

    /// Names the ceremony, so that a hello of another one is refused at once.
    pub fn name(self, name: &str) -> Self {
        Self { name: name.trim().into(), ..self }
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} shares", self.quorum.threshold, self.quorum.shares)?;
        self.period.iter().try_for_each(|period| write!(f, ", with the period {period}"))?;
        if self.name.is_empty() {
            return Ok(());
        }
        write!(f, ", in the ceremony \"{}\"", crate::printable::Printable(&self.name))
    }
}

/// The start of a hash, for people to read aloud. Whoever carries the messages can search for two rosters with one
/// code, so it has 160 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code([u8; 20]);

impl Code {
    pub(super) fn of(hash: &[u8; 32]) -> Self {
        Self(core::array::from_fn(|place| hash[place]))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = hex::encode(self.0);
        let groups: Vec<_> =
            (0..digits.len()).step_by(5).map(|start| &digits[start..][..5]).collect();
        f.write_str(&groups.join("-"))
    }
}

/// Letter case, spaces and punctuation do not matter.
impl FromStr for Code {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let (digits, mut bytes) = (typed.replace(|it: char| !it.is_alphanumeric(), ""), [0; _]);
        let decoded = hex::decode_to_slice(digits, &mut bytes).map(|()| Self(bytes));
        decoded.map_err(|_| {
            error!(Malformed, "a code has 8 groups of 5 characters, from 0 to 9 and a to f")
        })
    }
}

/// A hello whose signature holds under its own key. Only the compared roster says whose key that is.
#[derive(Clone)]
pub(super) struct Hello {
    pub(super) message: Message,
    pub(super) terms: Terms,
    /// The hash of the parameters that are reshared, which list the old shares; or zeros.
    old_hash: [u8; 32],
    pub(super) verifying_key: VerifyingKey,
    pub(super) transport_key: [u8; POINT_LEN],
}

impl Hello {
    pub(super) fn new(
        terms: &Terms,
        old: Option<&PublicParams>,
        holder: Holder,
        signing_key: &SigningKey,
        transport_key: &[u8],
    ) -> Result<Self> {
        ensure!(terms.name.len() <= 100, TooLarge, "a ceremony's name has at most 100 bytes");
        check_holder(holder, terms, old)?;
        let period = old.map_or(terms.period, PublicParams::period).map_or(0, Period::code);
        let body = [
            &[terms.quorum.threshold, terms.quorum.shares, period][..],
            &hash_of(old),
            &declassify::value(signing_key.verifying_key().to_bytes()),
            transport_key,
            terms.name.as_bytes(),
        ];
        Self::read(&Message::new(Step::Hello, holder, [0; 32], &body.concat(), signing_key))
    }

    pub(super) fn read(message: &Message) -> Result<Self> {
        let read = || {
            let mut reader = message.reader();
            let [threshold, shares, period_code] = *reader.array().ok()?;
            let period = Period::ALL.into_iter().find(|it| it.code() == period_code);
            let old_hash = *reader.array().ok()?;
            let verifying_key = VerifyingKey::from_bytes(reader.array().ok()?).ok()?;
            let transport_key = *reader.array().ok()?;
            let name = str::from_utf8(reader.rest()).ok()?.into();
            let terms = Terms { period, name, ..Terms::new(threshold, shares).ok()? };
            let is_sound = (message.step(), message.roster) == (Step::Hello, [0; 32])
                && (period.is_some() || period_code == 0)
                && PublicKey::decode(&transport_key).is_ok()
                && message.is_signed_by(&verifying_key);
            is_sound.then(|| Self {
                message: message.clone(),
                terms,
                old_hash,
                verifying_key,
                transport_key,
            })
        };
        read().ok_or_else(|| error!(Malformed, "the hello of {} was changed", message.sender()))
    }

    pub(super) fn is_for(&self, old: Option<&PublicParams>) -> bool {
        self.old_hash == hash_of(old)
    }
}

fn hash_of(old: Option<&PublicParams>) -> [u8; 32] {
    old.map_or([0; 32], |old| *hash("byname/v1/ceremony/old", &[old.as_bytes()]))
}

fn check_holder(holder: Holder, terms: &Terms, old: Option<&PublicParams>) -> Result<()> {
    let old_count = old.map(Dealing::of).transpose()?.map_or(0, |it| it.quorum.shares);
    for (number, count) in [(holder.number, terms.quorum.shares), (holder.old_number, old_count)] {
        if let Some(number) = number {
            ensure!(
                (1..=count).contains(&number),
                Unsupported,
                "there is no share {number} of {count}"
            );
        }
    }
    let takes_part = holder.number.or(holder.old_number).is_some();
    ensure!(takes_part, Unsupported, "a holder needs the number of an old share or of a new one");
    Ok(())
}

/// Every hello, in the holders' order.
pub(super) struct Roster {
    pub(super) hellos: Vec<Hello>,
    pub(super) hash: [u8; 32],
    is_resharing: bool,
}

impl Roster {
    pub(super) fn new(
        own: &Hello,
        old: Option<&PublicParams>,
        messages: &[Message],
    ) -> Result<Self> {
        let mut hellos = Vec::from([own.clone()]);
        for message in messages.iter().filter(|it| it.step() == Step::Hello) {
            if hellos.iter().any(|known| known.message == *message) {
                continue;
            }
            let (hello, holder) = (Hello::read(message)?, message.sender());
            let (theirs, ours) = (&hello.terms, &own.terms);
            ensure!(
                hello.is_for(old),
                CeremonyFailed,
                "{holder} has joined for another authority, or with a share or an authority.pub of another dealing"
            );
            ensure!(
                theirs == ours,
                CeremonyFailed,
                "{holder} has joined for {theirs}, but you for {ours}"
            );
            check_holder(holder, ours, old)?;
            let clashes = |known: &Hello| {
                let mut pairs =
                    known.message.sender().to_bytes().into_iter().zip(holder.to_bytes());
                pairs.any(|(a, b)| a == b && a != 0)
            };
            ensure!(
                !hellos.iter().any(clashes),
                CeremonyFailed,
                "two different hellos claim the place of {holder}: one is of another ceremony, or two people chose one number"
            );
            hellos.push(hello);
        }
        hellos.sort_by_key(|it| it.message.sender());

        let has = |number| hellos.iter().any(|it| it.message.sender().number == Some(number));
        let missing = (1..=own.terms.quorum.shares).filter(|&number| !has(number));
        check_none_missing(Step::Hello, missing.map(|it| format!("holder {it}")))?;
        if let Some(old) = old {
            let needed = Dealing::of(old)?.quorum.threshold;
            let count = hellos.iter().filter(|it| it.message.sender().old_number.is_some()).count();
            ensure!(
                count >= needed.into(),
                TooFewShares,
                "{needed} holders of old shares must take part, but the hellos have only {count}"
            );
        }
        let all: Vec<u8> = hellos.iter().flat_map(|it| it.message.to_bytes()).collect();
        Ok(Self {
            hash: *hash("byname/v1/ceremony/roster", &[&all]),
            hellos,
            is_resharing: old.is_some(),
        })
    }

    pub(super) fn code(&self) -> Code {
        Code::of(&self.hash)
    }

    pub(super) fn terms(&self) -> &Terms {
        &self.hellos[0].terms
    }

    pub(super) fn holders(&self) -> impl Iterator<Item = Holder> {
        self.hellos.iter().map(|it| it.message.sender())
    }

    pub(super) fn deals(&self, holder: Holder) -> bool {
        !self.is_resharing || holder.old_number.is_some()
    }

    fn sends(&self, step: Step, holder: Holder) -> bool {
        if step == Step::Dealing { self.deals(holder) } else { holder.number.is_some() }
    }

    /// Checks that a message is of this ceremony and from its sender, and gives that sender's hello.
    pub(super) fn authenticate(&self, message: &Message) -> Result<&Hello> {
        let (step, sender) = (message.step(), message.sender());
        ensure!(
            message.roster == self.hash,
            CeremonyFailed,
            "the {step} of {sender} is of another ceremony, or that holder has another roster"
        );
        let hello = self.hellos.iter().find(|it| it.message.sender() == sender);
        hello
            .filter(|it| self.sends(step, sender) && message.is_signed_by(&it.verifying_key))
            .ok_or_else(|| {
                error!(
                    BadSignature,
                    "the {step} of {sender} is not signed by that holder: it was changed on its way"
                )
            })
    }

    /// The one message of this step from each holder who sends it, in the holders' order.
    pub(super) fn collect<'a>(
        &self,
        step: Step,
        messages: impl Iterator<Item = &'a Message>,
    ) -> Result<Vec<Message>> {
        let mut found = Vec::<Message>::new();
        for message in messages.filter(|it| it.step() == step) {
            self.authenticate(message)?;
            match found.iter().find(|it| it.sender() == message.sender()) {
                Some(other) if other.body != message.body => return Err(equivocation(message)),
                Some(_) => {}
                None => found.push(message.clone()),
            }
        }
        found.sort_by_key(Message::sender);
        let is_missing = |&holder: &Holder| {
            self.sends(step, holder) && found.iter().all(|it| it.sender() != holder)
        };
        check_none_missing(step, self.holders().filter(is_missing).map(|it| it.to_string()))?;
        Ok(found)
    }
}

pub(super) fn equivocation(message: &Message) -> Error {
    error!(
        CeremonyFailed,
        "{} has cheated: it signed two different {}s",
        message.sender(),
        message.step()
    )
}

fn check_none_missing(step: Step, missing: impl Iterator<Item = String>) -> Result<()> {
    let missing = missing.collect::<Vec<_>>().join(", ");
    ensure!(missing.is_empty(), TooFewShares, "there is no {step} yet from {missing}");
    Ok(())
}
