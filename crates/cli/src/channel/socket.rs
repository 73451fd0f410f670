//! A TCP connection with a time limit, which a peer cannot extend by sending a handshake slowly.

use std::{
    fmt::Display,
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use socket2::{SockRef, TcpKeepalive};

/// How often a blocked call checks the time limit.
pub const TICK: Duration = Duration::from_millis(500);

/// Clones share one connection.
#[derive(Clone)]
pub struct Socket(Arc<Shared>);

struct Shared {
    stream: TcpStream,
    limit: Mutex<Limit>,
    /// Why this side has ended the connection.
    ended: OnceLock<String>,
}

struct Limit {
    since: Instant,
    span: Option<Duration>,
    /// Whether traffic restarts the timer.
    is_idle_timeout: bool,
}

impl Socket {
    pub fn for_handshake(stream: TcpStream, since: Instant, span: Duration) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(TICK))?;
        stream.set_write_timeout(Some(TICK))?;
        // A device that loses power sends no word of it.
        SockRef::from(&stream)
            .set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(120)))?;
        let limit = Limit { since, span: Some(span), is_idle_timeout: false }.into();
        Ok(Self(Arc::new(Shared { stream, limit, ended: OnceLock::new() })))
    }

    pub fn set_idle_timeout(&self, span: Option<Duration>) {
        *self.limit() = Limit { since: Instant::now(), span, is_idle_timeout: true };
    }

    /// Fails if the connection was ended, or its time is up.
    pub fn check(&self) -> io::Result<()> {
        self.check_not_ended()?;
        let Limit { since, span, is_idle_timeout } = *self.limit();
        let Some(span) = span.filter(|&span| since.elapsed() >= span) else { return Ok(()) };
        let what = if is_idle_timeout {
            "no data was sent or received for"
        } else {
            "the handshake took over"
        };
        Err(io::Error::new(io::ErrorKind::TimedOut, format!("{what} {} s", span.as_secs())))
    }

    /// Blocks until data arrives or the connection ends, and returns whether it ended.
    pub fn peek_is_end(&self) -> io::Result<bool> {
        self.transfer(|stream| stream.peek(&mut [0])).map(|len| len == 0)
    }

    pub fn is_in_handshake(&self) -> bool {
        !self.limit().is_idle_timeout && !self.has_ended()
    }

    pub fn has_ended(&self) -> bool {
        self.0.ended.get().is_some()
    }

    /// Hangs up. Every call that waits or follows fails with the first `cause`.
    pub fn end(&self, cause: impl Display) {
        _ = self.0.ended.set(cause.to_string());
        _ = self.0.stream.shutdown(Shutdown::Both);
    }

    fn check_not_ended(&self) -> io::Result<()> {
        self.0.ended.get().map_or(Ok(()), |cause| Err(io::Error::other(cause.clone())))
    }

    fn limit(&self) -> MutexGuard<'_, Limit> {
        self.0.limit.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn transfer(
        &self,
        mut attempt: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};

        loop {
            if !self.limit().is_idle_timeout {
                self.check()?;
            }
            let outcome = attempt(&self.0.stream);
            self.check_not_ended()?;
            match outcome {
                // If TCP itself timed out, the next attempt reports the closed connection.
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {
                    self.check()?;
                }
                outcome => {
                    let mut limit = self.limit();
                    if limit.is_idle_timeout {
                        limit.since = Instant::now();
                    }
                    return outcome;
                }
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.transfer(|mut stream| stream.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.transfer(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
