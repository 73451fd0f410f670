//! A channel's frames. An input is a conversation's number, a byte that says what follows, and then all
//! that the responder hears, all that the initiator hears, or the plaintext of a hello.

use std::{io, iter, sync::LazyLock};

use byname::{
    Cipher, IdentityKey, KeyUse,
    channel::{
        self, ChannelOptions, FRAME_PREFIX_LEN, Initiator, Received, Receiver, Responder, Sender,
    },
    transport::TransportPublicKey,
};
use byname_schemes::{Binding, Context, DynKem, Public, lattice};
use byname_test_support::Seeded;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, aead::AeadInOut};

use crate::{
    Outcome, Target,
    reference::wire::Object,
    stored::{Set, now},
};

/// Each side takes exactly those frames that the other sent, up to the first that was changed.
pub const TARGET: Target = Target { name: "channel", check, seeds };

const TO_RESPONDER: u8 = 0;
const TO_INITIATOR: u8 = 1;
const HELLO_PLAINTEXT: u8 = 2;

/// A frame's prefix, a sealed message's header, and its encapsulation's length.
const HELLO_PREFIX_LEN: usize = FRAME_PREFIX_LEN + 12 + 2;
const TAG_LEN: usize = 16;
const BUFFER_LEN: usize = 64 * 1024;

/// Every input takes a new handshake, so these are the quickest schemes: one for each ephemeral exchange.
static CONVERSATIONS: LazyLock<[Conversation; 3]> = LazyLock::new(|| {
    [
        Conversation::record(Set::get(2), &lattice::LEGACY_512, Cipher::ChaCha20Poly1305),
        Conversation::record(Set::get(2), &lattice::LEGACY_512, Cipher::ChamHmacSha256),
        Conversation::record(Set::get(4), &lattice::LATTICE_1024, Cipher::ChaCha20Poly1305),
    ]
});

/// Kim calls a gateway. With the same randomness, each side says the same again.
struct Conversation {
    kim: &'static IdentityKey,
    gateway: IdentityKey,
    options: ChannelOptions,
    to_responder: Vec<Vec<u8>>,
    to_initiator: Vec<Vec<u8>>,
    refusal: Vec<u8>,
    hello_cipher: Option<ChaCha20Poly1305>,
}

fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (number, it) in (0..).zip(&*CONVERSATIONS) {
        seeds.push([vec![number, TO_RESPONDER], it.to_responder.concat()].concat());
        seeds.push([vec![number, TO_INITIATOR], it.to_initiator.concat()].concat());
        seeds.push([vec![number, TO_INITIATOR], it.refusal.clone()].concat());
        seeds.extend(
            it.hello_plaintext().map(|bytes| [vec![number, HELLO_PLAINTEXT], bytes].concat()),
        );
    }
    seeds
}

fn check(input: &[u8]) -> Outcome {
    let (&[number, part], bytes) = input.split_first_chunk()?;
    let conversation = CONVERSATIONS.get(usize::from(number))?;
    match part {
        TO_RESPONDER => conversation.check_responder(bytes),
        TO_INITIATOR => conversation.check_initiator(bytes),
        HELLO_PLAINTEXT => conversation.check_hello(bytes),
        _ => None,
    }
}

impl Conversation {
    fn record(set: &'static Set, scheme: &dyn DynKem, cipher: Cipher) -> Self {
        let name = r#"{"epoch":"2026","id":"gateway"}"#.parse().unwrap();
        let mut it = Self {
            kim: &set.key,
            gateway: set.authority().extract(&name, KeyUse::Decrypt).unwrap(),
            options: ChannelOptions::at(now()).cipher(cipher),
            to_responder: Vec::new(),
            to_initiator: Vec::new(),
            refusal: Vec::new(),
            hello_cipher: None,
        };
        let (initiator, hello) = it.call();
        let (responder, answer) = it.answer(&hello, |_| true).unwrap();
        let mut proof = vec![0; 64];
        let (kim_sends, kim_hears, len) = initiator.finish(it.kim, &answer, &mut proof).unwrap();
        proof.truncate(len);
        let (gateway_sends, gateway_hears) = responder.finish(&proof).unwrap();
        let [from_kim, from_gateway] = talk([kim_sends, gateway_sends], [kim_hears, gateway_hears]);

        it.refusal = it.answer(&hello, |_| false).unwrap_err();
        it.hello_cipher =
            (cipher == Cipher::ChaCha20Poly1305).then(|| it.cipher_of(&hello, scheme));
        it.to_responder = [vec![hello, proof], from_kim].concat();
        it.to_initiator = [vec![answer], from_gateway].concat();
        it
    }

