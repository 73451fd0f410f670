//! ECDH on P-256.

use byname_schemes::ecdh::{POINT_LEN, Point, SECRET_LEN, Secret};
use zeroize::Zeroizing;

use crate::{Error, ErrorKind, RandomSource, Result};

/// A secret key for ECDH on P-256, compatible with `WebCrypto`. It is wiped on drop.
///
/// ```
/// use byname::{OsRandom, primitives::EcdhP256};
///
/// let (kim, lee) = (EcdhP256::generate()?, EcdhP256::generate_with_rng(&mut OsRandom)?);
/// let shared = kim.shared_secret(&lee.public_key())?;
/// assert_eq!(lee.vartime_atomic_shared_secret(&kim.public_key())?, shared);
/// assert_eq!(EcdhP256::from_bytes(&*kim.secret_bytes())?.public_key(), kim.public_key());
/// # Ok::<(), byname::Error>(())
/// ```
pub struct EcdhP256(Secret);

impl EcdhP256 {
    /// Makes a random key.
    #[cfg(feature = "std")]
    pub fn generate() -> Result<Self> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key with the caller's randomness.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self> {
        Secret::generate(rng).map(Self).map_err(bad_secret)
    }

    /// Reads a big-endian number of 32 bytes, which is the `d` of a JWK.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let len = bytes.len();
        ensure!(len == SECRET_LEN, InvalidKey, "a secret key of P-256 has 32 bytes, not {len}");
        Secret::decode(bytes).map(Self).map_err(bad_secret)
    }

    /// The secret, in the form that [`from_bytes`](Self::from_bytes) reads.
    pub fn secret_bytes(&self) -> Zeroizing<[u8; 32]> {
        self.0.encode()
    }

    /// The uncompressed point, which is `WebCrypto`'s `raw` format.
    #[expect(clippy::missing_panics_doc, reason = "it cannot")]
    pub fn public_key(&self) -> [u8; 65] {
        self.0.public().expect("the secret is not zero")
    }

    /// The x-coordinate of the shared point, in constant time. Do not use it as a key: derive keys
    /// from it. The peer's point may be compressed.
    pub fn shared_secret(&self, peer: &[u8]) -> Result<Zeroizing<[u8; 32]>> {
        self.0.agree(&point(peer)?).map_err(bad_secret)
    }

    /// The same secret, by wNAF in atomic blocks. Doublings and additions look alike in a power
    /// trace, but **the time and the memory accesses depend on the key**. Use this method only with
    /// single-use keys.
    pub fn vartime_atomic_shared_secret(&self, peer: &[u8]) -> Result<Zeroizing<[u8; 32]>> {
        Ok(self.0.vartime_agree(&point(peer)?))
    }
}

fn point(bytes: &[u8]) -> Result<Point> {
    let decoded = match bytes.len() {
        POINT_LEN => Point::decode(bytes),
        33 => Point::decompress(bytes),
        len => {
            return Err(error!(InvalidKey, "a public key of P-256 has 65 or 33 bytes, not {len}"));
        }
    };
    decoded.map_err(Error::refusing(ErrorKind::InvalidKey, "the public key"))
}

fn bad_secret(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the secret key")(cause)
}

opaque_debug!(EcdhP256);
