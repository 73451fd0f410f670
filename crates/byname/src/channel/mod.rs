//! A connection between two names, each sure of the other, with no certificates and no call to the
//! authority.
//!
//! It is Needham and Schroeder's protocol with Lowe's correction, over the authority's encryption scheme.
//! Both sides need decryption keys. An ephemeral exchange keeps recorded traffic secret even from someone
//! who later learns the master secret.
//!
//! ```text
//! Initiator::start   ── hello ─▶   Responder::start
//! Initiator::finish  ◀─ answer ─
//!                    ── proof ─▶   Responder::finish
//! ```
//!
//! Each side then has a [`Sender`] and a [`Receiver`]. These types do no I/O and do not allocate: they read
//! and write whole frames, whose ends [`frame_len`] finds. [`connect`] and [`accept`] run them on a stream.
//!
//! ```
//! use std::io::{Read, Write, pipe};
//! use byname::channel::{self, ChannelOptions, Connection};
//! # use byname::{Authority, Identity, KeyUse, SetupOptions};
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let (sensor, gateway): (Identity, Identity) = ("sensor".parse()?, "gateway".parse()?);
//! # let sensor_key = authority.extract(&sensor, KeyUse::Decrypt)?;
//! # let gateway_key = authority.extract(&gateway, KeyUse::Decrypt)?;
//!
//! let options = ChannelOptions::at("2027-03-01".parse()?);
//! let ((from_sensor, to_gateway), (from_gateway, to_sensor)) = (pipe()?, pipe()?);
//! let sending = std::thread::spawn(move || {
//!     let Connection { reader, mut writer, .. } =
//!         channel::connect(&sensor_key, &gateway, options, from_gateway, to_gateway)?;
//!     writer.write_all(b"21.5").unwrap();
//!     writer.finish(reader)
//! });
//!
//! let Connection { peer, mut reader, writer, .. } =
//!     channel::accept(&gateway_key, |peer| peer.matches(&sensor), options, from_sensor, to_sensor)?;
//! let mut reading = String::new();
//! reader.read_to_string(&mut reading)?;
//! writer.finish(reader)?;
//! assert_eq!((&*peer.id(), &*reading), ("sensor", "21.5"));
//! # sending.join().unwrap()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod frame;
mod initiator;
mod key;
mod options;
mod records;
mod refusal;
mod responder;
mod secrets;
#[cfg(feature = "std")]
mod stream;

pub use frame::{FRAME_PREFIX_LEN, MAX_RECORD_DATA_LEN, RECORD_OVERHEAD, frame_len};
pub use initiator::Initiator;
pub use key::{ChannelKey, handshake_buffer_len};
pub use options::{ChannelOptions, check_identity};
pub use records::{Received, Receiver, Sender};
pub use refusal::Refusal;
pub use responder::Responder;
#[cfg(feature = "std")]
pub use stream::{ChannelReader, ChannelWriter, Connection, accept, connect};
