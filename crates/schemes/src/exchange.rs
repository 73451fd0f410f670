//! A key exchange in one round trip, between keys that are used once: ECDH on P-256, and beside it
//! perhaps ML-KEM-768. The secret holds if either does.
//!
//! A public key or a reply is an uncompressed point, and then ML-KEM's part if there is one. Nothing
//! here allocates, and nothing is authenticated.

#[cfg(feature = "ml-kem")]
use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use zeroize::Zeroizing;

#[cfg(feature = "ml-kem")]
use crate::declassify;
use crate::{
    Error, RandomSource, Result, SharedSecret,
    ecdh::{POINT_LEN, Point, SECRET_LEN, Secret},
    hash, random_bytes, write_parts,
};

/// Which exchanges take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suite {
    /// ECDH alone.
    Classical,
    /// With ML-KEM-768.
    #[cfg(feature = "ml-kem")]
    Hybrid,
}

impl Suite {
    /// The one with the longest encodings.
    #[cfg(feature = "ml-kem")]
    pub const STRONGEST: Self = Self::Hybrid;
    /// The one with the longest encodings.
    #[cfg(not(feature = "ml-kem"))]
    pub const STRONGEST: Self = Self::Classical;

    /// The bytes of a secret key: a scalar, and ML-KEM's seed.
    pub const fn secret_len(self) -> usize {
        SECRET_LEN + self.if_hybrid(64)
    }

    /// The bytes of a public key.
    pub const fn public_len(self) -> usize {
        POINT_LEN + self.if_hybrid(1184)
    }

    /// The bytes of a reply.
    pub const fn reply_len(self) -> usize {
        POINT_LEN + self.if_hybrid(1088)
    }

    const fn if_hybrid(self, len: usize) -> usize {
        if matches!(self, Self::Classical) { 0 } else { len }
    }

    fn with_len(len: usize, len_of: fn(Self) -> usize) -> Result<Self> {
        let found = [Self::Classical, Self::STRONGEST].into_iter().find(|&s| len_of(s) == len);
        found.ok_or(Error::Length)
    }
}

/// Both secrets, bound to all that was sent.
fn combine(
    scalar: &Secret,
    peer: &Point,
    ml_kem_secret: &[u8],
    [public, reply]: [&[u8]; 2],
) -> Result<SharedSecret> {
    Ok(hash("byname/v1/exchange", &[&*scalar.agree(peer)?, ml_kem_secret, public, reply]))
}

/// The key of whoever speaks first. It is wiped on drop.
pub struct SecretKey {
    suite: Suite,
    secret: Zeroizing<[u8; Suite::STRONGEST.secret_len()]>,
    public: [u8; Suite::STRONGEST.public_len()],
    #[cfg(feature = "ml-kem")]
    ml_kem: Option<DecapsulationKey768>,
}

impl SecretKey {
    /// A new one.
    pub fn generate(suite: Suite, rng: &mut dyn RandomSource) -> Result<Self> {
        let mut secret = random_bytes::<{ Suite::STRONGEST.secret_len() }>(rng)?;
        secret[..SECRET_LEN].copy_from_slice(&*Secret::generate(rng)?.encode());
        Self::decode(&secret[..suite.secret_len()])
    }

    /// Reads what [`secret`](Self::secret) gives.
    pub fn decode(secret: &[u8]) -> Result<Self> {
        let suite = Suite::with_len(secret.len(), Suite::secret_len)?;
        let mut key = Self {
            suite,
            secret: [0; _].into(),
            public: [0; _],
            #[cfg(feature = "ml-kem")]
            ml_kem: secret[SECRET_LEN..].try_into().ok().map(DecapsulationKey768::from_seed),
        };
        key.secret[..secret.len()].copy_from_slice(secret);
        let point = key.scalar()?.public()?;
        key.public[..POINT_LEN].copy_from_slice(&point);
        #[cfg(feature = "ml-kem")]
        if let Some(ml_kem) = &key.ml_kem {
            key.public[POINT_LEN..].copy_from_slice(&ml_kem.encapsulation_key().to_bytes());
            declassify::bytes(&key.public);
        }
        Ok(key)
    }

    /// Its suite.
    pub fn suite(&self) -> Suite {
        self.suite
    }

    /// Its encoding.
    pub fn secret(&self) -> &[u8] {
        &self.secret[..self.suite.secret_len()]
    }

    /// What to send.
    pub fn public(&self) -> &[u8] {
        &self.public[..self.suite.public_len()]
    }

    /// The secret that [`PublicKey::answer`] gave the other side. A changed reply gives another.
    pub fn finish(&self, reply: &[u8]) -> Result<SharedSecret> {
        if reply.len() != self.suite.reply_len() {
            return Err(Error::Length);
        }
        let (scalar, sent) = (self.scalar()?, [self.public(), reply]);
        let peer = Point::decode(&reply[..POINT_LEN])?;
        #[cfg(feature = "ml-kem")]
        if let Some(ml_kem) = &self.ml_kem {
            let secret = Zeroizing::new(ml_kem.decapsulate(reply[POINT_LEN..].try_into()?));
            return combine(&scalar, &peer, &secret, sent);
        }
        combine(&scalar, &peer, &[], sent)
    }

    fn scalar(&self) -> Result<Secret> {
        Secret::decode(&self.secret[..SECRET_LEN])
    }
}

/// What the first speaker sent, checked.
pub struct PublicKey<'a> {
    bytes: &'a [u8],
    suite: Suite,
    point: Point,
    #[cfg(feature = "ml-kem")]
    ml_kem: Option<EncapsulationKey768>,
}

impl<'a> PublicKey<'a> {
    /// Its length tells its suite.
    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let suite = Suite::with_len(bytes.len(), Suite::public_len)?;
        Ok(Self {
            bytes,
            suite,
            point: Point::decode(&bytes[..POINT_LEN])?,
            #[cfg(feature = "ml-kem")]
            ml_kem: (bytes[POINT_LEN..].try_into().ok())
                .map(|key| EncapsulationKey768::new(key).map_err(|_| Error::Coefficient))
                .transpose()?,
        })
    }

    /// Its suite.
    pub fn suite(&self) -> Suite {
        self.suite
    }

    /// Writes a reply, and gives the secret that it carries.
    pub fn answer(&self, rng: &mut dyn RandomSource, reply: &mut [u8]) -> Result<SharedSecret> {
        let scalar = Secret::generate(rng)?;
        let point = scalar.public()?;
        #[cfg(feature = "ml-kem")]
        if let Some(key) = &self.ml_kem {
            let coins = random_bytes::<32>(rng)?;
            let (ciphertext, secret) = key.encapsulate_deterministic((&*coins).into());
            let secret = Zeroizing::new(secret);
            write_parts(reply, &[&point, &ciphertext])?;
            return combine(&scalar, &self.point, &secret, [self.bytes, reply]);
        }
        write_parts(reply, &[&point])?;
        combine(&scalar, &self.point, &[], [self.bytes, reply])
    }
}
