//! The C library and the examples, on the host and under QEMU.
//!
//! Each set of schemes needs its own build of the library, so most sets are in `slow_` tests.

mod exchanges;
mod fleets;
mod host;
mod protocols;
mod sensors;
mod server;
mod statuses;
mod traces;

use byname_lab::probe::{Probe, Request, Step};

/// Some of `byname_status`.
const RANDOM: u32 = 6;
const UNSUPPORTED: u32 = 7;
const INVALID_KEY: u32 = 14;
const WRONG_KEY_USE: u32 = 15;
const WRONG_AUTHORITY: u32 = 17;
const DECRYPTION_FAILED: u32 = 18;
const BAD_SIGNATURE: u32 = 19;
const EXPIRED: u32 = 20;
const REVOKED: u32 = 25;
const RETIRED: u32 = 26;
const INVALID_LIST: u32 = 27;
const STALE_LIST: u32 = 28;
const REPLAYED: u32 = 29;
const WRONG_SIGNER: u32 = 30;

/// A request to the library's probe.
fn request<'a>(
    operation: &'a str,
    seed: u8,
    bundle: &'a [u8],
    peer: &'a str,
    [first, second]: [&'a [u8]; 2],
) -> Request<'a> {
    Request { seed: Some(seed), operation, fields: [bundle, peer.as_bytes(), first, second] }
}

fn last_step(probe: &Probe, request: Request<'_>) -> Step {
    probe.run(request).pop().unwrap()
}

fn damaged(bytes: &[u8], place: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[place] ^= 1;
    bytes
}
