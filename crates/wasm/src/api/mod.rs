//! The operations of the package's main entry point. The modules `main`, `post-quantum` and
//! `everything` differ only in their schemes, and in that `main` has no channels, packets or signed files,
//! and signs no status. The module `client` has only the signatures and the statuses.

#![cfg_attr(not(feature = "main"), allow(dead_code))]

mod cache;
#[cfg(feature = "post-quantum")]
mod channel;
#[cfg(feature = "main")]
pub mod files;
#[cfg(feature = "main")]
mod objects;
#[cfg(feature = "post-quantum")]
mod packets;
mod records;
#[cfg(feature = "main")]
mod sealed;
pub mod signatures;
#[cfg(feature = "post-quantum")]
mod signed_files;
mod status;
#[cfg(feature = "post-quantum")]
mod status_signing;

use byname::{Identity, Result, embedded::IdentityRef};

/// JavaScript has already made every identity canonical.
pub fn identity(canonical: &str) -> Result<Identity> {
    Ok(IdentityRef::from_canonical(canonical.as_bytes())?.into())
}
