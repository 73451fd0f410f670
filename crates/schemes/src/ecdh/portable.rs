//! The multiples, on the `p256` crate's arithmetic.

use byname_math::curves::P256;
use zeroize::Zeroizing;

use super::{POINT_LEN, Point, SECRET_LEN, Secret};
use crate::{Result, SharedSecret, vbnn::Group};

pub fn public(secret: &Secret) -> Result<[u8; POINT_LEN]> {
    Ok(P256::encode_uncompressed(&P256::mul_generator(&secret.0))?)
}

pub fn agree(secret: &Secret, peer: &Point) -> Result<SharedSecret> {
    let shared = Zeroizing::new(peer.element * *secret.0);
    let shared = Zeroizing::new(P256::encode_uncompressed(&shared)?);
    Ok(Zeroizing::new(shared[1..=SECRET_LEN].try_into()?))
}
