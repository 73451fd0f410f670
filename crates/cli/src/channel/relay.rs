//! Copies standard input to a channel, and the channel to standard output.

use std::{
    io::{BufRead, Write},
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use byname::channel::{ChannelReader, ChannelWriter, Connection, MAX_RECORD_DATA_LEN};
use zeroize::Zeroizing;

use super::{Established, Socket, explain, explain_io, socket::TICK};
use crate::{
    failure::{Failure, Result},
    input::{Input, Inputs, STANDARD_STREAM},
    output::{Content, Destination, Output},
    terminal,
};

pub struct StandardStreams(Input, Output);

enum Done {
    Sending(ChannelWriter<Socket>),
    Receiving(ChannelReader<Socket>),
}

impl StandardStreams {
    /// Call this before reading any key, so that no key can be read from standard input.
    pub fn open() -> Result<(Self, Inputs)> {
        let destination = Destination::new(None, Content::Relayed, false)?;
        let inputs = destination.inputs();
        Ok((Self(inputs.open(Path::new(STANDARD_STREAM))?, destination.open()?), inputs))
    }

    /// Succeeds only if all data arrived in both directions.
    pub fn relay(self, (connection, socket): Established, idle: Option<Duration>) -> Result<()> {
        let (Self(input, output), Connection { reader, writer, .. }) = (self, connection);
        let is_typed = input.is_typed();
        socket.set_idle_timeout(idle);

        // Neither thread is joined after a failure, as standard input may never end.
        let (report, reports) = mpsc::channel();
        let (report_too, watched) = (report.clone(), socket.clone());
        thread::spawn(move || _ = report.send(send(input, writer).map(Done::Sending)));
        thread::spawn(move || {
            _ = report_too.send(receive(reader, output).map(Done::Receiving));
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
        let (mut sent, mut received) = (None, None);
        loop {
            match reports.recv_timeout(TICK) {
                Ok(done) => match done? {
                    Done::Sending(writer) => sent = Some(writer),
                    Done::Receiving(reader) => {
                        received = Some(reader);
                        if is_typed && sent.is_none() {
                            terminal::tell("the peer has finished sending; press Ctrl-D to close");
                        }
                    }
                },
                Err(RecvTimeoutError::Timeout) => {
                    socket.check_time().map_err(|it| explain_io(&it))?;
                }
                Err(error) => return Err(Failure::new(error)),
            }
            (sent, received) = match (sent, received) {
                (Some(writer), Some(reader)) => return writer.finish(reader).map_err(explain),
                waiting => waiting,
            };
        }
    }
}

fn send(mut input: Input, mut writer: ChannelWriter<Socket>) -> Result<ChannelWriter<Socket>> {
    let mut buffer = Zeroizing::new(vec![0; MAX_RECORD_DATA_LEN]);
    loop {
        let len = input.read_some(&mut buffer)?;
        if len == 0 {
            return writer.close().map(|()| writer).map_err(explain);
        }
        let written = writer.write_all(&buffer[..len]).and_then(|()| writer.flush());
        written.map_err(|error| explain_io(&error))?;
    }
}

fn receive(mut reader: ChannelReader<Socket>, mut output: Output) -> Result<ChannelReader<Socket>> {
    loop {
        let data = reader.fill_buf().map_err(|error| explain_io(&error))?;
        let len = data.len();
        if len == 0 {
            output.commit()?;
            end_standard_output();
            return Ok(reader);
        }
        output = output.with(data)?;
        reader.consume(len);
    }
}

/// Closes standard output early: the program that reads it may reply only after end of file.
#[cfg(unix)]
fn end_standard_output() {
    use std::{
        io,
        net::Shutdown,
        os::{fd::AsFd, unix::net::UnixStream},
    };

    use rustix::fs::fstat;

    // Under inetd or socat, input and output are one socket, which only a shutdown can half-close.
    if let (Ok(input), Ok(output)) = (fstat(io::stdin()), fstat(io::stdout()))
        && (input.st_dev, input.st_ino) == (output.st_dev, output.st_ino)
        && let Ok(shared) = io::stdout().as_fd().try_clone_to_owned()
    {
        _ = UnixStream::from(shared).shutdown(Shutdown::Write);
    }
    if let Ok(nothing) = std::fs::File::options().write(true).open("/dev/null") {
        _ = rustix::stdio::dup2_stdout(nothing);
    }
}

#[cfg(not(unix))]
fn end_standard_output() {}
