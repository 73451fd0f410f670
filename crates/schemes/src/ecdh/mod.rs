//! ECDH on P-256, as in SEC 1. The shared secret is the x-coordinate.

#[cfg(feature = "aws-lc")]
mod aws_lc;
#[cfg(any(test, not(feature = "aws-lc")))]
mod portable;

#[cfg(feature = "aws-lc")]
use aws_lc as backend;
#[cfg(all(target_pointer_width = "64", not(feature = "force-portable")))]
use byname_math::curves::P256 as Arithmetic;
#[cfg(not(all(target_pointer_width = "64", not(feature = "force-portable"))))]
use byname_math::curves::narrow_p256::P256 as Arithmetic;
use byname_math::{
    curves::{P256, atomic},
    group::PrimeOrder,
};
#[cfg(not(feature = "aws-lc"))]
use portable as backend;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{Error, RandomSource, Result, SharedSecret, declassify, random_bytes};

/// The bytes of a secret.
pub const SECRET_LEN: usize = P256::SCALAR_LEN;
/// The bytes of an uncompressed point.
pub const POINT_LEN: usize = P256::UNCOMPRESSED_LEN;

/// A point on the curve, and not the neutral element.
pub struct Point([u8; POINT_LEN]);

impl Point {
    /// Reads the uncompressed form.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Arithmetic::decode_uncompressed_vartime(bytes)?;
        Ok(Self(bytes.try_into()?))
    }

    /// Reads the compressed form.
    pub fn decompress(bytes: &[u8]) -> Result<Self> {
        Ok(Self(Arithmetic::encode_uncompressed(&Arithmetic::decode_point_vartime(bytes)?)?))
    }
}

/// A scalar that is not zero. It is wiped on drop.
pub struct Secret(Zeroizing<<P256 as PrimeOrder>::Scalar>);

impl Secret {
    /// A new one.
    pub fn generate(rng: &mut dyn RandomSource) -> Result<Self> {
        Self::unless_zero(Some(P256::reduce(&*random_bytes(rng)?))).map_err(|_| Error::Random)
    }

    /// Reads a big-endian number below the order.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        Self::unless_zero(P256::decode_scalar(bytes))
    }

    fn unless_zero(scalar: Option<<P256 as PrimeOrder>::Scalar>) -> Result<Self> {
        let scalar = scalar.filter(|k| declassify::verdict(k.ct_ne(&P256::scalar(0))));
        scalar.map(|k| Self(k.into())).ok_or(Error::Scalar)
    }

    /// What [`decode`](Self::decode) reads.
    pub fn encode(&self) -> Zeroizing<[u8; SECRET_LEN]> {
        Zeroizing::new(P256::encode_scalar(&self.0).into())
    }

    /// Its public point, uncompressed.
    pub fn public(&self) -> Result<[u8; POINT_LEN]> {
        backend::public(self).map(declassify::value)
    }

    /// In constant time.
    pub fn agree(&self, peer: &Point) -> Result<SharedSecret> {
        backend::agree(self, peer)
    }

    /// The same secret, by [`atomic`] blocks.
    #[expect(clippy::missing_panics_doc, reason = "a `Point` is valid")]
    pub fn vartime_agree(&self, peer: &Point) -> SharedSecret {
        let peer = P256::decode_uncompressed_vartime(&peer.0).expect("it was decoded before");
        Zeroizing::new((*atomic::vartime_x_of_multiple(&peer, &self.0)).into())
    }
}
