//! What a scheme implements: its operations, on keys of its own types.

use zeroize::Zeroizing;

use crate::{Binding, Error, RandomSource, Result};

/// The key that an encapsulation carries.
pub type SharedSecret = Zeroizing<[u8; 32]>;

/// The lengths of a scheme's encodings, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The master secret.
    pub secret: usize,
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
    /// What [`Kem::write_prepared`] wrote for the recipient, or nothing. It saves time, and changes no result.
    pub prepared: &'a [u8],
}

impl<'a> Public<'a> {
    /// With nothing prepared.
    pub fn of(master: &'a [u8]) -> Self {
        Self { master, prepared: &[] }
    }
}

/// What both kinds of scheme have: lengths, and the authority's side.
pub trait Scheme: Send + Sync + 'static {
    /// The lengths of the encodings.
    fn sizes(&self) -> Sizes;

    /// How many bytes of a message a signature can carry inside itself.
    fn capacity(&self) -> usize {
        0
    }

    /// How many bytes [`Kem::write_prepared`] writes.
    fn prepared_len(&self) -> usize {
        0
    }

    /// Makes a master key pair.
    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys>;

    /// Loads a master secret, after checking that the secret belongs to `public`. The issuer
    /// must check each key, and give [`Error::Fault`](crate::Error::Fault) for a wrong one.
    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer>;
}

/// An identity-based key encapsulation, secure against chosen ciphertexts.
///
/// A key that is *decoded* serves one operation. It may borrow its encoding, so that a device reads a
/// large key straight from flash. A key that is *loaded* serves many operations, and may hold tables.
pub trait Kem: Scheme + Copy {
    /// The master public key.
    type PublicKey<'a>: Send + Sync;
    /// An identity's key.
    type SecretKey<'a>: Send + Sync;
    /// Precomputation for one recipient.
    type Prepared: Send + Sync;

    /// Decodes the master public key.
    fn decode_public<'a>(&self, public: Public<'a>) -> Result<Self::PublicKey<'a>>;

    /// Decodes an identity's key.
    fn decode_key<'a>(&self, public: Public<'a>, key: &'a [u8]) -> Result<Self::SecretKey<'a>>;

    /// Makes a secret and writes the ciphertext that carries it. `prepared` is for the context's
    /// recipient, and changes no result.
    fn encapsulate(
        &self,
        public: &Self::PublicKey<'_>,
        prepared: Option<&Self::Prepared>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret>;

    /// Recovers the secret. For a wrong ciphertext a scheme may fail or give an unrelated secret,
    /// so the caller must authenticate something with the secret.
    fn decapsulate(
        &self,
        key: &Self::SecretKey<'_>,
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret>;

    /// Precomputes for one recipient, if the scheme gains from doing so.
    fn prepare(&self, _: &Self::PublicKey<'_>, _: &Binding<'_>) -> Option<Self::Prepared> {
        None
    }

    /// Writes the precomputation for one recipient, for a device to keep in flash.
    fn write_prepared(&self, _: &Binding<'_>, _prepared: &mut [u8]) -> Result<()> {
        Ok(())
    }

    /// Loads the master public key.
    #[cfg(feature = "alloc")]
    fn load_public(&self, public: &[u8]) -> Result<Self::PublicKey<'static>>;

    /// Loads an identity's key.
    #[cfg(feature = "alloc")]
    fn load_key(&self, public: &[u8], key: &[u8]) -> Result<Self::SecretKey<'static>>;

    /// Checks that `key` was issued for this identity.
    #[cfg(feature = "alloc")]
    fn check_key(
        &self,
        public: &Self::PublicKey<'_>,
        binding: &Binding<'_>,
        key: &[u8],
    ) -> Result<()>;
}

/// An identity-based signature scheme, unforgeable under chosen messages and identities.
pub trait SignatureScheme: Scheme + Copy {
    /// The master public key.
    type PublicKey: Send + Sync;
    /// An identity's key.
    type SecretKey: Send + Sync;
    /// Precomputation for one signer.
    type Prepared: Send + Sync;

    /// Decodes the master public key. A key that is `long_lived` is worth tables.
    fn decode_public(&self, public: &[u8], long_lived: bool) -> Result<Self::PublicKey>;

    /// Decodes an identity's key.
    fn decode_key(&self, public: &[u8], key: &[u8]) -> Result<Self::SecretKey>;

    /// Checks that `key` was issued for this identity.
    fn check_key(&self, public: &Self::PublicKey, binding: &Binding<'_>, key: &[u8]) -> Result<()>;

    /// Writes a signature of `message`.
    fn sign(
        &self,
        key: &Self::SecretKey,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()>;

    /// Checks a signature of `message`. `prepared` is for the context's signer, and changes no result.
    fn verify(
        &self,
        public: &Self::PublicKey,
        prepared: Option<&Self::Prepared>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()>;

    /// Precomputes for one signer, if the scheme gains from doing so.
    fn prepare(&self, _: &Self::PublicKey, _: &Binding<'_>) -> Option<Self::Prepared> {
        None
    }

    /// As [`prepare`](Self::prepare), in a few hundred bytes.
    fn prepare_lightly(&self) -> Option<Self::Prepared> {
        None
    }

    /// Writes a signature that carries up to [`capacity`](Scheme::capacity) bytes, and also covers
    /// a message that it does not carry. An ordinary signature carries nothing.
    fn sign_carrying(
        &self,
        key: &Self::SecretKey,
        context: &Context<'_>,
        [carried, message]: [&[u8]; 2],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        if !carried.is_empty() {
            return Err(Error::Length);
        }
        self.sign(key, context, message, rng, signature)
    }

    /// Checks a signature that carries bytes. Only if the signature is valid, this writes those
    /// bytes to the start of `carried`, and returns their length.
    fn recover(
        &self,
        _: &Self::PublicKey,
        _: Option<&Self::Prepared>,
        _: &Context<'_>,
        _message: &[u8],
        _signature: &[u8],
        _carried: &mut [u8],
    ) -> Result<usize> {
        Err(Error::Rejected)
    }
}

/// Writes `parts` one after another into `output`, which they must fill exactly.
pub(crate) fn write_parts(output: &mut [u8], parts: &[&[u8]]) -> Result<()> {
    if output.len() != parts.iter().map(|part| part.len()).sum::<usize>() {
        return Err(Error::Length);
    }
    let mut offset = 0;
    for part in parts {
        output[offset..][..part.len()].copy_from_slice(part);
        offset += part.len();
    }
    Ok(())
}
