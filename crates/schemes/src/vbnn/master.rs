//! The authority's keys: Setup, Extract, and verification with tables.

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Group, UserKey, key_challenge, verify};
use crate::{
    Binding, Context, Error, Issuer, KeyChecker, MasterKeys, RandomSource, Result, SecretBytes,
    Verifier, random_bytes,
};

/// The scalar x.
pub(super) struct MasterSecret<G: Group>(Zeroizing<G::Scalar>);

impl<G: Group> MasterSecret<G> {
    pub(super) fn generate(rng: &mut dyn RandomSource) -> Result<Self> {
        Ok(Self(Zeroizing::new(G::reduce(&*random_bytes(rng)?))))
    }

    pub(super) fn decode(secret: &[u8], public: &[u8]) -> Result<Self> {
        let master = Self(Zeroizing::new(G::decode_scalar(secret)?));
        master.encode().check_public(public)?;
        Ok(master)
    }

    pub(super) fn encode(&self) -> MasterKeys {
        MasterKeys {
            secret: Zeroizing::new(G::encode_scalar(&self.0)).as_ref().to_vec().into(),
            public: G::encode_point(&G::mul_generator(&self.0)).as_ref().to_vec(),
        }
    }
}

impl<G: Group> Issuer for MasterSecret<G> {
    fn extract(&self, binding: &Binding<'_>) -> Result<SecretBytes> {
        // The paper draws r at random. Here it is a PRF of x and of the binding, which is all that
        // c depends on besides R. Two keys with one r and different c would reveal x.
        let x = Zeroizing::new(G::encode_scalar(&self.0));
        let nonce = binding.hash_wide("byname/v1/vbnn/key-nonce", &[x.as_ref()]);
        let nonce = Zeroizing::new(G::reduce(&nonce));

        let r = G::encode_point(&G::mul_generator(&nonce));
        let s = Zeroizing::new(*nonce + key_challenge::<G>(binding, r.as_ref()) * *self.0);
        Ok([r.as_ref(), Zeroizing::new(G::encode_scalar(&s)).as_ref()].concat().into())
    }
}

/// The point P₀ = x·P, as tables.
pub(super) struct MasterPublic<G: Group>(G::Tables);

impl<G: Group> MasterPublic<G> {
    pub(super) fn decode(public: &[u8]) -> Result<Self> {
        Ok(Self(G::tables(&G::decode_point(public)?)))
    }

    fn vartime_combine(&self, scalars: [G::Scalar; 3], r: &G::Point) -> G::Point {
        G::vartime_combine_with_tables(scalars, &self.0, r)
    }
}

impl<G: Group> KeyChecker for MasterPublic<G> {
    /// s·P = R + c·P₀. The right side is public: every signature shows R.
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let UserKey { r, s } = UserKey::<G>::decode(key)?;
        let c = key_challenge::<G>(binding, r.as_ref());
        let expected = self.vartime_combine([0.into(), c, 1.into()], &G::decode_point(r.as_ref())?);
        let actual = G::encode_point(&G::mul_generator(&s));
        let matches = actual.as_ref().ct_eq(G::encode_point(&expected).as_ref());
        bool::from(matches).then_some(()).ok_or(Error::KeyMismatch)
    }
}

impl<G: Group> Verifier for MasterPublic<G> {
    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()> {
        verify::<G>(|scalars, r| self.vartime_combine(scalars, r), context, message, signature)
    }
}
