//! An authority that is split into shares. A threshold of shares issue a key together, and fewer
//! shares learn nothing.
//!
//! ```
//! use byname::split::{self, PartialKey};
//! use byname::{Authority, KeyUse, SetupOptions};
//!
//! let whole = Authority::generate(SetupOptions::new().signature("hess-bls12381"))?;
//! let shares = split::deal(&whole, 2, 3)?;
//! drop(whole);
//!
//! let (params, kim) = (shares[0].public_params(), "kim@example.org".parse()?);
//! let mut parts = Vec::new();
//! for share in &shares[1..] {
//!     let sent = share.extract(&kim, KeyUse::Decrypt)?.to_bytes();
//!     parts.push(PartialKey::from_bytes(params, &sent)?);
//! }
//! assert_eq!(split::combine(&parts)?.identity(), &kim);
//! # Ok::<(), byname::Error>(())
//! ```

pub(crate) mod dealing;
mod partial_key;
mod share;

#[cfg(feature = "std")]
pub use share::deal;
pub use {
    dealing::{MAX_SHARES, Quorum},
    partial_key::{PartialKey, combine},
    share::{Share, deal_with_rng, restore},
};
