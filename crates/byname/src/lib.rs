//! Encrypt to a name and sign as a name, with no certificates.
//!
//! An [`Authority`] publishes its [`PublicParams`] and issues each [`Identity`] its
//! [`IdentityKey`]. **The authority can read and forge everything.**
//!
//! ```
//! use byname::{Authority, Identity, KeyUse, Recipient, SetupOptions};
//! use byname::{SignOptions, Timestamp, VerifyOptions};
//!
//! let authority = Authority::generate(SetupOptions::new())?;
//! let params = authority.public_params();
//! let kim: Identity = "Kim Lee <kim@example.org>".parse()?;
//!
//! // The sender needs only the public parameters, and the key need not exist yet.
//! let file = byname::encrypt(&[Recipient::new(params, &kim)?], b"hello")?;
//! let key = authority.extract(&kim, KeyUse::Both)?;
//! assert_eq!(byname::decrypt(&key, &file)?, b"hello");
//!
//! let now = Timestamp::try_from(std::time::SystemTime::now())?;
//! let signature = byname::sign(&key, b"report", SignOptions::at(now))?;
//! let signer = byname::verify(params, Some(&kim), b"report", &signature, VerifyOptions::at(now))?;
//! assert_eq!(signer.id(), "kim@example.org");
//! # Ok::<(), byname::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | encrypt files, in the age format | [`encrypt`], [`encrypt_stream`], or [`mod@file`] without I/O |
//! | encrypt short messages | [`seal`] and [`open`] |
//! | send readings that cannot be forged or replayed | [`packet`] |
//! | talk to another name, both sides authenticated | [`channel`] |
//! | sign | [`sign`], [`sign_compact`], or [`Signer`] for a stream |
//! | send a message inside its signature | [`embed`] and [`recover`], or [`embed_compact`] |
//! | read a list of names, or a spreadsheet | [`list`] |
//! | follow revocations and replaced keys | [`status`] |
//! | make a signature outlive its key | [`StampRequest`] |
//! | talk to a key server | [`transport`] and [`renewal`] |
//! | share an authority among several holders | [`split`], or [`ceremony`] with no dealer |
//! | use CHAM, SHA-256, HMAC or ECDH by themselves | [`primitives`] |
//! | work without an allocator | [`embedded`] |
//! | leave lattice arithmetic to an FPGA | [`fpga`] |
//!
//! The library opens no file. With `std` it takes randomness from the operating system. It also
//! reads the system's clock, but only to refuse four things: to issue a key outside its time lock,
//! to encrypt to a key whose deadline has passed, to sign with an expired key, and to use a stale
//! status. Without `std`, use the functions and methods whose names end in `_with_rng`. See
//! [`OsRandom`] for an example.
//!
//! # Features
//!
//! All features are on by default.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `alloc` | everything outside [`embedded`] that needs no operating system |
//! | `std` | the system's randomness, and streams on several cores |
//! | `aws-lc` | ChaCha20-Poly1305 and ECDH from AWS-LC, which is faster |
//! | `channel` | [`channel`], with P-256 |
//! | `ml-kem` | what a channel needs under a post-quantum authority |
//! | `list` | [`list`], which needs the standard library |
//! | `cham` | [`Cipher::ChamHmacSha256`] |
//! | `primitives` | [`primitives`], and `cham` |
//! | `transport` | [`transport`], and `ml-kem` |
//! | `renewal` | [`embedded::Renewal`] and [`embedded::Enrolment`], with P-256 |
//! | `fpga` | [`fpga`], and `lattice` |
//! | `all-schemes` | all the features below |
//! | `bls12-381` | the scheme `bf-bls12381` |
//! | `type1` | the schemes `bf-ss*` and `vbnn-ss1536`, which need `alloc` |
//! | `hess`, `tso` | the schemes `hess-*` and `tso-*`, on `bls12-381` or `type1`; with `bls12-381`, `hess` adds [`split`], and with `transport` too [`ceremony`] |
//! | `lattice-2048`, `lattice-1024`, `lattice-legacy-512`, `lattice-legacy-1024` | the scheme of that name; `lattice-2048` with `bls12-381` adds the encryption scheme `hybrid` |
//! | `lattice` | all four lattice schemes |
//! | `ristretto255`, `p256`, `p384`, `curve1174`, `curve383187` | the scheme `vbnn-*` on that curve |
//! | `ml-dsa` | the signature scheme `hybrid`, and `ristretto255` |
//! | `shamir` | the schemes `shamir-*`, which need `alloc` |

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]
// A build with fewer features leaves some helpers unused, and the compiler drops them.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_macros))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", feature = "list"))]
extern crate std;

