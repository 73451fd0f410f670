//! The key server: who may have which key, the record of who got one, and HTTP.
//!
//! **Internal and unstable:** any release may change this crate. Its routes and its store are what stay.
//!
//! A request goes from `http` to the `desk`, which finds out who is asking and what the `policy` allows.
//! The [`store`] then has the last word, in the transaction that records it. Only after that is a key made.

#![forbid(unsafe_code)]

mod config;
mod desk;
mod error;
mod http;
mod masters;
mod metrics;
mod oidc;
mod policy;
mod rate_limit;
mod refusal;
mod serve;
pub mod store;

pub use config::Config;
pub use error::{Error, Result};
pub use masters::Master;
pub use serve::{ServeOptions, serve};
