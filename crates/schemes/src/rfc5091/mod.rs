//! The Boneh-Franklin system of RFC 5091, §5, bit for bit, and CryptID's dialect of it with its
//! Hess signatures.
//!
//! Unlike the other schemes, these keep their own hashing, take identities as raw bytes, and work
//! on any valid curve. Numbers are big-endian, of any length.

mod dialect;
mod encryption;
mod hashing;
mod remembered;
mod signature;

use alloc::vec::Vec;

use byname_math::type1::{Curve, Point};
pub use dialect::Dialect;
pub use encryption::Ciphertext;
pub use remembered::{Known, Remembered};
pub use signature::Signature;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

pub use crate::type1::Level;
use crate::{
    Error, RandomSource, Result, SecretBytes, declassify,
    type1::{Group, LongLived},
};

/// A point's x and y.
pub type Coordinates = [Zeroizing<Vec<u8>>; 2];

/// Public parameters as they are sent, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EncodedParameters {
    /// Decides the hash function. The sizes of p and q are not tied to it: CryptID's vary.
    pub level: Level,
    /// The field's order.
    pub p: Vec<u8>,
    /// The subgroup's order.
    pub q: Vec<u8>,
    /// P.
    pub generator: Coordinates,
    /// `P_pub`.
    pub p_pub: Coordinates,
}

/// Valid public parameters, which keep their tables from one use to the next.
pub struct Parameters {
    level: Level,
    group: Group,
    p_pub: LongLived,
}

/// `S_id`, which keeps its tables from one use to the next.
pub struct PrivateKey {
    point: LongLived,
    /// The p and the q of the parameters that loaded it.
    curve: [Vec<u8>; 2],
}

impl Parameters {
    /// `BFsetup1`, §5.1.2: new parameters on a new curve, and their master secret.
    pub fn setup(level: Level, rng: &mut dyn RandomSource) -> Result<(Self, SecretBytes)> {
        let group = Group::generate_vartime(level, rng)?;
        // 128 bits more than q, so that s is uniform.
        let s = group.curve.reduce_scalar(&*crate::random_bytes::<80>(rng)?);
        let (secret, p_pub) = (group.curve.encode_scalar(&s), group.mul_generator(&s)?);
        Ok((Self { level, group, p_pub: LongLived::new(p_pub) }, secret))
    }

    /// Checks foreign parameters: that p and q are primes that fit each other, and that both points
    /// have the order q. This costs several encryptions; [`Remembered`] does it only once.
    pub fn validate_vartime(encoded: &EncodedParameters) -> Result<Self> {
        let curve = Curve::validate_vartime(&encoded.p, &encoded.q).map_err(Error::Curve)?;
        let generator = subgroup_point(&curve, &encoded.generator)?;
        let p_pub = LongLived::new(subgroup_point(&curve, &encoded.p_pub)?);
        Ok(Self { level: encoded.level, group: Group::new(curve, generator), p_pub })
    }

    /// The parameters as they are sent.
    pub fn encode(&self) -> EncodedParameters {
        let curve = self.curve();
        EncodedParameters {
            level: self.level,
            p: curve.field().modulus(),
            q: curve.order(),
            generator: curve.coordinates(self.group.generator().point()),
            p_pub: curve.coordinates(self.p_pub.point()),
        }
    }

    /// `BFextractPriv`, §5.3.1: `S_id`. The master secret must be that of these parameters.
    pub fn extract(&self, master_secret: &[u8], identity: &[u8]) -> Result<Coordinates> {
        let curve = self.curve();
        let s = curve.decode_scalar(master_secret).ok_or(Error::Scalar)?;
        if !declassify::verdict(self.group.mul_generator(&s)?.ct_eq(self.p_pub.point())) {
            return Err(Error::KeyMismatch);
        }
        Ok(curve.coordinates(&curve.mul(&self.hash_to_point(identity)?, &s)?))
    }

    /// Checks that a private key has the order q, and loads it.
    pub fn private_key(&self, key: &Coordinates) -> Result<PrivateKey> {
        let point = LongLived::new(subgroup_point(self.curve(), key)?);
        Ok(PrivateKey { point, curve: self.curve_name() })
    }

    /// A key's numbers and tables mean nothing on another curve.
    fn own_key<'a>(&self, key: &'a PrivateKey) -> Result<&'a LongLived> {
        (key.curve == self.curve_name()).then_some(&key.point).ok_or(Error::KeyMismatch)
    }

    fn curve_name(&self) -> [Vec<u8>; 2] {
        [self.curve().field().modulus(), self.curve().order()]
    }

    /// The curve of these parameters.
    pub fn curve(&self) -> &Curve {
        &self.group.curve
    }

    /// Q′: `HashToPoint1`, §4.4.2, before its last step.
    fn hash_to_curve(&self, identity: &[u8]) -> Point {
        self.curve().lift(&hashing::hash_to_range(self.level, &[identity]))
    }

    /// `BFderivePubl`, §5.2.1: `Q_id`.
    pub fn hash_to_point(&self, identity: &[u8]) -> Result<Point> {
        Ok(self.curve().clear_cofactor(&self.hash_to_curve(identity))?)
    }
}

fn subgroup_point(curve: &Curve, [x, y]: &Coordinates) -> Result<Point> {
    Ok(curve.in_subgroup(curve.point(x, y)?)?)
}
