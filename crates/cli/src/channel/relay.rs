//! Copies data to and from a channel, both ways at once.

use std::{
    io::{BufRead, Write},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use byname::channel::{ChannelReader, ChannelWriter, Connection, MAX_RECORD_DATA_LEN};
use zeroize::Zeroizing;

use super::{Established, Socket, explain, explain_io, socket::TICK};
use crate::failure::{Failure, Result};

/// Which directions have ended.
#[derive(Clone, Copy)]
pub struct Done {
    pub sending: bool,
    pub receiving: bool,
}

enum Half {
    Sending(ChannelWriter<Socket>),
    Receiving(ChannelReader<Socket>),
}

/// Sends what `read` gives, and passes the peer's data to `write`, with an empty slice at its end. `watch` is
/// called at least once a tick. Gives both halves, which are closed, and still owe each other a receipt.
pub fn relay(
    (Connection { reader, writer, .. }, socket): Established,
    idle: Option<Duration>,
    read: impl FnMut(&mut [u8]) -> Result<usize> + Send + 'static,
    mut write: impl FnMut(&[u8]) -> Result<()> + Send + 'static,
    mut watch: impl FnMut(Done) -> Result<()>,
) -> Result<(ChannelWriter<Socket>, ChannelReader<Socket>)> {
    socket.set_idle_timeout(idle);

    // Neither thread is joined after a failure, as the input may never end.
    let (report, reports) = mpsc::channel();
    let (report_too, watched) = (report.clone(), socket.clone());
    let sending = thread::Builder::new()
        .spawn(move || _ = report.send(send(read, writer).map(Half::Sending)));
    let receiving = thread::Builder::new().spawn(move || {
        // `write` outlives the report, as dropping it may have effects that would be reported first.
        _ = report_too.send(receive(reader, &mut write).map(Half::Receiving));
        // The peer has yet to confirm receipt. Notice a disconnect even while input is idle.
        let failure = match watched.peek_is_end() {
            Ok(false) => return,
            Ok(true) => {
                Failure::new("the connection was cut: the peer may not have received all data")
            }
            Err(error) => explain_io(&error),
        };
        _ = report_too.send(Err(failure));
    });
    sending
        .and(receiving)
        .map_err(|error| Failure::new(format!("cannot start a thread: {error}")))?;
    let (mut sent, mut received) = (None, None);
    loop {
        match reports.recv_timeout(TICK) {
            Ok(half) => match half? {
                Half::Sending(writer) => sent = Some(writer),
                Half::Receiving(reader) => received = Some(reader),
            },
            Err(RecvTimeoutError::Timeout) => socket.check().map_err(|it| explain_io(&it))?,
            Err(error) => return Err(Failure::new(error)),
        }
        (sent, received) = match (sent, received) {
            (Some(writer), Some(reader)) => return Ok((writer, reader)),
            waiting => waiting,
        };
        watch(Done { sending: sent.is_some(), receiving: received.is_some() })?;
    }
}

fn send(
    mut read: impl FnMut(&mut [u8]) -> Result<usize>,
    mut writer: ChannelWriter<Socket>,
) -> Result<ChannelWriter<Socket>> {
    let mut buffer = Zeroizing::new(vec![0; MAX_RECORD_DATA_LEN]);
    loop {
        let len = read(&mut buffer)?;
        if len == 0 {
            return writer.close().map(|()| writer).map_err(explain);
        }
        let written = writer.write_all(&buffer[..len]).and_then(|()| writer.flush());
        written.map_err(|error| explain_io(&error))?;
    }
}

fn receive(
    mut reader: ChannelReader<Socket>,
    mut write: impl FnMut(&[u8]) -> Result<()>,
) -> Result<ChannelReader<Socket>> {
    loop {
        let data = reader.fill_buf().map_err(|error| explain_io(&error))?;
        let len = data.len();
        write(data)?;
        if len == 0 {
            return Ok(reader);
        }
        reader.consume(len);
    }
}
