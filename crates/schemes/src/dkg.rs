//! Shares of a BLS12-381 master secret that nobody deals alone.
//!
//! Each dealer shares a secret of its own, and commits to the polynomial in G2 (Feldman). For a new master
//! secret the dealers' polynomials are added (Pedersen), and each proves that it knows its constant term, as
//! in Komlo and Goldberg, "FROST: Flexible Round-Optimized Schnorr Threshold Signatures", Figure 1. To reshare,
//! each deals its old share, and the sum has Lagrange's weights (Desmedt and Jajodia, "Redistributing Secret
//! Shares to New Access Structures and Its Applications").

use alloc::vec::Vec;

use byname_math::bls12_381::{G2, Scalar};
use subtle::ConstantTimeEq;

use crate::{
    Error, PointError, RandomSource, Result, SecretBytes, declassify, hash,
    hash::expand,
    pairing::{Bls12381, Pairing},
    random_bytes,
    threshold::{evaluate, random_polynomial, weight},
};

/// The bytes of a share.
pub const SHARE_LEN: usize = Scalar::LEN;

/// What one dealer makes for one master secret.
pub struct Dealing {
    /// Each coefficient times P, the constant first.
    pub commitments: Vec<u8>,
    /// A Schnorr proof (R, μ) of the constant term.
    pub proof: Vec<u8>,
    /// For the holders 1, 2 and so on.
    pub shares: Vec<SecretBytes>,
}

/// Shares `old_share`, or else a new secret. `context` names the ceremony, the dealer and the secret.
pub fn deal(
    old_share: Option<&[u8]>,
    [threshold, count]: [u8; 2],
    context: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Dealing> {
    let constant = match old_share {
        Some(share) => Bls12381.decode_scalar(share)?,
        None => Scalar::from_wide(&*random_bytes(rng)?),
    };
    let f = random_polynomial(constant, threshold, rng)?;
    let commitments: Vec<u8> = f.iter().flat_map(|a| G2::mul_generator(a).to_bytes()).collect();
    declassify::bytes(&commitments);

    // Hedged, as a signature's nonce is.
    let fields = [&random_bytes::<32>(rng)?[..], &*f[0].to_bytes(), context, &commitments];
    let k = hash_to_scalar("byname/v1/dkg/nonce", &fields);
    let r = G2::mul_generator(&k).to_bytes();
    let mu = k.add(&f[0].mul(&challenge(context, &commitments, &r)));
    let proof = [&r[..], &*mu.to_bytes()].concat();
    declassify::bytes(&proof);

    let shares = (1..=count).map(|number| evaluate(&f, number).to_bytes().to_vec().into());
    Ok(Dealing { commitments, proof, shares: shares.collect() })
}

fn hash_to_scalar(label: &str, fields: &[&[u8]]) -> Scalar {
    let mut wide = zeroize::Zeroizing::new([0; 64]);
    expand(&hash(label, fields), &mut *wide);
    Scalar::from_wide(&wide)
}

fn challenge(context: &[u8], commitments: &[u8], r: &[u8]) -> Scalar {
    hash_to_scalar("byname/v1/dkg/challenge", &[context, commitments, r])
}

/// `None` is the neutral element, which a dealer can steer any partial sum to.
fn add([a, b]: &[Option<G2>; 2]) -> Option<G2> {
    a.zip(*b).map_or(a.or(*b), |(a, b)| a.add(&b).ok())
}

/// The weight of each dealer, from the number of its old share. The dealers of a new secret have none.
fn weights<T>(dealers: &[(Option<u8>, T)]) -> Vec<Scalar> {
    let old: Vec<_> = dealers.iter().filter_map(|&(number, _)| Some((number?, ()))).collect();
    dealers
        .iter()
        .map(|&(number, _)| number.map_or(Scalar::small(1), |i| weight(i, &old)))
        .collect()
}

/// A polynomial, times P.
pub struct Commitments(Vec<Option<G2>>);

impl Commitments {
    /// Checks that there are exactly `threshold`, each in the subgroup.
    pub fn decode(bytes: &[u8], threshold: u8) -> Result<Self> {
        if bytes.len() != usize::from(threshold) * G2::LEN {
            return Err(Error::Length);
        }
        let points = bytes.as_chunks().0.iter().map(|point| Ok(Some(G2::from_bytes(point)?)));
        points.collect::<Result<_>>().map(Self)
    }

    /// μ·P = R + c·f(0)·P.
    pub fn check_proof(&self, context: &[u8], proof: &[u8]) -> Result<()> {
        let (r, mu) = proof.split_first_chunk().ok_or(Error::Length)?;
        let encoded: Vec<u8> = self.0.iter().flatten().flat_map(G2::to_bytes).collect();
        let c = challenge(context, &encoded, r);
        let expected = add(&[Some(G2::from_bytes(r)?), self.at(0).map(|it| it.mul(&c))]);
        check_logarithm(expected.as_ref(), mu)
    }

    /// Checks that `share` is f(`number`).
    pub fn check_share(&self, number: u8, share: &[u8]) -> Result<()> {
        check_logarithm(self.at(number).as_ref(), share)
    }

    /// The master public key of a share, or at 0 that of the whole secret.
    pub fn public_key(&self, number: u8) -> Result<Vec<u8>> {
        Ok(self.at(number).ok_or(PointError::Neutral)?.to_bytes().into())
    }

    /// The commitments of all dealers together. Each comes with the number of its dealer's old share, if any.
    pub fn combine(dealers: &[(Option<u8>, &Self)]) -> Self {
        let mut sum = Vec::new();
        for ((_, Self(points)), weight) in dealers.iter().zip(weights(dealers)) {
            sum.resize(points.len(), None);
            for (sum, point) in sum.iter_mut().zip(points) {
                *sum = add(&[*sum, point.map(|it| it.mul(&weight))]);
            }
        }
        Self(sum)
    }

    fn at(&self, x: u8) -> Option<G2> {
        self.0.iter().rfold(None, |sum, &coefficient| {
            add(&[sum.filter(|_| x != 0).map(|it: G2| it.mul(&Scalar::small(x))), coefficient])
        })
    }
}

fn check_logarithm(point: Option<&G2>, scalar: &[u8]) -> Result<()> {
    let multiple = G2::mul_generator(&Bls12381.decode_scalar(scalar)?).to_bytes();
    let holds = point.is_some_and(|it| declassify::verdict(multiple.ct_eq(&it.to_bytes())));
    holds.then_some(()).ok_or(Error::Rejected)
}

/// One holder's share, from what each dealer sent it. See [`Commitments::combine`].
pub fn combine_shares(dealers: &[(Option<u8>, &[u8])]) -> Result<SecretBytes> {
    let mut sum = Scalar::small(0);
    for ((_, share), weight) in dealers.iter().zip(weights(dealers)) {
        sum = sum.add(&Bls12381.decode_scalar(share)?.mul(&weight));
    }
    Ok(sum.to_bytes().to_vec().into())
}
