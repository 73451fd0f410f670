//! What a scheme offers.
//!
//! Each operation has two forms with the same results. The plain one works straight from encoded
//! keys and needs no allocator. With `alloc`, a scheme also loads a key into an object that has
//! done the decoding, the checks and any precomputation once. Loading has traits of its own, so
//! that a program which always loads need not link the plain form.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use zeroize::Zeroizing;

#[cfg(feature = "alloc")]
use crate::declassify;
use crate::{Binding, Error, RandomSource, Result};

/// The key that an encapsulation carries.
pub type SharedSecret = Zeroizing<[u8; 32]>;

/// An encoded secret key.
#[cfg(feature = "alloc")]
pub type SecretBytes = Zeroizing<Vec<u8>>;

/// The lengths of a scheme's encodings, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The master public key.
    pub public: usize,
    /// An identity's key.
    pub key: usize,
    /// A ciphertext or a signature.
    pub output: usize,
}

/// For whom and to what end something is encapsulated or signed.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The recipient or the signer.
    pub binding: Binding<'a>,
    /// What is made for one purpose fails for every other.
    pub purpose: &'a [u8],
}

/// All that is public in an encapsulation.
#[derive(Clone, Copy, Debug)]
pub struct Public<'a> {
    /// The master public key.
    pub master: &'a [u8],
    /// What [`Kem::prepare`] wrote for the recipient, or nothing. It saves time, and changes no result.
    pub prepared: &'a [u8],
}

impl<'a> Public<'a> {
    /// With nothing prepared.
    pub fn of(master: &'a [u8]) -> Self {
        Self { master, prepared: &[] }
    }
}

/// An encoded master key pair.
#[cfg(feature = "alloc")]
pub struct MasterKeys {
    /// The whole secret, never a seed.
    pub secret: SecretBytes,
    /// The public key.
    pub public: Vec<u8>,
}

#[cfg(feature = "alloc")]
impl MasterKeys {
    /// Checks that this pair, recomputed from a stored secret, has the stored public key.
    pub(crate) fn check_public(&self, stored: &[u8]) -> Result<()> {
        let matches = subtle::ConstantTimeEq::ct_eq(&*self.public, stored);
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }
}

/// The authority's side, which both kinds of scheme share.
pub trait Scheme: Sync {
    /// The lengths of the encodings.
    fn sizes(&self) -> Sizes;

    /// How many bytes a signature can carry inside itself.
    fn capacity(&self) -> usize {
        0
    }

    /// Makes a master key pair.
    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<MasterKeys>;

    /// Loads a master secret, after checking that it belongs to `public`.
    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<Box<dyn Issuer>>;
}

