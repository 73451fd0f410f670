//! Packets: what a device sends with no connection. Each is signed, has a counter against replays, and may
//! be sealed to a gateway.
//!
//! The sender must never use a counter twice with one key. The receiver keeps a [`Window`] for each sender's
//! whole identity, and **saves it before acting on the payload**.
//!
//! ```
//! use std::collections::HashMap;
//! use byname::packet::{self, Packet, ReceiveOptions, Window};
//! # use byname::*;
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let (params, now) = (authority.public_params(), "2027-03-01".parse()?);
//! # let sensor = authority.extract(&"sensor-17".parse()?, KeyUse::Sign)?;
//! # let gateway = authority.extract(&"gateway".parse()?, KeyUse::Decrypt)?;
//!
//! let sent = packet::send(&sensor, 1, b"21.5", Some(gateway.identity()))?;
//!
//! let mut windows = HashMap::<Identity, Window>::new();
//! let mut receive = || {
//!     let packet = Packet::parse(&params.to_ref(), &sent)?;
//!     let verified = packet.verify(params, &gateway, ReceiveOptions::at(now))?;
//!     assert_eq!((&*verified.sender().id(), verified.counter()), ("sensor-17", 1));
//!     let window = windows.entry(verified.sender().clone()).or_default();
//!     verified.accept(window)
//! };
//! assert_eq!(receive()?, b"21.5");
//! assert_eq!(receive().unwrap_err().kind(), ErrorKind::Replayed);
//! # Ok::<(), byname::Error>(())
//! ```
//!
//! Without an allocator, use [`write`](fn@write) and [`Packet::receive`]:
//!
//! ```
//! # use byname::{packet::{self, Packet, ReceiveOptions, Window}, *};
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let key = authority.extract(&"sensor-17".parse()?, KeyUse::Sign)?;
//! # let (key, rng) = (key.to_ref(), &mut OsRandom);
//! # let params = key.public_params();
//! let (mut room, mut reading, mut window) = ([0; 128], [0; 16], Window::default());
//! let len = packet::write(&key, 1, b"21.5", None, rng, &mut room)?;
//!
//! let (packet, options) = (Packet::parse(params, &room[..len])?, ReceiveOptions::during("2027".parse()?));
//! let len = packet.receive(params, None, options, &mut window, &mut reading)?;
//! assert_eq!(&reading[..len], b"21.5");
//! # Ok::<(), byname::Error>(())
//! ```

mod head;
mod options;
#[cfg(feature = "alloc")]
mod owned;
mod window;

use byname_schemes::{Digest, hash};
use head::Head;
pub use options::ReceiveOptions;
#[cfg(feature = "std")]
pub use owned::send;
#[cfg(feature = "alloc")]
pub use owned::{Verified, send_with_rng};
pub use window::Window;

use crate::{
    Error, ErrorKind, RandomSource, Result, SealOptions,
    embedded::{self, IdentityKeyRef, IdentityRef, PublicParamsRef, start_of},
    encoding::{object::Format, wire::Reader},
    identity::compact::{Expanded, Parts},
    registry::Purpose,
    sealed::Received,
};

/// The most bytes of a payload. Under every scheme, the packet then fits in a UDP datagram.
pub const MAX_PAYLOAD_LEN: usize = 48 * 1024;

/// The most bytes that a packet adds to its sender's id, its payload or sealed message, and its signature.
/// With a counter below 2³², it adds at most 12.
pub const MAX_OVERHEAD: usize = 17;

fn check_payload_len(len: usize) -> Result<()> {
    ensure!(len <= MAX_PAYLOAD_LEN, TooLarge, "a packet's payload has at most 48 KiB");
    Ok(())
}

/// The head is the associated data, so nobody else can sign a sealed payload as their own.
fn sealing(head: &[u8]) -> SealOptions<'_> {
    SealOptions::new().aad(head).purpose(Purpose::SEALED_PACKET)
}

/// `signed` is the head and the body.
fn statement(signed: &[u8], gateway: Option<IdentityRef<'_>>) -> Digest {
    hash("byname/v1/packet", &[signed, gateway.map_or("", IdentityRef::as_str).as_bytes()])
}

