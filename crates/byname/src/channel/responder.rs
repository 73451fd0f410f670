//! The side that is called.

use byname_schemes::{SharedSecret, declassify, exchange::PublicKey};

use super::{
    ChannelKey, ChannelOptions, Receiver, Refusal, Sender,
    frame::{FRAME_PREFIX_LEN, Kind},
    key::answer_context,
    options::check_identity,
    secrets::{AfterHello, Secrets},
};
use crate::{
    Error, ErrorKind, KeyUse, RandomSource, Result, SealOptions,
    aead::TAG_LEN,
    delivery::wrapping::suite_for,
    embedded::{IdentityRef, start_of},
    registry::Purpose,
    sealed::Received,
};

/// The side that has answered a hello and waits for the proof.
pub struct Responder(Secrets);

impl Responder {
    /// Opens a hello with the matching key from `keys`, writes the answer at the start of `output`,
    /// and returns its length. See [`handshake_buffer_len`](super::handshake_buffer_len) for the
    /// size of `output`. All keys must be from one authority: otherwise each of the authorities
    /// could pose as any allowed peer.
    ///
    /// `allows` is called with the identity that the hello claims, if that identity is valid at
    /// this time. **Anyone can claim any name:** it is proved only by [`finish`](Self::finish).
    pub fn start<'k, K: Into<ChannelKey<'k>>>(
        keys: impl IntoIterator<Item = K>,
        hello: &[u8],
        allows: impl FnOnce(IdentityRef<'_>) -> bool,
        options: ChannelOptions,
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> core::result::Result<(Self, usize), Refusal> {
        let sealed = Received::parse(Kind::Hello.body_of(hello)?).map_err(about_hello)?;
        let output = start_of(output, hello.len() + sealed.plaintext_len())?;
        let (output, plaintext) = output.split_at_mut(hello.len());
        let (key, na) = open(keys.into_iter().map(Into::into), &sealed, plaintext)?;
        // The name is hidden on the wire, but its length is not, and nor is the time that reading it takes.
        declassify::bytes(plaintext);
        let (params, own) = key.verified()?.describe()?;
        check_identity(own)?;

        let suite = suite_for(&params, KeyUse::Decrypt)?;
        let (public, name) = plaintext.split_at(suite.public_len().min(plaintext.len()));
        let peer = IdentityRef::from_canonical(name).map_err(about_hello)?;
        let state = AfterHello::new(sealed.cipher(), na, [peer, own], hello);
        let admission = options.check_peer(&params, peer).and_then(|()| {
            let is_allowed = options.considers(peer) && allows(peer);
            let why = peer.after().map_or(
                "",
                |_| ": to allow a time-locked key, list its identity with the \"after\"",
            );
            ensure!(is_allowed, WrongPeer, "the peer claims to be {peer}, who is not allowed{why}");
            key.check_status(peer, true)
        });
        admission.map_err(|error| Refusal::told(error, &state, output))?;
        options.check_validity(own).map_err(|error| error.about("the listener's own key"))?;

        let bad_key = |subject| Error::refusing(ErrorKind::InvalidKey, subject);
        let public = PublicKey::decode(public).map_err(bad_key("the peer's ephemeral key"))?;
        let encapsulation_len = params.encryption()?.scheme.sizes().output;
        let tagged_len = encapsulation_len + suite.reply_len();
        let answer = Kind::Answer.begin(output, tagged_len + TAG_LEN)?;
        let (tagged, tag) = answer[FRAME_PREFIX_LEN..].split_at_mut(tagged_len);
        let (encapsulation, reply) = tagged.split_at_mut(encapsulation_len);
        let nb = (key.encapsulate(&answer_context(&params, peer)?, rng, encapsulation))
            .map_err(bad_key("the authority's public key"))?;
        let ephemeral = public.answer(rng, reply).map_err(bad_key("the peer's ephemeral key"))?;

        let secrets = state.answered(tagged, &nb, &ephemeral);
        tag.copy_from_slice(secrets.answer_tag.bytes());
        Ok((Self(secrets), answer.len()))
    }

    /// Takes the initiator's next frame. The peer's identity is proved only if this succeeds.
    pub fn finish(self, proof: &[u8]) -> Result<(Sender, Receiver)> {
        ensure!(
            self.0.proof_tag.is(Kind::Proof.body_of(proof)?),
            HandshakeFailed,
            "the peer has not proved its name: the peer has no key for that name, or the handshake was replayed or changed"
        );
        Ok(self.0.of_responder())
    }
}

/// The key that opens a hello, and Na.
fn open<'k>(
    keys: impl Iterator<Item = ChannelKey<'k>>,
    sealed: &Received<'_>,
    plaintext: &mut [u8],
) -> Result<(ChannelKey<'k>, SharedSecret)> {
    let options = SealOptions::new().purpose(Purpose::CHANNEL_HELLO);
    let (mut outcome, mut authority) = (Err(error!(NoMatchingKey, "no key was given")), None);
    for key in keys {
        let opened = match key.describe() {
            Ok((params, _))
                if authority.get_or_insert(*params.fingerprint()) != params.fingerprint() =>
            {
                return Err(error!(
                    WrongAuthority,
                    "a channel takes the keys of only one authority"
                ));
            }
            _ if outcome.is_ok() => continue,
            described => described.and_then(|(params, own)| {
                sealed.open(&params, own, options, plaintext, |context, encapsulation| {
                    key.decapsulate(context, encapsulation)
                })
            }),
        };
        outcome = match (opened, outcome) {
            (Ok(na), _) => Ok((key, na)),
            (Err(error), _) if error.kind() == ErrorKind::DecryptionFailed => {
                Err(error!(HandshakeFailed, "the hello is for another name, or was changed"))
            }
            // The key that got furthest tells most.
            (_, Err(earlier)) if earlier.kind() == ErrorKind::HandshakeFailed => Err(earlier),
            (Err(error), _) => Err(about_hello(error)),
        };
    }
    outcome
}

/// Those of many keys that `Responder::start` needs, found on every core: the one that opens the hello,
/// one that shows why none does, and any of another authority.
#[cfg(feature = "std")]
pub(super) fn narrowed<'k>(
    keys: &'k [crate::IdentityKey],
    hello: &[u8],
) -> impl Iterator<Item = &'k crate::IdentityKey> + use<'k> {
    let options = SealOptions::new().purpose(Purpose::CHANNEL_HELLO);
    let sealed =
        Kind::Hello.body_of(hello).and_then(Received::parse).ok().filter(|_| keys.len() > 1);
    let chosen = sealed.and_then(|sealed| {
        crate::cores::find_map(keys, |key| sealed.open_with(key, options).ok().map(|_| key))
            .or_else(|| keys.iter().find(|key| sealed.could_be_for(key)))
    });
    let chosen = chosen.or(keys.last());
    let authority = chosen.map(|key| key.public_params().fingerprint());
    let is_foreign = move |key: &&crate::IdentityKey| {
        key.key_use().decrypts() && Some(key.public_params().fingerprint()) != authority
    };
    chosen.into_iter().chain(keys.iter().find(is_foreign))
}

fn about_hello(error: Error) -> Error {
    error.about("the hello")
}

opaque_debug!(Responder);
