//! A master secret of BLS12-381 in shares (Shamir, "How to Share a Secret"), as Boneh and Franklin
//! propose it.
//!
//! Share i is f(i), for a random polynomial with f(0) = s. It is a master secret in its own right, whose
//! keys are f(i)·Q. So the schemes issue and check partial keys as they do whole ones, and all that is
//! new is dealing and interpolating.

use alloc::vec::Vec;

use byname_math::bls12_381::{G1, Scalar};

use crate::{
    Error, MasterKeys, RandomSource, Result, SecretBytes,
    pairing::{Bls12381, Pairing, master},
    random_bytes,
};

/// A share's number, which is not 0, and its secret or its partial key.
pub type Part<'a> = (u8, &'a [u8]);

/// The shares 1 to `count`, of which any `threshold` determine `secret`.
pub fn deal(
    secret: &[u8],
    threshold: u8,
    count: u8,
    rng: &mut dyn RandomSource,
) -> Result<Vec<MasterKeys>> {
    let f = random_polynomial(Bls12381.decode_scalar(secret)?, threshold, rng)?;
    (1..=count).map(|number| master::encode(Bls12381, &evaluate(&f, number))).collect()
}

/// Its `threshold` coefficients, the constant first.
pub(crate) fn random_polynomial(
    constant: Scalar,
    threshold: u8,
    rng: &mut dyn RandomSource,
) -> Result<Vec<Scalar>> {
    // Growing would leave copies of a secret behind.
    let mut coefficients = Vec::with_capacity(threshold.into());
    coefficients.push(constant);
    for _ in 1..threshold {
        coefficients.push(Scalar::from_wide(&*random_bytes(rng)?));
    }
    Ok(coefficients)
}

pub(crate) fn evaluate(coefficients: &[Scalar], x: u8) -> Scalar {
    let horner = |sum: Scalar, coefficient| sum.mul(&Scalar::small(x)).add(coefficient);
    coefficients.iter().rfold(Scalar::small(0), horner)
}

/// Lagrange's weight of share i at 0: the product of j/(j − i) over the other shares.
pub(crate) fn weight<T>(i: u8, parts: &[(u8, T)]) -> Scalar {
    let others = parts.iter().filter(|&&(j, _)| j != i).map(|&(j, _)| Scalar::small(j));
    others.fold(Scalar::small(1), |product, j| {
        product.mul(&j).mul(&j.add(&Scalar::small(i).negate()).invert())
    })
}

/// s, from enough shares with different numbers.
pub fn combine_secrets(parts: &[Part<'_>]) -> Result<SecretBytes> {
    let secret = parts.iter().try_fold(Scalar::small(0), |sum, &(i, share)| {
        Ok::<_, Error>(sum.add(&Bls12381.decode_scalar(share)?.mul(&weight(i, parts))))
    })?;
    Ok(secret.to_bytes().to_vec().into())
}

/// s·Q, from enough partial keys with different numbers.
pub fn combine_keys(parts: &[Part<'_>]) -> Result<SecretBytes> {
    let term = |&(i, key): &Part<'_>| Ok(Bls12381.decode_key(key)?.mul(&weight(i, parts)));
    let sum = parts.iter().map(term).reduce(|sum: Result<G1>, term| Ok(sum?.add(&term?)));
    Ok(sum.ok_or(Error::Length)??.to_bytes().to_vec().into())
}
