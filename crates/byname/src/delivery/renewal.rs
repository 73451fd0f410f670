//! Proving to a key server that you hold a key, in order to get the next epoch's key.
//!
//! The proof is a signature in a domain of its own, so no signature of a message can serve as a
//! proof. It covers the transport key, so only the proof's maker can read the new key.
//!
//! A signature proves only the signing key. To get a decryption key too, sign a challenge
//! [`with_decryption`](Challenge::with_decryption). The server then also encapsulates its reply to
//! the old identity, so only the holder of the old decryption key can read it.
//!
//! ```
//! use byname::{renewal::{self, Challenge}, transport::TransportKey};
//! # use byname::*;
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let params = authority.public_params();
//! # let key = authority.extract(&r#"{"id":"sensor","epoch":"2027"}"#.parse()?, KeyUse::Sign)?;
//!
//! let transport = TransportKey::generate(params)?;
//! let challenge = Challenge::new(b"the server's nonce", transport.public_key());
//! let proof = renewal::sign(&key, challenge)?;
//! renewal::verify(params, key.identity(), challenge, &proof)?;
//!
//! let older = Challenge::new(b"an older nonce", transport.public_key());
//! let proof = renewal::sign_with_rng(&key, older, &mut OsRandom)?;
//! assert!(renewal::verify(params, key.identity(), challenge, &proof).is_err());
//! # Ok::<(), byname::Error>(())
//! ```

use byname_schemes::{Digest, hash};

#[cfg(feature = "alloc")]
use {
    crate::{
        Identity, IdentityKey, PublicParams, RandomSource, Result,
        registry::Purpose,
        signature::{owned::signer::sign_statement, statement::bad_signature},
    },
    alloc::vec::Vec,
};

/// What a renewal signs.
#[derive(Clone, Copy, Debug)]
pub struct Challenge<'a> {
    nonce: &'a [u8],
    transport_key: &'a [u8],
    decrypts: bool,
}

impl<'a> Challenge<'a> {
    /// The server's nonce, and the public half of the transport key.
    pub fn new(nonce: &'a [u8], transport_key: &'a [u8]) -> Self {
        Self { nonce, transport_key, decrypts: false }
    }

    /// Sets whether the signer claims to hold the decryption key of its identity too. The reply to
    /// such a claim comes from `TransportPublicKey::wrap_renewed_key`.
    #[must_use]
    pub fn with_decryption(self, decrypts: bool) -> Self {
        Self { decrypts, ..self }
    }

    pub(crate) fn statement(self) -> Digest {
        let label = if self.decrypts { "byname/v1/renewal/decrypt" } else { "byname/v1/renewal" };
        hash(label, &[self.nonce, self.transport_key])
    }
}

/// Signs a challenge.
#[cfg(feature = "std")]
pub fn sign(key: &IdentityKey, challenge: Challenge<'_>) -> Result<Vec<u8>> {
    sign_with_rng(key, challenge, &mut crate::OsRandom)
}

/// [`sign`], with the caller's randomness.
#[cfg(feature = "alloc")]
pub fn sign_with_rng(
    key: &IdentityKey,
    challenge: Challenge<'_>,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    sign_statement(key, Purpose::RENEWAL, &[], &challenge.statement(), rng)
}

/// Checks only the signature. The caller must check that the nonce is fresh and that the signer's
/// epoch is recent.
#[cfg(feature = "alloc")]
pub fn verify(
    params: &PublicParams,
    signer: &Identity,
    challenge: Challenge<'_>,
    signature: &[u8],
) -> Result<()> {
    let context = params.signature_context(signer, Purpose::RENEWAL);
    params.verifier().verify(&context, &*challenge.statement(), signature).map_err(bad_signature)
}
