//! The envelope of every message: its step, its sender, its ceremony, and the sender's signature.

use alloc::{string::String, vec::Vec};
use core::fmt;

use byname_schemes::{Digest, declassify, hash};
use ed25519_dalek::{SIGNATURE_LENGTH, Signer, SigningKey, VerifyingKey};

use crate::{
    Result,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader},
    },
};

/// The kinds of message, in the order in which they are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// The terms, and the holder's one-time keys.
    Hello = 1,
    /// Commitments, and an encrypted share for each holder.
    Dealing = 2,
    /// The holder's word that all dealings are right, and which ones it got.
    Confirmation = 3,
    /// Evidence of a wrong share, in place of a confirmation.
    Complaint = 4,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hello => "hello",
            Self::Dealing => "dealing",
            Self::Confirmation => "confirmation",
            Self::Complaint => "complaint",
        })
    }
}

/// Someone who takes part in a ceremony.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    /// The number of the share that the holder gets. A holder who leaves has none.
    pub number: Option<u8>,
    /// In a resharing, the number of the share that the holder has now.
    pub old_number: Option<u8>,
}

impl Holder {
    pub(super) fn to_bytes(self) -> [u8; 2] {
        [self.number, self.old_number].map(|it| it.unwrap_or(0))
    }

    pub(super) fn from_bytes(bytes: [u8; 2]) -> Self {
        let [number, old_number] = bytes.map(|it| (it != 0).then_some(it));
        Self { number, old_number }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number, self.old_number) {
            (Some(number), None) => write!(f, "holder {number}"),
            (Some(number), Some(old)) => write!(f, "holder {number} (old share {old})"),
            (None, old) => write!(f, "the leaving holder of old share {}", old.unwrap_or(0)),
        }
    }
}

/// What a holder sends to all the others. It holds no secret in the clear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    step: Step,
    sender: Holder,
    /// The roster's hash, or zeros in a hello.
    pub(super) roster: [u8; 32],
    pub(super) body: Vec<u8>,
    signature: [u8; SIGNATURE_LENGTH],
}

/// The hash of a message's body, and its signature. That shows a third holder what the sender has signed.
pub(super) type Receipt = [u8; 32 + SIGNATURE_LENGTH];

impl Message {
    pub(super) fn new(
        step: Step,
        sender: Holder,
        roster: [u8; 32],
        body: &[u8],
        key: &SigningKey,
    ) -> Self {
        declassify::bytes(body);
        let mut message = Self { step, sender, roster, body: body.into(), signature: [0; _] };
        let signature = key.sign(&*message.statement(&*message.body_hash()));
        message.signature = declassify::value(signature.to_bytes());
        message
    }

    /// Reads a message, however it was saved or pasted. Nothing is verified yet.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(&Armor::CEREMONY_MESSAGE.read(file.as_ref())?)
    }

    /// The text to send.
    pub fn serialize(&self) -> String {
        Armor::CEREMONY_MESSAGE.encode(&self.to_bytes())
    }

    /// The kind of message.
    pub fn step(&self) -> Step {
        self.step
    }

    /// Whom the message claims to be from.
    pub fn sender(&self) -> Holder {
        self.sender
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::CEREMONY_MESSAGE, bytes)?;
        let ([step], sender) = (*reader.array()?, Holder::from_bytes(*reader.array()?));
        let (roster, signature, body) =
            (*reader.array()?, *reader.array()?, reader.field()?.into());
        // Nothing would sign an extension.
        let is_plain = reader.finish()? == NO_EXTENSIONS;
        let steps = [Step::Hello, Step::Dealing, Step::Confirmation, Step::Complaint];
        let step = steps.into_iter().find(|&it| it as u8 == step && is_plain);
        let step = step.ok_or_else(|| error!(Unsupported, "this message needs a newer Byname"))?;
        Ok(Self { step, sender, roster, body, signature })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let fixed = [&self.head()[..], &self.roster, &self.signature].concat();
        wire::encode(Format::CEREMONY_MESSAGE, &fixed, &[&self.body], NO_EXTENSIONS).to_vec()
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader::within(Format::CEREMONY_MESSAGE, &self.body)
    }

    pub(super) fn receipt(&self) -> Receipt {
        let mut receipt = [0; _];
        receipt[..32].copy_from_slice(&*self.body_hash());
        receipt[32..].copy_from_slice(&self.signature);
        receipt
    }

    pub(super) fn is_signed_by(&self, key: &VerifyingKey) -> bool {
        self.has_twin(&self.receipt(), key)
    }

    /// Whether `key` signed a message like this one, but with the body that `receipt` stands for.
    pub(super) fn has_twin(&self, receipt: &Receipt, key: &VerifyingKey) -> bool {
        let (body_hash, signature) = receipt.split_at(32);
        ed25519_dalek::Signature::from_slice(signature)
            .is_ok_and(|it| key.verify_strict(&*self.statement(body_hash), &it).is_ok())
    }

    fn head(&self) -> [u8; 3] {
        let [number, old_number] = self.sender.to_bytes();
        [self.step as u8, number, old_number]
    }

    fn body_hash(&self) -> Digest {
        hash("byname/v1/ceremony/body", &[&self.body])
    }

    fn statement(&self, body_hash: &[u8]) -> Digest {
        hash("byname/v1/ceremony/message", &[&self.head(), &self.roster, body_hash])
    }
}
