//! What is public of a set of shares. It is an extension of the public parameters.

use alloc::vec::Vec;

use crate::{
    PublicParams, Result,
    encoding::wire::{self, Extension, NO_EXTENSIONS},
};

/// The most shares of one authority.
pub const MAX_SHARES: u8 = 16;

pub(crate) const SCHEMES: [&str; 2] = ["bf-bls12381", "hess-bls12381"];
const PUBLIC_LEN: usize = 96;

/// How many shares an authority has, and how many are needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quorum {
    /// How many shares are needed to issue a key.
    pub threshold: u8,
    /// How many shares there are. They are numbered from 1.
    pub shares: u8,
}

impl Quorum {
    /// The quorum of an authority, or `None` if the authority is not split.
    pub fn of(params: &PublicParams) -> Result<Option<Self>> {
        Ok(Dealing::find(params)?.map(|dealing| dealing.quorum))
    }

    pub(super) fn new(params: &PublicParams, threshold: u8, shares: usize) -> Result<Self> {
        let [encryption, signature] = SCHEMES;
        ensure!(
            [params.encryption().name, params.signature().name] == SCHEMES,
            Unsupported,
            "only an authority of {encryption} and {signature} can be split"
        );
        Self::within_limits(threshold, shares)
    }

    pub(crate) fn within_limits(threshold: u8, shares: usize) -> Result<Self> {
        let shares = u8::try_from(shares).ok().filter(|&count| count <= MAX_SHARES);
        let shares = shares.filter(|&count| (2..=count).contains(&threshold)).ok_or_else(|| {
            error!(
                Unsupported,
                "the threshold must be between 2 and the number of shares, which is at most {MAX_SHARES}"
            )
        })?;
        Ok(Self { threshold, shares })
    }

    /// A one-time key needs any two quorums to share a server, which then refuses the second.
    pub(crate) fn check_overlaps(self) -> Result<()> {
        let Self { threshold, shares } = self;
        ensure!(
            2 * threshold > shares,
            Unsupported,
            "a one-time key (once) needs a threshold above half of the shares: with {threshold} of \
             {shares}, two separate groups of servers could each issue it"
        );
        Ok(())
    }

    /// The first `threshold` of `items` that have different numbers.
    pub(super) fn choose<T>(self, items: &[T], number: fn(&T) -> u8) -> Result<Vec<&T>> {
        let (mut chosen, needed) = (Vec::<&T>::new(), usize::from(self.threshold));
        for item in items {
            if chosen.len() < needed && chosen.iter().all(|other| number(other) != number(item)) {
                chosen.push(item);
            }
        }
        let (given, shares) = (chosen.len(), self.shares);
        ensure!(
            given == needed,
            TooFewShares,
            "{needed} of this authority's {shares} shares are needed, but got only {given}"
        );
        Ok(chosen)
    }
}

pub(crate) struct Dealing<'a> {
    pub(crate) quorum: Quorum,
    /// For each share, its master public keys for encryption and for signatures.
    public_keys: &'a [[u8; PUBLIC_LEN]],
}

impl<'a> Dealing<'a> {
    pub(crate) fn of(params: &'a PublicParams) -> Result<Self> {
        Self::find(params)?.ok_or_else(|| {
            error!(
                WrongObject,
                "this authority.pub lists no shares; use the authority.pub that came with the shares"
            )
        })
    }

    fn find(params: &'a PublicParams) -> Result<Option<Self>> {
        let Some(value) = params.extension(Extension::SHARES)? else { return Ok(None) };

        let malformed = || error!(Malformed, "the authority's list of shares is damaged");
        let (&threshold, rest) = value.split_first().ok_or_else(malformed)?;
        if !rest.len().is_multiple_of(2 * PUBLIC_LEN) {
            return Err(malformed());
        }
        let quorum = Quorum::new(params, threshold, rest.len() / (2 * PUBLIC_LEN))?;
        Ok(Some(Self { quorum, public_keys: rest.as_chunks().0 }))
    }

    /// A share's master public keys, for encryption and for signatures.
    pub(crate) fn public_keys(&self, number: u8) -> Result<[&'a [u8]; 2]> {
        let count = self.quorum.shares;
        ensure!((1..=count).contains(&number), InvalidKey, "there is no share {number} of {count}");
        let first = 2 * usize::from(number - 1);
        Ok([&self.public_keys[first], &self.public_keys[first + 1]])
    }
}

/// The same authority, listing the shares that have these master public keys.
pub(crate) fn with_shares<'a>(
    params: &PublicParams,
    threshold: u8,
    public_keys: impl Iterator<Item = [&'a Vec<u8>; 2]>,
) -> Result<PublicParams> {
    let value: Vec<u8> =
        [threshold].into_iter().chain(public_keys.flatten().flatten().copied()).collect();
    PublicParams::from_bytes(&params.encode_with(&wire::only_extension(Extension::SHARES, &value)))
}

/// The same authority, as it stands in a key: a key does not depend on the shares that made it.
pub(super) fn without_shares(params: &PublicParams) -> Vec<u8> {
    params.encode_with(NO_EXTENSIONS)
}
