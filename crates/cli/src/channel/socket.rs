//! A TCP connection with a time limit, which a peer cannot extend by sending a handshake slowly.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

/// How often a blocked call checks the time limit.
pub const TICK: Duration = Duration::from_millis(500);

/// Clones share one connection.
#[derive(Clone)]
pub struct Socket(Arc<(TcpStream, Mutex<Limit>)>);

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
        Ok(Self(Arc::new((
            stream,
            Limit { since, span: Some(span), is_idle_timeout: false }.into(),
        ))))
    }

    pub fn set_idle_timeout(&self, span: Option<Duration>) {
        *self.limit() = Limit { since: Instant::now(), span, is_idle_timeout: true };
    }

    pub fn check_time(&self) -> io::Result<()> {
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

    /// Whether another clone still exists.
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn hang_up(&self) {
        _ = self.0.0.shutdown(Shutdown::Both);
    }

    fn limit(&self) -> MutexGuard<'_, Limit> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn transfer(
        &self,
        mut attempt: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};

        loop {
            if !self.limit().is_idle_timeout {
                self.check_time()?;
            }
            match attempt(&self.0.0) {
                // If TCP itself timed out, the next attempt reports the closed connection.
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {
                    self.check_time()?;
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
