use std::{
    collections::VecDeque,
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::{Duration, Instant},
};

use byname::{
    Identity, IdentityKey, Keyring, PublicParams,
    channel::{self, ChannelOptions},
};

use crate::{
    accepted::{self, Groups},
    channel::{
        Established, Socket, StandardStreams, TimeoutArgs, addresses, decryption_keys, explain,
    },
    failure::{About, Failure, Result},
    input::Inputs,
    keys::{self, KeyArgs},
    status::StatusArgs,
    terminal,
    trust::{Known, Trust},
    when,
};

/// Beyond this many handshakes at once, the oldest is dropped.
const MAX_PENDING: usize = 128;
/// Strangers can start handshakes, so not each of them looks for a new status.
const STATUS_INTERVAL: Duration = Duration::from_secs(30);

/// Accept an encrypted connection from an allowed name, and relay standard input and output
#[derive(clap::Args)]
#[command(override_usage = "byname listen [OPTIONS] -k <KEY> --allow <IDENTITY>... <ADDR>")]
#[command(
    mut_arg("keys", keys::require),
    after_help = "\
Example:
  byname listen -k gateway.key --allow sensor-17 0.0.0.0:7000 > readings.csv < /dev/null

The other side runs `byname connect`. The first peer that proves an allowed identity is accepted,
and rejected peers are reported. The command ends when both sides have finished sending.
The exit status is 0 only if all data arrived in both directions."
)]
pub struct Listen {
    #[command(flatten)]
    keys: KeyArgs,

    /// Identities that may connect. A peer must have every attribute of one of these identities, and
    /// may have "after" only if that identity names it
    #[arg(long, value_name = "IDENTITY", required_unless_present_any = ["allow_domain", "allow_prefix"], num_args = 1..)]
    allow: Vec<String>,

    /// Allow any email address of this domain, but not of its subdomains; may be repeated
    #[arg(long, value_name = "DOMAIN")]
    allow_domain: Vec<String>,

    /// Allow any id that starts with this text and is not an email address; may be repeated
    #[arg(long, value_name = "PREFIX")]
    allow_prefix: Vec<String>,

    #[command(flatten)]
    timeouts: TimeoutArgs,

    #[command(flatten)]
    status: StatusArgs,

    /// Address and port to listen on, such as 0.0.0.0:7000. Port 0 picks a free port
    #[arg(value_name = "ADDR")]
    address: Option<String>,
}

struct Acceptor {
    /// The keys with their authority's status, and when that was looked for.
    keys: Mutex<(Vec<IdentityKey>, Instant)>,
    authority: Known,
    status: StatusArgs,
    allowed: Vec<Identity>,
    groups: Groups,
    timeout: Duration,
}

impl Listen {
    pub fn run(&self) -> Result<()> {
        let (names, typed) = match (&self.allow[..], &self.address) {
            (names, Some(address)) => (names, address),
            // In `--allow A B ADDR`, the flag has taken the address too.
            ([names @ .., address], None) if !names.is_empty() => (names, address),
            _ => {
                return Err(Failure::usage(
                    "give both --allow IDENTITY and the address to listen on",
                ));
            }
        };
        let addresses = addresses(typed)?;
        let allowed = accepted::identities("--allow", names)?;
        allowed.iter().try_for_each(|it| channel::check_identity(it.to_ref())).about("--allow")?;
        let groups = Groups::parse("--allow", &self.allow_domain, &self.allow_prefix)?;
        let (streams, inputs) = StandardStreams::open()?;
        let keys = self.keys.try_each(&inputs, |_| true, usable_keys)?;
        let authority = Trust::new(&inputs, &[])?.of_key(keys[0].public_params())?;
        let keys = Mutex::new((
            with_params(&keys, &self.status.follow(&inputs, &authority)?)?,
            Instant::now(),
        ));
        let acceptor = Acceptor {
            keys,
            authority,
            status: self.status.clone(),
            allowed,
            groups,
            timeout: self.timeouts.timeout,
        };

        let bound = TcpListener::bind(&*addresses).and_then(|it| Ok((it.local_addr()?, it)));
        let (address, listener) =
            bound.map_err(Failure::new).about(format_args!("cannot listen on {typed}"))?;
        terminal::note(format_args!("listening on {address}"));
        // Only the first peer is received. The receiver is then dropped, so later sends fail.
        let (admit, admitted) = mpsc::sync_channel(0);
        let is_waiting = Arc::new(());
        let still_waiting = Arc::downgrade(&is_waiting);
        let watcher = thread::spawn(move || {
            acceptor.watch(&listener, &admit, || still_waiting.strong_count() > 0);
        });
        let (from, established): (SocketAddr, Established) =
            admitted.recv().map_err(Failure::new)?;
        drop((admitted, is_waiting));
        if wake_acceptor(address) {
            _ = watcher.join();
        }

        terminal::note(format_args!("{} has connected from {from}", established.0.peer));
        streams.relay(established, self.timeouts.idle_timeout)
    }
}

