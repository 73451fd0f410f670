//! Plain building blocks, for protocols that call for them: CHAM, SHA-256, HMAC and ECDH.
//!
//! They know nothing of identities, and are easy to misuse. To protect data, use
//! [`seal`](crate::seal) or a [`channel`](crate::channel). Nothing here allocates, except one table
//! for P-256 in builds with `alloc`.

mod cham;
mod ecdh;
mod hashes;

pub use cham::{Cham, ChamVariant, Keystream};
pub use ecdh::EcdhP256;
pub use hashes::{HmacSha256, Sha256, hmac_sha256, sha256};
