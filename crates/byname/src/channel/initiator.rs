//! The side that speaks first.

use byname_schemes::exchange::SecretKey;

use super::{
    ChannelKey, ChannelOptions, Receiver, Sender,
    frame::{self, FRAME_PREFIX_LEN, Kind},
    handshake_buffer_len,
    key::answer_context,
    options::check_identity,
    refusal,
    secrets::{AfterHello, Secrets},
};
use crate::{
    Error, ErrorKind, KeyUse, RandomSource, Result, SealOptions,
    aead::TAG_LEN,
    delivery::wrapping::suite_for,
    embedded::{IdentityRef, start_of},
    registry::Purpose,
    sealed,
};

/// The side that has sent a hello and waits for the answer.
pub struct Initiator {
    state: AfterHello,
    ephemeral: SecretKey,
}

impl Initiator {
    /// Writes the hello for `to` at the start of `output`, and returns its length. `to` is the
    /// peer's whole identity, with its epoch. See [`handshake_buffer_len`] for the size of
    /// `output`.
    pub fn start<'k>(
        key: impl Into<ChannelKey<'k>>,
        to: IdentityRef<'_>,
        options: ChannelOptions,
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<(Self, usize)> {
        let key = key.into();
        let (params, own) = key.verified()?.describe()?;
        check_identity(own)?;
        options.check_peer(&params, to)?;
        key.check_status(to, false)?;
        let output = start_of(output, handshake_buffer_len(&params, own.as_str().len())?)?;
        let ephemeral = SecretKey::generate(suite_for(&params, KeyUse::Decrypt)?, rng)
            .map_err(Error::refusing(ErrorKind::InvalidKey, "the ephemeral key"))?;

        let (public, name) = (ephemeral.public(), own.as_str().as_bytes());
        let (hello, plaintext) = output.split_at_mut(output.len() - public.len() - name.len());
        plaintext[..public.len()].copy_from_slice(public);
        plaintext[public.len()..].copy_from_slice(name);
        let hello = Kind::Hello.begin(hello, hello.len() - FRAME_PREFIX_LEN)?;
        let sealing = SealOptions::new().cipher(options.cipher).purpose(Purpose::CHANNEL_HELLO);
        let body = &mut hello[FRAME_PREFIX_LEN..];
        let na = sealed::write(&params, to, plaintext, sealing, body, |context, encapsulation| {
            key.encapsulate(context, rng, encapsulation)
        })?;

        let state = AfterHello::new(options.cipher, na, [own, to], hello);
        Ok((Self { state, ephemeral }, hello.len()))
    }

    /// Checks that the answer comes from the identity that was called. Then writes the proof at the
    /// start of `output`, and returns its length. `key` must be the key that was given to
    /// [`start`](Self::start). Data may follow at once.
    pub fn finish<'k>(
        self,
        key: impl Into<ChannelKey<'k>>,
        answer: &[u8],
        output: &mut [u8],
    ) -> Result<(Sender, Receiver, usize)> {
        let not_authentic = || {
            error!(
                HandshakeFailed,
                "the answer is not from the name that was called: the answer was replayed, relayed or changed"
            )
        };
        let secrets = match frame::split(answer)? {
            (Kind::Answer, body) => self.check(key.into(), body)?.ok_or_else(not_authentic)?,
            (Kind::Refusal, body) => {
                return Err(refusal::read(body, &self.state).unwrap_or_else(not_authentic));
            }
            (other, _) => return Err(other.instead_of(Kind::Answer)),
        };
        let proof = Kind::Proof.begin(output, TAG_LEN)?;
        proof[FRAME_PREFIX_LEN..].copy_from_slice(secrets.proof_tag.bytes());
        let (sender, receiver) = secrets.of_initiator();
        Ok((sender, receiver, proof.len()))
    }

    /// The secrets, if the answer holds. Every way in which it can fail gives the same error.
    fn check(&self, key: ChannelKey<'_>, answer: &[u8]) -> Result<Option<Secrets>> {
        let (params, own) = key.describe()?;
        let (context, len) =
            (answer_context(&params, own)?, params.encryption()?.scheme.sizes().output);
        let derive = || {
            let (tagged, tag) = answer.split_last_chunk::<TAG_LEN>()?;
            let (encapsulation, reply) = tagged.split_at_checked(len)?;
            let ephemeral = self.ephemeral.finish(reply).ok()?;
            let nb = key.decapsulate(&context, encapsulation).ok()?;
            Some(self.state.answered(tagged, &nb, &ephemeral)).filter(|it| it.answer_tag.is(tag))
        };
        Ok(derive())
    }
}

opaque_debug!(Initiator);
