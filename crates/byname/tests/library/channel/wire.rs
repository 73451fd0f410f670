//! Honest ends, and frames by hand.

use std::{
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    thread::{self, JoinHandle},
    time::Duration,
};

use byname::{
    Error, Identity, IdentityKey,
    channel::{self, ChannelOptions, Connection, frame_len},
};

use crate::fixture::*;

pub fn now() -> ChannelOptions {
    ChannelOptions::at(time("2027-03-15"))
}

pub fn sockets() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let far = listener.accept().unwrap().0;
    for socket in [&near, &far] {
        socket.set_nodelay(true).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    }
    (near, far)
}

pub fn read_frame(mut socket: &TcpStream) -> Option<Vec<u8>> {
    let mut prefix = [0; 4];
    socket.read_exact(&mut prefix).ok()?;
    let mut frame = prefix.to_vec();
    frame.resize(frame_len(prefix).unwrap(), 0);
    socket.read_exact(&mut frame[4..]).ok().map(|()| frame)
}

pub fn write_frame(mut socket: &TcpStream, frame: &[u8]) {
    // The other end may have seen enough.
    _ = socket.write_all(frame);
}

/// All that one end came to know.
#[derive(Debug, Default)]
pub struct Seen {
    pub peer: Option<String>,
    pub data: String,
    pub failure: Option<Error>,
}

impl Seen {
    pub fn outcome(self) -> byname::Result<()> {
        self.failure.map_or(Ok(()), Err)
    }
}

/// It says its lines, each in a record, and then listens.
pub fn talk(
    established: byname::Result<Connection<&TcpStream, &TcpStream>>,
    lines: [&str; 2],
) -> Seen {
    let mut seen = Seen::default();
    let outcome = established.and_then(|Connection { peer, mut reader, mut writer, .. }| {
        seen.peer = Some(peer.id());
        _ = lines.iter().try_for_each(|line| writer.write_all(line.as_bytes()));
        _ = writer.close();
        let read = reader.read_to_string(&mut seen.data);
        read.map_err(|error| error.downcast::<Error>().unwrap())?;
        writer.finish(reader)
    });
    Seen { failure: outcome.err(), ..seen }
}

pub const CALLER_SAYS: [&str; 2] = ["pay ", "Lee"];
pub const CALLEE_SAYS: [&str; 2] = ["it is ", "done"];

/// Gives the other end of its socket.
pub fn caller(
    key: IdentityKey,
    to: &str,
    options: ChannelOptions,
) -> (TcpStream, JoinHandle<Seen>) {
    let ((own, other), to) = (sockets(), id(to));
    let run = move || talk(channel::connect(&key, &to, options, &own, &own), CALLER_SAYS);
    (other, thread::spawn(run))
}

pub fn callee(key: IdentityKey, allowed: &str) -> (TcpStream, JoinHandle<Seen>) {
    let ((own, other), allowed) = (sockets(), id(allowed));
    let allows = move |peer: &Identity| peer.matches(&allowed);
    let run = move || talk(channel::accept(&key, allows, now(), &own, &own), CALLEE_SAYS);
    (other, thread::spawn(run))
}
