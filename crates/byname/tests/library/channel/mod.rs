//! Channels. Everything but `machine` runs over sockets on loopback.

mod impostors;
mod machine;
mod meddling;
mod revoked;
mod wire;