/// An identity-based key encapsulation, secure against chosen ciphertexts.
pub trait Kem: KemKeys {
    /// Makes a secret and writes the ciphertext that carries it.
    fn encapsulate(
        &self,
        public: Public<'_>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret>;

    /// Recovers the secret. For a wrong ciphertext a scheme may fail or give an unrelated secret,
    /// so the caller must authenticate something with it.
    fn decapsulate(
        &self,
        public: Public<'_>,
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret>;

    /// How many bytes [`prepare`](Self::prepare) writes.
    fn prepared_len(&self) -> usize {
        0
    }

    /// Writes what depends only on the recipient, for a device to keep in flash.
    fn prepare(&self, _binding: &Binding<'_>, _prepared: &mut [u8]) -> Result<()> {
        Ok(())
    }
}

/// Loads the keys of a [`Kem`].
pub trait KemKeys: Scheme {
    /// Loads a master public key.
    #[cfg(feature = "alloc")]
    fn encapsulator(&self, public: &[u8]) -> Result<Box<dyn Encapsulator>>;

    /// Loads an identity's key.
    #[cfg(feature = "alloc")]
    fn decapsulator(&self, public: &[u8], key: &[u8]) -> Result<Box<dyn Decapsulator>>;
}

/// An identity-based signature scheme, unforgeable under chosen messages and identities.
pub trait SignatureScheme: SignatureKeys {
    /// Writes a signature of `message`.
    fn sign(
        &self,
        public: &[u8],
        key: &[u8],
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()>;

    /// Checks a signature of `message`.
    fn verify(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()>;

    /// Writes a signature that carries up to [`capacity`](Scheme::capacity) bytes, and also covers
    /// a message that it does not carry.
    fn sign_carrying(
        &self,
        _public: &[u8],
        _key: &[u8],
        _context: &Context<'_>,
        _carried_and_message: [&[u8]; 2],
        _rng: &mut dyn RandomSource,
        _signature: &mut [u8],
    ) -> Result<()> {
        Err(Error::Length)
    }

    /// Checks such a signature. Only if it holds, this writes what it carries to the start of
    /// `carried`, and returns the length.
    fn recover(
        &self,
        _public: &[u8],
        _context: &Context<'_>,
        _message: &[u8],
        _signature: &[u8],
        _carried: &mut [u8],
    ) -> Result<usize> {
        Err(Error::Rejected)
    }
}

/// Loads the keys of a [`SignatureScheme`].
pub trait SignatureKeys: Scheme {
    /// Loads a master public key.
    #[cfg(feature = "alloc")]
    fn verifier(&self, public: &[u8]) -> Result<Box<dyn Verifier>>;

    /// Loads an identity's key.
    #[cfg(feature = "alloc")]
    fn signer(&self, public: &[u8], key: &[u8]) -> Result<Box<dyn Signer>>;
}

/// A loaded master secret.
#[cfg(feature = "alloc")]
pub trait Issuer: Send + Sync {
    /// The identity's key: always the same one.
    fn extract(&self, binding: &Binding<'_>) -> Result<SecretBytes>;
}

/// A loaded master public key, of either kind.
pub trait KeyChecker: Send + Sync {
    /// Checks that `key` was issued for this identity.
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()>;
}

/// A loaded master public key for encapsulation.
pub trait Encapsulator: KeyChecker {
    /// See [`Kem::encapsulate`].
    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret>;

    /// One with the same results that is faster for this identity, if the scheme has such a thing.
    #[cfg(feature = "alloc")]
    fn prepare(&self, _binding: &Binding<'_>) -> Option<Box<dyn Encapsulator>> {
        None
    }
}

/// A loaded decryption key.
pub trait Decapsulator: Send + Sync {
    /// See [`Kem::decapsulate`].
    fn decapsulate(&self, context: &Context<'_>, ciphertext: &[u8]) -> Result<SharedSecret>;
}

/// A loaded master public key for signatures.
pub trait Verifier: KeyChecker {
    /// See [`SignatureScheme::verify`].
    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()>;

    /// See [`SignatureScheme::recover`].
    fn recover(
        &self,
        _context: &Context<'_>,
        _message: &[u8],
        _signature: &[u8],
        _carried: &mut [u8],
    ) -> Result<usize> {
        Err(Error::Rejected)
    }

    /// One with the same results that is faster for this signer, if the scheme has such a thing.
    #[cfg(feature = "alloc")]
    fn prepare(&self, _binding: &Binding<'_>) -> Option<Box<dyn Verifier>> {
        None
    }
}

/// A loaded signing key.
pub trait Signer: Send + Sync {
    /// See [`SignatureScheme::sign`].
    fn sign(
        &self,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()>;

    /// See [`SignatureScheme::sign_carrying`].
    fn sign_carrying(
        &self,
        _context: &Context<'_>,
        _carried_and_message: [&[u8]; 2],
        _rng: &mut dyn RandomSource,
        _signature: &mut [u8],
    ) -> Result<()> {
        Err(Error::Length)
    }
}

/// Writes `parts` one after another into `output`, which they must fill exactly.
pub(crate) fn write_parts(output: &mut [u8], parts: &[&[u8]]) -> Result<()> {
    if output.len() != parts.iter().map(|part| part.len()).sum() {
        return Err(Error::Length);
    }
    let mut offset = 0;
    for part in parts {
        output[offset..][..part.len()].copy_from_slice(part);
        offset += part.len();
    }
    Ok(())
}
