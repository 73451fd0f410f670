//! The multiples, on limbs that suit WebAssembly.

use byname_math::curves::{P256, unsaturated::multiple};
use zeroize::Zeroizing;

use super::{POINT_LEN, Point, SECRET_LEN, Secret};
use crate::{Result, SharedSecret};

#[expect(clippy::unnecessary_wraps, reason = "other back ends can fail")]
pub fn public(secret: &Secret) -> Result<[u8; POINT_LEN]> {
    Ok(*multiple(&P256::uncompressed_generator(), &secret.0))
}

pub fn agree(secret: &Secret, peer: &Point) -> Result<SharedSecret> {
    Ok(Zeroizing::new(multiple(&peer.uncompressed, &secret.0)[1..=SECRET_LEN].try_into()?))
}
