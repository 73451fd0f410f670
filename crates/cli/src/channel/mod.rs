//! The connections of `listen` and `connect`.

mod acceptor;
mod callers;
mod process;
mod relay;
mod socket;
mod streams;

use std::{
    net::{SocketAddr, ToSocketAddrs},
    time::Duration,
};

pub use acceptor::Acceptor;
use byname::{Identity, IdentityKey, Keyring, channel::Connection};
pub use callers::Callers;
pub use process::Program;
pub use socket::Socket;
pub use streams::StandardStreams;

use crate::{
    failure::{About, Failure, Result},
    when,
};

pub type Established = (Connection<Socket, Socket>, Socket);

#[derive(clap::Args)]
pub struct TimeoutArgs {
    /// Time limit for connecting and the handshake, such as 30s or 5m
    #[arg(long, value_name = "SPAN", default_value = "10s", value_parser = when::span)]
    pub timeout: Duration,

    /// Fail if no data is sent or received for this long [default: no limit]
    #[arg(long, value_name = "SPAN", value_parser = when::span)]
    pub idle_timeout: Option<Duration>,
}

pub fn addresses(typed: &str) -> Result<Vec<SocketAddr>> {
    typed.trim().to_socket_addrs().map(Iterator::collect).map_err(|error| {
        let failure = if error.kind() == std::io::ErrorKind::InvalidInput {
            Failure::usage(
                "expected a host and a port, such as 192.0.2.7:7000, [::1]:7000 or host:7000",
            )
        } else {
            Failure::new(error)
        };
        failure.about(format_args!("the address {typed}"))
    })
}

/// The keys that can decrypt and whose identity passes `check`: at least one.
pub fn decryption_keys(
    keyring: &Keyring,
    check: impl Fn(&Identity) -> byname::Result<()>,
) -> Result<Vec<IdentityKey>> {
    let mut failure =
        Failure::new("a connection needs an identity key that can decrypt, and -k gave none");
    let mut keys = Vec::new();
    for key in keyring.identity_keys().iter().filter(|key| key.key_use().decrypts()) {
        match check(key.identity()).about(format_args!("the key of {}", key.identity())) {
            Ok(()) => keys.push(key.clone()),
            Err(refusal) => failure = refusal,
        }
    }
    if keys.is_empty() { Err(failure) } else { Ok(keys) }
}

/// The library reports a socket error as a failed "input" or "output", which a user would take to
/// mean standard input or output. This reports the socket's own error instead.
pub fn explain(error: byname::Error) -> Failure {
    match std::error::Error::source(&error).and_then(|source| source.downcast_ref()) {
        Some(cause) => explain_io(cause),
        None => error.into(),
    }
}

fn explain_io(error: &std::io::Error) -> Failure {
    // Errors from the channel and from its timeouts already have a full message.
    let prefix = if error.get_ref().is_some() { "" } else { "the connection was cut: " };
    Failure::new(format!("{prefix}{error}"))
}
