//! One dealer's message: for each of the two master secrets, commitments and a proof; and then each holder's
//! encrypted shares.

use alloc::vec::Vec;
use core::fmt::Display;

use byname_schemes::{
    SharedSecret,
    dkg::{self, Commitments, SHARE_LEN},
    exchange::{PublicKey, SecretKey, Suite},
    hash,
};
use zeroize::Zeroizing;

use super::{Holder, Message, roster::Roster};
use crate::{
    Error, ErrorKind, PublicParams, RandomSource, Result,
    aead::{ChaCha, TAG_LEN, ZERO_NONCE},
    encoding::wire::length_of,
    split,
};

const REPLY_LEN: usize = Suite::Classical.reply_len();
/// The reply to a holder's transport key, and that holder's two shares under their tag.
const ENVELOPE_LEN: usize = REPLY_LEN + 2 * SHARE_LEN + TAG_LEN;

/// For decrypting and for signing.
pub(super) type Shares = Zeroizing<[[u8; SHARE_LEN]; 2]>;

/// Binds a proof to the ceremony, the dealer and the secret.
pub(super) fn context(roster: &Roster, dealer: Holder, kind: u8) -> Vec<u8> {
    [&roster.hash[..], &dealer.to_bytes(), &[kind]].concat()
}

/// A complaint reveals this key. It is bound to its dealer, so copying another dealer's reply gains nothing.
fn envelope_key(
    roster: &Roster,
    dealer: Holder,
    number: u8,
    exchanged: &SharedSecret,
) -> SharedSecret {
    hash(
        "byname/v1/ceremony/envelope",
        &[&**exchanged, &roster.hash, &dealer.to_bytes(), &[number]],
    )
}

/// The body of a dealing, of `old` shares or of new secrets.
pub(super) fn deal(
    roster: &Roster,
    dealer: Holder,
    old: Option<[&[u8]; 2]>,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    let quorum = roster.terms().quorum;
    let [decryption, signing] = [0, 1].map(|kind| {
        let (old, context) = (old.map(|it| it[usize::from(kind)]), context(roster, dealer, kind));
        dkg::deal(old, [quorum.threshold, quorum.shares], &context, rng).map_err(refuse)
    });
    encode(roster, dealer, &[decryption?, signing?], rng)
}

pub(super) fn encode(
    roster: &Roster,
    dealer: Holder,
    dealt: &[dkg::Dealing; 2],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    for field in dealt.iter().flat_map(|it| [&it.commitments, &it.proof]) {
        body.extend(length_of(field).iter().chain(field));
    }
    // The roster has the holders in the order of their numbers.
    for hello in &roster.hellos {
        let Some(number) = hello.message.sender().number else { continue };
        let shares = Zeroizing::new(
            dealt.each_ref().map(|it| &it.shares[usize::from(number - 1)][..]).concat(),
        );
        let mut envelope = [0; ENVELOPE_LEN];
        let (reply, sealed) = envelope.split_at_mut(REPLY_LEN);
        let exchanged =
            PublicKey::decode(&hello.transport_key).and_then(|it| it.answer(rng, reply));
        let key = envelope_key(roster, dealer, number, &exchanged.map_err(refuse)?);
        ChaCha::new(&key).seal(ZERO_NONCE, &[], &shares, sealed);
        body.extend(envelope);
    }
    Ok(body)
}

pub(super) fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::CeremonyFailed, "a dealing")(cause)
}

pub(super) fn cheat(dealer: Holder, how: impl Display) -> Error {
    error!(CeremonyFailed, "{dealer} has cheated: {how}")
}

/// A dealing that has passed every check that needs no secret.
pub(super) struct Dealing<'a> {
    pub(super) message: &'a Message,
    pub(super) commitments: [Commitments; 2],
    envelopes: &'a [[u8; ENVELOPE_LEN]],
}

impl<'a> Dealing<'a> {
    /// The message's signature has been checked, so every fault is the dealer's.
    pub(super) fn check(
        roster: &Roster,
        old: Option<&PublicParams>,
        message: &'a Message,
    ) -> Result<Self> {
        let (dealer, quorum, mut reader) =
            (message.sender(), roster.terms().quorum, message.reader());
        let malformed = || cheat(dealer, "its dealing is malformed");
        let published = old.zip(dealer.old_number);
        let published = published
            .map(|(old, it)| split::dealing::Dealing::of(old)?.public_keys(it))
            .transpose()?;
        let mut read = |kind: u8| {
            let (encoded, proof) =
                reader.field().ok().zip(reader.field().ok()).ok_or_else(malformed)?;
            let commitments =
                Commitments::decode(encoded, quorum.threshold).map_err(|cause| match cause {
                    byname_schemes::Error::Length => cheat(
                        dealer,
                        format_args!(
                            "its polynomial does not have exactly {} commitments",
                            quorum.threshold
                        ),
                    ),
                    _ => {
                        cheat(dealer, format_args!("a commitment is invalid: {}", cause.describe()))
                    }
                })?;
            (commitments.check_proof(&context(roster, dealer, kind), proof)).map_err(|_| {
                cheat(dealer, "its proof of knowledge fails, or is of another ceremony")
            })?;
            if published.is_some_and(|keys| !encoded.starts_with(keys[usize::from(kind)])) {
                return Err(cheat(dealer, "what it dealt is not its old share"));
            }
            Ok(commitments)
        };
        let commitments = [read(0)?, read(1)?];
        let (envelopes, excess) = reader.rest().as_chunks();
        let is_whole = envelopes.len() == usize::from(quorum.shares) && excess.is_empty();
        let has_replies = envelopes.iter().all(|it| PublicKey::decode(&it[..REPLY_LEN]).is_ok());
        (is_whole && has_replies)
            .then_some(Self { message, commitments, envelopes })
            .ok_or_else(malformed)
    }

    /// The key of the envelope for holder `number`, whose transport key is given.
    pub(super) fn key_for(
        &self,
        roster: &Roster,
        number: u8,
        own: &SecretKey,
    ) -> Result<SharedSecret> {
        let exchanged = own.finish(&self.envelopes[usize::from(number - 1)][..REPLY_LEN]);
        Ok(envelope_key(roster, self.message.sender(), number, &exchanged.map_err(refuse)?))
    }

    /// What the envelope for holder `number` holds, if `key` opens it.
    pub(super) fn open(&self, number: u8, key: &SharedSecret) -> Option<Shares> {
        let (sealed, mut shares) =
            (&self.envelopes[usize::from(number - 1)][REPLY_LEN..], Shares::default());
        ChaCha::new(key).open(ZERO_NONCE, &[], sealed, shares.as_flattened_mut()).then_some(shares)
    }

    pub(super) fn commits_to(&self, number: u8, shares: &Shares) -> bool {
        self.commitments
            .iter()
            .zip(&**shares)
            .all(|(it, share)| it.check_share(number, share).is_ok())
    }
}