    fn call(&self) -> (Initiator, Vec<u8>) {
        let (to, mut hello) = (self.gateway.identity().to_ref(), vec![0; BUFFER_LEN]);
        let rng = &mut Seeded::new(0);
        let (initiator, len) =
            Initiator::start(self.kim, to, self.options, rng, &mut hello).unwrap();
        (initiator, hello[..len].into())
    }

    /// Gives the answer, or the refusal.
    fn answer(
        &self,
        hello: &[u8],
        allows: impl FnOnce(&str) -> bool,
    ) -> Result<(Responder, Vec<u8>), Vec<u8>> {
        let (rng, mut reply) = (&mut Seeded::new(0), vec![0; BUFFER_LEN]);
        let keys = [&self.gateway];
        match Responder::start(keys, hello, |it| allows(it.as_str()), self.options, rng, &mut reply)
        {
            Ok((responder, len)) => Ok((responder, reply[..len].into())),
            Err(refusal) => Err(reply[..refusal.reply_len].into()),
        }
    }

    fn check_responder(&self, stream: &[u8]) -> Outcome {
        // This answers with fresh randomness, so even the true proof is a replay.
        assert!(
            channel::accept(&self.gateway, |_| true, self.options, stream, io::sink()).is_err()
        );

        let mut frames = frames(stream, &self.to_responder);
        let (hello, is_true) = frames.next()?;
        let (responder, _) = taken(self.answer(hello, |_| true), is_true)?;
        let (proof, is_true) = frames.next()?;
        let (_, receiver) = taken(responder.finish(proof), is_true)?;
        check_records(receiver, frames, stream.starts_with(&self.to_responder.concat()))
    }

    fn check_initiator(&self, stream: &[u8]) -> Outcome {
        let mut frames = frames(stream, &self.to_initiator);
        let (answer, is_true) = frames.next()?;
        let finished = self.call().0.finish(self.kim, answer, &mut [0; 64]);
        let is_refused =
            finished.as_ref().is_err_and(|it| it.kind() == byname::ErrorKind::WrongPeer);
        assert_eq!(is_refused, answer == self.refusal);
        if is_refused {
            return Some(());
        }
        let (_, receiver, _) = taken(finished, is_true)?;
        check_records(receiver, frames, stream.starts_with(&self.to_initiator.concat()))
    }

    /// Anyone can seal a hello, so what is in one must be parsed with care too.
    fn check_hello(&self, plaintext: &[u8]) -> Outcome {
        let mut hello = self.to_responder[0][..self.ciphertext_start()].to_vec();
        let mut ciphertext = plaintext.to_vec();
        let cipher = self.hello_cipher.as_ref()?;
        let tag =
            cipher.encrypt_inout_detached(&[0; 12].into(), &[], ciphertext.as_mut_slice().into());
        hello.extend(ciphertext.into_iter().chain(tag.unwrap()));
        let body_len = u32::try_from(hello.len() - FRAME_PREFIX_LEN).unwrap();
        hello[1..FRAME_PREFIX_LEN].copy_from_slice(&body_len.to_be_bytes()[1..]);

        let mut name = String::new();
        let (_, answer) = self.answer(&hello, |claimed| (name = claimed.into(), true).1).ok()?;
        let public = plaintext.strip_suffix(name.as_bytes()).unwrap();
        let is_post_quantum = self.kim.public_params().encryption_scheme().post_quantum;
        assert_eq!(
            TransportPublicKey::from_bytes(public).unwrap().is_post_quantum(),
            is_post_quantum
        );
        assert_eq!(answer == self.to_initiator[0], hello == self.to_responder[0]);
        Some(())
    }

