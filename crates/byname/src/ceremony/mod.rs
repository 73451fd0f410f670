//! Making the shares of a [split](crate::split) authority with no dealer, so that no machine ever holds its
//! secret. The same steps give new shares to an existing authority.
//!
//! Each holder has a [`Ceremony`], and sends each [`Message`] to all the others by any means. Save the ceremony
//! after each step, and before sending what the step gave. A step that is repeated gives the same result.
//!
//! ```
//! use byname::ceremony::{Ceremony, Terms, Verdict};
//! use byname::{OsRandom, split};
//!
//! let terms = Terms::new(2, 3)?;
//! let mut holders = [1, 2, 3].map(|number| Ceremony::join(&terms, number, &mut OsRandom).unwrap());
//! let hellos = holders.each_ref().map(|holder| holder.hello().clone());
//!
//! // The holders read their codes aloud, and deal only if all are the same.
//! let codes = holders.each_mut().map(|holder| holder.set_roster(&hellos).unwrap());
//! let dealings = holders.each_mut().map(|it| it.deal(&codes[0], None, &mut OsRandom).unwrap().unwrap());
//!
//! let confirmations = holders.each_mut().map(|holder| match holder.check(&dealings).unwrap() {
//!     Verdict::Confirmed { confirmation, .. } => confirmation.unwrap(),
//!     Verdict::Complaint { cause, .. } => panic!("{cause}"),
//! });
//! let shares = holders.map(|holder| holder.finish(&confirmations).unwrap().1.unwrap());
//! split::restore(&shares[1..])?;
//! # Ok::<(), byname::Error>(())
//! ```

mod dealing;
mod message;
mod roster;
mod state;
#[cfg(all(test, feature = "std"))]
mod tests;
mod transcript;

use alloc::{boxed::Box, vec::Vec};

use byname_schemes::{
    exchange::{SecretKey, Suite},
    random_bytes,
};
use ed25519_dalek::SigningKey;
pub use message::{Holder, Message, Step};
pub use roster::{Code, Terms};
use roster::{Hello, Roster};
use transcript::Transcript;

use crate::{Error, PublicParams, RandomSource, Result, delivery::wrapping, split::Share};

/// One holder's part in a ceremony. Its one-time keys are wiped on drop. Once the holders have dealt, it is
/// as secret as a share.
pub struct Ceremony {
    signing_key: Box<SigningKey>,
    transport_key: Box<SecretKey>,
    /// The authority that is reshared.
    old: Option<PublicParams>,
    hello: Hello,
    roster: Option<Roster>,
    /// Set once the roster was compared, which then cannot change.
    is_compared: bool,
    own_dealing: Option<Message>,
    /// Set once they were checked. A holder never answers two different sets of dealings.
    dealings: Vec<Message>,
}

/// What a holder makes of the dealings.
#[derive(Debug)]
pub enum Verdict {
    /// All are right.
    Confirmed {
        /// The message to send. A holder who leaves has none.
        confirmation: Option<Message>,
        /// The hash of all that was dealt, for the holders to compare.
        code: Code,
    },
    /// A dealer sent this holder a wrong share, and the ceremony has failed.
    Complaint {
        /// The message to send, so that the others know.
        complaint: Message,
        /// Names the dealer.
        cause: Error,
    },
}

impl Ceremony {
    /// Joins the making of a new authority, to hold the share `number`.
    pub fn join(terms: &Terms, number: u8, rng: &mut dyn RandomSource) -> Result<Self> {
        Self::new(terms, None, Holder { number: Some(number), old_number: None }, rng)
    }

    /// Joins the resharing of an authority, whose parameters `old` list its present shares. The period of `terms`
    /// is ignored.
    pub fn join_resharing(
        terms: &Terms,
        old: &PublicParams,
        holder: Holder,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        Self::new(terms, Some(old), holder, rng)
    }

    fn new(
        terms: &Terms,
        old: Option<&PublicParams>,
        holder: Holder,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        let signing_key = Box::new(SigningKey::from_bytes(&*random_bytes(rng)?));
        // The shares' public values already give them away to a quantum computer.
        let transport_key =
            Box::new(SecretKey::generate(Suite::Classical, rng).map_err(wrapping::refuse)?);
        let hello = Hello::new(terms, old, holder, &signing_key, transport_key.public())?;
        Ok(Self {
            signing_key,
            transport_key,
            old: old.cloned(),
            hello,
            roster: None,
            is_compared: false,
            own_dealing: None,
            dealings: Vec::new(),
        })
    }

    /// The first message to send.
    pub fn hello(&self) -> &Message {
        &self.hello.message
    }

    /// Whether this ceremony was joined with these arguments.
    pub fn was_joined_with(
        &self,
        terms: &Terms,
        old: Option<&PublicParams>,
        holder: Holder,
    ) -> bool {
        Hello::new(terms, old, holder, &self.signing_key, self.transport_key.public())
            .is_ok_and(|hello| hello.message == self.hello.message)
    }

    /// What the holders have agreed on.
    pub fn terms(&self) -> &Terms {
        &self.hello.terms
    }

    /// The authority that is reshared.
    pub fn old_params(&self) -> Option<&PublicParams> {
        self.old.as_ref()
    }

    /// Everyone in the roster, once it is set.
    pub fn holders(&self) -> impl Iterator<Item = Holder> {
        self.roster.iter().flat_map(Roster::holders)
    }

