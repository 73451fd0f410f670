//! A safe wrapper around blst.

// blst offers its group and pairing arithmetic only as C functions. Each reads and writes exactly
// the objects that its pointers name, keeps no pointer, and lets an output alias an input.
#![allow(unsafe_code)]

#[cfg(feature = "alloc")]
mod comb;
mod g1;
mod g2;
mod gt;
#[cfg(feature = "alloc")]
mod lines;
mod pairing;
mod scalar;

use blst::BLST_ERROR;

pub use g1::G1;
pub use g2::G2;
pub use gt::Gt;
#[cfg(feature = "alloc")]
pub use gt::table::GtPowers;
#[cfg(feature = "alloc")]
pub use lines::G2Lines;
pub use pairing::MillerValue;
pub use scalar::Scalar;

use super::check_membership;
use crate::{PointError, declassify};

fn check_decoding(status: BLST_ERROR) -> Result<(), PointError> {
    match declassify::value(status) {
        BLST_ERROR::BLST_SUCCESS => Ok(()),
        BLST_ERROR::BLST_POINT_NOT_ON_CURVE => Err(PointError::NotOnCurve),
        BLST_ERROR::BLST_POINT_NOT_IN_GROUP => Err(PointError::NotInSubgroup),
        _ => Err(PointError::Encoding),
    }
}
