//! Hess's signatures as CryptID's C library makes them, with `Q_id` as the point P₁.

use alloc::vec::Vec;

use byname_math::type1::{Gt, Scalar};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{
    Coordinates, Dialect, Parameters, PrivateKey,
    hashing::{Hash, hash_to_range},
    subgroup_point,
};
use crate::{Binding, Error, RandomSource, Result, hash, random_bytes, type1::LongLived};

/// The pair (u, v).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// v·`S_id` + k·`Q_id`.
    pub u: Coordinates,
    /// The challenge.
    pub v: Vec<u8>,
}

impl Parameters {
    /// Signs as `identity`, whose key this must be for the signature to verify.
    pub fn sign(
        &self,
        dialect: Dialect,
        key: &PrivateKey,
        identity: &[u8],
        message: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Signature> {
        let (curve, key, q) = (self.curve(), self.own_key(key)?, self.hash_to_point(identity)?);
        let k = self.nonce(dialect, key, identity, message, rng)?;
        let r = curve.pow(&self.group.generator().pair(curve, &q), &k);
        let v = self.challenge(dialect, &r, message);
        let u = curve.add(&key.mul(curve, &v)?, &curve.mul(&q, &k)?)?;
        Ok(Signature { u: curve.coordinates(&u), v: curve.encode_scalar(&v).to_vec() })
    }

    /// Checks a signature.
    pub fn verify(
        &self,
        dialect: Dialect,
        identity: &[u8],
        message: &[u8],
        signature: &Signature,
    ) -> Result<()> {
        // Without the subgroup check, u plus any point of small order would verify too.
        let u = subgroup_point(self.curve(), &signature.u)?;
        let v = self.curve().decode_scalar(&signature.v).ok_or(Error::Scalar)?;
        let r = self.group.pair_quotient(&u, &self.p_pub, &self.hash_to_curve(identity), &v);
        bool::from(self.challenge(dialect, &r, message).ct_eq(&v))
            .then_some(())
            .ok_or(Error::Rejected)
    }

    /// v = `HashToRange`(`hashfcn`(r) ‖ `hashfcn`(m), q).
    fn challenge(&self, dialect: Dialect, r: &Gt, message: &[u8]) -> Scalar {
        let parts = [&*self.hash_pairing(dialect, r), &Hash::of(self.level, [message])];
        self.curve().reduce_scalar(&hash_to_range(self.level, &parts))
    }

    /// Hedged: k depends on the key and on all that v does, so a stuck source never repeats it for
    /// another challenge.
    fn nonce(
        &self,
        dialect: Dialect,
        key: &LongLived,
        identity: &[u8],
        message: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Scalar> {
        let curve = self.curve();
        let (choices, generator) =
            ([self.level as u8, dialect as u8], curve.compress(self.group.generator().point()));
        let authority = hash(
            "byname/v1/rfc5091/group",
            &[&choices, &curve.field().modulus(), &curve.order(), &generator],
        );
        let binding = Binding { scheme: "rfc5091", authority: &authority, identity };

        // 128 bits more than the longest q, so that k is uniform.
        let (mut wide, fresh) = (Zeroizing::new([0; 81]), random_bytes::<32>(rng)?);
        binding.expand(
            "byname/v1/rfc5091/nonce",
            &[&*fresh, &curve.compress(key.point()), message],
            &mut *wide,
        );
        Ok(curve.reduce_scalar(&*wide))
    }
}
