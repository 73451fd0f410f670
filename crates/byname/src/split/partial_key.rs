//! What one share contributes to a key.

use alloc::vec::Vec;
use core::fmt;

use byname_schemes::{SecretBytes, threshold};
use zeroize::Zeroizing;

use super::dealing::{Dealing, without_shares};
use crate::{
    Error, ErrorKind, Identity, IdentityKey, KeyUse, PublicParams, Result,
    encoding::{
        object::Format,
        wire::{self, NO_EXTENSIONS, Reader},
    },
};

/// One share's part of an identity's key, already verified. It is wiped when it is dropped.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().signature("hess-bls12381"))?;
/// let (shares, kim) = (split::deal(&authority, 2, 2)?, "kim".parse()?);
/// let part = shares[1].extract(&kim, KeyUse::Sign)?;
/// assert_eq!((part.number(), part.identity(), part.key_use()), (2, &kim, KeyUse::Sign));
/// assert!(part.fits(&shares[0].extract(&kim, KeyUse::Sign)?));
/// assert_eq!(split::combine(&[part]).unwrap_err().kind(), ErrorKind::TooFewShares);
/// # Ok::<(), byname::Error>(())
/// ```
pub struct PartialKey {
    pub(super) params: PublicParams,
    pub(super) number: u8,
    pub(super) identity: Identity,
    pub(super) key_use: KeyUse,
    /// For decrypting and for signing. One may be empty.
    pub(super) secrets: [SecretBytes; 2],
    /// As they were encoded.
    pub(super) extensions: SecretBytes,
}

impl PartialKey {
    /// Reads the binary form, and checks it against its share's public value in `params`.
    pub fn from_bytes(params: &PublicParams, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::PARTIAL_KEY, bytes)?;
        let [number] = *reader.array()?;
        let identity = Identity::from_canonical(reader.field()?)?;
        let (decryption, signing) = (reader.secret_field()?, reader.secret_field()?);
        let extensions = reader.finish()?.to_vec().into();

        let key_use = KeyUse::of(decryption, signing)?;
        let [encryption_key, signature_key] = Dealing::of(params)?.public_keys(number)?;
        let (authority, to) = (params.fingerprint(), identity.to_ref());
        if key_use.decrypts() {
            let checker =
                params.encryption().scheme.encapsulator(encryption_key).map_err(refuse)?;
            let binding = params.encryption().binding(authority, to);
            checker.check_key(&binding, decryption).map_err(refuse)?;
        }
        if key_use.signs() {
            let checker = params.signature().scheme.verifier(signature_key).map_err(refuse)?;
            checker
                .check_key(&params.signature().binding(authority, to), signing)
                .map_err(refuse)?;
        }
        let secrets = [decryption, signing].map(|secret| secret.to_vec().into());
        Ok(Self { params: params.clone(), number, identity, key_use, secrets, extensions })
    }

    /// The binary form.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let fields = [self.identity.as_str().as_bytes(), &self.secrets[0], &self.secrets[1]];
        wire::encode(Format::PARTIAL_KEY, &[self.number], &fields, &self.extensions)
    }

    /// The number of the share that issued this part.
    pub fn number(&self) -> u8 {
        self.number
    }

    /// The identity that the whole key belongs to.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Whether the whole key decrypts, signs or does both.
    pub fn key_use(&self) -> KeyUse {
        self.key_use
    }

    /// Whether the two are parts of the same key, by shares that were dealt together.
    pub fn fits(&self, other: &Self) -> bool {
        (self.params.as_bytes(), &self.identity, self.key_use)
            == (other.params.as_bytes(), &other.identity, other.key_use)
    }
}

/// Combines enough different parts into the key that the whole authority would issue.
pub fn combine(parts: &[PartialKey]) -> Result<IdentityKey> {
    let first = parts.first().ok_or_else(|| error!(TooFewShares, "no partial key was given"))?;
    let all_fit = parts.iter().all(|part| part.fits(first));
    ensure!(all_fit, InvalidKey, "these are parts of different keys");

    let chosen = Dealing::of(&first.params)?.quorum.choose(parts, PartialKey::number)?;
    let [decryption, signing] = [0, 1].map(|kind| {
        if first.secrets[kind].is_empty() {
            return Ok(SecretBytes::default());
        }
        let parts: Vec<_> =
            chosen.iter().map(|part| (part.number, &part.secrets[kind][..])).collect();
        threshold::combine_keys(&parts).map_err(refuse)
    });
    let (params, identity) = (without_shares(&first.params), first.identity.as_str().as_bytes());
    let fields = [&params[..], identity, &decryption?, &signing?];
    // The shares' public values lie outside the fingerprint, so they vouch for nothing here.
    IdentityKey::from_bytes(&wire::encode(Format::KEY, &[], &fields, NO_EXTENSIONS))
}

fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the partial key")(cause)
}

impl fmt::Debug for PartialKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartialKey")
            .field("number", &self.number)
            .field("identity", &self.identity)
            .field("key_use", &self.key_use)
            .finish_non_exhaustive()
    }
}
