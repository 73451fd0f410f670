//! The WebAssembly modules of the npm package. Each cargo feature makes one whole module.
//!
//! A module is a set of [`operations!`]: plain functions that JavaScript calls through bindings
//! which are generated from their signatures. Only those bindings send requests, so a malformed
//! request is a bug, and traps. What users supply is checked.

#![cfg_attr(target_arch = "wasm32", no_std)]
#![cfg(target_arch = "wasm32")]
// The bindings pass every argument by value.
#![allow(clippy::needless_pass_by_value)]

extern crate alloc;

pub mod abi;
mod allocator;
#[cfg(any(feature = "main", feature = "client"))]
mod api;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "cryptid")]
mod cryptid;
mod failure;
mod handle;
#[cfg(feature = "list")]
mod list;
mod macros;
pub mod message;
#[cfg(feature = "primitives")]
mod primitives;

pub use abi::{Global, HostRandom};
pub use failure::Failure;
pub use handle::Handle;
