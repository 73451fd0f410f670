//! A connection's data on standard input and output.

use std::{path::Path, time::Duration};

use super::{Established, explain, relay::relay};
use crate::{
    failure::Result,
    input::{Input, Inputs, STANDARD_STREAM},
    output::{Content, Destination, Output},
    terminal,
};

pub struct StandardStreams(Input, Output);

impl StandardStreams {
    /// Call this before reading any key, so that no key can be read from standard input.
    pub fn open() -> Result<(Self, Inputs)> {
        let destination = Destination::new(None, Content::Relayed, false)?;
        let inputs = destination.inputs();
        Ok((Self(inputs.open(Path::new(STANDARD_STREAM))?, destination.open()?), inputs))
    }

    /// Succeeds only if all data arrived in both directions.
    pub fn relay(self, established: Established, idle: Option<Duration>) -> Result<()> {
        let (mut input, mut output) = (self.0, Some(self.1));
        let mut owes_hint = input.is_typed();
        let write = move |data: &[u8]| match (output.take(), data) {
            (Some(open), []) => open.commit().map(|()| end_standard_output()),
            (open, _) => open.map(|it| it.with(data)).transpose().map(|open| output = open),
        };
        let (writer, reader) = relay(
            established,
            idle,
            move |buffer| input.read_some(buffer),
            write,
            |done| {
                if done.receiving && !done.sending && std::mem::take(&mut owes_hint) {
                    terminal::tell("the peer has finished sending; press Ctrl-D to close");
                }
                Ok(())
            },
        )?;
        writer.finish(reader).map_err(explain)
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
