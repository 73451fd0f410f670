//! Boneh and Franklin's FullIdent ("Identity-Based Encryption from the Weil Pairing", §4.2), as a
//! key encapsulation on any pairing.
//!
//! FullIdent sends (U, V, W) with W = M ⊕ H₄(σ). Here there is no M: H₄ gives the shared secret,
//! and the ciphertext is (U, V).

#[cfg(feature = "alloc")]
use alloc::boxed::Box;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Context, Decapsulator, Encapsulator, Error, Kem, KemKeys, Public, RandomSource, Result, Scheme,
    SharedSecret, Sizes, declassify,
    pairing::{MasterPublic, Pairing},
    random_bytes, write_parts,
};
#[cfg(feature = "alloc")]
use crate::{Issuer, MasterKeys, pairing::master};

const SIGMA_LEN: usize = 32;

type Sigma = [u8; SIGMA_LEN];

/// `value` ⊕ H₂(g), which turns σ into V and back.
fn apply_mask(context: &Context<'_>, u: &[u8], g: &[u8], value: &Sigma) -> Zeroizing<Sigma> {
    let mut masked = context.binding.hash("byname/v1/bf/mask", &[context.purpose, u, g]);
    masked.iter_mut().zip(value).for_each(|(mask, byte)| *mask ^= byte);
    masked
}

/// H₃: the exponent r.
fn exponent<E: Pairing>(pairing: E, context: &Context<'_>, sigma: &Sigma) -> E::Scalar {
    pairing.reduce(&context.binding.hash_wide("byname/v1/bf/exponent", &[context.purpose, sigma]))
}

/// H₄: the shared secret.
fn shared_secret(context: &Context<'_>, sigma: &Sigma, ciphertext: &[u8]) -> SharedSecret {
    context.binding.hash("byname/v1/bf/secret", &[context.purpose, sigma, ciphertext])
}

impl<E: Pairing> Encapsulator for MasterPublic<E> {
    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        let sigma = random_bytes::<SIGMA_LEN>(rng)?;
        let r = exponent(self.pairing, context, &sigma);
        let u = self.pairing.mul_generator(&r)?;
        let g = self.pairing.pair_identity(&self.p_pub, &context.binding, &r);
        let v = apply_mask(context, u.as_ref(), g.as_ref(), &sigma);
        write_parts(ciphertext, &[u.as_ref(), &*v])?;
        Ok(shared_secret(context, &sigma, ciphertext))
    }
}

struct UserKey<E: Pairing> {
    pairing: E,
    d: E::Key,
}

impl<E: Pairing> Decapsulator for UserKey<E> {
    fn decapsulate(&self, context: &Context<'_>, ciphertext: &[u8]) -> Result<SharedSecret> {
        let (u, v) = ciphertext.split_last_chunk().ok_or(Error::Length)?;
        let sigma = apply_mask(context, u, self.pairing.pair_key(&self.d, u)?.as_ref(), v);
        // The Fujisaki-Okamoto check. Given U = r·P, V is the one that Encrypt makes from σ.
        let honest_u = self.pairing.mul_generator(&exponent(self.pairing, context, &sigma))?;
        let secret = shared_secret(context, &sigma, ciphertext);
        declassify::verdict(honest_u.as_ref().ct_eq(u)).then_some(secret).ok_or(Error::Rejected)
    }
}

/// The scheme, on the pairing `E`.
pub struct BonehFranklin<E>(pub E);

impl<E: Pairing> BonehFranklin<E> {
    fn user_key(&self, key: &[u8]) -> Result<UserKey<E>> {
        Ok(UserKey { pairing: self.0, d: self.0.decode_key(key)? })
    }
}

impl<E: Pairing> Scheme for BonehFranklin<E> {
    fn sizes(&self) -> Sizes {
        let lengths = self.0.lengths();
        Sizes {
            public: lengths.public_point,
            key: lengths.key_point,
            output: lengths.public_point + SIGMA_LEN,
        }
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
        master::setup(self.0, rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<Box<dyn Issuer>> {
        master::issuer(self.0, secret, public, E::mul_identity)
    }
}

impl<E: Pairing> Kem for BonehFranklin<E> {
    fn encapsulate(
        &self,
        public: Public<'_>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        MasterPublic::decode(self.0, public.master, false)?.encapsulate(context, rng, ciphertext)
    }

    fn decapsulate(
        &self,
        _public: Public<'_>,
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        self.user_key(key)?.decapsulate(context, ciphertext)
    }
}

impl<E: Pairing> KemKeys for BonehFranklin<E> {
    #[cfg(feature = "alloc")]
    fn encapsulator(&self, public: &[u8]) -> Result<Box<dyn Encapsulator>> {
        Ok(Box::new(MasterPublic::decode(self.0, public, true)?))
    }

    #[cfg(feature = "alloc")]
    fn decapsulator(&self, _public: &[u8], key: &[u8]) -> Result<Box<dyn Decapsulator>> {
        Ok(Box::new(self.user_key(key)?))
    }
}
