//! The operating system's randomness.

use crate::{RandomError, RandomSource};

/// The operating system's randomness, for the functions that take a [`RandomSource`].
///
/// Where there is no operating system, implement [`RandomSource`] yourself. If a source fails, the
/// call that uses it fails.
///
/// ```
/// use byname::{Authority, ErrorKind, RandomError, RandomSource, SetupOptions};
///
/// struct Unplugged;
///
/// impl RandomSource for Unplugged {
///     fn fill(&mut self, _: &mut [u8]) -> Result<(), RandomError> {
///         Err(RandomError)
///     }
/// }
///
/// let failure = Authority::generate_with_rng(SetupOptions::new(), &mut Unplugged).unwrap_err();
/// assert_eq!(failure.kind(), ErrorKind::Random);
/// ```
///
/// A function whose name ends in `_with_rng` differs from its namesake in taking a source, and in
/// reading no clock.
///
/// ```
/// # use byname::*;
/// let rng = &mut OsRandom;
/// let authority = Authority::generate_with_rng(SetupOptions::new().signature("tso-bls12381"), rng)?;
/// let (params, kim) = (authority.public_params(), Identity::parse("kim")?.with_once_with_rng(rng)?);
/// let key = authority.extract(&kim, KeyUse::Both)?;
///
/// let sealed = byname::seal_with_rng(params, &kim, b"hello", SealOptions::new(), rng)?;
/// assert_eq!(byname::open(&key, &sealed, b"")?, b"hello");
///
/// let now = "2027-03-01".parse()?;
/// let (signing, verifying) = (SignOptions::at(now), VerifyOptions::at(now));
/// let signature = Signer::new(&key, b"")?.finish_with_rng(now, rng)?;
/// assert_eq!(byname::verify(params, None, b"", &signature, verifying)?, kim);
/// let signature = Signer::new(&key, b"")?.finish_compact_with_rng(rng)?;
/// byname::verify_compact(params, &kim, b"", &signature, verifying)?;
/// let signature = byname::embed_with_rng(&key, b"yes", signing, rng)?;
/// assert_eq!(byname::recover(params, None, &signature, verifying)?.message, b"yes");
/// let signed = byname::embed_compact_with_rng(&key, b"yes", b"", rng)?;
/// assert_eq!(byname::recover_compact(params, &kim, &signed, verifying)?, b"yes");
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct OsRandom;

impl RandomSource for OsRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        getrandom::fill(bytes).map_err(|_| RandomError)
    }
}
