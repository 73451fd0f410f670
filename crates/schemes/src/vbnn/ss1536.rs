//! The subgroup of the 1536-bit Type-1 curve, with the encodings that the pairing schemes use.

use alloc::{boxed::Box, vec::Vec};

use byname_math::type1::{Point, Scalar};

use super::{
    Group, PrimeOrder,
    tables::{SignerTable, Tables},
};
use crate::{
    PointError, SecretBytes,
    type1::{LongLived, SS1536},
};

/// The group of `vbnn-ss1536`. `None` is its neutral element.
pub struct Ss1536;

/// A multiple fails only by being neutral, and so does a sum.
fn sum<const N: usize>(terms: [Option<Point>; N]) -> Option<Point> {
    terms.into_iter().flatten().fold(None, |sum, term| match sum {
        Some(sum) => SS1536.curve().add(&sum, &term).ok(),
        None => Some(term),
    })
}

fn variable_multiple(point: Option<&Point>, k: &Scalar) -> Option<Point> {
    SS1536.curve().mul(point?, k).ok()
}

fn fixed_multiple(point: Option<&LongLived>, k: &Scalar) -> Option<Point> {
    point?.mul(SS1536.curve(), k).ok()
}

impl PrimeOrder for Ss1536 {
    const POINT_LEN: usize = 192;
    const SCALAR_LEN: usize = 32;

    type Scalar = Scalar;
    type Point = Option<Point>;
    type ScalarBytes = SecretBytes;
    type PointBytes = Vec<u8>;

    fn scalar(value: u8) -> Scalar {
        SS1536.curve().reduce_scalar(&[value])
    }

    fn reduce(wide: &[u8; 64]) -> Scalar {
        SS1536.curve().reduce_scalar(wide)
    }

    fn mul_add(a: &Scalar, b: &Scalar, c: &Scalar) -> Scalar {
        SS1536.curve().add_scalars(&SS1536.curve().mul_scalars(a, b), c)
    }

    fn negate_scalar(a: &Scalar) -> Scalar {
        SS1536.curve().negate_scalar(a)
    }

    fn decode_scalar(bytes: &[u8]) -> Option<Scalar> {
        SS1536.curve().decode_scalar(bytes)
    }

    fn encode_scalar(scalar: &Scalar) -> SecretBytes {
        SS1536.curve().encode_scalar(scalar)
    }

    fn decode_point_vartime(bytes: &[u8]) -> Result<Self::Point, PointError> {
        SS1536.curve().in_subgroup(SS1536.curve().decompress(bytes)?).map(Some)
    }

    fn encode_point(point: &Self::Point) -> Result<Vec<u8>, PointError> {
        Ok(SS1536.curve().compress(point.as_ref().ok_or(PointError::Neutral)?).to_vec())
    }
}

/// Only R is multiplied without a table, so there are no doublings to share.
impl Group for Ss1536 {
    fn mul_generator(scalar: &Scalar) -> Self::Point {
        fixed_multiple(Some(SS1536.group().generator()), scalar)
    }

    fn vartime_combine([a, b, c]: [&Scalar; 3], p0: &Self::Point, r: &Self::Point) -> Self::Point {
        let variable = |point: &Self::Point, k| variable_multiple(point.as_ref(), k);
        sum([Self::mul_generator(a), variable(p0, b), variable(r, c)])
    }

    fn tables(p0: &Self::Point) -> Tables<Self> {
        let combine = Self::signer_table(p0);
        Box::new(move |[a, b, c], r| sum([combine([a, b]), variable_multiple(r.as_ref(), c)]))
    }

    fn signer_table(a: &Self::Point) -> SignerTable<Self> {
        let signer = a.clone().map(LongLived::new);
        Box::new(move |[a, b]| sum([Self::mul_generator(a), fixed_multiple(signer.as_ref(), b)]))
    }
}
