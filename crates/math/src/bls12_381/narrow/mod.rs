//! BLS12-381 for processors of 32 bits. Only the base field differs between them.

#![allow(clippy::wrong_self_convention, reason = "elements are too large to copy")]
#![allow(clippy::many_single_char_names, reason = "the formulas are written as in their papers")]

mod constants;
mod curve;
mod field;
mod fp12;
mod g1;
mod g2;
mod gt;
mod hash;
mod pairing;
#[cfg(any(test, not(unsaturated_bls)))]
mod saturated;
mod scalar;
#[cfg(any(test, unsaturated_bls))]
mod unsaturated;

pub use g1::G1;
pub use g2::G2;
pub use gt::Gt;
#[cfg(feature = "alloc")]
pub use gt::GtPowers;
#[cfg(feature = "alloc")]
pub use pairing::G2Lines;
pub use pairing::MillerValue;
#[cfg(not(unsaturated_bls))]
use saturated::Fp;
pub use scalar::Scalar;
#[cfg(unsaturated_bls)]
use unsaturated::Fp;

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use num_bigint::BigUint;

    use super::constants::{Integer, P};
    use crate::fixture::seeded;

    /// Long chains reach the forms of a number that no decoded one has.
    macro_rules! agrees_with_long_integers {
        ($name:ident) => {
            #[test]
            fn $name() {
                use super::$name::Fp;

                let p = &BigUint::from_slice(&P);
                let one = || BigUint::from(1u8);
                let edges =
                    [BigUint::ZERO, one(), p - 1u8, p >> 1, (one() << 377) - 1u8, p >> 352 << 352];
                let load = |number: BigUint| {
                    let digits = number.to_u32_digits();
                    let words: Integer =
                        core::array::from_fn(|i| digits.get(i).copied().unwrap_or(0));
                    (Fp::from_integer(&words), number)
                };
                let mut pool: Vec<_> =
                    edges.into_iter().chain((0..6).map(|it| seeded(it, 380))).map(load).collect();
                for round in 0..20_000 {
                    let pick = seeded(round, 64).to_bytes_le();
                    let [(a, x), (b, y), (c, z)] =
                        [0, 1, 2].map(|it| pool[usize::from(pick[it]) % pool.len()].clone());
                    let (found, expected) = match pick[3] % 6 {
                        0 => (a.mul(&b), x * y),
                        1 => (a.add(&b).add(&c).tamed(), x + y + z),
                        2 => (a.sub(&b).sub(&c).tamed(), x + 2u8 * p - y - z),
                        3 => (a.sub(&b).square(), (x + p - y).pow(2)),
                        4 => (Fp::dot([&a, &b], [&c, &c.neg()]), x * y + p * p - &z * &z),
                        _ => (a.times_3().tamed(), 3u8 * x),
                    };
                    let expected = expected % p;
                    assert_eq!(BigUint::from_slice(&found.to_integer()), expected, "{round}");
                    pool[6 + usize::from(pick[4]) % 6] = (found, expected);
                }
            }
        };
    }

    agrees_with_long_integers!(saturated);
    agrees_with_long_integers!(unsaturated);
}
