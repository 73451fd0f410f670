//! BLS12-381. Identities hash to G1, so keys and signatures are short; P generates G2. Exponents
//! are applied in G1, where they cost least.

use byname_math::bls12_381::{G1, G2, Gt, MillerValue, Scalar};
#[cfg(feature = "alloc")]
use byname_math::bls12_381::{G2Lines, GtPowers};
use zeroize::Zeroizing;

use super::{IDENTITY_LABEL, Inversion, Lengths, Pairing};
use crate::{Binding, Error, Result};

const HASH_TO_CURVE_TAG: &[u8] = b"BYNAME-V01-CS01-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";

/// The pairing of the `*-bls12381` schemes.
#[derive(Clone, Copy)]
pub struct Bls12381;

/// `P_pub`.
pub struct Public {
    point: G2,
    #[cfg(feature = "alloc")]
    lines: Option<G2Lines>,
}

impl Public {
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables, reason = "tables need memory"))]
    fn new(point: &G2, long_lived: bool) -> Self {
        Self {
            #[cfg(feature = "alloc")]
            lines: long_lived.then(|| G2Lines::new(point)),
            point: *point,
        }
    }

    fn miller_loop(&self, p: &G1) -> MillerValue {
        #[cfg(feature = "alloc")]
        if let Some(lines) = &self.lines {
            return lines.miller_loop(p);
        }
        MillerValue::new(p, &self.point)
    }
}

fn identity_point(binding: &Binding<'_>) -> G1 {
    G1::hash(HASH_TO_CURVE_TAG, &*binding.hash(IDENTITY_LABEL, &[]))
}

fn with_generator(p: &G1) -> MillerValue {
    MillerValue::new(p, &G2::generator())
}

impl Pairing for Bls12381 {
    type Scalar = Scalar;
    type Public = Public;
    type Key = G1;
    type ScalarBytes = Zeroizing<[u8; Scalar::LEN]>;
    type PublicBytes = Zeroizing<[u8; G2::LEN]>;
    type KeyBytes = Zeroizing<[u8; G1::LEN]>;
    type GtBytes = Zeroizing<[u8; Gt::LEN]>;

    fn lengths(self) -> Lengths {
        Lengths { public_point: G2::LEN, key_point: G1::LEN, scalar: Scalar::LEN }
    }

    fn reduce(self, wide: &[u8; 64]) -> Scalar {
        Scalar::from_wide(wide)
    }

    fn decode_scalar(self, bytes: &[u8]) -> Result<Scalar> {
        Scalar::from_bytes(bytes.try_into()?).ok_or(Error::Scalar)
    }

    fn encode_scalar(self, scalar: &Scalar) -> Self::ScalarBytes {
        scalar.to_bytes()
    }

    fn add(self, a: &Scalar, b: &Scalar) -> Scalar {
        a.add(b)
    }

    fn decode_public(self, bytes: &[u8], long_lived: bool) -> Result<Public> {
        Ok(Public::new(&G2::from_bytes(bytes.try_into()?)?, long_lived))
    }

    fn decode_key(self, bytes: &[u8]) -> Result<G1> {
        Ok(G1::from_bytes(bytes.try_into()?)?)
    }

    fn mul_generator(self, k: &Scalar) -> Result<Self::PublicBytes> {
        Ok(G2::mul_generator(k).to_bytes().into())
    }

    fn mul_identity(self, binding: &Binding<'_>, k: &Scalar) -> Result<Self::KeyBytes> {
        self.mul_key(&identity_point(binding), k)
    }

    fn mul_key(self, d: &G1, k: &Scalar) -> Result<Self::KeyBytes> {
        Ok(d.mul(k).to_bytes())
    }

    fn is_key_of(self, d: &G1, public: &Public, binding: &Binding<'_>) -> bool {
        with_generator(d).same_pairing(&public.miller_loop(&identity_point(binding)))
    }

    fn pair_identity(self, public: &Public, binding: &Binding<'_>, k: &Scalar) -> Self::GtBytes {
        public.miller_loop(&identity_point(binding).mul(k)).final_exponentiation().to_bytes()
    }

    #[cfg(feature = "alloc")]
    fn identity_powers(
        self,
        public: &Public,
        binding: &Binding<'_>,
    ) -> Option<super::Powers<Self>> {
        let table =
            GtPowers::new(&public.miller_loop(&identity_point(binding)).final_exponentiation());
        Some(alloc::boxed::Box::new(move |k| table.pow(k).to_bytes()))
    }

    fn pair_key(self, d: &G1, u: &[u8]) -> Result<Self::GtBytes> {
        Ok(MillerValue::new(d, &G2::from_bytes(u.try_into()?)?).final_exponentiation().to_bytes())
    }

    fn pair_key_with_generator(self, d: &G1, k: &Scalar) -> Self::GtBytes {
        with_generator(&d.mul(k)).final_exponentiation().to_bytes()
    }

    fn pair_quotient(
        self,
        u: &[u8],
        public: &Public,
        binding: &Binding<'_>,
        v: &Scalar,
    ) -> Result<Self::GtBytes> {
        let dividend = with_generator(&self.decode_key(u)?);
        let divisor = public.miller_loop(&identity_point(binding).mul(v));
        Ok(dividend.divided_by(divisor).final_exponentiation().to_bytes())
    }
}

impl Inversion for Bls12381 {
    fn negate(self, a: &Scalar) -> Scalar {
        a.negate()
    }

    fn divide_key_generator(self, k: &Scalar) -> Result<Self::KeyBytes> {
        self.mul_key(&G1::generator(), &k.invert())
    }

    fn shift_public(self, public: &Public, h: &Scalar, long_lived: bool) -> Result<Public> {
        Ok(Public::new(&public.point.add(&G2::mul_generator(h))?, long_lived))
    }

    fn pow_mu(self, k: &Scalar) -> Self::GtBytes {
        Gt::pow_generator(k).to_bytes()
    }

    fn pair_times_mu(self, u: &[u8], public: &Public, k: &Scalar) -> Result<Self::GtBytes> {
        let pairing = public.miller_loop(&self.decode_key(u)?).final_exponentiation();
        Ok(pairing.times(&Gt::pow_generator(k)).to_bytes())
    }
}
