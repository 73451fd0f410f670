//! One holder's part of the master secrets.

use alloc::{string::String, vec::Vec};
use core::fmt;

use byname_schemes::{SecretBytes, threshold};
use zeroize::Zeroizing;

use super::{
    PartialKey, Quorum,
    dealing::{Dealing, with_shares, without_shares},
};
use crate::{
    Authority, Error, ErrorKind, Identity, KeyUse, PublicParams, RandomSource, Result,
    authority::Issuers,
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader},
    },
};

/// A share of an authority. Its secrets are wiped when it is dropped.
///
/// ```
/// use byname::split::{self, Quorum, Share};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().signature("hess-bls12381"))?;
///
/// let shares = split::deal_with_rng(&authority, 2, split::MAX_SHARES, &mut OsRandom)?;
/// let (first, last) = (Share::parse(shares[0].serialize())?, Share::parse(shares[15].serialize())?);
/// let quorum = Quorum::of(last.public_params())?.unwrap();
/// assert_eq!((last.number(), quorum.threshold, quorum.shares), (16, 2, 16));
/// assert_eq!(split::restore(&[first, last])?.serialize(), authority.serialize());
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Share {
    params: PublicParams,
    number: u8,
    bytes: SecretBytes,
    issuers: Issuers,
}

/// Splits an authority of `bf-bls12381` and `hess-bls12381` into `count` shares, of which
/// `threshold` are needed. The shares' public parameters keep the authority's fingerprint, and also
/// list the shares.
#[cfg(feature = "std")]
pub fn deal(authority: &Authority, threshold: u8, count: u8) -> Result<Vec<Share>> {
    deal_with_rng(authority, threshold, count, &mut crate::OsRandom)
}

/// [`deal`], with the caller's randomness.
pub fn deal_with_rng(
    authority: &Authority,
    threshold: u8,
    count: u8,
    rng: &mut dyn RandomSource,
) -> Result<Vec<Share>> {
    Quorum::new(authority.public_params(), threshold, count.into())?;
    let [decryption, signing] = (authority.secrets()?)
        .map(|secret| threshold::deal(secret, threshold, count, rng).map_err(refuse));
    let (decryption, signing) = (decryption?, signing?);
    let pairs = || decryption.iter().zip(&signing);
    let public_keys = pairs().map(|(first, second)| [&first.public, &second.public]);
    let params = with_shares(authority.public_params(), threshold, public_keys)?;

    let numbered = (1..).zip(pairs());
    numbered
        .map(|(number, (first, second))| {
            Share::new(&params, number, [&first.secret, &second.secret])
        })
        .collect()
}

/// Puts the whole authority together again, from enough shares that were dealt together.
pub fn restore(shares: &[Share]) -> Result<Authority> {
    let params = &shares.first().ok_or_else(|| error!(TooFewShares, "no share was given"))?.params;
    for Share { params: other, .. } in shares {
        let is_same = other.fingerprint() == params.fingerprint();
        ensure!(is_same, WrongAuthority, "these shares are of different authorities");
        let is_same = other.as_bytes() == params.as_bytes();
        ensure!(
            is_same,
            WrongAuthority,
            "these shares were not dealt together, so they cannot be combined"
        );
    }
    let chosen = Dealing::of(params)?.quorum.choose(shares, Share::number)?;
    let [decryption, signing] = [0, 1].map(|kind| {
        let parts = chosen.iter().map(|share| Ok((share.number, share.secrets()?[kind])));
        threshold::combine_secrets(&parts.collect::<Result<Vec<_>>>()?).map_err(refuse)
    });
    let fields = [&without_shares(params)[..], &decryption?, &signing?];
    Authority::from_bytes(wire::encode(Format::AUTHORITY, &[], &fields, NO_EXTENSIONS))
}

impl Share {
    /// Reads a share's file, in whatever text encoding it was saved. A file that has a passphrase
    /// must first be decrypted with [`Passphrase::unprotect`](crate::Passphrase::unprotect).
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(Armor::SHARE.read(file.as_ref())?)
    }

    /// The text of the share's file.
    pub fn serialize(&self) -> Zeroizing<String> {
        Armor::SHARE.encode(&self.bytes).into()
    }

    /// Checks the secrets against the share's public values in `params`.
    pub(crate) fn new(
        params: &PublicParams,
        number: u8,
        [decryption, signing]: [&[u8]; 2],
    ) -> Result<Self> {
        let fields = [params.as_bytes(), decryption, signing];
        Self::from_bytes(wire::encode(Format::SHARE, &[number], &fields, NO_EXTENSIONS))
    }

    pub(crate) fn secrets(&self) -> Result<[&[u8]; 2]> {
        Ok(read(&self.bytes)?.secrets)
    }

    fn from_bytes(bytes: SecretBytes) -> Result<Self> {
        let Stored { number, params, secrets } = read(&bytes)?;
        let params = PublicParams::from_bytes(params)?;
        let issuers = Issuers::load(&params, secrets, Dealing::of(&params)?.public_keys(number)?)?;
        Ok(Self { params, number, bytes, issuers })
    }

    /// What the authority publishes, with the list of its shares.
    pub fn public_params(&self) -> &PublicParams {
        &self.params
    }

    /// The share's number, counted from 1.
    pub fn number(&self) -> u8 {
        self.number
    }

    /// Issues this share's part of a key, as [`Authority::extract`] issues a whole one.
    pub fn extract(&self, identity: &Identity, key_use: KeyUse) -> Result<PartialKey> {
        identity.check_issuable()?;
        self.extract_ignoring_time_lock(identity, key_use)
    }

    /// The counterpart of [`Authority::extract_ignoring_time_lock`].
    pub fn extract_ignoring_time_lock(
        &self,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<PartialKey> {
        let secrets = self.issuers.issue(&self.params, identity, key_use)?;
        let (params, identity) = (self.params.clone(), identity.clone());
        let extensions = NO_EXTENSIONS.to_vec().into();
        Ok(PartialKey { params, number: self.number, identity, key_use, secrets, extensions })
    }
}

struct Stored<'a> {
    number: u8,
    params: &'a [u8],
    secrets: [&'a [u8]; 2],
}

fn read(bytes: &[u8]) -> Result<Stored<'_>> {
    let mut reader = Reader::new(Format::SHARE, bytes)?;
    let ([number], params) = (*reader.array()?, reader.field()?);
    let secrets = [reader.secret_field()?, reader.secret_field()?];
    reader.finish().map(|_| Stored { number, params, secrets })
}

fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "a share")(cause)
}

impl fmt::Debug for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Share")
            .field("authority", self.params.fingerprint())
            .field("number", &self.number)
            .finish_non_exhaustive()
    }
}
