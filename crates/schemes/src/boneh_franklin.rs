//! Boneh and Franklin's FullIdent ("Identity-Based Encryption from the Weil Pairing", §4.2), as a
//! key encapsulation on any pairing.
//!
//! FullIdent sends (U, V, W) with W = M ⊕ H₄(σ). Here there is no M: H₄ gives the shared secret,
//! and the ciphertext is (U, V).

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Context, Error, Kem, Public, RandomSource, Result, Scheme, SharedSecret, Sizes, declassify,
    pairing::Pairing, random_bytes, write_parts,
};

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

/// The scheme, on the pairing `E`.
#[derive(Clone, Copy)]
pub struct BonehFranklin<E>(pub E);

impl<E: Pairing> Scheme for BonehFranklin<E> {
    fn sizes(&self) -> Sizes {
        let lengths = self.0.lengths();
        lengths.with_output(lengths.public_point + SIGMA_LEN)
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        crate::pairing::master::setup(self.0, rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        crate::pairing::master::checked_issuer(self.0, secret, public, E::mul_identity)
    }
}

/// The two operations are never inlined, so that in a hybrid they leave the stack to the other scheme.
impl<E: Pairing> Kem for BonehFranklin<E> {
    type PublicKey<'a> = E::Public;
    type SecretKey<'a> = E::Key;
    /// The table is built on first use, since an identity may have been prepared only as a signer.
    #[cfg(feature = "alloc")]
    type Prepared = once_cell::race::OnceBox<Option<crate::pairing::Powers<E>>>;
    #[cfg(not(feature = "alloc"))]
    type Prepared = ();

    fn decode_public(&self, public: Public<'_>) -> Result<E::Public> {
        self.0.decode_public(public.master, false)
    }

    fn decode_key(&self, _: Public<'_>, key: &[u8]) -> Result<E::Key> {
        self.0.decode_key(key)
    }

    #[inline(never)]
    fn encapsulate(
        &self,
        p_pub: &E::Public,
        #[cfg_attr(not(feature = "alloc"), expect(unused_variables))] prepared: Option<
            &Self::Prepared,
        >,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        let sigma = random_bytes::<SIGMA_LEN>(rng)?;
        let r = exponent(self.0, context, &sigma);
        let u = self.0.mul_generator(&r)?;
        let plainly = || self.0.pair_identity(p_pub, &context.binding, &r);
        #[cfg(feature = "alloc")]
        let g = prepared
            .and_then(|it| {
                it.get_or_init(|| self.0.identity_powers(p_pub, &context.binding).into()).as_ref()
            })
            .map_or_else(plainly, |powers| powers(&r));
        #[cfg(not(feature = "alloc"))]
        let g = plainly();
        let v = apply_mask(context, u.as_ref(), g.as_ref(), &sigma);
        write_parts(ciphertext, &[u.as_ref(), &*v])?;
        Ok(shared_secret(context, &sigma, ciphertext))
    }

    #[inline(never)]
    fn decapsulate(
        &self,
        d: &E::Key,
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        let (u, v) = ciphertext.split_last_chunk().ok_or(Error::Length)?;
        let sigma = apply_mask(context, u, self.0.pair_key(d, u)?.as_ref(), v);
        // The Fujisaki-Okamoto check. Given U = r·P, V is the one that Encrypt makes from σ.
        let honest_u = self.0.mul_generator(&exponent(self.0, context, &sigma))?;
        let secret = shared_secret(context, &sigma, ciphertext);
        declassify::verdict(honest_u.as_ref().ct_eq(u)).then_some(secret).ok_or(Error::Rejected)
    }

    #[cfg(feature = "alloc")]
    fn prepare(&self, _: &E::Public, _: &crate::Binding<'_>) -> Option<Self::Prepared> {
        Some(once_cell::race::OnceBox::new())
    }

    #[cfg(feature = "alloc")]
    fn load_public(&self, public: &[u8]) -> Result<E::Public> {
        self.0.decode_public(public, true)
    }

    #[cfg(feature = "alloc")]
    fn load_key(&self, _: &[u8], key: &[u8]) -> Result<E::Key> {
        self.0.decode_key(key)
    }

    #[cfg(feature = "alloc")]
    fn check_key(&self, p_pub: &E::Public, binding: &crate::Binding<'_>, key: &[u8]) -> Result<()> {
        crate::pairing::check_key(self.0, p_pub, binding, key)
    }
}
