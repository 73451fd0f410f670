//! The authority's keys: Setup, Extract, and Encrypt with precomputed lines.

use byname_math::bls12_381::{G2, G2Lines, MillerValue, Scalar};

use super::{UserKey, encapsulate, identity_point};
use crate::{
    Binding, Context, Encapsulator, Error, Issuer, KeyChecker, MasterKeys, RandomSource, Result,
    SecretBytes, SharedSecret, random_bytes,
};

/// The scalar s.
pub(super) struct MasterSecret(Scalar);

impl MasterSecret {
    pub(super) fn generate(rng: &mut dyn RandomSource) -> Result<Self> {
        Ok(Self(Scalar::from_wide(&*random_bytes(rng)?)))
    }

    pub(super) fn decode(secret: &[u8], public: &[u8]) -> Result<Self> {
        let master = Self(Scalar::from_bytes(secret.try_into()?).ok_or(Error::Scalar)?);
        master.encode().check_public(public)?;
        Ok(master)
    }

    pub(super) fn encode(&self) -> MasterKeys {
        MasterKeys {
            secret: self.0.to_bytes().to_vec().into(),
            public: G2::mul_generator_without_table(&self.0).to_bytes().to_vec(),
        }
    }
}

impl Issuer for MasterSecret {
    fn extract(&self, binding: &Binding<'_>) -> Result<SecretBytes> {
        Ok(identity_point(binding).mul(&self.0).to_bytes().to_vec().into())
    }
}

/// The point `P_pub`, as its lines.
pub(super) struct MasterPublic(G2Lines);

impl MasterPublic {
    pub(super) fn decode(public: &[u8]) -> Result<Self> {
        Ok(Self(G2Lines::new(&G2::from_bytes(public.try_into()?)?)))
    }
}

impl KeyChecker for MasterPublic {
    /// e(d, P) = e(Q, `P_pub`).
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let actual = MillerValue::new(&UserKey::decode(key)?.0, &G2::generator());
        let matches = actual.same_pairing(&self.0.miller_loop(&identity_point(binding)));
        matches.then_some(()).ok_or(Error::KeyMismatch)
    }
}

impl Encapsulator for MasterPublic {
    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        encapsulate(|point| self.0.miller_loop(point), context, rng, ciphertext)
    }
}
