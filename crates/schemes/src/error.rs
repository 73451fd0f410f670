//! Why a scheme refuses.

use crate::{PointError, RandomError};

/// The result of a scheme's operation.
pub type Result<T> = core::result::Result<T, Error>;

/// Why a scheme refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// An input or an output buffer does not have the scheme's length.
    Length,
    /// A group element is unusable.
    Point(PointError),
    /// Foreign parameters are not those of a usable curve.
    #[cfg(feature = "alloc")]
    Curve(byname_math::type1::CurveError),
    /// An integer is zero or not below its modulus.
    Scalar,
    /// An RSA modulus or one of its factors is even or too short.
    Modulus,
    /// An extracted key fails its check, and is withheld.
    Fault,
    /// A polynomial's coefficient is not below the modulus.
    Coefficient,
    /// A master secret is no short basis of an NTRU lattice.
    Basis,
    /// An extraction does not come out as it did where the master secret was made.
    Arithmetic,
    /// A secret key does not belong to the public key, or to the identity.
    KeyMismatch,
    /// A ciphertext or signature is well formed but fails its check.
    Rejected,
    /// The random source failed.
    Random,
    /// An FPGA core, or the way to it, has failed in this manner.
    #[cfg(feature = "alloc")]
    Core(&'static str),
}

impl Error {
    /// The cause, as a clause for an error message.
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Length => "a part has the wrong length for its scheme",
            Self::Point(cause) => cause.describe(),
            #[cfg(feature = "alloc")]
            Self::Curve(cause) => cause.describe(),
            #[cfg(feature = "alloc")]
            Self::Core(cause) => cause,
            Self::Scalar => "a number is zero or not below its modulus",
            Self::Modulus => "its modulus or a factor is even or too short",
            Self::Fault => {
                "an extracted key fails its check: the master secret is damaged, or this machine is faulty"
            }
            Self::Coefficient => "a coefficient is not below the modulus",
            Self::Basis => "the secret is not a short basis of its lattice",
            Self::Arithmetic => {
                "its trial extraction differs: the master secret is damaged, or this machine's floating-point \
                 arithmetic is not IEEE 754's"
            }
            Self::KeyMismatch => "the secret does not match the public part",
            Self::Rejected => "the cryptographic check fails",
            Self::Random => RandomError::MESSAGE,
        }
    }
}

impl From<PointError> for Error {
    fn from(cause: PointError) -> Self {
        Self::Point(cause)
    }
}

impl From<RandomError> for Error {
    fn from(_: RandomError) -> Self {
        Self::Random
    }
}

impl From<core::array::TryFromSliceError> for Error {
    fn from(_: core::array::TryFromSliceError) -> Self {
        Self::Length
    }
}
