//! A connection between two identities, both authenticated, with no certificates and no call to the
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
//!     writer.close()?;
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
//!
//! Without I/O, the caller carries each frame:
//!
//! ```
//! use byname::channel::{self, ChannelOptions, Initiator, Received, Responder};
//! # use byname::*;
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let sensor = authority.extract(&"sensor".parse()?, KeyUse::Decrypt)?;
//! # let gateway = authority.extract(&"gateway".parse()?, KeyUse::Decrypt)?;
//! # let (params, to, rng) = (sensor.public_params().to_ref(), gateway.identity().to_ref(), &mut OsRandom);
//!
//! let options = ChannelOptions::since("2027".parse()?).cipher(Cipher::ChaCha20Poly1305);
//! let room = vec![0; channel::handshake_buffer_len(&params, sensor.identity().as_str().len())?];
//! let (mut up, mut down) = (room.clone(), room);
//!
//! let (initiator, len) = Initiator::start(&sensor, to, options, rng, &mut up)?;
//! let prefix: [u8; channel::FRAME_PREFIX_LEN] = *up.first_chunk().unwrap();
//! assert_eq!(channel::frame_len(prefix)?, len);
//! let (responder, len) = Responder::start([&gateway], &up[..len], |_| true, options, rng, &mut down)?;
//! let (mut sensor_tx, mut sensor_rx, len) = initiator.finish(&sensor, &down[..len], &mut up)?;
//! let (mut gateway_tx, mut gateway_rx) = responder.finish(&up[..len])?;
//!
//! let mut data = vec![0; channel::MAX_RECORD_DATA_LEN];
//! let len = sensor_tx.send(b"21.5", &mut up)?;
//! assert_eq!(len, 4 + channel::RECORD_OVERHEAD);
//! assert_eq!(gateway_rx.receive(&up[..len], &mut data)?, Received::Data(4));
//! assert_eq!(&data[..4], b"21.5");
//!
//! // Both sides close. Then a receipt tells the sensor that its data has arrived.
//! let len = sensor_tx.close(&mut up)?;
//! assert_eq!(gateway_rx.receive(&up[..len], &mut data)?, Received::Close);
//! let len = gateway_tx.close(&mut down)?;
//! sensor_rx.receive(&down[..len], &mut data)?;
//! assert!(gateway_tx.is_closed() && gateway_rx.is_closed());
//! let len = gateway_tx.confirm(&gateway_rx, &mut down)?;
//! assert_eq!(sensor_rx.receive(&down[..len], &mut data)?, Received::Receipt);
//! sensor_rx.check_ended()?;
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
#[cfg(feature = "alloc")]
pub use options::admits;
pub use options::{ChannelOptions, check_identity};
pub use records::{Received, Receiver, Sender};
pub use refusal::Refusal;
pub use responder::Responder;
#[cfg(feature = "std")]
pub use stream::{ChannelReader, ChannelWriter, Connection, accept, connect};
