//! The library, through its public API.

mod age_vectors;
mod canonical_properties;
mod embedded;
mod files;
mod fixture;
mod identities;
mod objects;
mod parser_properties;
mod sealed;
mod signatures;
mod streams;
mod times;
