//! The encapsulation, with its polynomial arithmetic done by the core in `rtl/`.
//!
//! `docs/fpga.md` has the frames. Each operation loads the keys that it needs, so the core may have served
//! someone else, or have been reset, since the last.

use alloc::vec;

use byname_math::{Keystream, WipedBox, ring::Packing};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{
    Dlp, MESSAGE_BITS, Message, Values, choose_secret, coins, shared_secret, with_identity,
};
use crate::{Context, Error, RandomSource, Result, SharedSecret, random_bytes};

/// Sends a frame and its random words, and gives the reply's length or the cause of a failure. It is
/// `byname::fpga::Port::exchange`.
pub type Exchange<'a> =
    dyn FnMut(&[u32], &[u32], &mut [u32]) -> core::result::Result<usize, &'static str> + 'a;

#[derive(Clone, Copy)]
enum Command {
    LoadMaster = 1,
    LoadRecipient = 2,
    LoadKey = 3,
    Encrypt = 4,
    Decrypt = 5,
    Wipe = 6,
}

const MESSAGE_WORDS: usize = MESSAGE_BITS / 32;

/// A scheme on a core.
pub struct Offloaded<'a> {
    /// The one that the core was built for.
    pub scheme: &'a Dlp,
    /// Its code, which the core repeats in each reply.
    pub code: u8,
    /// The way there.
    pub exchange: &'a mut Exchange<'a>,
}

impl Offloaded<'_> {
    /// As [`Kem::encapsulate`](crate::Kem::encapsulate). The core is wiped afterwards.
    pub fn encapsulate(
        &mut self,
        master: &[u8],
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        let message = random_bytes(rng)?;
        let outcome = self.encrypt_to(master, context, &message, ciphertext);
        outcome.and(self.wipe()).map(|()| shared_secret(context, &message))
    }

    /// As [`Kem::decapsulate`](crate::Kem::decapsulate). The core is wiped afterwards.
    pub fn decapsulate(
        &mut self,
        master: &[u8],
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        let (_, rejection_key) = self.scheme.split_key(key)?;
        let mut expected = Zeroizing::new(vec![0; ciphertext.len()]);
        let outcome = self.decrypt(key, ciphertext).and_then(|message| {
            self.encrypt_to(master, context, &message, &mut expected)?;
            let is_honest = expected.ct_eq(ciphertext);
            Ok(choose_secret(context, &message, [rejection_key, ciphertext], is_honest))
        });
        let wiped = self.wipe();
        outcome.and_then(|secret| wiped.map(|()| secret))
    }

    /// As [`Dlp::decrypt`], with an identity's whole key. The core is not wiped.
    pub fn decrypt(&mut self, key: &[u8], ciphertext: &[u8]) -> Result<Zeroizing<Message>> {
        let (scheme, n) = (self.scheme, self.scheme.ring.n());
        scheme.check_len(ciphertext)?;
        let (u, v) = ciphertext.split_at(scheme.polynomial_len());
        let mut words = vec![0; n + scheme.v_count()];
        scheme.unpack_whole(u, &mut words[..n])?;
        let is_reduced = scheme.v.unpack_below(v, scheme.ring.q(), &mut words[n..]);
        is_reduced.then_some(()).ok_or(Error::Coefficient)?;

        self.load(Command::LoadKey, Values::Packed(scheme.split_key(key)?.0))?;
        let reply = self.ask(Command::Decrypt, &words, &[], MESSAGE_WORDS)?;
        let mut message = Zeroizing::new(Message::default());
        for (bytes, word) in message.as_chunks_mut().0.iter_mut().zip(&**reply) {
            *bytes = word.to_le_bytes();
        }
        Ok(message)
    }

    fn encrypt_to(
        &mut self,
        master: &[u8],
        context: &Context<'_>,
        message: &Message,
        ciphertext: &mut [u8],
    ) -> Result<()> {
        let coins = coins(context, message);
        with_identity(&context.binding, |t| self.encrypt(master, t, message, &coins, ciphertext))
    }

    /// As [`Dlp::encrypt`]. The core is not wiped.
    pub fn encrypt(
        &mut self,
        master: &[u8],
        t: Values<'_>,
        message: &Message,
        coins: &[u8; 32],
        ciphertext: &mut [u8],
    ) -> Result<()> {
        let (scheme, n) = (self.scheme, self.scheme.ring.n());
        scheme.check_len(ciphertext)?;
        self.load(Command::LoadMaster, Values::packed(scheme, master)?)?;
        self.load(Command::LoadRecipient, t)?;

        let (count, mut stream) = (n + scheme.v_count(), Keystream::new(coins));
        let random = WipedBox::from_fn((n + count) * scheme.noise.bits / 32, |_| {
            let mut bytes = Zeroizing::new([0; 4]);
            stream.fill(&mut *bytes);
            u32::from_le_bytes(*bytes)
        });
        let words = WipedBox::mapped(message.as_chunks().0, i32::from_le_bytes);
        let reply = self.ask(Command::Encrypt, &words, &random, count)?;
        let (u, v) = ciphertext.split_at_mut(scheme.polynomial_len());
        pack(&scheme.whole, &reply[..n], u).and(pack(&scheme.v, &reply[n..], v))
    }

    fn load(&mut self, command: Command, values: Values<'_>) -> Result<()> {
        let values = values.load(self.scheme)?;
        self.ask(command, &values, &[], 0).map(drop)
    }

    /// After half a frame, the first try only ends that.
    fn wipe(&mut self) -> Result<()> {
        let mut ask = || self.ask(Command::Wipe, &[], &[], 0).map(drop);
        ask().or_else(|_| ask())
    }

    /// Gives the `len` words that follow a good status.
    fn ask(
        &mut self,
        command: Command,
        words: &[i32],
        random: &[u32],
        len: usize,
    ) -> Result<WipedBox<i32>> {
        let (mut frame, mut reply) = (WipedBox::zeros(1 + words.len()), WipedBox::zeros(1 + len));
        frame[0] = command as u32;
        frame[1..].iter_mut().zip(words).for_each(|(sent, word)| *sent = word.cast_unsigned());
        let received = (self.exchange)(&frame, random, &mut reply).map_err(Error::Core)?;

        let cause = match reply[0].to_le_bytes() {
            [_, code, ..] if received > 0 && code != self.code => {
                "the core was built for another scheme"
            }
            [1..=u8::MAX, ..] => "the core refused a frame, which was damaged in transit",
            _ if received != reply.len() => "the core's reply has the wrong length",
            _ => return Ok(WipedBox::mapped(&reply[1..], u32::cast_signed)),
        };
        Err(Error::Core(cause))
    }
}

fn pack(packing: &Packing, numbers: &[i32], bytes: &mut [u8]) -> Result<()> {
    if numbers.iter().fold(0, |bits, number| bits | number) >> packing.bits() != 0 {
        return Err(Error::Core("the core's reply has a number that is too large"));
    }
    packing.pack(numbers, bytes);
    Ok(())
}
