//! The multiples, in Rust.

use byname_math::{curves::Curve, group::multiple};
use zeroize::Zeroizing;

use super::{Arithmetic, POINT_LEN, Point, SECRET_LEN, Secret};
use crate::{Result, SharedSecret};

pub fn public(secret: &Secret) -> Result<[u8; POINT_LEN]> {
    Ok(Arithmetic::encode_uncompressed(&Arithmetic::mul_generator(&secret.0))?)
}

pub fn agree(secret: &Secret, peer: &Point) -> Result<SharedSecret> {
    let peer = Arithmetic::decode_uncompressed_vartime(&peer.0)?;
    let mut shared = multiple::<Arithmetic>(&peer, &Arithmetic::multiplier(&secret.0));
    let encoded = Arithmetic::encode_uncompressed(&shared).map(Zeroizing::new);
    shared = peer;
    zeroize::optimization_barrier(&shared);
    Ok(Zeroizing::new(encoded?[1..=SECRET_LEN].try_into()?))
}
