//! Plain building blocks, for protocols that call for them: CHAM, SHA-256, HMAC and ECDH.
//!
//! None knows of identities, and each can be misused. To protect data, take [`seal`](crate::seal) or a
//! [`channel`](crate::channel). Nothing here allocates but the table of P-256's generator, with `alloc`.

mod cham;
mod ecdh;
mod hashes;

pub use cham::{Cham, ChamVariant, Keystream};
pub use ecdh::EcdhP256;
pub use hashes::{HmacSha256, Sha256, hmac_sha256, sha256};
