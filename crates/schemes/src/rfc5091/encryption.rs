//! `BFencrypt` and `BFdecrypt`: RFC 5091, §5.4.1 and §5.5.1.

use alloc::{vec, vec::Vec};

use byname_math::type1::Scalar;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{
    Coordinates, Dialect, Parameters, PrivateKey,
    hashing::{Hash, apply_hash_bytes, hash_len, hash_to_range, xor},
};
use crate::{Error, RandomSource, Result, SecretBytes, declassify};

/// The triple (U, V, W).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext {
    /// l·P.
    pub u: Coordinates,
    /// ρ, masked. It is as long as the level's hash.
    pub v: Vec<u8>,
    /// The message, masked.
    pub w: Vec<u8>,
}

impl Parameters {
    /// Encrypts a message of any length.
    pub fn encrypt(
        &self,
        dialect: Dialect,
        identity: &[u8],
        message: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Ciphertext> {
        let mut rho = Zeroizing::new(vec![0; hash_len(self.level)]);
        rng.fill(&mut rho)?;
        let l = self.exponent(&rho, message);
        // Steps 2, 7 and 8 in one, without multiplying by the cofactor.
        let theta = self.group.pair_identity(&self.p_pub, &self.hash_to_curve(identity), &l);
        let mut v = vec![0; rho.len()];
        xor(&mut v, &self.hash_pairing(dialect, &theta), &rho);
        Ok(Ciphertext {
            u: self.curve().coordinates(&self.group.mul_generator(&l)?),
            v,
            w: core::mem::take(&mut apply_hash_bytes(self.level, &rho, message)),
        })
    }

    /// Decrypts, and gives out nothing unless the ciphertext is the one that encryption makes.
    pub fn decrypt(
        &self,
        dialect: Dialect,
        key: &PrivateKey,
        ciphertext: &Ciphertext,
    ) -> Result<SecretBytes> {
        let (curve, Ciphertext { u: [x, y], v, w }) = (self.curve(), ciphertext);
        if v.len() != hash_len(self.level) {
            return Err(Error::Length);
        }
        // U need only be on the curve. The pairing ignores any part of it outside the subgroup, and
        // the comparison below refuses one.
        let u = curve.point(x, y)?;
        let mut rho = Zeroizing::new(vec![0; v.len()]);
        xor(&mut rho, &self.hash_pairing(dialect, &self.own_key(key)?.pair(curve, &u)), v);
        let message = apply_hash_bytes(self.level, &rho, w);

        let honest_u = self.group.mul_generator(&self.exponent(&rho, &message))?;
        if declassify::verdict(honest_u.ct_eq(&u)) {
            return Ok(message);
        }
        // U is public, so naming its fault gives nothing away.
        curve.in_subgroup(u)?;
        Err(Error::Rejected)
    }

    /// l = `HashToRange`(ρ ‖ `hashfcn`(m), q).
    fn exponent(&self, rho: &[u8], message: &[u8]) -> Scalar {
        self.curve()
            .reduce_scalar(&hash_to_range(self.level, &[rho, &Hash::of(self.level, [message])]))
    }
}
