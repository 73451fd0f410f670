//! A channel on a blocking stream. Timeouts are the stream's own.

mod frames;
mod reader;
mod writer;

use std::{
    io::{Read, Write},
    vec,
};

use frames::Frames;
pub use reader::ChannelReader;
pub use writer::ChannelWriter;

use super::{
    ChannelOptions, Initiator, RECORD_OVERHEAD, Receiver, Responder, Sender, handshake_buffer_len,
};
use crate::{Error, Identity, IdentityKey, Keys, Result, os_random::OsRandom};

/// An open channel. Its reader and writer can go to different threads. End the channel with
/// [`ChannelWriter::finish`], or the peer sees a cut connection.
#[derive(Debug)]
#[non_exhaustive]
pub struct Connection<R, W> {
    /// The peer's authenticated identity.
    pub peer: Identity,
    /// Reads the peer's data.
    pub reader: ChannelReader<R>,
    /// Sends data to the peer.
    pub writer: ChannelWriter<W>,
}

impl<R: Read, W: Write> Connection<R, W> {
    fn new(peer: Identity, ends: (Sender, Receiver), input: Frames<R>, output: W) -> Self {
        Self {
            peer,
            writer: ChannelWriter::new(ends.0, output),
            reader: ChannelReader::new(ends.1, input),
        }
    }
}

/// Opens a channel to `to`, which is the peer's whole identity: see
/// [`PublicParams::resolve`](crate::PublicParams::resolve).
pub fn connect<R: Read, W: Write>(
    key: &IdentityKey,
    to: &Identity,
    options: ChannelOptions,
    input: R,
    mut output: W,
) -> Result<Connection<R, W>> {
    to.check_canonical()?;
    let to = &key.public_params().add_generation(to)?;
    let identity_len = key.identity().as_str().len();
    let mut buffer = vec![0; handshake_buffer_len(&key.public_params().to_ref(), identity_len)?];
    let (initiator, len) = Initiator::start(key, to.to_ref(), options, &mut OsRandom, &mut buffer)?;
    send(&mut output, &buffer[..len])?;

    let mut input = Frames::new(input);
    let answer = input.next()?.ok_or_else(|| {
        error!(Cut, "the peer hung up without an answer: it may not have the key of {to}")
    })?;
    let (sender, receiver, len) = initiator.finish(key, answer, &mut buffer)?;
    send(&mut output, &buffer[..len])?;
    Ok(Connection::new(to.clone(), (sender, receiver), input, output))
}

/// Accepts a channel to any of `keys`, which must be from one authority. `allows` decides on the
/// identity that the peer claims. That claim is proved only if this function succeeds.
pub fn accept<'k, R: Read, W: Write>(
    keys: impl Into<Keys<'k>>,
    allows: impl FnOnce(&Identity) -> bool,
    options: ChannelOptions,
    input: R,
    mut output: W,
) -> Result<Connection<R, W>> {
    let (mut input, mut peer) = (Frames::new(input), None);
    let hello = input.next()?.ok_or_else(|| error!(Cut, "the peer hung up without a hello"))?;
    let mut buffer = vec![0; 2 * hello.len() + RECORD_OVERHEAD];
    let allows = |claimed: crate::embedded::IdentityRef<'_>| allows(peer.insert(claimed.into()));
    let keys = keys.into().identity;
    let started = Responder::start(
        super::responder::narrowed(keys, hello),
        hello,
        allows,
        options,
        &mut OsRandom,
        &mut buffer,
    );
    let (responder, len) = started.map_err(|refusal| {
        _ = send(&mut output, &buffer[..refusal.reply_len]);
        refusal.error
    })?;
    send(&mut output, &buffer[..len])?;

    let proof = input.next()?;
    let (proof, peer) =
        proof.zip(peer).ok_or_else(|| error!(Cut, "the peer hung up without proving its name"))?;
    let ends = responder.finish(proof)?;
    Ok(Connection::new(peer, ends, input, output))
}

fn send(output: &mut impl Write, frame: &[u8]) -> Result<()> {
    output.write_all(frame).and_then(|()| output.flush()).map_err(Error::writing)
}