/// Writes a packet to the start of `output`, and returns its length. With `to`, only that identity can read
/// the payload, and no other receiver accepts the packet.
pub fn write(
    key: &IdentityKeyRef<'_>,
    counter: u64,
    payload: &[u8],
    to: Option<IdentityRef<'_>>,
    rng: &mut dyn RandomSource,
    output: &mut [u8],
) -> Result<usize> {
    check_payload_len(payload.len())?;
    let head = Head { sender: Parts::of(key.identity())?, counter, is_sealed: to.is_some() };
    let head_len = head.write(output)?;
    let (head, body) = output.split_at_mut(head_len);
    let body_len = if let Some(to) = to {
        embedded::seal(key.public_params(), to, payload, sealing(head), rng, body)?
    } else {
        start_of(body, payload.len())?.copy_from_slice(payload);
        payload.len()
    };
    let (signed, rest) = output.split_at_mut(head_len + body_len);
    Ok(signed.len() + key.sign(Purpose::PACKET, &statement(signed, to), rng, rest)?)
}

/// A packet that is well formed. Nothing in it is proved yet.
pub struct Packet<'a> {
    sender: Expanded,
    counter: u64,
    head: &'a [u8],
    /// The head and the body.
    signed: &'a [u8],
    sealed: Option<Received<'a>>,
    signature: &'a [u8],
}

impl<'a> Packet<'a> {
    /// Reads a packet from a sender of this authority.
    pub fn parse(params: &PublicParamsRef<'_>, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::within(Format::PACKET, bytes);
        let Head { sender, counter, is_sealed } = Head::read(&mut reader)?;
        let (head_len, signature_len) =
            (bytes.len() - reader.rest().len(), embedded::signature_len(params)?);
        reader.take(signature_len)?;
        let (signed, signature) = bytes.split_at(bytes.len() - signature_len);
        let (head, body) = signed.split_at(head_len);
        let sealed = is_sealed.then(|| Received::parse(body)).transpose()?;
        check_payload_len(sealed.as_ref().map_or(body.len(), Received::plaintext_len))?;
        Ok(Self { sender: Expanded::new(sender)?, counter, head, signed, sealed, signature })
    }

    /// The whole identity that the packet names. Use it to find that sender's window.
    pub fn claimed_sender(&self) -> IdentityRef<'_> {
        self.sender.to_ref()
    }

    /// The counter that the packet names.
    pub fn claimed_counter(&self) -> u64 {
        self.counter
    }

    /// Whether the payload is encrypted to one receiver.
    pub fn is_sealed(&self) -> bool {
        self.sealed.is_some()
    }

    /// Checks the packet, writes its payload to the start of `output`, and returns that length. Only a sealed
    /// packet needs a `key`. `window` is that of the claimed sender, and changes only on success.
    ///
    /// The caller decides whether the sender is allowed, and looks for it in the status.
    pub fn receive(
        &self,
        params: &PublicParamsRef<'_>,
        key: Option<&IdentityKeyRef<'_>>,
        options: ReceiveOptions,
        window: &mut Window,
        output: &mut [u8],
    ) -> Result<usize> {
        let (sender, next) = (self.claimed_sender(), window.with(self.counter)?);
        options.check(sender)?;
        let verify = |gateway| {
            let statement = statement(self.signed, gateway);
            params.verify(sender, Purpose::PACKET, &statement, self.signature).map_err(forged)
        };
        let len = if let Some(message) = &self.sealed {
            let key = key.ok_or_else(no_key)?;
            message.header().check_is_for(key.public_params(), key.identity())?;
            verify(Some(key.identity()))?;
            key.open(message, sealing(self.head), output)?
        } else {
            verify(None)?;
            start_of(output, self.body().len())?.copy_from_slice(self.body());
            self.body().len()
        };
        *window = next;
        Ok(len)
    }

    fn body(&self) -> &'a [u8] {
        &self.signed[self.head.len()..]
    }
}

fn forged(error: Error) -> Error {
    if error.kind() != ErrorKind::BadSignature {
        return error;
    }
    error!(
        BadSignature,
        "the packet's signature is not valid: it is forged, damaged, of another authority, or sealed to another name"
    )
}

fn no_key() -> Error {
    error!(NoMatchingKey, "the packet is sealed, and no key was given to open it")
}

opaque_debug!(Packet<'a>);
