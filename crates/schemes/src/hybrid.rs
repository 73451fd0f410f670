//! Two encapsulations side by side, secure while either is.
//!
//! Every encoding is the first scheme's and then the second's. The secret is a hash of both secrets
//! and both ciphertexts (Giacon, Heuer and Poettering, "KEM combiners").

use crate::{
    Binding, Context, Error, Kem, Public, RandomSource, Result, Scheme, SharedSecret, Sizes,
};

/// A classical scheme and a post-quantum one. They must hash under different labels, since they get
/// the same binding.
#[derive(Clone, Copy)]
pub struct Hybrid<A, B>(pub A, pub B);

fn split(bytes: &[u8], first_len: usize) -> Result<[&[u8]; 2]> {
    bytes.split_at_checked(first_len).map(Into::into).ok_or(Error::Length)
}

fn combine(
    context: &Context<'_>,
    [first, second]: &[SharedSecret; 2],
    ciphertext: &[u8],
) -> SharedSecret {
    context
        .binding
        .hash("byname/v1/hybrid/secret", &[context.purpose, &**first, &**second, ciphertext])
}

impl<A: Kem, B: Kem> Hybrid<A, B> {
    /// Only the second scheme writes prepared bytes.
    fn split_public<'a>(&self, public: Public<'a>) -> Result<[Public<'a>; 2]> {
        let [first, master] = split(public.master, self.0.sizes().public)?;
        Ok([Public::of(first), Public { master, ..public }])
    }
}

impl<A: Kem, B: Kem> Scheme for Hybrid<A, B> {
    fn sizes(&self) -> Sizes {
        let (a, b) = (self.0.sizes(), self.1.sizes());
        Sizes {
            secret: a.secret + b.secret,
            public: a.public + b.public,
            key: a.key + b.key,
            output: a.output + b.output,
        }
    }

    fn prepared_len(&self) -> usize {
        self.1.prepared_len()
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        let (a, b) = (self.0.setup(rng)?, self.1.setup(rng)?);
        Ok(crate::MasterKeys {
            secret: [&a.secret[..], &b.secret].concat().into(),
            public: [a.public, b.public].concat(),
        })
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        let first = self.0.sizes();
        let (secret, public) = (split(secret, first.secret)?, split(public, first.public)?);
        let (a, b) = (self.0.issuer(secret[0], public[0])?, self.1.issuer(secret[1], public[1])?);
        Ok(alloc::boxed::Box::new(move |binding| {
            Ok([&a(binding)?[..], &b(binding)?].concat().into())
        }))
    }
}

impl<A: Kem, B: Kem> Kem for Hybrid<A, B> {
    type PublicKey<'a> = (A::PublicKey<'a>, B::PublicKey<'a>);
    type SecretKey<'a> = (A::SecretKey<'a>, B::SecretKey<'a>);
    type Prepared = (Option<A::Prepared>, Option<B::Prepared>);

    fn decode_public<'a>(&self, public: Public<'a>) -> Result<Self::PublicKey<'a>> {
        let [a, b] = self.split_public(public)?;
        Ok((self.0.decode_public(a)?, self.1.decode_public(b)?))
    }

    fn decode_key<'a>(&self, public: Public<'a>, key: &'a [u8]) -> Result<Self::SecretKey<'a>> {
        let (public, key) = (self.split_public(public)?, split(key, self.0.sizes().key)?);
        Ok((self.0.decode_key(public[0], key[0])?, self.1.decode_key(public[1], key[1])?))
    }

    fn encapsulate(
        &self,
        public: &Self::PublicKey<'_>,
        prepared: Option<&Self::Prepared>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        let prepared = prepared.map_or((None, None), |(a, b)| (a.as_ref(), b.as_ref()));
        let (a, b) = ciphertext.split_at_mut_checked(self.0.sizes().output).ok_or(Error::Length)?;
        let secrets = [
            self.0.encapsulate(&public.0, prepared.0, context, rng, a)?,
            self.1.encapsulate(&public.1, prepared.1, context, rng, b)?,
        ];
        Ok(combine(context, &secrets, ciphertext))
    }

    fn decapsulate(
        &self,
        key: &Self::SecretKey<'_>,
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        let [a, b] = split(ciphertext, self.0.sizes().output)?;
        let secrets =
            [self.0.decapsulate(&key.0, context, a)?, self.1.decapsulate(&key.1, context, b)?];
        Ok(combine(context, &secrets, ciphertext))
    }

    fn prepare(
        &self,
        public: &Self::PublicKey<'_>,
        binding: &Binding<'_>,
    ) -> Option<Self::Prepared> {
        Some((self.0.prepare(&public.0, binding), self.1.prepare(&public.1, binding)))
    }

    fn write_prepared(&self, binding: &Binding<'_>, prepared: &mut [u8]) -> Result<()> {
        self.1.write_prepared(binding, prepared)
    }

    #[cfg(feature = "alloc")]
    fn load_public(&self, public: &[u8]) -> Result<Self::PublicKey<'static>> {
        let [a, b] = split(public, self.0.sizes().public)?;
        Ok((self.0.load_public(a)?, self.1.load_public(b)?))
    }

    #[cfg(feature = "alloc")]
    fn load_key(&self, public: &[u8], key: &[u8]) -> Result<Self::SecretKey<'static>> {
        let first = self.0.sizes();
        let (public, key) = (split(public, first.public)?, split(key, first.key)?);
        Ok((self.0.load_key(public[0], key[0])?, self.1.load_key(public[1], key[1])?))
    }

    #[cfg(feature = "alloc")]
    fn check_key(
        &self,
        public: &Self::PublicKey<'_>,
        binding: &Binding<'_>,
        key: &[u8],
    ) -> Result<()> {
        let [a, b] = split(key, self.0.sizes().key)?;
        self.0.check_key(&public.0, binding, a)?;
        self.1.check_key(&public.1, binding, b)
    }
}
