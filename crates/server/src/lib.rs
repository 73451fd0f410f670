//! The key server: its policy, its store and its HTTP routes.
//!
//! **Internal and unstable:** any release may change this crate. The routes and the store's format are stable.
//!
//! `http` reads a request. The `service` authenticates the requester and asks the `policy`. The [`store`]
//! checks revocation and single use, in the transaction that writes the audit record. Only then is a key made.

#![forbid(unsafe_code)]

mod clock;
mod config;
mod error;
mod http;
mod mail;
mod masters;
mod metrics;
mod oidc;
pub mod operator;
mod policy;
mod rate_limit;
mod refusal;
mod rules;
mod serve;
mod server;
mod service;
mod spelling;
pub mod store;

pub use clock::Clock;
pub use config::Config;
pub use error::{Error, Result};
pub use masters::Master;
pub use serve::{check, json_log, serve};
pub use server::{ServeOptions, Server};
