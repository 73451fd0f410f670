//! How a key travels from a key server: encrypted to a transport key that the client made for this
//! request. A passive proxy never sees the key. If the authority is post-quantum, recorded traffic
//! is also safe from quantum computers.
//!
//! ```
//! use byname::transport::{TransportKey, TransportPublicKey};
//! # use byname::{Authority, IdentityKey, KeyUse, SetupOptions};
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let params = authority.public_params();
//!
//! let transport = TransportKey::generate(params)?;
//!
//! // The server:
//! let key = authority.extract(&"kim".parse()?, KeyUse::Decrypt)?;
//! let wrapped = TransportPublicKey::from_bytes(transport.public_key())?.wrap_key(&key.to_bytes())?;
//!
//! // Anyone can wrap, so look at whose key it is.
//! let key = IdentityKey::from_bytes(&transport.unwrap_key(&wrapped)?)?;
//! assert_eq!(key.public_params().fingerprint(), params.fingerprint());
//! # Ok::<(), byname::Error>(())
//! ```

use alloc::{vec, vec::Vec};

use byname_schemes::{
    SharedSecret,
    exchange::{PublicKey, SecretKey, Suite},
};
use zeroize::Zeroizing;

pub use super::enrolment::read_enrolment_request;
use super::wrapping::{cipher, prove, refuse, suite_for, unwrap, unwrapped_len};
use crate::{
    Error, ErrorKind, Identity, IdentityKey, KeyUse, PublicParams, RandomSource, Result,
    aead::{TAG_LEN, ZERO_NONCE},
    registry::Purpose,
};

/// The secret to which a key server encrypts. It is wiped when it is dropped.
pub struct TransportKey(SecretKey);

impl TransportKey {
    /// Makes a transport key: ECDH on P-256, with ML-KEM-768 if either of the authority's schemes is
    /// post-quantum.
    #[cfg(feature = "std")]
    pub fn generate(params: &PublicParams) -> Result<Self> {
        Self::generate_with_rng(params, &mut crate::OsRandom)
    }

    /// [`generate`](Self::generate), with the caller's randomness.
    pub fn generate_with_rng(params: &PublicParams, rng: &mut dyn RandomSource) -> Result<Self> {
        SecretKey::generate(suite_for(&params.to_ref(), KeyUse::Both)?, rng)
            .map(Self)
            .map_err(refuse)
    }

    /// Reads what [`secret_bytes`](Self::secret_bytes) gives.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        SecretKey::decode(bytes).map(Self).map_err(refuse)
    }

    /// The secret. Save it before asking for a key that is issued only once: if the reply is lost, the
    /// server repeats it for this transport key alone.
    ///
    /// ```
    /// # use byname::transport::{TransportKey, TransportPublicKey};
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let params = authority.public_params();
    /// let transport = TransportKey::generate_with_rng(params, &mut OsRandom)?;
    /// let saved = transport.secret_bytes().to_vec();
    ///
    /// let public = TransportPublicKey::from_bytes(transport.public_key())?;
    /// assert_eq!(public.is_post_quantum(), params.encryption_scheme().post_quantum);
    /// let repeated = public.wrap_key_with_rng(b"a key", &mut OsRandom)?;
    /// assert_eq!(*TransportKey::from_bytes(&saved)?.unwrap_key(&repeated)?, b"a key");
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn secret_bytes(&self) -> &[u8] {
        self.0.secret()
    }

    /// The public key, to send to the server.
    pub fn public_key(&self) -> &[u8] {
        self.0.public()
    }

    /// Decrypts the server's reply.
    pub fn unwrap_key(&self, wrapped: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.unwrap(None, wrapped)
    }

    /// Decrypts what [`TransportPublicKey::wrap_renewed_key`] gives, with the key that is renewed.
    pub fn unwrap_renewed_key(
        &self,
        old: &IdentityKey,
        wrapped: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>> {
        let (proof, wrapped) = prove(&old.to_ref(), wrapped)?;
        self.unwrap(Some(&proof), wrapped)
    }

    fn unwrap(&self, proof: Option<&SharedSecret>, wrapped: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let mut key = Zeroizing::new(vec![0; unwrapped_len(&self.0, wrapped)]);
        unwrap(&self.0, proof, wrapped, &mut key).map(|()| key)
    }
}

/// The public half of a transport key, which the server has received and checked.
pub struct TransportPublicKey<'a>(PublicKey<'a>);

impl<'a> TransportPublicKey<'a> {
    /// Reads what [`TransportKey::public_key`] gives.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let lengths = [Suite::Classical, Suite::Hybrid].map(Suite::public_len);
        let [short, long] = lengths;
        let fits = lengths.contains(&bytes.len());
        ensure!(fits, InvalidKey, "a transport key has {short} or {long} bytes");
        PublicKey::decode(bytes).map(Self).map_err(refuse)
    }

    /// Whether the key includes ML-KEM.
    pub fn is_post_quantum(&self) -> bool {
        self.0.suite() == Suite::Hybrid
    }

    /// Encrypts the binary form of a key or of a partial key.
    #[cfg(feature = "std")]
    pub fn wrap_key(&self, key: &[u8]) -> Result<Vec<u8>> {
        self.wrap_key_with_rng(key, &mut crate::OsRandom)
    }

    /// [`wrap_key`](Self::wrap_key), with the caller's randomness.
    pub fn wrap_key_with_rng(&self, key: &[u8], rng: &mut dyn RandomSource) -> Result<Vec<u8>> {
        self.wrap(None, key, rng)
    }

    /// Encrypts a key for a renewal that claims to hold the decryption key of `old`. Only the holder
    /// of both that key and the transport key can read it.
    ///
    /// ```
    /// # use byname::{transport::{TransportKey, TransportPublicKey}, *};
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let (params, old) = (authority.public_params(), Identity::parse("sensor")?);
    /// let transport = TransportKey::generate(params)?;
    /// let public = TransportPublicKey::from_bytes(transport.public_key())?;
    /// let wrapped = public.wrap_renewed_key(params, &old, b"a key", &mut OsRandom)?;
    ///
    /// let unwrap = |key_use| transport.unwrap_renewed_key(&authority.extract(&old, key_use)?, &wrapped);
    /// assert_eq!(*unwrap(KeyUse::Both)?, b"a key");
    /// assert!(unwrap(KeyUse::Sign).is_err());
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn wrap_renewed_key(
        &self,
        params: &PublicParams,
        old: &Identity,
        key: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>> {
        let entry = params.encryption();
        let context = entry.context(params.fingerprint(), old.to_ref(), Purpose::RENEWED_KEY);
        let mut encapsulation = vec![0; entry.scheme.sizes().output];
        let proof = (params.encapsulator().encapsulate(&context, rng, &mut encapsulation))
            .map_err(Error::refusing(ErrorKind::InvalidKey, "the authority's public key"))?;
        Ok([encapsulation, self.wrap(Some(&proof), key, rng)?].concat())
    }

    fn wrap(
        &self,
        proof: Option<&SharedSecret>,
        key: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>> {
        let reply_len = self.0.suite().reply_len();
        let mut wrapped = vec![0; reply_len + key.len() + TAG_LEN];
        let (reply, sealed) = wrapped.split_at_mut(reply_len);
        cipher(&self.0.answer(rng, reply).map_err(refuse)?, proof).seal(
            ZERO_NONCE,
            &[],
            key,
            sealed,
        );
        Ok(wrapped)
    }
}

opaque_debug!(TransportKey, TransportPublicKey<'a>);
