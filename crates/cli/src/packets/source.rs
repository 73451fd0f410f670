//! Where packets come from: lines of base64, or datagrams.

use std::{
    fmt,
    io::{self, Read},
    net::{SocketAddr, UdpSocket},
    sync::mpsc::{self, SyncSender},
    thread,
};

use base64ct::{Base64Unpadded, Encoding};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    channel::addresses,
    failure::{About, Failure, Result},
    input::Input,
    terminal,
};

/// More than the longest packet.
const MAX_DATAGRAM_LEN: usize = 64 * 1024;
const MAX_LINE_LEN: usize = MAX_DATAGRAM_LEN / 3 * 4;
/// How many packets may wait, and the most in a batch.
const QUEUE_LEN: usize = 1024;
const MAX_BATCH_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub enum Origin {
    Line(u64),
    Address(SocketAddr),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Address(address) => write!(f, "the packet from {address}"),
        }
    }
}

pub struct Arrival {
    pub origin: Origin,
    bytes: Vec<u8>,
}

impl Arrival {
    pub fn decode(self) -> Result<Vec<u8>> {
        let Origin::Line(_) = self.origin else { return Ok(self.bytes) };
        if self.bytes.len() > MAX_LINE_LEN {
            return Err(Failure::new("the line is longer than any packet"));
        }
        // Where files were joined, any line can have a byte order mark.
        let text = String::from_utf8_lossy(&self.bytes);
        Base64Unpadded::decode_vec(text.trim_start_matches('\u{feff}').trim().trim_end_matches('='))
            .map_err(|_| Failure::new("this is not base64; give each packet on one line, as `packet send --base64` writes it"))
    }
}

/// A thread of its own reads ahead, because the system drops the datagrams that it has no room for.
pub struct Source(mpsc::Receiver<Result<Arrival>>);

impl Source {
    pub fn lines(input: Input) -> Self {
        let name = input.name.clone();
        // In a stream, a stranger's first message could pose as the mark of UTF-16.
        let is_file = input.is_regular_file();
        let text =
            DecodeReaderBytesBuilder::new().bom_sniffing(is_file).utf8_passthru(true).build(input);
        Self::spawn(name, move |queue| read_lines(text, queue))
    }

    pub fn udp(typed: &str) -> Result<Self> {
        let bound = UdpSocket::bind(&*addresses(typed)?).and_then(|it| Ok((it.local_addr()?, it)));
        let (address, socket) =
            bound.map_err(Failure::new).about(format_args!("cannot listen on {typed}"))?;
        // The system grants as much of this as it allows.
        _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
        terminal::note(format_args!("listening on {address}"));
        Ok(Self::spawn(address.to_string(), move |queue| {
            let mut buffer = vec![0; MAX_DATAGRAM_LEN];
            loop {
                let (len, from) = uninterrupted(|| socket.recv_from(&mut buffer))?;
                _ = queue.send(Ok(Arrival {
                    origin: Origin::Address(from),
                    bytes: buffer[..len].into(),
                }));
            }
        }))
    }

    fn spawn(name: String, read: impl FnOnce(&Queue) -> io::Result<()> + Send + 'static) -> Self {
        let (queue, arrivals) = mpsc::sync_channel(QUEUE_LEN);
        thread::spawn(move || {
            read(&queue).map_err(|error| _ = queue.send(Err(Failure::reading(name, &error))))
        });
        Self(arrivals)
    }

    /// Waits for one packet, and takes those that are behind it. It is empty at the end.
    pub fn batch(&self) -> Vec<Result<Arrival>> {
        let (mut batch, mut len) = (Vec::from_iter(self.0.recv()), 0);
        while len < MAX_BATCH_BYTES
            && batch.len() < QUEUE_LEN
            && let Ok(arrival) = self.0.try_recv()
        {
            len += arrival.as_ref().map_or(0, |it| it.bytes.len());
            batch.push(arrival);
        }
        batch
    }
}

type Queue = SyncSender<Result<Arrival>>;

fn uninterrupted<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// A line ends with LF, CR or both, and is passed on without a wait for the next. Only the start of a long line
/// is kept.
fn read_lines(mut text: impl Read, queue: &Queue) -> io::Result<()> {
    let (mut buffer, mut line, mut number, mut last) =
        (vec![0; MAX_DATAGRAM_LEN], Vec::new(), 1, 0);
    let pass_on = |bytes: Vec<u8>, number| {
        if !bytes.trim_ascii().is_empty() {
            _ = queue.send(Ok(Arrival { origin: Origin::Line(number), bytes }));
        }
    };
    loop {
        let len = uninterrupted(|| text.read(&mut buffer))?;
        if len == 0 {
            pass_on(line, number);
            return Ok(());
        }
        for piece in buffer[..len].split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            line.extend(&piece[..piece.len().min(MAX_LINE_LEN + 1 - line.len())]);
            let before = std::mem::replace(&mut last, piece[piece.len() - 1]);
            if matches!(last, b'\n' | b'\r') {
                pass_on(std::mem::take(&mut line), number);
                number += u64::from((before, piece) != (b'\r', b"\n"));
            }
        }
    }
}
