//! ML-DSA-44 (FIPS 204), from RustCrypto: the pure variant, with an empty context.
//!
//! An expanded key takes 24 or 40 kB. So it lies on the heap where there is one, and each step that has
//! one on its stack is a function of its own.

use ml_dsa::{ExpandedSigningKey, MlDsa44, Signature};

use crate::{Error, Result, declassify};

/// The bytes of an encoded verifying key.
pub const PUBLIC_LEN: usize = 1312;
/// The bytes of a signature.
pub const SIGNATURE_LEN: usize = 2420;

/// In place of fresh bytes, this gives the standard's deterministic variant.
pub const DETERMINISTIC: &[u8; 32] = &[0; 32];

#[cfg(feature = "alloc")]
type Expanded<T> = alloc::boxed::Box<T>;
#[cfg(not(feature = "alloc"))]
type Expanded<T> = T;

/// It is wiped on drop.
pub struct SigningKey(Expanded<ExpandedSigningKey<MlDsa44>>);

impl SigningKey {
    /// Algorithm 6.
    #[inline(never)]
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(Expanded::from(ExpandedSigningKey::from_seed(seed.into())))
    }

    /// The encoded verifying key.
    #[inline(never)]
    pub fn public(&self) -> [u8; PUBLIC_LEN] {
        declassify::value(self.0.verifying_key().encode().into())
    }

    /// Algorithm 2, whose two zeros stand for the pure variant and the context's length.
    #[inline(never)]
    pub fn sign(&self, message: &[u8], fresh: &[u8; 32]) -> [u8; SIGNATURE_LEN] {
        self.0.sign_internal(&[&[0, 0], message], fresh.into()).encode().into()
    }
}

/// A verifying key, with its matrix.
pub struct VerifyingKey(Expanded<ml_dsa::VerifyingKey<MlDsa44>>);

impl VerifyingKey {
    /// Any bytes of this length are a key.
    #[inline(never)]
    pub fn decode(public: &[u8; PUBLIC_LEN]) -> Self {
        Self(Expanded::from(ml_dsa::VerifyingKey::decode(public.into())))
    }

    /// Algorithm 3.
    #[inline(never)]
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<()> {
        let signature = Signature::decode(signature.try_into()?);
        let holds = signature.is_some_and(|it| self.0.verify_with_context(message, &[], &it));
        holds.then_some(()).ok_or(Error::Rejected)
    }
}

/// For a key that is used once.
#[inline(never)]
pub fn verify(public: &[u8; PUBLIC_LEN], message: &[u8], signature: &[u8]) -> Result<()> {
    VerifyingKey::decode(public).verify(message, signature)
}
