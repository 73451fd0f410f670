//! Signatures with message recovery (Tso, Gu, Okamoto and Okamoto, "Efficient ID-Based Digital
//! Signatures with Message Recovery"), on any pairing.
//!
//! A key is S = P₁/(H(ID) + s), and a signature is U ‖ r₂. Up to 15 bytes travel inside r₂. Any other
//! message is hashed into α, so an ordinary signature is one that carries nothing.

mod redundancy;

use subtle::ConstantTimeEq;

use crate::{
    Binding, Context, Digest, Error, RandomSource, Result, Scheme, SignatureScheme, Sizes,
    declassify,
    pairing::{Inversion, SigningKey},
    random_bytes, write_parts,
};

/// H(ID).
fn identity_scalar<E: Inversion>(pairing: E, binding: &Binding<'_>) -> E::Scalar {
    pairing.reduce(&binding.hash_wide("byname/v1/tso/identity", &[]))
}

/// α = H₁(ID, μ^r₁), with the message that is not carried.
fn commitment_hash(context: &Context<'_>, message: &[u8], commitment: &[u8]) -> Digest {
    context.binding.hash("byname/v1/tso/commitment", &[context.purpose, message, commitment])
}

/// r₂ is a string of bits, and may exceed q. It must not be a multiple of q.
fn as_scalar<E: Inversion>(pairing: E, r2: &[u8; redundancy::LEN]) -> Result<E::Scalar> {
    let mut wide = [0; 64];
    wide[64 - r2.len()..].copy_from_slice(r2);
    pairing.decode_scalar(pairing.encode_scalar(&pairing.reduce(&wide)).as_ref())
}

/// The scheme, on the pairing `E`.
#[derive(Clone, Copy)]
pub struct Tso<E>(pub E);

impl<E: Inversion> Tso<E> {
    /// `P_ID` = H(ID)·P + `P_pub`.
    fn p_id(self, p_pub: &E::Public, binding: &Binding<'_>, long_lived: bool) -> Result<E::Public> {
        self.0.shift_public(p_pub, &identity_scalar(self.0, binding), long_lived)
    }
}

impl<E: Inversion> Scheme for Tso<E> {
    fn sizes(&self) -> Sizes {
        let lengths = self.0.lengths();
        lengths.with_output(lengths.key_point + redundancy::LEN)
    }

    fn capacity(&self) -> usize {
        redundancy::CAPACITY
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        crate::pairing::master::setup(self.0, rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        let (scheme, p_pub) = (*self, self.decode_public(public, true)?);
        let issuer =
            crate::pairing::master::issuer(self.0, secret, public, |pairing, binding, s| {
                pairing.divide_key_generator(&pairing.add(&identity_scalar(pairing, binding), s))
            })?;
        Ok(crate::checked(issuer, move |binding, key| scheme.check_key(&p_pub, binding, key)))
    }
}

impl<E: Inversion> SignatureScheme for Tso<E> {
    type PublicKey = E::Public;
    type SecretKey = SigningKey<E>;
    /// The signer's `P_ID`, with the lines of its Miller loop.
    type Prepared = E::Public;

    /// `P_pub` is never paired, so it needs no tables.
    fn decode_public(&self, public: &[u8], _long_lived: bool) -> Result<E::Public> {
        self.0.decode_public(public, false)
    }

    fn decode_key(&self, _: &[u8], key: &[u8]) -> Result<SigningKey<E>> {
        SigningKey::decode(self.0, "byname/v1/tso/nonce-key", key)
    }

    /// e(S, `P_ID`) = μ, with both sides multiplied by μ.
    fn check_key(&self, p_pub: &E::Public, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let (pairing, mut wide) = (self.0, [0; 64]);
        wide[63] = 1;
        let one = pairing.reduce(&wide);
        let actual = pairing.pair_times_mu(key, &self.p_id(p_pub, binding, false)?, &one)?;
        let matches = actual.as_ref().ct_eq(pairing.pow_mu(&pairing.add(&one, &one)).as_ref());
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }

    fn sign(
        &self,
        key: &SigningKey<E>,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        self.sign_carrying(key, context, [&[], message], rng, signature)
    }

    fn verify(
        &self,
        p_pub: &E::Public,
        p_id: Option<&E::Public>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        self.recover(p_pub, p_id, context, message, signature, &mut []).map(drop)
    }

    fn prepare(&self, p_pub: &E::Public, binding: &Binding<'_>) -> Option<E::Public> {
        self.p_id(p_pub, binding, true).ok()
    }

    fn sign_carrying(
        &self,
        SigningKey { point: s, nonce_key }: &SigningKey<E>,
        context: &Context<'_>,
        [carried, message]: [&[u8]; 2],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        // Hedged: r₁ depends on S and on all that r₂ does. One r₁ with two r₂ would reveal S.
        let (pairing, fresh) = (self.0, random_bytes::<32>(rng)?);
        let fields = [&*fresh, &**nonce_key, context.purpose, carried, message];
        let r1 = pairing.reduce(&context.binding.hash_wide("byname/v1/tso/nonce", &fields));

        let alpha = commitment_hash(context, message, pairing.pow_mu(&r1).as_ref());
        let r2 = redundancy::xor(&redundancy::encode(&context.binding, carried)?, &*alpha);
        let u = pairing.mul_key(s, &pairing.add(&r1, &as_scalar(pairing, &r2)?))?;
        write_parts(signature, &[u.as_ref(), &r2])
    }

    fn recover(
        &self,
        p_pub: &E::Public,
        p_id: Option<&E::Public>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize> {
        let pairing = self.0;
        let p_id = match p_id {
            Some(p_id) => p_id,
            None => &self.p_id(p_pub, &context.binding, false)?,
        };
        let (u, r2) =
            signature.split_at_checked(pairing.lengths().key_point).ok_or(Error::Length)?;
        let r2 = r2.try_into()?;
        // e(U, P_ID) = μ^(r₁ + r₂).
        let commitment =
            pairing.pair_times_mu(u, p_id, &pairing.negate(&as_scalar(pairing, r2)?))?;
        let alpha = commitment_hash(context, message, commitment.as_ref());
        redundancy::decode(&context.binding, &redundancy::xor(r2, &*alpha), carried)
    }
}
