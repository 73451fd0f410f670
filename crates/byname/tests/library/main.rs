//! The library, through its public API.

mod age_vectors;
mod bundles;
mod canonical_properties;
mod channel;
mod compat;
mod documents;
mod embedded;
mod estimates;
mod every_signature;
mod files;
mod fixture;
mod identities;
mod objects;
mod parser_properties;
mod primitives;
mod recovery;
mod reencryption;
mod roles;
mod sealed;
mod signatures;
mod split;
mod stamps;
mod statuses;
mod streams;
mod times;
mod transport;
