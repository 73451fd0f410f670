//! The operations of the package's main entry point. The modules `main`, `post-quantum` and
//! `everything` differ only in their schemes, and in that `main` has no channels.

mod cache;
#[cfg(feature = "post-quantum")]
mod channel;
mod files;
mod objects;
mod records;
mod sealed;
mod signatures;

use byname::{Identity, Result, embedded::IdentityRef};

/// JavaScript has already made every identity canonical.
fn identity(canonical: &str) -> Result<Identity> {
    Ok(IdentityRef::from_canonical(canonical.as_bytes())?.into())
}
