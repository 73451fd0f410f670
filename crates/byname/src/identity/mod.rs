//! Identities: JSON objects with an `id`, in one canonical form.

pub(crate) mod borrowed;
#[cfg(feature = "alloc")]
mod canonical;
pub(crate) mod compact;
mod json;
#[cfg(feature = "alloc")]
pub(crate) mod name;
#[cfg(feature = "alloc")]
pub(crate) mod owned;
#[cfg(feature = "alloc")]
pub(crate) mod quote;
mod rewrite;
#[cfg(feature = "alloc")]
pub(crate) mod typed;
pub(crate) mod validity;

/// The one reserved attribute that an identity may have.
const GENERATION: &str = "$generation";

/// The most bytes of a canonical identity.
const MAX_LEN: usize = 4096;

fn check_len(len: usize) -> crate::Result<()> {
    ensure!(len <= MAX_LEN, TooLarge, "an identity has at most 4 KiB");
    Ok(())
}
