//! vBNN-IBS (Cao, Kou, Dang and Zhao, "IMBAS: Identity-based multi-user broadcast authentication
//! in wireless sensor networks"), over any group of prime order.
//!
//! A key (R, s) is the authority's Schnorr signature of the identity, and a signature (R, h, z) is
//! a Schnorr signature under s. The challenge h is a whole scalar.

#[cfg(feature = "ristretto255")]
mod by_sums;
mod curves;
mod group;
#[cfg(feature = "alloc")]
mod master;
#[cfg(feature = "ristretto255")]
mod ristretto255;
#[cfg(feature = "type1")]
mod ss1536;
#[cfg(feature = "alloc")]
mod verifier;

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::marker::PhantomData;

pub use byname_math::curves::*;
pub use group::{Group, PrimeOrder};
#[cfg(feature = "ristretto255")]
pub use ristretto255::Ristretto255;
#[cfg(feature = "type1")]
pub use ss1536::Ss1536;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Binding, Context, Error, RandomSource, Result, Scheme, SignatureKeys, SignatureScheme, Signer,
    Sizes, declassify, random_bytes, write_parts,
};
#[cfg(feature = "alloc")]
use crate::{Issuer, MasterKeys, Verifier};

/// No scalar here may be 0.
fn decode_scalar<G: Group>(bytes: &[u8]) -> Result<G::Scalar> {
    if bytes.len() != G::SCALAR_LEN {
        return Err(Error::Length);
    }
    G::decode_scalar(bytes)
        .filter(|k| declassify::verdict(k.ct_ne(&G::scalar(0))))
        .ok_or(Error::Scalar)
}

fn decode_point<G: Group>(bytes: &[u8]) -> Result<G::Point> {
    if bytes.len() == G::POINT_LEN {
        Ok(G::decode_point_vartime(bytes)?)
    } else {
        Err(Error::Length)
    }
}

/// c = H₁(ID, R).
fn key_challenge<G: Group>(binding: &Binding<'_>, r: &[u8]) -> G::Scalar {
    G::reduce(&binding.hash_wide("byname/v1/vbnn/key-challenge", &[r]))
}

/// h = H₂(ID, m, R, Y).
fn challenge<G: Group>(
    context: &Context<'_>,
    message: &[u8],
    r: &[u8],
    y: &G::Point,
) -> Result<G::Scalar> {
    let y = G::encode_point(y)?;
    let fields = [context.purpose, message, r, y.as_ref()];
    Ok(G::reduce(&context.binding.hash_wide("byname/v1/vbnn/challenge", &fields)))
}

fn check_challenge<G: Group>(
    context: &Context<'_>,
    message: &[u8],
    r: &[u8],
    y: &G::Point,
    h: &G::Scalar,
) -> Result<()> {
    let valid = challenge::<G>(context, message, r, y)?.ct_eq(h);
    bool::from(valid).then_some(()).ok_or(Error::Rejected)
}

/// R stays encoded: a verifier who has seen it before need not decode it.
struct Signature<'a, G: Group> {
    r: &'a [u8],
    h: G::Scalar,
    z: G::Scalar,
}

impl<'a, G: Group> Signature<'a, G> {
    fn decode(signature: &'a [u8]) -> Result<Self> {
        if signature.len() != G::POINT_LEN + 2 * G::SCALAR_LEN {
            return Err(Error::Length);
        }
        let (r, scalars) = signature.split_at(G::POINT_LEN);
        let (h, z) = scalars.split_at(G::SCALAR_LEN);
        Ok(Self { r, h: decode_scalar::<G>(h)?, z: decode_scalar::<G>(z)? })
    }

    /// Verify, given a way to compute a·P + b·P₀ + c·R.
    fn verify(
        self,
        context: &Context<'_>,
        message: &[u8],
        vartime_combine: impl FnOnce([G::Scalar; 3], &G::Point) -> G::Point,
    ) -> Result<()> {
        let Self { r, h, z } = self;
        let (c, minus_h) = (key_challenge::<G>(&context.binding, r), G::negate_scalar(&h));
        // The paper's z·P − h·(R + c·P₀), multiplied out so that the terms share their doublings.
        let scalars = [z, G::mul_add(&minus_h, &c, &G::scalar(0)), minus_h];
        let y = vartime_combine(scalars, &decode_point::<G>(r)?);
        check_challenge::<G>(context, message, r, &y, &h)
    }
}

/// The pair (R, s). Signing only hashes and copies R, so it stays encoded.
struct UserKey<G: Group> {
    r: G::PointBytes,
    s: Zeroizing<G::Scalar>,
}

impl<G: Group> UserKey<G> {
    fn decode(key: &[u8]) -> Result<Self> {
        let (r, s) = key.split_at_checked(G::POINT_LEN).ok_or(Error::Length)?;
        // Every signature shows it.
        declassify::bytes(r);
        let r = r.try_into().map_err(|_| Error::Length)?;
        Ok(Self { r, s: Zeroizing::new(decode_scalar::<G>(s)?) })
    }
}

impl<G: Group> Signer for UserKey<G> {
    fn sign(
        &self,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        // Hedged: y depends on s and on all that h does, so a stuck source never repeats it for
        // another challenge. The fresh bytes frustrate fault attacks.
        let (r, s) = (self.r.as_ref(), Zeroizing::new(G::encode_scalar(&self.s)));
        let fresh = random_bytes::<32>(rng)?;
        let fields = [&*fresh, s.as_ref(), r, context.purpose, message];
        let y = context.binding.hash_wide("byname/v1/vbnn/nonce", &fields);
        let y = Zeroizing::new(G::reduce(&y));

        let h = challenge::<G>(context, message, r, &G::mul_generator(&y))?;
        let z = G::mul_add(&h, &self.s, &y);
        write_parts(signature, &[r, G::encode_scalar(&h).as_ref(), G::encode_scalar(&z).as_ref()])
    }
}

/// vBNN over the group `G`.
pub struct Vbnn<G>(PhantomData<G>);

impl<G> Vbnn<G> {
    /// The scheme. It has no state.
    pub const SCHEME: Self = Self(PhantomData);
}

impl<G: Group> Scheme for Vbnn<G> {
    fn sizes(&self) -> Sizes {
        Sizes {
            public: G::POINT_LEN,
            key: G::POINT_LEN + G::SCALAR_LEN,
            output: G::POINT_LEN + 2 * G::SCALAR_LEN,
        }
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
        master::MasterSecret::<G>::generate(rng)?.encode()
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<Box<dyn Issuer>> {
        Ok(Box::new(master::MasterSecret::<G>::decode(secret, public)?))
    }
}

impl<G: Group> SignatureScheme for Vbnn<G> {
    fn sign(
        &self,
        _public: &[u8],
        key: &[u8],
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        UserKey::<G>::decode(key)?.sign(context, message, rng, signature)
    }

    fn verify(
        &self,
        public: &[u8],
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let (p0, signature) = (decode_point::<G>(public)?, Signature::<G>::decode(signature)?);
        signature.verify(context, message, |scalars, r| G::vartime_combine(scalars, &p0, r))
    }
}

impl<G: Group> SignatureKeys for Vbnn<G> {
    #[cfg(feature = "alloc")]
    fn verifier(&self, public: &[u8]) -> Result<Box<dyn Verifier>> {
        Ok(Box::new(verifier::MasterPublic::<G>::decode(public)?))
    }

    #[cfg(feature = "alloc")]
    fn signer(&self, _public: &[u8], key: &[u8]) -> Result<Box<dyn Signer>> {
        Ok(Box::new(UserKey::<G>::decode(key)?))
    }
}
