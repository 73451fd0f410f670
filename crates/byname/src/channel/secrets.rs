//! What both sides derive. Na and Nb, the nonces of Needham and Schroeder, are the encapsulated secrets.

use byname_schemes::{Digest, SharedSecret, declassify, hash};
use hkdf::Hkdf;
use sha2::Sha256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Receiver, Sender};
use crate::{Cipher, aead::TAG_LEN, embedded::IdentityRef};

/// Where a handshake stands after its hello.
pub(super) struct AfterHello {
    pub(super) cipher: Cipher,
    na: SharedSecret,
    transcript: Digest,
}

impl AfterHello {
    /// The responder's name is Lowe's correction: an answer holds only for one who called that name.
    pub(super) fn new(
        cipher: Cipher,
        na: SharedSecret,
        [initiator, responder]: [IdentityRef<'_>; 2],
        hello: &[u8],
    ) -> Self {
        let [a, b] = [initiator, responder].map(|name| name.as_str().as_bytes());
        Self { cipher, na, transcript: hash("byname/v1/channel/hello", &[a, b, hello]) }
    }

    /// Only the responder can make this, as nobody else has learnt Na.
    pub(super) fn refusal_tag(&self, reason: u8) -> Tag {
        Tag(hash("byname/v1/channel/refusal", &[&*self.na, &*self.transcript, &[reason]]))
    }

    /// `answer` is without its tag.
    pub(super) fn answered(
        &self,
        answer: &[u8],
        nb: &SharedSecret,
        ephemeral: &SharedSecret,
    ) -> Secrets {
        let salt = hash("byname/v1/channel/answer", &[&*self.transcript, answer]);
        let material = Zeroizing::new([*self.na, **nb, **ephemeral]);
        let hkdf = Hkdf::<Sha256>::new(Some(&*salt), material.as_flattened());
        let derive = |label: &str| {
            let mut key = Digest::default();
            hkdf.expand(label.as_bytes(), &mut *key).expect("32 bytes are within HKDF's limit");
            key
        };
        Secrets {
            cipher: self.cipher,
            answer_tag: Tag(derive("answer")),
            proof_tag: Tag(derive("proof")),
            from_initiator: derive("initiator"),
            from_responder: derive("responder"),
        }
    }
}

pub(super) struct Secrets {
    cipher: Cipher,
    pub(super) answer_tag: Tag,
    pub(super) proof_tag: Tag,
    from_initiator: Digest,
    from_responder: Digest,
}

impl Secrets {
    pub(super) fn of_initiator(&self) -> (Sender, Receiver) {
        self.directions(&self.from_initiator, &self.from_responder)
    }

    pub(super) fn of_responder(&self) -> (Sender, Receiver) {
        self.directions(&self.from_responder, &self.from_initiator)
    }

    fn directions(&self, out: &Digest, back: &Digest) -> (Sender, Receiver) {
        (Sender::new(self.cipher.keyed(out)), Receiver::new(self.cipher.keyed(back)))
    }
}

/// Shows knowledge of the secrets that it came from.
pub(super) struct Tag(Digest);

impl Tag {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0[..TAG_LEN]
    }

    pub(super) fn is(&self, received: &[u8]) -> bool {
        declassify::verdict(self.bytes().ct_eq(received))
    }
}

#[cfg(test)]
mod tests {
    use super::{AfterHello, Cipher, IdentityRef, SharedSecret};

    #[test]
    fn the_answers_tag_depends_on_each_name_when_all_else_is_the_same() {
        let [kim, bank, mallory] = [r#"{"id":"kim"}"#, r#"{"id":"bank"}"#, r#"{"id":"mallory"}"#]
            .map(|name| IdentityRef::from_canonical(name.as_bytes()).unwrap());
        let secret = SharedSecret::default;
        let tag = |names| {
            let state = AfterHello::new(Cipher::default(), secret(), names, b"hello");
            state.answered(b"answer", &secret(), &secret()).answer_tag
        };
        for names in [[kim, mallory], [mallory, bank], [bank, kim]] {
            assert!(!tag([kim, bank]).is(tag(names).bytes()));
        }
    }
}