impl Acceptor {
    /// Runs each handshake on its own thread, so that a stalled peer blocks no other.
    fn watch(
        self,
        listener: &TcpListener,
        admit: &mpsc::SyncSender<(SocketAddr, Established)>,
        is_waiting: impl Fn() -> bool,
    ) {
        let (acceptor, mut pending) = (Arc::new(self), VecDeque::<Socket>::new());
        loop {
            let accepted = listener.accept();
            if !is_waiting() {
                return;
            }
            pending.retain(Socket::is_in_use);
            let (stream, from) = match accepted {
                Ok(accepted) => accepted,
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
                // Descriptors or memory have run out.
                Err(_) => {
                    pending.pop_front().inspect(Socket::hang_up);
                    thread::sleep(Duration::from_millis(50));
                    continue;
                }
            };
            let Ok(socket) = Socket::for_handshake(stream, Instant::now(), acceptor.timeout) else {
                continue;
            };
            if pending.len() == MAX_PENDING {
                pending.pop_front().inspect(Socket::hang_up);
            }
            pending.push_back(socket.clone());
            let (acceptor, admit) = (Arc::clone(&acceptor), admit.clone());
            _ = thread::Builder::new().spawn(move || {
                let outcome = acceptor.handshake(&socket).and_then(|established| {
                    admit
                        .send((from, established))
                        .map_err(|_| Failure::new("rejected: another peer is already connected"))
                });
                if let Err(failure) = outcome {
                    failure.about(from).warn();
                    socket.hang_up();
                }
            });
        }
    }

    /// The wait for a peer can outlast a status.
    fn current_keys(&self) -> Result<Vec<IdentityKey>> {
        let (keys, found_at) = &mut *self.keys.lock().unwrap_or_else(PoisonError::into_inner);
        if found_at.elapsed() > STATUS_INTERVAL {
            *keys = with_params(keys, &self.status.follow(&Inputs::default(), &self.authority)?)?;
            *found_at = Instant::now();
        }
        Ok(keys.clone())
    }

    fn handshake(&self, socket: &Socket) -> Result<Established> {
        let allows = |peer: &Identity| {
            self.allowed.iter().any(|it| channel::admits(it, peer))
                || (self.groups.contain(peer) && peer.after().is_none())
        };
        let options = ChannelOptions::at(when::now()?).allow_time_locks(true);
        let accepted =
            channel::accept(&self.current_keys()?, allows, options, socket.clone(), socket.clone());
        Ok((accepted.map_err(explain)?, socket.clone()))
    }
}

/// Connects to our own port: the only way to wake a thread in `accept`, so that it frees the port.
fn wake_acceptor(mut own: SocketAddr) -> bool {
    if own.ip().is_unspecified() {
        own.set_ip(if own.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    TcpStream::connect_timeout(&own, Duration::from_secs(1)).is_ok()
}

fn with_params(keys: &[IdentityKey], params: &PublicParams) -> Result<Vec<IdentityKey>> {
    keys.iter().map(|key| Ok(key.with_params(params)?)).collect()
}

/// Keeps keys that are not valid yet, because the wait for a peer may last until they are.
fn usable_keys(keyring: &Keyring, more_are_locked: bool) -> Result<Vec<IdentityKey>> {
    if more_are_locked {
        return Err(Failure::new("cannot listen while another key file is still locked"));
    }
    let now = when::now()?;
    let usable = decryption_keys(keyring, |identity| match identity.check_valid_at(now) {
        Err(error) if error.kind() == byname::ErrorKind::Expired => Err(error),
        _ => channel::check_identity(identity.to_ref()),
    })?;
    let authority = |key: &IdentityKey| *key.public_params().fingerprint();
    if usable.iter().any(|key| authority(key) != authority(&usable[0])) {
        return Err(Failure::new(
            "the keys are from several authorities, and any of those could issue an allowed name",
        )
        .hint("give keys from just one authority with -k"));
    }
    Ok(usable)
}
