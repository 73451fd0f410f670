//! Hess's signatures ("Efficient Identity Based Signature Schemes Based on Pairings", Scheme 1), on
//! any pairing.
//!
//! The signer may take any point as P₁. Taking its key d leaves r = e(d, P)^k and u = (v + k)·d:
//! one multiplication, and no hashing to the curve.

use subtle::ConstantTimeEq;

use crate::{
    Binding, Context, Error, RandomSource, Result, Scheme, SignatureScheme, Sizes,
    pairing::{self, Pairing, SigningKey},
    random_bytes, write_parts,
};

/// v = h(m, r).
fn challenge<E: Pairing>(pairing: E, context: &Context<'_>, message: &[u8], r: &[u8]) -> E::Scalar {
    pairing.reduce(
        &context.binding.hash_wide("byname/v1/hess/challenge", &[context.purpose, message, r]),
    )
}

/// The scheme, on the pairing `E`.
#[derive(Clone, Copy)]
pub struct Hess<E>(pub E);

impl<E: Pairing> Scheme for Hess<E> {
    fn sizes(&self) -> Sizes {
        let lengths = self.0.lengths();
        lengths.with_output(lengths.key_point + lengths.scalar)
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        pairing::master::setup(self.0, rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        pairing::master::checked_issuer(self.0, secret, public, E::mul_identity)
    }
}

impl<E: Pairing> SignatureScheme for Hess<E> {
    type PublicKey = E::Public;
    type SecretKey = SigningKey<E>;
    type Prepared = ();

    fn decode_public(&self, public: &[u8], long_lived: bool) -> Result<E::Public> {
        self.0.decode_public(public, long_lived)
    }

    fn decode_key(&self, _: &[u8], key: &[u8]) -> Result<SigningKey<E>> {
        SigningKey::decode(self.0, "byname/v1/hess/nonce-key", key)
    }

    fn check_key(&self, p_pub: &E::Public, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        pairing::check_key(self.0, p_pub, binding, key)
    }

    fn sign(
        &self,
        SigningKey { point: d, nonce_key }: &SigningKey<E>,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        // Hedged: k depends on d and on all that v does, so a stuck source never repeats it for
        // another challenge.
        let (pairing, fresh) = (self.0, random_bytes::<32>(rng)?);
        let fields = [&*fresh, &**nonce_key, context.purpose, message];
        let k = pairing.reduce(&context.binding.hash_wide("byname/v1/hess/nonce", &fields));

        let r = pairing.pair_key_with_generator(d, &k);
        let v = challenge(pairing, context, message, r.as_ref());
        let u = pairing.mul_key(d, &pairing.add(&v, &k))?;
        write_parts(signature, &[u.as_ref(), pairing.encode_scalar(&v).as_ref()])
    }

    fn verify(
        &self,
        p_pub: &E::Public,
        _: Option<&()>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let pairing = self.0;
        let (u, v) =
            signature.split_at_checked(pairing.lengths().key_point).ok_or(Error::Length)?;
        let r = pairing.pair_quotient(u, p_pub, &context.binding, &pairing.decode_scalar(v)?)?;
        let expected = pairing.encode_scalar(&challenge(pairing, context, message, r.as_ref()));
        bool::from(expected.as_ref().ct_eq(v)).then_some(()).ok_or(Error::Rejected)
    }
}
