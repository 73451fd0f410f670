//! All dealings together: whether every holder has seen the same, and what authority they make.

use alloc::vec::Vec;

use byname_schemes::{
    SecretBytes,
    dkg::{self, Commitments},
    exchange::SecretKey,
    hash,
};

use super::{
    Code, Holder, Message, Step,
    dealing::{Dealing, Shares, cheat, refuse},
    message::Receipt,
    roster::{Roster, equivocation},
};
use crate::{
    Error, Period, PublicParams, Result,
    encoding::{
        object::Format,
        wire::{self, NO_EXTENSIONS},
    },
    registry::{ENCRYPTION, SIGNATURE},
    split::dealing::{SCHEMES, with_shares},
};

/// The body of a complaint, and its cause.
type Complaint = (Vec<u8>, Error);

pub(super) struct Transcript<'a> {
    roster: &'a Roster,
    old: Option<&'a PublicParams>,
    dealings: Vec<Dealing<'a>>,
}

impl<'a> Transcript<'a> {
    /// `dealings` come from [`Roster::collect`].
    pub(super) fn new(
        roster: &'a Roster,
        old: Option<&'a PublicParams>,
        dealings: &'a [Message],
    ) -> Result<Self> {
        let dealings = dealings.iter().map(|it| Dealing::check(roster, old, it));
        Ok(Self { roster, old, dealings: dealings.collect::<Result<_>>()? })
    }

    /// The body of a confirmation.
    pub(super) fn receipts(&self) -> Vec<u8> {
        self.dealings.iter().flat_map(|it| it.message.receipt()).collect()
    }

    pub(super) fn code(&self) -> Code {
        Code::of(&hash("byname/v1/ceremony/transcript", &[&self.roster.hash, &self.receipts()]))
    }

    /// The two secrets of the share `number`.
    pub(super) fn open(
        &self,
        number: u8,
        own: &SecretKey,
    ) -> core::result::Result<[SecretBytes; 2], Complaint> {
        // Growing would leave copies of a secret behind.
        let mut received = Vec::<(Option<u8>, Shares)>::with_capacity(self.dealings.len());
        for dealing in &self.dealings {
            let (dealer, key) =
                (dealing.message.sender(), dealing.key_for(self.roster, number, own));
            let shares = key.as_ref().ok().and_then(|key| dealing.open(number, key));
            let Some(shares) = shares.filter(|it| dealing.commits_to(number, it)) else {
                // The dealer knows this key already, and it opens nothing else.
                let key = key.unwrap_or_default();
                let body = [&dealer.to_bytes()[..], &dealing.message.receipt(), &*key].concat();
                return Err((body, cheat(dealer, "it sent you a wrong share")));
            };
            received.push((dealer.old_number, shares));
        }
        Ok([0, 1].map(|kind| {
            let parts: Vec<_> = received.iter().map(|(old, it)| (*old, &it[kind][..])).collect();
            dkg::combine_shares(&parts).expect("each part has been checked")
        }))
    }

    /// A complaint is a failure. The error names whoever is at fault, as far as the evidence shows.
    pub(super) fn judge_complaints<'m>(
        &self,
        mut messages: impl Iterator<Item = &'m Message>,
    ) -> Result<()> {
        let Some(complaint) = messages.find(|it| it.step() == Step::Complaint) else {
            return Ok(());
        };
        self.roster.authenticate(complaint)?;
        let (accuser, mut reader) = (complaint.sender(), complaint.reader());
        let mut read = || {
            let dealer = Holder::from_bytes(*reader.array().ok()?);
            let dealing = self.dealings.iter().find(|it| it.message.sender() == dealer)?;
            Some((dealing, reader.array().ok()?, *reader.array().ok()?, accuser.number?))
        };
        let (dealing, receipt, key, number) =
            read().ok_or_else(|| cheat(accuser, "its complaint is malformed"))?;
        self.check_receipt(dealing, receipt, accuser)?;
        let dealer = dealing.message.sender();
        Err(match dealing.open(number, &key.into()).map(|it| dealing.commits_to(number, &it)) {
            Some(false) => cheat(dealer, format_args!("it sent {accuser} a wrong share")),
            Some(true) => {
                cheat(accuser, format_args!("it complains of {dealer}, whose share is right"))
            }
            None => error!(
                CeremonyFailed,
                "{accuser} says that the share from {dealer} does not open: one of the two has cheated"
            ),
        })
    }

    /// If a right confirmation is missing, the error names any cheat that the other messages show.
    pub(super) fn check_confirmations<'m>(
        &self,
        messages: impl Iterator<Item = &'m Message> + Clone,
    ) -> Result<()> {
        let receipts = self.receipts();
        let right = messages
            .clone()
            .filter(|it| it.body == receipts && self.roster.authenticate(it).is_ok());
        let Err(missing) = self.roster.collect(Step::Confirmation, right) else { return Ok(()) };
        self.judge_complaints(messages.clone())?;
        for confirmation in messages.filter(|it| it.step() == Step::Confirmation) {
            self.roster.authenticate(confirmation)?;
            let (holder, (receipts, excess)) =
                (confirmation.sender(), confirmation.body.as_chunks());
            if receipts.len() != self.dealings.len() || !excess.is_empty() {
                return Err(cheat(holder, "its confirmation is malformed"));
            }
            let mut pairs = self.dealings.iter().zip(receipts);
            pairs
                .try_for_each(|(dealing, receipt)| self.check_receipt(dealing, receipt, holder))?;
        }
        Err(missing)
    }

    /// Checks that `holder` got this same dealing.
    fn check_receipt(
        &self,
        dealing: &Dealing<'_>,
        receipt: &Receipt,
        holder: Holder,
    ) -> Result<()> {
        let message = dealing.message;
        if *receipt == message.receipt() {
            return Ok(());
        }
        if message.has_twin(receipt, &self.roster.authenticate(message)?.verifying_key) {
            return Err(equivocation(message));
        }
        Err(cheat(
            holder,
            format_args!("it claims a dealing that {} did not sign", message.sender()),
        ))
    }

    /// The authority, with the list of its new shares.
    pub(super) fn public_params(&self) -> Result<PublicParams> {
        let (terms, mut keys) = (self.roster.terms(), Vec::new());
        let sums = [0, 1].map(|kind| {
            let parts = self
                .dealings
                .iter()
                .map(|it| (it.message.sender().old_number, &it.commitments[kind]));
            Commitments::combine(&parts.collect::<Vec<_>>())
        });
        for number in 0..=terms.quorum.shares {
            let [first, second] = sums.each_ref().map(|sum| sum.public_key(number).map_err(refuse));
            keys.push([first?, second?]);
        }
        let choices = [
            ENCRYPTION.by_name(SCHEMES[0])?.code,
            SIGNATURE.by_name(SCHEMES[1])?.code,
            terms.period.map_or(0, Period::code),
        ];
        let whole = wire::encode(
            Format::PUBLIC_PARAMS,
            &choices,
            &[&keys[0][0], &keys[0][1]],
            NO_EXTENSIONS,
        );
        let params = PublicParams::from_bytes(&whole)?;
        // The old shares' public values lie outside the fingerprint, so they vouch for nothing here.
        let is_kept = self.old.is_none_or(|old| old.fingerprint() == params.fingerprint());
        ensure!(is_kept, CeremonyFailed, "the old shares do not make up their authority");
        with_shares(&params, terms.quorum.threshold, keys[1..].iter().map(<[_; 2]>::each_ref))
    }
}
