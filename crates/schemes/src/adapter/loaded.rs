//! Keys that are decoded once and kept, each with its scheme.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Binding, Context, Digest, Error, Kem, RandomSource, Result, SharedSecret, SignatureScheme,
    declassify,
};

/// An encoded secret key.
pub type SecretBytes = Zeroizing<Vec<u8>>;

/// An encoded master key pair.
pub struct MasterKeys {
    /// The whole secret, never a seed.
    pub secret: SecretBytes,
    /// The public key.
    pub public: Vec<u8>,
}

/// Checks that the public key that was recomputed from a stored secret is the stored public key.
pub(crate) fn check_public(recomputed: &[u8], stored: &[u8]) -> Result<()> {
    declassify::verdict(recomputed.ct_eq(stored)).then_some(()).ok_or(Error::KeyMismatch)
}

/// A loaded master secret. It gives an identity's key, which is the same each time.
pub type Issuer = Box<dyn Fn(&Binding<'_>) -> Result<SecretBytes> + Send + Sync>;

/// Withholds each key that fails `check`. Extraction is deterministic, so a key that a computing fault
/// has changed can, together with the right one, give away the master secret.
pub(crate) fn checked(
    issuer: Issuer,
    check: impl Fn(&Binding<'_>, &[u8]) -> Result<()> + Send + Sync + 'static,
) -> Issuer {
    Box::new(move |binding| {
        let key = issuer(binding)?;
        check(binding, &key).map(|()| key).map_err(|_| Error::Fault)
    })
}

/// [`Kem::decapsulate`] with a loaded key.
pub type Decapsulator = Box<dyn Fn(&Context<'_>, &[u8]) -> Result<SharedSecret> + Send + Sync>;

/// [`SignatureScheme::sign_carrying`] with a loaded key.
pub type Signer = Box<
    dyn Fn(&Context<'_>, [&[u8]; 2], &mut dyn RandomSource, &mut [u8]) -> Result<()> + Send + Sync,
>;

/// A loaded master public key for encapsulation.
pub trait Encapsulator: Send + Sync {
    /// See [`Kem::check_key`].
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()>;

    /// See [`Kem::encapsulate`].
    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret>;

    /// The same key, but faster for one recipient, if the scheme can do that.
    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Encapsulator>>;
}

/// A loaded master public key for signatures.
pub trait Verifier: Send + Sync {
    /// See [`SignatureScheme::check_key`].
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()>;

    /// See [`SignatureScheme::verify`].
    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()>;

    /// See [`SignatureScheme::recover`].
    fn recover(
        &self,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize>;

    /// The same key, but faster for one signer, if the scheme can do that.
    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>>;

    /// See [`SignatureScheme::prepare_lightly`].
    fn prepare_lightly(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>>;
}

/// A master public key of either kind, and perhaps what was prepared for one identity.
pub(super) struct LoadedPublic<S, K, P> {
    scheme: S,
    key: Arc<K>,
    prepared: Option<(Digest, P)>,
}

impl<S: Copy, K, P> LoadedPublic<S, K, P> {
    pub(super) fn new(scheme: S, key: K) -> Self {
        Self { scheme, key: Arc::new(key), prepared: None }
    }

    fn with_prepared(&self, binding: &Binding<'_>, prepared: P) -> Self {
        let prepared = Some((binding.digest(), prepared));
        Self { scheme: self.scheme, key: self.key.clone(), prepared }
    }

    /// No scheme ever gets what was prepared for another identity.
    fn prepared_for(&self, context: &Context<'_>) -> Option<&P> {
        let (name, prepared) = self.prepared.as_ref()?;
        (*name == context.binding.digest()).then_some(prepared)
    }
}

impl<S: Kem> Encapsulator for LoadedPublic<S, S::PublicKey<'static>, S::Prepared> {
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        self.scheme.check_key(&self.key, binding, key)
    }

    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        self.scheme.encapsulate(&self.key, self.prepared_for(context), context, rng, ciphertext)
    }

    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Encapsulator>> {
        Some(Box::new(self.with_prepared(binding, self.scheme.prepare(&self.key, binding)?)))
    }
}

impl<S: SignatureScheme> Verifier for LoadedPublic<S, S::PublicKey, S::Prepared> {
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        self.scheme.check_key(&self.key, binding, key)
    }

    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()> {
        self.scheme.verify(&self.key, self.prepared_for(context), context, message, signature)
    }

    fn recover(
        &self,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize> {
        let prepared = self.prepared_for(context);
        self.scheme.recover(&self.key, prepared, context, message, signature, carried)
    }

    fn prepare_lightly(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>> {
        Some(Box::new(self.with_prepared(binding, self.scheme.prepare_lightly()?)))
    }

    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>> {
        Some(Box::new(self.with_prepared(binding, self.scheme.prepare(&self.key, binding)?)))
    }
}
