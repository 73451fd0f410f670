//! vBNN-IBS (Cao, Kou, Dang and Zhao, "IMBAS: Identity-based multi-user broadcast authentication
//! in wireless sensor networks"), over any group of prime order.
//!
//! A key (R, s) is the authority's Schnorr signature of the identity, and a signature (R, h, z) is
//! a Schnorr signature under s. The challenge h is a whole scalar.

mod curves;
mod group;
#[cfg(feature = "alloc")]
mod master;
#[cfg(not(any(target_os = "none", feature = "force-portable")))]
mod ristretto255;
#[cfg(feature = "alloc")]
mod ss1536;
#[cfg(feature = "alloc")]
mod tables;

use core::marker::PhantomData;

pub use byname_math::curves::*;
#[cfg(any(target_os = "none", feature = "force-portable"))]
pub use byname_math::curves::{narrow_p256::P256, ristretto::Ristretto255};
pub use group::{Group, PrimeOrder};
#[cfg(not(any(target_os = "none", feature = "force-portable")))]
pub use ristretto255::Ristretto255;
#[cfg(feature = "alloc")]
pub use ss1536::Ss1536;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{
    Binding, Context, Error, RandomSource, Result, Scheme, SignatureScheme, Sizes, declassify,
    random_bytes, write_parts,
};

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

    fn verify(&self, public: &PublicKey<G>, context: &Context<'_>, message: &[u8]) -> Result<()> {
        let Self { r, h, z } = self;
        let (c, minus_h) = (key_challenge::<G>(&context.binding, r), G::negate_scalar(h));
        // The paper's z·P − h·(R + c·P₀), multiplied out so that the terms share their doublings.
        let scalars = [z, &G::mul_add(&minus_h, &c, &G::scalar(0)), &minus_h];
        let y = public.vartime_combine(scalars, &decode_point::<G>(r)?);
        check_challenge::<G>(context, message, r, &y, h)
    }
}

/// The point P₀ = x·P.
pub struct PublicKey<G: Group> {
    p0: G::Point,
    #[cfg(feature = "alloc")]
    tables: Option<tables::Tables<G>>,
}

impl<G: Group> PublicKey<G> {
    /// a·P + b·P₀ + c·`r`.
    fn vartime_combine(&self, scalars: [&G::Scalar; 3], r: &G::Point) -> G::Point {
        #[cfg(feature = "alloc")]
        if let Some(combine) = &self.tables {
            return combine(scalars, r);
        }
        G::vartime_combine(scalars, &self.p0, r)
    }

    /// A = R + c·P₀, which is public: every signature shows R.
    fn signer_point(&self, binding: &Binding<'_>, r: &[u8]) -> Result<G::Point> {
        let scalars = [&G::scalar(0), &key_challenge::<G>(binding, r), &G::scalar(1)];
        Ok(self.vartime_combine(scalars, &decode_point::<G>(r)?))
    }
}

/// The pair (R, s). Signing only hashes and copies R, so R stays encoded.
pub struct SecretKey<G: Group> {
    r: G::PointBytes,
    s: Zeroizing<G::Scalar>,
}

/// vBNN over the group `G`.
pub struct Vbnn<G>(PhantomData<G>);

impl<G> Vbnn<G> {
    /// The scheme. It has no state.
    pub const SCHEME: Self = Self(PhantomData);
}

impl<G> Clone for Vbnn<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Vbnn<G> {}

impl<G: Group> Scheme for Vbnn<G> {
    fn sizes(&self) -> Sizes {
        Sizes {
            secret: G::SCALAR_LEN,
            public: G::POINT_LEN,
            key: G::POINT_LEN + G::SCALAR_LEN,
            output: G::POINT_LEN + 2 * G::SCALAR_LEN,
        }
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        master::setup::<G>(rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        master::issuer::<G>(secret, public, master::extract::<G>)
    }
}

#[cfg_attr(not(feature = "alloc"), expect(unused_variables, reason = "tables need an allocator"))]
impl<G: Group> SignatureScheme for Vbnn<G> {
    type PublicKey = PublicKey<G>;
    type SecretKey = SecretKey<G>;
    #[cfg(feature = "alloc")]
    type Prepared = tables::KnownSigner<G>;
    #[cfg(not(feature = "alloc"))]
    type Prepared = ();

    fn decode_public(&self, public: &[u8], long_lived: bool) -> Result<PublicKey<G>> {
        let p0 = decode_point::<G>(public)?;
        Ok(PublicKey {
            #[cfg(feature = "alloc")]
            tables: long_lived.then(|| G::tables(&p0)),
            p0,
        })
    }

    fn decode_key(&self, _: &[u8], key: &[u8]) -> Result<SecretKey<G>> {
        let (r, s) = key.split_at_checked(G::POINT_LEN).ok_or(Error::Length)?;
        // Every signature shows R.
        declassify::bytes(r);
        let r = r.try_into().map_err(|_| Error::Length)?;
        Ok(SecretKey { r, s: Zeroizing::new(decode_scalar::<G>(s)?) })
    }

    /// s·P = A.
    fn check_key(&self, public: &PublicKey<G>, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let SecretKey { r, s } = self.decode_key(&[], key)?;
        let expected = G::encode_point(&public.signer_point(binding, r.as_ref())?)?;
        let matches = G::encode_point(&G::mul_generator(&s))?.as_ref().ct_eq(expected.as_ref());
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }

    fn sign(
        &self,
        key: &SecretKey<G>,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        // Hedged: y depends on s and on all that h does, so a stuck source never repeats it for
        // another challenge. The fresh bytes frustrate fault attacks.
        let (r, s) = (key.r.as_ref(), Zeroizing::new(G::encode_scalar(&key.s)));
        let fresh = random_bytes::<32>(rng)?;
        let fields = [&*fresh, s.as_ref(), r, context.purpose, message];
        let y = context.binding.hash_wide("byname/v1/vbnn/nonce", &fields);
        let y = Zeroizing::new(G::reduce(&y));

        let h = challenge::<G>(context, message, r, &G::mul_generator(&y))?;
        let z = G::mul_add(&h, &key.s, &y);
        write_parts(signature, &[r, G::encode_scalar(&h).as_ref(), G::encode_scalar(&z).as_ref()])
    }

    fn verify(
        &self,
        public: &PublicKey<G>,
        prepared: Option<&Self::Prepared>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let signature = Signature::<G>::decode(signature)?;
        #[cfg(feature = "alloc")]
        if let Some(signer) = prepared {
            return signer.verify(public, context, message, &signature);
        }
        signature.verify(public, context, message)
    }

    #[cfg(feature = "alloc")]
    fn prepare(&self, _: &PublicKey<G>, _: &Binding<'_>) -> Option<Self::Prepared> {
        Some(tables::KnownSigner::new(G::signer_table))
    }

    #[cfg(feature = "alloc")]
    fn prepare_lightly(&self) -> Option<Self::Prepared> {
        G::WITHOUT_TABLE.map(tables::KnownSigner::new)
    }
}
