//! Sealed messages, with the lattice arithmetic done by Byname's FPGA core.
//!
//! The results are those of [`seal`](crate::seal) and [`open`](crate::open), under any `lattice-*` scheme for
//! which the core was built. Each call loads its keys into the core, and wipes it afterwards.
//!
//! A failure of the core or of its connection is reported as a hardware error, never as a bad
//! message:
//!
//! ```
//! use byname::fpga::{self, Port, PortError};
//! # use byname::{Authority, ErrorKind, KeyUse, OsRandom, SealOptions, SetupOptions, seal};
//! # let authority = Authority::generate(SetupOptions::new().encryption("lattice-1024"))?;
//! # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
//! # let (params, kim, options) = (key.public_params(), key.identity(), SealOptions::new());
//! # let sealed = seal(params, kim, b"21.5", options)?;
//!
//! /// A real one would start its DMA engines here, and wait for the reply.
//! struct Unplugged;
//!
//! impl Port for Unplugged {
//!     fn exchange(&mut self, _: &[u32], _: &[u32], _: &mut [u32]) -> Result<usize, PortError> {
//!         Err(PortError::new("DMA timed out"))
//!     }
//! }
//!
//! let port = &mut Unplugged;
//! for result in [
//!     fpga::seal(port, params, kim, b"21.5", options),
//!     fpga::seal_with_rng(port, params, kim, b"21.5", options, &mut OsRandom),
//!     fpga::open(port, &key, &sealed, b""),
//! ] {
//!     let error = result.unwrap_err();
//!     assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::Hardware, "DMA timed out"));
//! }
//! # Ok::<(), byname::Error>(())
//! ```

use alloc::{vec, vec::Vec};
use core::fmt;

use byname_schemes::lattice::fpga::Offloaded;

use crate::{
    Identity, IdentityKey, PublicParams, RandomSource, Result, SealOptions,
    sealed::{Received, owned::seal_by},
};

/// The connection to a core: a DMA engine, a serial link or a simulator. Keys and secrets cross it
/// unprotected.
pub trait Port {
    /// Sends `frame` to `s_axis`, with `tlast` on its last word. Puts the frame from `m_axis` at
    /// the start of `reply`, and returns its length.
    ///
    /// `random` goes to `s_random`, but only once the reply's first word has come, with a low byte of 0.
    /// Otherwise it would be left over for the next frame. For that reason too, a port that fails should reset
    /// the core and its own queues.
    fn exchange(
        &mut self,
        frame: &[u32],
        random: &[u32],
        reply: &mut [u32],
    ) -> core::result::Result<usize, PortError>;
}

/// A [`Port`] has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortError(&'static str);

impl PortError {
    /// The cause becomes the message of the operation's error.
    pub const fn new(cause: &'static str) -> Self {
        Self(cause)
    }
}

impl fmt::Display for PortError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl core::error::Error for PortError {}

/// Seals a message.
#[cfg(feature = "std")]
pub fn seal(
    port: &mut dyn Port,
    params: &PublicParams,
    to: &Identity,
    plaintext: &[u8],
    options: SealOptions<'_>,
) -> Result<Vec<u8>> {
    seal_with_rng(port, params, to, plaintext, options, &mut crate::OsRandom)
}

/// Seals a message with the caller's randomness.
pub fn seal_with_rng(
    port: &mut dyn Port,
    params: &PublicParams,
    to: &Identity,
    plaintext: &[u8],
    options: SealOptions<'_>,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    with_core(port, params, |core| {
        seal_by(params, to, plaintext, options, |context, encapsulation| {
            core.encapsulate(params.to_ref().encryption_key, context, rng, encapsulation)
        })
    })
}

/// Opens a sealed message.
pub fn open(port: &mut dyn Port, key: &IdentityKey, sealed: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
    with_core(port, key.public_params(), |core| {
        let (key, message) = (key.to_ref(), Received::parse(sealed)?);
        let (params, secret) = (key.public_params(), key.decryption_key()?);
        let (mut plaintext, options) =
            (vec![0; message.plaintext_len()], SealOptions::new().aad(aad));
        message.open(
            params,
            key.identity(),
            options,
            &mut plaintext,
            |context, encapsulation| {
                core.decapsulate(params.encryption_key, secret, context, encapsulation)
            },
        )?;
        Ok(plaintext)
    })
}

fn with_core<T>(
    port: &mut dyn Port,
    params: &PublicParams,
    work: impl FnOnce(&mut Offloaded<'_>) -> Result<T>,
) -> Result<T> {
    let entry = params.encryption();
    let scheme = entry.scheme.as_any().downcast_ref().ok_or_else(|| {
        error!(Unsupported, "the FPGA core supports only the lattice-* schemes, not {}", entry.name)
    })?;
    work(&mut Offloaded {
        scheme,
        code: entry.code,
        exchange: &mut |frame, random, reply| {
            port.exchange(frame, random, reply).map_err(|PortError(cause)| cause)
        },
    })
}