    /// Takes everyone's hello, and gives the code that all holders must compare **by voice or in person**.
    /// Otherwise whoever carries the messages could swap keys, and read the shares.
    ///
    /// Here and in each later step, messages of other steps are passed over, and the holder's own is implied.
    pub fn set_roster(&mut self, messages: &[Message]) -> Result<Code> {
        let roster = Roster::new(&self.hello, self.old.as_ref(), messages)?;
        let is_kept =
            self.roster.as_ref().is_none_or(|it| !self.is_compared || it.hash == roster.hash);
        ensure!(is_kept, CeremonyFailed, "these hellos differ from the roster that was compared");
        Ok(self.roster.insert(roster).code())
    }

    /// Goes on if `heard`, the code that the others read out, is that of the roster. Gives the message to send.
    /// In a resharing, only those with an `old` share deal.
    pub fn deal(
        &mut self,
        heard: &Code,
        old: Option<&Share>,
        rng: &mut dyn RandomSource,
    ) -> Result<Option<Message>> {
        let roster =
            self.roster.as_ref().ok_or_else(|| error!(OutOfTurn, "there is no roster yet"))?;
        ensure!(
            *heard == roster.code(),
            CeremonyFailed,
            "this is not the code of your roster: it was mistyped, or the holders have different hellos"
        );
        let own = self.hello.message.sender();
        if self.own_dealing.is_none() && roster.deals(own) {
            let secrets = own.old_number.map(|_| self.old_secrets(old)).transpose()?;
            let body = dealing::deal(roster, own, secrets, rng)?;
            self.own_dealing = Some(self.sign(roster, Step::Dealing, &body));
        }
        self.is_compared = true;
        Ok(self.own_dealing.clone())
    }

    /// Checks every dealing, and the share in it for this holder.
    pub fn check(&mut self, messages: &[Message]) -> Result<Verdict> {
        let roster = self.compared_roster()?;
        let known = self.own_dealing.iter().chain(&self.dealings);
        let dealings = roster.collect(Step::Dealing, known.chain(messages))?;
        let transcript = Transcript::new(roster, self.old.as_ref(), &dealings)?;
        transcript.judge_complaints(messages.iter())?;
        // Nobody confirms what nobody could finish.
        transcript.public_params()?;

        let number = self.hello.message.sender().number;
        let opened = number.map(|number| transcript.open(number, &self.transport_key)).transpose();
        let verdict = match opened {
            Ok(_) => Verdict::Confirmed {
                confirmation: number
                    .map(|_| self.sign(roster, Step::Confirmation, &transcript.receipts())),
                code: transcript.code(),
            },
            Err((body, cause)) => {
                Verdict::Complaint { complaint: self.sign(roster, Step::Complaint, &body), cause }
            }
        };
        self.dealings = dealings;
        Ok(verdict)
    }

    /// Checks that every new holder has confirmed the same dealings. Others may then have finished, so nothing else
    /// that a holder has sent counts. Gives the authority's parameters, and this
    /// holder's share unless the holder leaves. Only now may an old share be erased. Erase the ceremony too.
    pub fn finish(&self, messages: &[Message]) -> Result<(PublicParams, Option<Share>)> {
        let roster = self.compared_roster()?;
        ensure!(!self.dealings.is_empty(), OutOfTurn, "the dealings have not been checked yet");
        let transcript = Transcript::new(roster, self.old.as_ref(), &self.dealings)?;

        let number = self.hello.message.sender().number;
        let opened = number.map(|number| transcript.open(number, &self.transport_key));
        let secrets = opened.transpose().map_err(|(_, cause)| cause)?;
        let own = number.map(|_| self.sign(roster, Step::Confirmation, &transcript.receipts()));
        transcript.check_confirmations(own.iter().chain(messages))?;

        let params = transcript.public_params()?;
        let share = number.zip(secrets.as_ref());
        let share =
            share.map(|(number, [first, second])| Share::new(&params, number, [first, second]));
        Ok((params.clone(), share.transpose()?))
    }

    fn compared_roster(&self) -> Result<&Roster> {
        let roster = self.roster.as_ref().filter(|_| self.is_compared);
        roster
            .ok_or_else(|| error!(OutOfTurn, "the roster has not been compared and dealt for yet"))
    }

    fn sign(&self, roster: &Roster, step: Step, body: &[u8]) -> Message {
        Message::new(step, self.hello.message.sender(), roster.hash, body, &self.signing_key)
    }

    /// Checks that `share` is the one with which this holder joined a resharing.
    pub fn check_old_share(&self, share: &Share) -> Result<()> {
        let is_joined = Some(share.number()) == self.hello.message.sender().old_number
            && self
                .old
                .as_ref()
                .is_some_and(|old| old.as_bytes() == share.public_params().as_bytes());
        ensure!(is_joined, InvalidKey, "this is not the old share with which you joined");
        Ok(())
    }

    fn old_secrets<'a>(&self, share: Option<&'a Share>) -> Result<[&'a [u8]; 2]> {
        let share = share.ok_or_else(|| {
            error!(InvalidKey, "dealing needs the old share with which you joined")
        })?;
        self.check_old_share(share).and_then(|()| share.secrets())
    }
}

opaque_debug!(Ceremony);