#[macro_use]
mod macros;

mod aead;
#[cfg(all(feature = "transport", feature = "bls12-381", feature = "hess"))]
pub mod ceremony;
#[cfg(feature = "channel")]
pub mod channel;
mod delivery;
pub mod embedded;
mod encoding;
mod epoch;
mod error;
mod fingerprint;
#[cfg(feature = "fpga")]
pub mod fpga;
mod identity;
#[cfg(feature = "list")]
pub mod list;
pub mod packet;
#[cfg(feature = "primitives")]
pub mod primitives;
mod printable;
mod registry;
mod role;
mod sealed;
mod signature;
pub mod status;
pub mod text;
mod timestamp;

#[cfg(feature = "alloc")]
mod authority;
#[cfg(feature = "alloc")]
mod clock;
#[cfg(feature = "alloc")]
mod cores;
#[cfg(feature = "alloc")]
pub mod file;
#[cfg(feature = "alloc")]
mod key;
#[cfg(feature = "alloc")]
mod keyring;
#[cfg(feature = "std")]
mod os_random;
#[cfg(feature = "alloc")]
mod params;
#[cfg(feature = "alloc")]
mod recent;
#[cfg(feature = "alloc")]
mod scheme_codes;
#[cfg(feature = "alloc")]
mod server_url;
#[cfg(all(feature = "alloc", feature = "bls12-381", feature = "hess"))]
pub mod split;

pub use aead::Cipher;
pub use byname_schemes::{RandomError, RandomSource};
pub use delivery::renewal;
#[cfg(feature = "transport")]
pub use delivery::transport;
pub use embedded::key::KeyUse;
pub use encoding::object::ObjectKind;
pub use epoch::{Epoch, Period};
pub use error::{Error, ErrorKind, Result};
pub use fingerprint::Fingerprint;
pub use registry::{SchemeInfo, encryption_schemes, signature_schemes};
pub use sealed::{SealOptions, header::SealedHeader};
pub use signature::{recovery::MAX_EMBEDDED_LEN, statement::VerifyOptions};
pub use timestamp::Timestamp;

#[cfg(feature = "alloc")]
pub use {
    authority::{Authority, SetupOptions},
    file::{
        decryptor::decrypt,
        encryptor::EncryptOptions,
        passphrase::Passphrase,
        recipient::Recipient,
        signed::{decrypt_signed, decrypt_unverified},
    },
    identity::owned::Identity,
    key::IdentityKey,
    keyring::{Keyring, Keys},
    params::PublicParams,
    recent::RecentNames,
    scheme_codes::SchemeCodes,
    sealed::owned::{armor_sealed, dearmor_sealed, open, seal_with_rng},
    signature::owned::{
        Signature,
        embed::{embed_compact_with_rng, embed_for_stamp, embed_with_rng},
        recover::{Recovered, recover, recover_compact},
        signer::{SignOptions, Signer},
        stamp::{Stamp, StampRequest},
        verifier::{Verifier, verify, verify_compact},
    },
};

#[cfg(feature = "std")]
pub use {
    file::{
        encryptor::encrypt,
        signed::{
            encrypt_signed,
            stream::{decrypt_signed_stream, encrypt_signed_stream},
        },
        stream::{decrypt_stream, encrypt_stream},
    },
    os_random::OsRandom,
    sealed::owned::seal,
    signature::owned::{
        embed::{embed, embed_compact},
        signer::{sign, sign_compact},
    },
};
