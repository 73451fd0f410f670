//! The fixed Type-1 curves. Points are sent as their y alone.

use alloc::{boxed::Box, vec};

use byname_math::type1::{Gt, Point, Scalar};
use once_cell::race::OnceBox;

use super::{IDENTITY_LABEL, Inversion, Lengths, Pairing};
use crate::{
    Binding, Error, Result, SecretBytes, declassify,
    type1::{FixedCurve, LongLived},
};

/// d.
pub struct Key {
    point: LongLived,
    /// e(d, P), which makes signing free of pairings.
    with_generator: OnceBox<Gt>,
}

impl FixedCurve {
    /// Q′, of which Q is the multiple by the cofactor.
    fn identity_point(&self, binding: &Binding<'_>) -> Point {
        // 128 bits more than p, so that y is uniform.
        let mut y = vec![0; self.level.field_bits() / 8 + 16];
        binding.expand(IDENTITY_LABEL, &[], &mut y);
        self.curve().lift(&y)
    }

    fn decode_point(&self, bytes: &[u8]) -> Result<Point> {
        if bytes.len() != self.level.field_bits() / 8 {
            return Err(Error::Length);
        }
        Ok(self.curve().decompress(bytes)?)
    }

    fn decode_subgroup_point(&self, bytes: &[u8]) -> Result<Point> {
        Ok(self.curve().in_subgroup(self.decode_point(bytes)?)?)
    }
}

impl Pairing for &'static FixedCurve {
    type Scalar = Scalar;
    type Public = LongLived;
    type Key = Key;
    type ScalarBytes = SecretBytes;
    type PublicBytes = SecretBytes;
    type KeyBytes = SecretBytes;
    type GtBytes = SecretBytes;

    fn lengths(self) -> Lengths {
        let point = self.level.field_bits() / 8;
        Lengths { public_point: point, key_point: point, scalar: self.level.order_bits() / 8 }
    }

    /// Each q lies so close below a power of 2 that even the longest leaves no bias to speak of.
    fn reduce(self, wide: &[u8; 64]) -> Scalar {
        self.curve().reduce_scalar(wide)
    }

    fn decode_scalar(self, bytes: &[u8]) -> Result<Scalar> {
        if bytes.len() != self.lengths().scalar {
            return Err(Error::Length);
        }
        self.curve().decode_scalar(bytes).ok_or(Error::Scalar)
    }

    fn encode_scalar(self, scalar: &Scalar) -> SecretBytes {
        self.curve().encode_scalar(scalar)
    }

    fn add(self, a: &Scalar, b: &Scalar) -> Scalar {
        self.curve().add_scalars(a, b)
    }

    /// Its tables wait until it is used.
    fn decode_public(self, bytes: &[u8], _long_lived: bool) -> Result<LongLived> {
        self.decode_subgroup_point(bytes).map(LongLived::new)
    }

    fn decode_key(self, bytes: &[u8]) -> Result<Key> {
        Ok(Key {
            point: LongLived::new(self.decode_subgroup_point(bytes)?),
            with_generator: OnceBox::new(),
        })
    }

    fn mul_generator(self, k: &Scalar) -> Result<SecretBytes> {
        Ok(self.curve().compress(&self.group().mul_generator(k)?))
    }

    fn mul_identity(self, binding: &Binding<'_>, k: &Scalar) -> Result<SecretBytes> {
        let curve = self.curve();
        Ok(curve.compress(&curve.mul(&curve.clear_cofactor(&self.identity_point(binding))?, k)?))
    }

    fn mul_key(self, d: &Key, k: &Scalar) -> Result<SecretBytes> {
        Ok(self.curve().compress(&d.point.mul(self.curve(), k)?))
    }

    fn is_key_of(self, d: &Key, public: &LongLived, binding: &Binding<'_>) -> bool {
        let (q, one) = (self.identity_point(binding), self.curve().reduce_scalar(&[1]));
        let quotient = self.group().pair_quotient(d.point.point(), public, &q, &one);
        declassify::verdict(self.curve().is_one(&quotient))
    }

    fn pair_identity(self, public: &LongLived, binding: &Binding<'_>, k: &Scalar) -> SecretBytes {
        self.curve().encode_gt(&self.group().pair_identity(
            public,
            &self.identity_point(binding),
            k,
        ))
    }

    /// The pairing ignores any part of U outside the subgroup, so such a part reveals nothing of d.
    fn pair_key(self, d: &Key, u: &[u8]) -> Result<SecretBytes> {
        Ok(self.curve().encode_gt(&d.point.pair(self.curve(), &self.decode_point(u)?)))
    }

    fn pair_key_with_generator(self, d: &Key, k: &Scalar) -> SecretBytes {
        let (curve, generator) = (self.curve(), self.group().generator());
        let base =
            d.with_generator.get_or_init(|| Box::new(generator.pair(curve, d.point.point())));
        curve.encode_gt(&curve.pow(base, k))
    }

    /// Without u's subgroup check, u plus any point of small order would verify too.
    fn pair_quotient(
        self,
        u: &[u8],
        public: &LongLived,
        binding: &Binding<'_>,
        v: &Scalar,
    ) -> Result<SecretBytes> {
        let (u, q) = (self.decode_subgroup_point(u)?, self.identity_point(binding));
        Ok(self.curve().encode_gt(&self.group().pair_quotient(&u, public, &q, v)))
    }
}

/// P₁ is P.
impl Inversion for &'static FixedCurve {
    fn negate(self, a: &Scalar) -> Scalar {
        self.curve().negate_scalar(a)
    }

    fn divide_key_generator(self, k: &Scalar) -> Result<SecretBytes> {
        self.mul_generator(&self.curve().invert_scalar(k))
    }

    fn shift_public(self, public: &LongLived, h: &Scalar, _long_lived: bool) -> Result<LongLived> {
        Ok(LongLived::new(self.curve().add(public.point(), &self.group().mul_generator(h)?)?))
    }

    fn pow_mu(self, k: &Scalar) -> SecretBytes {
        self.curve().encode_gt(&self.group().pow_mu(k))
    }

    /// As in Hess's scheme, u needs its subgroup check.
    fn pair_times_mu(self, u: &[u8], public: &LongLived, k: &Scalar) -> Result<SecretBytes> {
        let curve = self.curve();
        let pairing = public.pair(curve, &self.decode_subgroup_point(u)?);
        Ok(curve.encode_gt(&curve.mul_gt(&pairing, &self.group().pow_mu(k))))
    }
}
