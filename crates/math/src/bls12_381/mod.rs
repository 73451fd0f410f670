//! BLS12-381. Processors of 64 bits get blst, whose assembly is the fastest there is. Elsewhere blst is generic
//! C, and the back end `narrow` is several times as fast. Both give the same bytes.
//!
//! A decoded point is canonical, on the curve, in the subgroup and not the neutral element.
//! Scalars, G1 points and pairing values can be secrets, so they are wiped on drop.

#[cfg(all(target_pointer_width = "64", any(test, not(narrow_bls))))]
#[cfg_attr(narrow_bls, allow(dead_code, reason = "it is only the tests' oracle"))]
mod blst;
#[cfg(any(test, narrow_bls))]
#[cfg_attr(not(narrow_bls), allow(dead_code, reason = "it is here to be tested"))]
mod narrow;
#[cfg(test)]
mod tests;

#[cfg(not(narrow_bls))]
pub use self::blst::*;
#[cfg(narrow_bls)]
pub use self::narrow::*;
use crate::{PointError, declassify};

impl Gt {
    /// The pairing of the two generators, to the power k. With an allocator, a table built on first use makes
    /// this about five times as fast.
    pub fn pow_generator(k: &Scalar) -> Self {
        let pair = |p: &G1| MillerValue::new(p, &G2::generator()).final_exponentiation();
        #[cfg(feature = "alloc")]
        {
            static TABLE: once_cell::race::OnceBox<GtPowers> = once_cell::race::OnceBox::new();
            TABLE.get_or_init(|| GtPowers::new(&pair(&G1::generator())).into()).pow(k)
        }
        #[cfg(not(feature = "alloc"))]
        pair(&G1::generator().mul(k))
    }
}

fn check_membership(neutral: bool, in_subgroup: bool) -> Result<(), PointError> {
    match declassify::value((neutral, in_subgroup)) {
        (true, _) => Err(PointError::Neutral),
        (false, false) => Err(PointError::NotInSubgroup),
        (false, true) => Ok(()),
    }
}