    fn ciphertext_start(&self) -> usize {
        HELLO_PREFIX_LEN + self.kim.public_params().encryption_scheme().output_len
    }

    fn cipher_of(&self, hello: &[u8], scheme: &dyn DynKem) -> ChaCha20Poly1305 {
        let (params, key) = (self.gateway.public_params(), self.gateway.to_bytes());
        let [public, identity, secret, _] = Object::of(&key, 0xb3, 0).fields;
        let [master, _] = Object::of(public, 0xb1, 3).fields;
        let authority = params.fingerprint().as_bytes();
        let binding = Binding { scheme: params.encryption_scheme().name, authority, identity };
        let context = Context { binding, purpose: b"channel-hello" };
        let encapsulation = &hello[HELLO_PREFIX_LEN..self.ciphertext_start()];
        let shared =
            scheme.decapsulate(Public::of(master), secret, &context, encapsulation).unwrap();
        let key = binding.hash("byname/v1/sealed", &[&*shared, &hello[FRAME_PREFIX_LEN..][..12]]);
        ChaCha20Poly1305::new(&(*key).into())
    }

    fn hello_plaintext(&self) -> Option<Vec<u8>> {
        let sealed = &self.to_responder[0][self.ciphertext_start()..];
        let (ciphertext, &tag) = sealed.split_last_chunk::<TAG_LEN>().unwrap();
        let (cipher, mut plaintext) = (self.hello_cipher.as_ref()?, ciphertext.to_vec());
        let buffer = plaintext.as_mut_slice().into();
        cipher.decrypt_inout_detached(&[0; 12].into(), &[], buffer, &tag.into()).unwrap();
        Some(plaintext)
    }
}

/// The records of each side: data, no data, a close and a receipt.
fn talk(mut senders: [Sender; 2], mut receivers: [Receiver; 2]) -> [Vec<Vec<u8>>; 2] {
    let (mut records, mut frame) = ([Vec::new(), Vec::new()], [0; 64]);
    for step in 0..4 {
        for (side, sender) in senders.iter_mut().enumerate() {
            let len = match step {
                0 => sender.send(b"21.5", &mut frame),
                1 => sender.send(b"", &mut frame),
                2 => sender.close(&mut frame),
                _ => sender.confirm(&receivers[side], &mut frame),
            };
            let record = &frame[..len.unwrap()];
            receivers[1 - side].receive(record, &mut [0; 4]).unwrap();
            records[side].push(record.into());
        }
    }
    records
}

/// Each frame, or what is left of the stream, and whether it is true like all before it.
fn frames<'a>(mut stream: &'a [u8], sent: &'a [Vec<u8>]) -> impl Iterator<Item = (&'a [u8], bool)> {
    let (mut sent, mut is_true) = (sent.iter(), true);
    iter::from_fn(move || {
        let len = stream.first_chunk().and_then(|&prefix| channel::frame_len(prefix).ok());
        let frame = stream.split_off(..len.unwrap_or(usize::MAX).min(stream.len()))?;
        is_true &= sent.next().is_some_and(|it| it == frame);
        (!frame.is_empty()).then_some((frame, is_true))
    })
}

fn taken<T, E>(verdict: Result<T, E>, is_true: bool) -> Option<T> {
    assert_eq!(verdict.is_ok(), is_true, "a true frame was refused, or a changed one was taken");
    verdict.ok()
}

fn check_records<'a>(
    mut receiver: Receiver,
    frames: impl Iterator<Item = (&'a [u8], bool)>,
    has_all: bool,
) -> Outcome {
    let mut are_true = true;
    for (frame, is_true) in frames {
        let mut data = vec![0; frame.len()];
        let len = match taken(receiver.receive(frame, &mut data), is_true) {
            Some(Received::Data(len)) => len,
            _ => 0,
        };
        assert!(b"21.5".starts_with(&data[..len]) && data[len..].iter().all(|&byte| byte == 0));
        are_true = is_true;
    }
    taken(receiver.check_ended(), has_all && are_true)
}
