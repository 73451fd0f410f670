//! A listening port, and the handshakes that are under way on it.

use std::{
    collections::VecDeque,
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use super::Socket;
use crate::failure::{About, Failure, Result};

pub struct Acceptor {
    /// [`run`](Self::run) holds the lock for as long as the port is open.
    listener: Mutex<Option<TcpListener>>,
    pub address: SocketAddr,
    is_closed: AtomicBool,
}

impl Acceptor {
    /// Beyond this many handshakes at once, the oldest is dropped.
    pub const MAX_PENDING: u16 = 1024;

    pub fn bind(typed: &str, addresses: &[SocketAddr]) -> Result<Self> {
        let bound = TcpListener::bind(addresses).and_then(|listener| {
            // After a power cut, a whole fleet calls at once.
            socket2::SockRef::from(&listener).listen(Self::MAX_PENDING.into())?;
            Ok(Self {
                address: listener.local_addr()?,
                listener: Some(listener).into(),
                is_closed: false.into(),
            })
        });
        bound.map_err(Failure::new).about(format_args!("cannot listen on {typed}"))
    }

    /// Calls `serve` for each caller on a thread of its own, so that a stalled peer blocks no other.
    pub fn run(
        &self,
        timeout: Duration,
        serve: impl Fn(&Socket, SocketAddr) + Send + Sync + 'static,
    ) {
        let mut held = self.listener.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(listener) = held.take() else { return };
        let (serve, mut pending) = (Arc::new(serve), VecDeque::<Socket>::new());
        let drop_oldest = |pending: &mut VecDeque<Socket>| {
            pending.pop_front().inspect(|it| it.end("dropped: too many handshakes are under way"));
        };
        loop {
            let accepted = listener.accept();
            if self.is_closed.load(Ordering::SeqCst) {
                return;
            }
            pending.retain(Socket::is_in_handshake);
            let (stream, from) = match accepted {
                Ok(accepted) => accepted,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                // Descriptors or memory have run out.
                Err(error) => {
                    Failure::new(error).about("cannot accept a caller").warn_hourly();
                    drop_oldest(&mut pending);
                    thread::sleep(Duration::from_millis(50));
                    continue;
                }
            };
            let Ok(socket) = Socket::for_handshake(stream, Instant::now(), timeout) else {
                continue;
            };
            if pending.len() == usize::from(Self::MAX_PENDING) {
                drop_oldest(&mut pending);
            }
            let (serve, served) = (Arc::clone(&serve), socket.clone());
            let spawned = thread::Builder::new().spawn(move || {
                serve(&served, from);
                served.end("the connection has ended");
            });
            match spawned {
                Ok(_) => pending.push_back(socket),
                Err(error) => {
                    Failure::new(error).about("cannot start a thread for a caller").warn_hourly();
                }
            }
        }
    }

    /// Frees the port. Only a call to it wakes the thread in `accept`.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        let mut own = self.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        if TcpStream::connect_timeout(&own, Duration::from_secs(1)).is_ok() {
            drop(self.listener.lock());
        }
    }
}
