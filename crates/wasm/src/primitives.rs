//! The operations of `byname/primitives`.

use alloc::vec::Vec;

use byname::{
    Result,
    primitives::{Cham, EcdhP256, HmacSha256, Keystream, Sha256},
};

use crate::{Handle, HostRandom, operations, records};

records!(
    struct KeyPair {
        secret_key: Vec<u8>,
        public_key: Vec<u8>,
    }
);

operations!(
    /// SHA-256, or HMAC if there is a key. An `expected` tag is checked, and nothing is returned.
    fn hash(key: Option<&[u8]>, data: &[u8], expected: Option<&[u8]>) -> Result<Vec<u8>> {
        let mut hasher = Hasher::new(key);
        hasher.update(data);
        hasher.finish(expected)
    }

    fn start_hash(key: Option<&[u8]>) -> Handle<Hasher> {
        Handle::new(Hasher::new(key))
    }

    fn update_hash(handle: Handle<Hasher>, piece: &[u8]) {
        handle.get().update(piece);
    }

    fn finish_hash(handle: Handle<Hasher>, expected: Option<&[u8]>) -> Result<Vec<u8>> {
        handle.take().finish(expected)
    }

    fn encrypt_block(variant: &str, key: &[u8], block: Vec<u8>) -> Result<Vec<u8>> {
        let mut block = block;
        Cham::new(variant.parse()?, key)?.encrypt_block(&mut block).map(|()| block)
    }

    fn decrypt_block(variant: &str, key: &[u8], block: Vec<u8>) -> Result<Vec<u8>> {
        let mut block = block;
        Cham::new(variant.parse()?, key)?.decrypt_block(&mut block).map(|()| block)
    }

    fn start_keystream(variant: &str, key: &[u8], iv: &[u8]) -> Result<Handle<Keystream>> {
        Cham::new(variant.parse()?, key)?.ctr(iv).map(Handle::new)
    }

    fn apply_keystream(handle: Handle<Keystream>, piece: Vec<u8>) -> Result<Vec<u8>> {
        let mut piece = piece;
        handle.get().apply(&mut piece).map(|()| piece)
    }

    fn generate_key_pair() -> Result<KeyPair> {
        let key = EcdhP256::generate_with_rng(&mut HostRandom)?;
        Ok(KeyPair {
            secret_key: key.secret_bytes().to_vec(),
            public_key: key.public_key().to_vec(),
        })
    }

    fn public_key(secret_key: &[u8]) -> Result<Vec<u8>> {
        Ok(EcdhP256::from_bytes(secret_key)?.public_key().to_vec())
    }

    fn shared_secret(secret_key: &[u8], public_key: &[u8]) -> Result<Vec<u8>> {
        Ok(EcdhP256::from_bytes(secret_key)?.shared_secret(public_key)?.to_vec())
    }

    fn vartime_atomic_shared_secret(secret_key: &[u8], public_key: &[u8]) -> Result<Vec<u8>> {
        Ok(EcdhP256::from_bytes(secret_key)?.vartime_atomic_shared_secret(public_key)?.to_vec())
    }
);

enum Hasher {
    Plain(Sha256),
    Keyed(HmacSha256),
}

impl Hasher {
    fn new(key: Option<&[u8]>) -> Self {
        key.map_or_else(|| Self::Plain(Sha256::new()), |key| Self::Keyed(HmacSha256::new(key)))
    }

    fn update(&mut self, piece: &[u8]) {
        match self {
            Self::Plain(hash) => hash.update(piece),
            Self::Keyed(hmac) => hmac.update(piece),
        }
    }

    fn finish(self, expected: Option<&[u8]>) -> Result<Vec<u8>> {
        match (self, expected) {
            (Self::Plain(hash), None) => Ok(hash.finish().to_vec()),
            (Self::Keyed(hmac), None) => Ok(hmac.finish().to_vec()),
            (Self::Keyed(hmac), Some(tag)) => hmac.verify(tag).map(|()| Vec::new()),
            (Self::Plain(_), Some(_)) => unreachable!("only HMAC has a tag to check"),
        }
    }
}
