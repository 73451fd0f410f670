//! Sealed messages, signatures, enrolment and renewal without an allocator. See also [`packet`](crate::packet).
//!
//! The types here borrow bytes that can lie in flash, and the caller supplies buffers, randomness
//! and the time. The results are the same bytes as those of the rest of the crate.
//!
//! Nothing here allocates, except under the Type-1 and Shamir schemes. But the `blst` crate links
//! `alloc`, so a program with the feature `bls12-381` must declare a `#[global_allocator]`. An
//! allocator that always fails is enough.
//!
//! ```
//! use byname::embedded::{self, Bundle};
//! # use byname::*;
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let key = authority.extract(&"sensor-17".parse()?, KeyUse::Both)?;
//! # let gateway_key = authority.extract(&"gateway".parse()?, KeyUse::Decrypt)?;
//! # let recipients = [gateway_key.identity().clone()];
//! # let flash = embedded::export(key.public_params(), Some(&key), &recipients, Default::default())?;
//! # let (rng, gateway_key) = (&mut OsRandom, gateway_key.to_ref());
//!
//! // The sensor, whose flash holds what `byname export` wrote:
//! let bundle = Bundle::load(&flash)?;
//! let (params, gateway) = (bundle.public_params(), bundle.recipients().next().unwrap());
//! let (mut sealed, mut signature) = ([0; 162], [0; 96]);
//! let len = embedded::seal(params, gateway, b"21.5", SealOptions::new(), rng, &mut sealed)?;
//! assert_eq!(len, embedded::sealed_len(params, 4)?);
//! let len = embedded::sign_compact(bundle.key()?, &sealed, b"", rng, &mut signature)?;
//! assert_eq!(len, embedded::signature_len(params)?);
//!
//! // The gateway:
//! let sensor = embedded::IdentityRef::from_canonical(br#"{"id":"sensor-17"}"#)?;
//! let (options, mut reading) = (VerifyOptions::during("2027".parse()?), [0; 16]);
//! embedded::verify_compact(params, sensor, &sealed, &signature[..len], options)?;
//! let len = embedded::open(&gateway_key, &sealed, b"", &mut reading)?;
//! assert_eq!(&reading[..len], b"21.5");
//! # Ok::<(), byname::Error>(())
//! ```

mod bundle;
mod detached;
#[cfg(feature = "renewal")]
mod enrolment;
mod export;
#[cfg(feature = "renewal")]
mod install;
pub(crate) mod key;
pub(crate) mod params;
#[cfg(feature = "renewal")]
mod renewal;
mod sealed;
mod signatures;

#[cfg(feature = "alloc")]
pub use export::{ExportOptions, export};
pub use key::IdentityKeyRef;
pub use params::PublicParamsRef;
pub use {
    bundle::Bundle,
    detached::{Verified, verify},
    sealed::{open, seal, sealed_len},
    signatures::{embed_compact, recover_compact, sign_compact, signature_len, verify_compact},
};
#[cfg(feature = "renewal")]
pub use {enrolment::Enrolment, renewal::Renewal};

pub use crate::identity::borrowed::IdentityRef;

pub(crate) fn start_of(buffer: &mut [u8], len: usize) -> crate::Result<&mut [u8]> {
    buffer.get_mut(..len).ok_or_else(|| error!(BufferTooSmall, "the output needs {len} bytes"))
}
