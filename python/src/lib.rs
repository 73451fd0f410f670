//! The Python package. A doc comment here is a docstring there, and `byname.pyi` has the types.

#![forbid(unsafe_code)]
#![expect(
    clippy::needless_pass_by_value,
    clippy::too_many_arguments,
    reason = "the signatures are Python's"
)]

mod arguments;
mod authority;
mod decrypt;
mod encrypt;
mod error;
mod fetch;
mod identity;
mod keys;
mod packets;
mod params;
mod rows;
mod sealed;
mod sign;
mod streams;
mod verify;

/// Encrypt to a name and sign as a name, with no certificates.
#[pyo3::pymodule(name = "byname")]
mod module {
    #[pymodule_export]
    use crate::{
        authority::Authority,
        decrypt::decrypt,
        encrypt::{encrypt, fetch_stamped_file},
        error::BynameError,
        fetch::{fetch_key, fetch_keys, fetch_status, finish_fetch},
        identity::Identity,
        keys::{IdentityKey, Keyring},
        packets::{Packet, receive_packet, send_packet},
        params::{PublicParams, Standing, Status},
        sealed::{open, open_many, seal, seal_many},
        sign::{fetch_stamped_signature, sign},
        verify::{Verified, verify, verify_many},
    };
}
