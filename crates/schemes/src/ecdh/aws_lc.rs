//! The multiples, in AWS-LC's assembly. It wipes its copies of a secret.

use aws_lc_rs::agreement::{self, ECDH_P256, PrivateKey, UnparsedPublicKey};
use zeroize::Zeroizing;

use super::{POINT_LEN, Point, Secret};
use crate::{Error, Result, SharedSecret};

fn load(secret: &Secret) -> Result<PrivateKey> {
    PrivateKey::from_private_key(&ECDH_P256, &*secret.encode()).map_err(|_| Error::Scalar)
}

pub fn public(secret: &Secret) -> Result<[u8; POINT_LEN]> {
    let point = load(secret)?.compute_public_key().map_err(|_| Error::Scalar)?;
    Ok(point.as_ref().try_into()?)
}

pub fn agree(secret: &Secret, peer: &Point) -> Result<SharedSecret> {
    let peer = UnparsedPublicKey::new(&ECDH_P256, &peer.0);
    agreement::agree(&load(secret)?, peer, Error::Scalar, |x| Ok(Zeroizing::new(x.try_into()?)))
}

#[cfg(test)]
mod tests {
    use super::{super::portable, Point, Secret};

    #[test]
    fn it_agrees_with_the_portable_back_end() {
        let mut bytes = [0; 32];
        bytes[31] = 1;
        let mut peer = portable::public(&Secret::decode(&bytes).unwrap()).unwrap();
        for _ in 0..100 {
            let (secret, point) = (Secret::decode(&bytes).unwrap(), Point::decode(&peer).unwrap());
            bytes = *super::agree(&secret, &point).unwrap();
            assert_eq!(bytes, *portable::agree(&secret, &point).unwrap());
            peer = super::public(&secret).unwrap();
            assert_eq!(peer, portable::public(&secret).unwrap());
        }
    }
}
