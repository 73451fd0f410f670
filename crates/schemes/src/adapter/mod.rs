//! Any scheme behind one interface of bytes, in two forms with the same results.
//!
//! The plain form decodes its keys at each call, and needs no allocator. The loaded form decodes them
//! once, and keeps them.

#[cfg(feature = "alloc")]
mod loaded;

#[cfg(feature = "alloc")]
use alloc::boxed::Box;

#[cfg(feature = "alloc")]
pub use loaded::*;

use crate::{
    Binding, Context, Error, Kem, Public, RandomSource, Result, Scheme, SharedSecret,
    SignatureScheme,
};

/// A [`Kem`] on encoded keys.
pub trait DynKem: Scheme {
    /// See [`Kem::encapsulate`].
    fn encapsulate(
        &self,
        public: Public<'_>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret>;

    /// See [`Kem::decapsulate`].
    fn decapsulate(
        &self,
        public: Public<'_>,
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret>;

    /// See [`Kem::write_prepared`].
    fn write_prepared(&self, binding: &Binding<'_>, prepared: &mut [u8]) -> Result<()>;

    /// Loads a master public key.
    #[cfg(feature = "alloc")]
    fn encapsulator(&self, public: &[u8]) -> Result<Box<dyn Encapsulator>>;

    /// Loads an identity's key.
    #[cfg(feature = "alloc")]
    fn decapsulator(&self, public: &[u8], key: &[u8]) -> Result<Decapsulator>;

    /// The scheme with its own type, which the FPGA core's driver needs.
    #[cfg(feature = "alloc")]
    fn as_any(&self) -> &dyn core::any::Any;
}

impl<S: Kem> DynKem for S {
    fn encapsulate(
        &self,
        public: Public<'_>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        Kem::encapsulate(self, &self.decode_public(public)?, None, context, rng, ciphertext)
    }

    fn decapsulate(
        &self,
        public: Public<'_>,
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        Kem::decapsulate(self, &self.decode_key(public, key)?, context, ciphertext)
    }

    fn write_prepared(&self, binding: &Binding<'_>, prepared: &mut [u8]) -> Result<()> {
        Kem::write_prepared(self, binding, prepared)
    }

    #[cfg(feature = "alloc")]
    fn encapsulator(&self, public: &[u8]) -> Result<Box<dyn Encapsulator>> {
        Ok(Box::new(LoadedPublic::new(*self, self.load_public(public)?)))
    }

    #[cfg(feature = "alloc")]
    fn decapsulator(&self, public: &[u8], key: &[u8]) -> Result<Decapsulator> {
        let (scheme, key) = (*self, self.load_key(public, key)?);
        Ok(Box::new(move |context, ciphertext| {
            Kem::decapsulate(&scheme, &key, context, ciphertext)
        }))
    }

    #[cfg(feature = "alloc")]
    fn as_any(&self) -> &dyn core::any::Any {
        self
    }
}

/// A [`SignatureScheme`] on encoded keys.
pub trait DynSignature: Scheme {
    /// See [`SignatureScheme::sign_carrying`].
    fn sign(
        &self,
        public: &[u8],
        key: &[u8],
        context: &Context<'_>,
        carried_and_message: [&[u8]; 2],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()>;

    /// See [`SignatureScheme::verify`].
    fn verify(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()>;

    /// See [`SignatureScheme::recover`].
    fn recover(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize>;

    /// Loads a master public key.
    #[cfg(feature = "alloc")]
    fn verifier(&self, public: &[u8]) -> Result<Box<dyn Verifier>>;

    /// Loads an identity's key.
    #[cfg(feature = "alloc")]
    fn signer(&self, public: &[u8], key: &[u8]) -> Result<Signer>;
}

impl<S: SignatureScheme> DynSignature for S {
    fn sign(
        &self,
        public: &[u8],
        key: &[u8],
        context: &Context<'_>,
        carried_and_message: [&[u8]; 2],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        let key = self.decode_key(public, key)?;
        self.sign_carrying(&key, context, carried_and_message, rng, signature)
    }

    fn verify(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let public = self.decode_public(public, false)?;
        SignatureScheme::verify(self, &public, None, context, message, signature)
    }

    fn recover(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize> {
        // The compiler decides this, so a scheme without recovery adds no code to a device.
        if self.capacity() == 0 {
            return Err(Error::Rejected);
        }
        let public = self.decode_public(public, false)?;
        SignatureScheme::recover(self, &public, None, context, message, signature, carried)
    }

    #[cfg(feature = "alloc")]
    fn verifier(&self, public: &[u8]) -> Result<Box<dyn Verifier>> {
        Ok(Box::new(LoadedPublic::new(*self, self.decode_public(public, true)?)))
    }

    #[cfg(feature = "alloc")]
    fn signer(&self, public: &[u8], key: &[u8]) -> Result<Signer> {
        let (scheme, key) = (*self, self.decode_key(public, key)?);
        Ok(Box::new(move |context, carried_and_message, rng, signature| {
            scheme.sign_carrying(&key, context, carried_and_message, rng, signature)
        }))
    }
}
