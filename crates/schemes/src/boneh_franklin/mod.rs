//! Boneh and Franklin's FullIdent ("Identity-Based Encryption from the Weil Pairing", §4.2) on
//! BLS12-381, as a key encapsulation.
//!
//! Identities hash to G1, so a key d = s·Q is short; `P_pub` = s·P and U = r·P lie in G2. FullIdent
//! sends (U, V, W) with W = M ⊕ H₄(σ). Here there is no M: H₄ gives the shared secret, and the
//! ciphertext is (U, V).

#[cfg(feature = "alloc")]
mod master;

#[cfg(feature = "alloc")]
use alloc::boxed::Box;

use byname_math::bls12_381::{G1, G2, MillerValue, Scalar};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Binding, Context, Decapsulator, Error, Kem, RandomSource, Result, Scheme, SharedSecret, Sizes,
    random_bytes, write_parts,
};
#[cfg(feature = "alloc")]
use crate::{Encapsulator, Issuer, MasterKeys};

const SIGMA_LEN: usize = 32;
const HASH_TO_CURVE_TAG: &[u8] = b"BYNAME-V01-CS01-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";

type Sigma = [u8; SIGMA_LEN];

/// H₁: the identity's point Q.
fn identity_point(binding: &Binding<'_>) -> G1 {
    G1::hash(HASH_TO_CURVE_TAG, &*binding.hash("byname/v1/bf/identity", &[]))
}

/// `value` ⊕ H₂(g), which turns σ into V and back.
fn apply_mask(context: &Context<'_>, u: &[u8], g: &MillerValue, value: &Sigma) -> Zeroizing<Sigma> {
    let g = g.final_exponentiation().to_bytes();
    let mut masked = context.binding.hash("byname/v1/bf/mask", &[context.purpose, u, &*g]);
    masked.iter_mut().zip(value).for_each(|(mask, byte)| *mask ^= byte);
    masked
}

/// H₃: the exponent r.
fn exponent(context: &Context<'_>, sigma: &Sigma) -> Scalar {
    let fields = [context.purpose, sigma];
    Scalar::from_wide(&context.binding.hash_wide("byname/v1/bf/exponent", &fields))
}

/// H₄: the shared secret.
fn shared_secret(context: &Context<'_>, sigma: &Sigma, ciphertext: &[u8]) -> SharedSecret {
    context.binding.hash("byname/v1/bf/secret", &[context.purpose, sigma, ciphertext])
}

/// Encrypt, given the Miller loop against `P_pub`.
fn encapsulate(
    pair_with_p_pub: impl FnOnce(&G1) -> MillerValue,
    context: &Context<'_>,
    rng: &mut dyn RandomSource,
    ciphertext: &mut [u8],
) -> Result<SharedSecret> {
    let sigma = random_bytes::<SIGMA_LEN>(rng)?;
    let r = exponent(context, &sigma);
    let u = G2::mul_generator(&r).to_bytes();
    // The paper's e(Q, P_pub)^r, as e(r·Q, P_pub): the exponent is cheaper in G1.
    let g = pair_with_p_pub(&identity_point(&context.binding).mul(&r));
    let v = apply_mask(context, &u, &g, &sigma);
    write_parts(ciphertext, &[&u, &*v])?;
    Ok(shared_secret(context, &sigma, ciphertext))
}

/// The point d.
struct UserKey(G1);

impl UserKey {
    fn decode(key: &[u8]) -> Result<Self> {
        Ok(Self(G1::from_bytes(key.try_into()?)?))
    }
}

impl Decapsulator for UserKey {
    fn decapsulate(&self, context: &Context<'_>, ciphertext: &[u8]) -> Result<SharedSecret> {
        let (u_bytes, v) = ciphertext.split_first_chunk().ok_or(Error::Length)?;
        let v = v.try_into()?;
        let u = G2::from_bytes(u_bytes)?;
        let sigma = apply_mask(context, u_bytes, &MillerValue::new(&self.0, &u), v);
        // The Fujisaki-Okamoto check. Given U = r·P, V is the one that Encrypt makes from σ.
        let honest = G2::mul_generator(&exponent(context, &sigma)).ct_eq(&u);
        let secret = shared_secret(context, &sigma, ciphertext);
        bool::from(honest).then_some(secret).ok_or(Error::Rejected)
    }
}

/// The scheme `bf-bls12381`.
pub struct BonehFranklin;

impl Scheme for BonehFranklin {
    fn sizes(&self) -> Sizes {
        Sizes { public: G2::LEN, key: G1::LEN, output: G2::LEN + SIGMA_LEN }
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
        Ok(master::MasterSecret::generate(rng)?.encode())
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<Box<dyn Issuer>> {
        Ok(Box::new(master::MasterSecret::decode(secret, public)?))
    }
}

impl Kem for BonehFranklin {
    fn encapsulate(
        &self,
        public: &[u8],
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        let p_pub = G2::from_bytes(public.try_into()?)?;
        encapsulate(|point| MillerValue::new(point, &p_pub), context, rng, ciphertext)
    }

    fn decapsulate(
        &self,
        _public: &[u8],
        key: &[u8],
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        UserKey::decode(key)?.decapsulate(context, ciphertext)
    }

    #[cfg(feature = "alloc")]
    fn encapsulator(&self, public: &[u8]) -> Result<Box<dyn Encapsulator>> {
        Ok(Box::new(master::MasterPublic::decode(public)?))
    }

    #[cfg(feature = "alloc")]
    fn decapsulator(&self, _public: &[u8], key: &[u8]) -> Result<Box<dyn Decapsulator>> {
        Ok(Box::new(UserKey::decode(key)?))
    }
}
