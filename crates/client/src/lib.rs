//! Fetches identity keys, statuses and stamps from Byname's key servers, and keeps a [`TrustList`].
//!
//! ```no_run
//! use byname::PublicParams;
//! use byname_client::{Client, Credential, Folder, RequestedKey, http::Http};
//!
//! # async fn fetch() -> Result<(), Box<dyn std::error::Error>> {
//! let params = PublicParams::parse(std::fs::read("authority.pub")?)?;
//! let server = "https://keys.example.org".parse()?;
//! let invitation = Credential::parse(&std::fs::read_to_string("code")?)?;
//!
//! let host = Folder("state".into());
//! let mut client = Client::new(Http::default(), host, [(server, invitation)], &[params.clone()])?;
//! let key = client.fetch(&params, &RequestedKey::default()).await?;
//! println!("fetched the key of {}", key.identity());
//! // Store the key. Until `finish`, the same request gets it again.
//! client.finish().await;
//! # Ok(())
//! # }
//! ```
//!
//! A [`Client`] makes every decision: which key a file needs, when to try again, which parts of a split
//! authority's key to combine, and whether a reply is right. It does no I/O. Two traits do that:
//!
//! | Trait | Supplies | Ready-made |
//! | --- | --- | --- |
//! | [`Driver`] | HTTP, time and randomness | [`http::Http`], on Tokio |
//! | [`Host`] | storage, logins, and messages to the user | [`Folder`], which only stores |
//!
//! [`follow_status`] and [`fetch_stamp`] work through the same two traits.
//!
//! The feature `http` is on by default, and adds the module [`http`] and [`Folder`]. Without it the crate is `no_std`.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

extern crate alloc;
#[cfg(feature = "http")]
extern crate std;

mod binding;
mod client;
mod code;
mod credential;
mod driver;
mod error;
#[cfg(feature = "http")]
mod folder;
mod for_file;
mod host;
#[cfg(feature = "http")]
pub mod http;
mod invitation;
mod login;
mod mail;
pub mod protocol;
mod quorum;
mod renewal;
mod routes;
mod server;
mod server_url;
mod stamp;
mod status;
mod token;
mod trust;
mod trust_list;

pub use binding::{is_nonce_for_others, login_nonce};
pub use client::{Client, RequestedKey};
pub use credential::Credential;
pub use driver::{Driver, Request, Response};
pub use error::{Error, ErrorKind, Hint, Result};
#[cfg(feature = "http")]
pub use folder::Folder;
pub use host::{Host, Notice, Slot};
pub use invitation::InvitationCode;
pub use login::LoginOptions;
pub use mail::{MailCode, MailSession};
pub use server_url::ServerUrl;
pub use stamp::fetch_stamp;
pub use status::{StatusSources, fetch_status, follow_status};
pub use token::Token;
pub use trust::{fetch_authorities, pinned_authority};
pub use trust_list::{Scope, TrustList, TrustedAuthority};
