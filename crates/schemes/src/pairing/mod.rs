//! What the pairing schemes share: a pairing, and a master key `P_pub` = s·P. In Boneh-Franklin and
//! Hess, an identity's key is d = s·Q, where Q is the identity's hash.

#[cfg(feature = "bls12-381")]
mod bls12_381;
#[cfg(feature = "alloc")]
pub(crate) mod master;
#[cfg(feature = "alloc")]
mod type1;

#[cfg(feature = "bls12-381")]
pub use bls12_381::Bls12381;

use crate::{Binding, Digest, Error, Result, Sizes, hash};

/// The label of the hash from which Q is made. The binding's scheme keeps a decryption key and a
/// signing key apart.
pub const IDENTITY_LABEL: &str = "byname/v1/identity";

/// The bytes of each encoding.
#[derive(Clone, Copy)]
pub struct Lengths {
    /// A multiple of P.
    pub public_point: usize,
    /// A multiple of Q.
    pub key_point: usize,
    /// A scalar.
    pub scalar: usize,
}

impl Lengths {
    /// The sizes of a scheme whose ciphertexts or signatures have `output` bytes.
    pub(crate) fn with_output(self, output: usize) -> Sizes {
        Sizes { secret: self.scalar, public: self.public_point, key: self.key_point, output }
    }
}

/// A pairing e(key point, public point), in just the combinations that the schemes need, so that
/// each curve can compute them in its own cheapest way. Secret results are wiped on drop.
pub trait Pairing: Copy + Send + Sync + 'static {
    /// An integer modulo the order.
    type Scalar: Send + Sync;
    /// `P_pub`, checked.
    type Public: Send + Sync;
    /// d, checked.
    type Key: Send + Sync;
    /// An encoded scalar.
    type ScalarBytes: AsRef<[u8]>;
    /// An encoded multiple of P.
    type PublicBytes: AsRef<[u8]>;
    /// An encoded multiple of Q.
    type KeyBytes: AsRef<[u8]>;
    /// An encoded value of the pairing.
    type GtBytes: AsRef<[u8]>;

    /// The bytes of each encoding.
    fn lengths(self) -> Lengths;
    /// Reduces 512 uniform bits.
    fn reduce(self, wide: &[u8; 64]) -> Self::Scalar;
    /// Decodes a scalar, which must be canonical and not zero.
    fn decode_scalar(self, bytes: &[u8]) -> Result<Self::Scalar>;
    /// Encodes a scalar.
    fn encode_scalar(self, scalar: &Self::Scalar) -> Self::ScalarBytes;
    /// a + b.
    fn add(self, a: &Self::Scalar, b: &Self::Scalar) -> Self::Scalar;

    /// Decodes `P_pub`. One that is `long_lived` is worth tables.
    fn decode_public(self, bytes: &[u8], long_lived: bool) -> Result<Self::Public>;
    /// Decodes d.
    fn decode_key(self, bytes: &[u8]) -> Result<Self::Key>;

    /// k·P.
    fn mul_generator(self, k: &Self::Scalar) -> Result<Self::PublicBytes>;
    /// k·Q.
    fn mul_identity(self, binding: &Binding<'_>, k: &Self::Scalar) -> Result<Self::KeyBytes>;
    /// k·d.
    fn mul_key(self, d: &Self::Key, k: &Self::Scalar) -> Result<Self::KeyBytes>;

    /// Whether e(d, P) = e(Q, `P_pub`).
    fn is_key_of(self, d: &Self::Key, public: &Self::Public, binding: &Binding<'_>) -> bool;
    /// e(Q, `P_pub`)^k.
    fn pair_identity(
        self,
        public: &Self::Public,
        binding: &Binding<'_>,
        k: &Self::Scalar,
    ) -> Self::GtBytes;
    /// The same from a table, if this pairing has such tables.
    #[cfg(feature = "alloc")]
    fn identity_powers(self, _: &Self::Public, _: &Binding<'_>) -> Option<Powers<Self>> {
        None
    }
    /// e(d, U), for an encoded U. The caller must go on to check that U is a multiple of P.
    fn pair_key(self, d: &Self::Key, u: &[u8]) -> Result<Self::GtBytes>;
    /// e(d, P)^k.
    fn pair_key_with_generator(self, d: &Self::Key, k: &Self::Scalar) -> Self::GtBytes;
    /// e(u, P)/e(Q, `P_pub`)^v, for an encoded key point u.
    fn pair_quotient(
        self,
        u: &[u8],
        public: &Self::Public,
        binding: &Binding<'_>,
        v: &Self::Scalar,
    ) -> Result<Self::GtBytes>;
}

/// Raises one value of the pairing to any power.
#[cfg(feature = "alloc")]
pub type Powers<E> =
    alloc::boxed::Box<dyn Fn(&<E as Pairing>::Scalar) -> <E as Pairing>::GtBytes + Send + Sync>;

/// What a scheme needs besides if its keys are P₁/(h + s), where P₁ generates the key points and h is
/// the identity's hash. μ is e(P₁, P).
pub trait Inversion: Pairing {
    /// −a.
    fn negate(self, a: &Self::Scalar) -> Self::Scalar;
    /// P₁/k.
    fn divide_key_generator(self, k: &Self::Scalar) -> Result<Self::KeyBytes>;
    /// `public` + h·P. One that is `long_lived` is worth tables.
    fn shift_public(
        self,
        public: &Self::Public,
        h: &Self::Scalar,
        long_lived: bool,
    ) -> Result<Self::Public>;
    /// μ^k.
    fn pow_mu(self, k: &Self::Scalar) -> Self::GtBytes;
    /// e(u, `public`)·μ^k, for an encoded key point u.
    fn pair_times_mu(
        self,
        u: &[u8],
        public: &Self::Public,
        k: &Self::Scalar,
    ) -> Result<Self::GtBytes>;
}

/// Checks that `key` is s·Q.
pub(crate) fn check_key<E: Pairing>(
    pairing: E,
    p_pub: &E::Public,
    binding: &Binding<'_>,
    key: &[u8],
) -> Result<()> {
    let matches = pairing.is_key_of(&pairing.decode_key(key)?, p_pub, binding);
    matches.then_some(()).ok_or(Error::KeyMismatch)
}

/// An identity's key for signing.
pub struct SigningKey<E: Pairing> {
    pub(crate) point: E::Key,
    /// Stands for the point in the nonce.
    pub(crate) nonce_key: Digest,
}

impl<E: Pairing> SigningKey<E> {
    pub(crate) fn decode(pairing: E, nonce_label: &str, key: &[u8]) -> Result<Self> {
        Ok(Self { point: pairing.decode_key(key)?, nonce_key: hash(nonce_label, &[key]) })
    }
}
