//! Shamir's signatures ("Identity-Based Cryptosystems and Signature Schemes").
//!
//! A key is the e-th root of the identity's hash, and a signature is s ‖ t. The prime e is larger than
//! every challenge h. With a small e, anyone could try t until h ≡ 1 (mod e) and forge, and an honest
//! signature whose h was a multiple of e would give away its key.

use alloc::{boxed::Box, vec};

use byname_math::{
    modular::{Element, Field},
    rsa::{E, Factors, Powers, pow_e, random_prime, vartime_pow_e_times},
};
use subtle::ConstantTimeEq;

use crate::{
    Binding, Context, Digest, Error, Issuer, MasterKeys, RandomSource, Result, Scheme, SecretBytes,
    SignatureScheme, Sizes, declassify, hash, hash::expand, random_bytes, write_parts,
};

/// A hash that is uniform modulo n: it has 128 bits more.
fn full_domain_hash(n: &Field, binding: &Binding<'_>, label: &str, fields: &[&[u8]]) -> Element {
    let mut wide = SecretBytes::new(vec![0; n.byte_len() + 16]);
    binding.expand(label, fields, &mut wide);
    n.reduce(&wide)
}

/// H₁(ID).
fn identity_hash(n: &Field, binding: &Binding<'_>) -> Element {
    full_domain_hash(n, binding, "byname/v1/shamir/identity", &[])
}

/// h = H₂(t, m).
fn challenge(context: &Context<'_>, message: &[u8], t: &[u8]) -> Digest {
    context.binding.hash("byname/v1/shamir/challenge", &[context.purpose, message, t])
}

fn decode_nonzero(n: &Field, bytes: &[u8]) -> Result<Element> {
    if bytes.len() != n.byte_len() {
        return Err(Error::Length);
    }
    n.decode(bytes).filter(|value| declassify::verdict(!value.is_zero())).ok_or(Error::Scalar)
}

/// An identity's key.
pub struct SecretKey {
    n: Field,
    root: Element,
    /// Stands for the root in the nonce.
    nonce_key: Digest,
}

/// The scheme, with a modulus of one length.
#[derive(Clone, Copy)]
pub struct Shamir {
    len: usize,
}

impl Shamir {
    /// # Panics
    ///
    /// Unless `bits` is a multiple of 16 from 768 to 4096.
    pub const fn with_bits(bits: usize) -> Self {
        assert!(bits.is_multiple_of(16) && matches!(bits, 768..=4096));
        Self { len: bits / 8 }
    }

    /// The secret is p ‖ q.
    fn factors(self, secret: &[u8]) -> Result<Factors> {
        if secret.len() != self.len {
            return Err(Error::Length);
        }
        let (p, q) = secret.split_at(self.len / 2);
        Factors::new(p, q).ok_or(Error::Modulus)
    }
}

impl Scheme for Shamir {
    fn sizes(&self) -> Sizes {
        Sizes { secret: self.len, public: self.len, key: self.len, output: 2 * self.len }
    }

    /// The search draws on one seed, so that it ends even if the source is stuck.
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
        let (seed, mut count) = (random_bytes::<32>(rng)?, 0u64);
        let mut fill = |bytes: &mut [u8]| {
            count += 1;
            expand(&hash("byname/v1/shamir/primes", &[&*seed, &count.to_be_bytes()]), bytes);
        };
        let [p, q] = [(); 2].map(|()| random_prime(self.len / 2, &mut fill));
        let secret = SecretBytes::new([&p[..], &q].concat());
        Ok(MasterKeys { public: self.factors(&secret)?.modulus().modulus(), secret })
    }

    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<Issuer> {
        let factors = self.factors(secret)?;
        if factors.modulus().modulus() != public {
            return Err(Error::KeyMismatch);
        }
        Ok(Box::new(move |binding| {
            let n = factors.modulus();
            Ok(n.encode(&factors.root(&identity_hash(n, binding)).ok_or(Error::Fault)?))
        }))
    }
}

impl SignatureScheme for Shamir {
    /// The integers modulo n.
    type PublicKey = Field;
    type SecretKey = SecretKey;
    type Prepared = ();

    fn decode_public(&self, public: &[u8], _long_lived: bool) -> Result<Field> {
        if public.len() != self.len {
            return Err(Error::Length);
        }
        Field::new(public).filter(|n| n.bits() == 8 * self.len).ok_or(Error::Modulus)
    }

    fn decode_key(&self, public: &[u8], key: &[u8]) -> Result<SecretKey> {
        let n = self.decode_public(public, true)?;
        let nonce_key = hash("byname/v1/shamir/nonce-key", &[key]);
        Ok(SecretKey { root: decode_nonzero(&n, key)?, n, nonce_key })
    }

    fn check_key(&self, n: &Field, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let matches = pow_e(n, &decode_nonzero(n, key)?).ct_eq(&identity_hash(n, binding));
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }

    fn sign(
        &self,
        SecretKey { n, root, nonce_key }: &SecretKey,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        // Hedged: r depends on the key and on all that h does. One r with two h would reveal the key.
        let fresh = random_bytes::<32>(rng)?;
        let fields = [&*fresh, &**nonce_key, context.purpose, message];
        let r = full_domain_hash(n, &context.binding, "byname/v1/shamir/nonce", &fields);

        // Both exponents are public.
        let r = Powers::new(n, r);
        let t = n.encode(&r.pow_vartime(n, &E));
        declassify::bytes(&t);
        let s = n.mul(root, &r.pow_vartime(n, &*challenge(context, message, &t)));
        write_parts(signature, &[&n.encode(&s), &t])
    }

    /// The paper's sᵉ = H₁(ID)·tʰ, divided by tʰ so that the powers share their squarings.
    fn verify(
        &self,
        n: &Field,
        _: Option<&()>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let (s, t) = signature.split_at_checked(n.byte_len()).ok_or(Error::Length)?;
        let h = challenge(context, message, t);
        let (t, s) = (decode_nonzero(n, t)?, decode_nonzero(n, s)?);
        let quotient = vartime_pow_e_times(n, &s, &n.invert(&t), &h);
        let valid = quotient.ct_eq(&identity_hash(n, &context.binding));
        bool::from(valid).then_some(()).ok_or(Error::Rejected)
    }
}
