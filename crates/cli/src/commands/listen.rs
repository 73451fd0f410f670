use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use byname::{
    Identity, IdentityKey, Keyring, Timestamp,
    channel::{self, ChannelOptions},
};

use crate::{
    accepted::{self, Groups, Listed},
    channel::{
        Acceptor, Callers, Established, Program, Socket, StandardStreams, TimeoutArgs, addresses,
        decryption_keys, explain,
    },
    failure::{About, Failure, Result},
    follower::{Current, FollowArgs, Shared, Watched},
    input::Inputs,
    keys::{self, KeyArgs},
    terminal,
    trust::Trust,
    when,
};

/// A connection may outlast its caller's key by this many seconds.
const GRACE: u64 = 3600;

/// Accept encrypted connections from allowed names, for standard input and output or for a command
#[derive(clap::Args)]
#[command(override_usage = "byname listen [OPTIONS] -k <KEY> --allow <IDENTITY>... <ADDR>")]
#[command(
    mut_arg("keys", keys::require),
    after_help = "\
Examples:
  byname listen -k gateway.key --allow sensor-17 0.0.0.0:7000 > readings.csv < /dev/null
  byname listen -k gateway.key --allow-prefix sensor- --keep --exec 'tee -a log' 0.0.0.0:7001

The other side runs `byname connect`. Without --keep, the first peer that proves an allowed identity
is accepted, and the exit status is 0 only if all data arrived in both directions.
Rejected peers are reported. A caller who is revoked while connected is cut off."
)]
pub struct Listen {
    #[command(flatten)]
    keys: KeyArgs,

    /// The authority's public file, for its server or the status beside it [default: the authority of --key]
    #[arg(short, long, value_name = "FILE")]
    authority: Option<PathBuf>,

    /// Identities that may connect. A peer must have every attribute of one of these identities, and
    /// may have "after" only if that identity names it
    #[arg(long, value_name = "IDENTITY", num_args = 1..)]
    #[arg(required_unless_present_any = ["allow_file", "allow_domain", "allow_prefix"])]
    allow: Vec<String>,

    /// Allow each identity in this list or CSV file; may be repeated
    #[arg(long, value_name = "LIST")]
    allow_file: Vec<PathBuf>,

    /// CSV column that has the identities [default: the one that is called id or has addresses]
    #[arg(long, value_name = "NAME", requires = "allow_file")]
    id_column: Option<String>,

    /// Allow any email address of this domain, but not of its subdomains; may be repeated
    #[arg(long, value_name = "DOMAIN")]
    allow_domain: Vec<String>,

    /// Allow any id that starts with this text and is not an email address; may be repeated
    #[arg(long, value_name = "PREFIX")]
    allow_prefix: Vec<String>,

    /// Run this program and its arguments for the caller, with no shell. It reads and writes the
    /// connection's data, and finds the caller in the variables BYNAME_PEER (the whole identity),
    /// BYNAME_PEER_ID and BYNAME_PEER_ADDRESS
    #[arg(long, value_name = "CMD")]
    #[expect(clippy::doc_markdown, reason = "this is the help text")]
    exec: Option<String>,

    /// Keep listening, and serve many callers at once, each with its own process
    #[arg(long, requires = "exec")]
    keep: bool,

    /// With --keep, the most callers at once
    #[arg(long, value_name = "N", default_value_t = 2000, requires = "keep")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    max_connections: u32,

    #[command(flatten)]
    timeouts: TimeoutArgs,

    #[command(flatten)]
    follow: FollowArgs,

    /// Address and port to listen on, such as 0.0.0.0:7000. Port 0 picks a free port
    #[arg(value_name = "ADDR")]
    address: Option<String>,
}

/// What becomes of a caller's data.
enum Service {
    Streams(Box<StandardStreams>),
    Process(Arc<Program>),
}

struct Gateway {
    acceptor: Acceptor,
    callers: Callers,
    shared: Shared,
    groups: Groups,
    /// Without `--keep`, the first caller takes it.
    service: Mutex<Option<Service>>,
    keeps: bool,
    idle_timeout: Option<Duration>,
    done: mpsc::Sender<Result<()>>,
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
        let check = |name: &Identity| channel::check_identity(name.to_ref());
        let allowed = accepted::identities("--allow", names)?;
        allowed.iter().try_for_each(check).about("--allow")?;
        let groups = Groups::parse("--allow", &self.allow_domain, &self.allow_prefix)?;
        let (service, inputs) = match &self.exec {
            Some(command) => (
                Service::Process(Program::parse(command).about("--exec")?.into()),
                Inputs::default(),
            ),
            None => StandardStreams::open()
                .map(|(streams, inputs)| (Service::Streams(streams.into()), inputs))?,
        };
        let load_keys = |inputs: &Inputs| self.keys.try_each(inputs, |_| true, usable_keys);
        let load_names = |inputs: &Inputs| {
            let mut listed = Listed::read(
                inputs,
                "--allow",
                &self.allow_file,
                self.id_column.as_deref(),
                check,
            )?;
            listed.add(allowed.iter().cloned());
            Ok(listed.into())
        };
        let listed = Watched::new(&inputs, self.allow_file.clone(), &load_names)?;
        let keys = Watched::new(&inputs, self.keys.paths(), &load_keys)?;
        let trust = Trust::new(&inputs, self.authority.as_slice())?;
        let authority = trust
            .chosen
            .first()
            .cloned()
            .map_or_else(|| trust.of_key(keys.value[0].public_params()), Ok)?;
        let follower = self.follow.start(&inputs, authority, keys, listed)?;

        // A caller takes a socket and two pipes.
        byname_fs::raise_file_limit(
            3 * self.max_connections + 2 * u32::from(Acceptor::MAX_PENDING),
        );
        let (done, outcome) = mpsc::channel();
        let gateway = Arc::new(Gateway {
            acceptor: Acceptor::bind(typed, &addresses)?,
            callers: Callers::new(self.max_connections as usize),
            shared: follower.shared.clone(),
            groups,
            service: Some(service).into(),
            keeps: self.keep,
            idle_timeout: self.timeouts.idle_timeout,
            done,
        });
        terminal::note(format_args!("listening on {}", gateway.acceptor.address));
        let (accepting, serving, timeout) =
            (Arc::clone(&gateway), Arc::clone(&gateway), self.timeouts.timeout);
        thread::spawn(move || {
            accepting.acceptor.run(timeout, move |socket, from| {
                _ = serving.serve(socket, from).about(from).map_err(Failure::warn);
            });
        });
        follower.until(&outcome, |current| {
            gateway.callers.end_unless(|peer| gateway.check(current, peer));
        })
    }
}

impl Gateway {
    fn serve(&self, socket: &Socket, from: SocketAddr) -> Result<()> {
        let established = self.handshake(socket)?;
        let peer = established.0.peer.clone();
        let service = self
            .service()
            .ok_or_else(|| Failure::new("rejected: another peer is already connected"))?;
        self.callers.admit(&peer, socket).about(&peer)?;
        if !self.keeps {
            self.acceptor.close();
        }
        terminal::note(format_args!("{peer} has connected from {from}"));
        let served = match service {
            Service::Streams(streams) => streams.relay(established, self.idle_timeout),
            Service::Process(program) => program.serve(established, from, self.idle_timeout),
        };
        if self.keeps {
            return served.about(peer);
        }
        self.done.send(served).map_err(Failure::new)
    }

    fn service(&self) -> Option<Service> {
        match &mut *self.service.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(Service::Process(program)) if self.keeps => {
                Some(Service::Process(Arc::clone(program)))
            }
            service => service.take(),
        }
    }

    fn handshake(&self, socket: &Socket) -> Result<Established> {
        let (current, options) =
            (self.shared.current(), ChannelOptions::at(when::now()?).allow_time_locks(true));
        let allows = |peer: &Identity| self.allows(&current, peer);
        let accepted =
            channel::accept(&current.keys, allows, options, socket.clone(), socket.clone());
        let connection = accepted.map_err(explain)?;
        socket.set_idle_timeout(self.idle_timeout);
        // A slow caller may have been revoked since its hello.
        self.check(&self.shared.current(), &connection.peer).map(|()| (connection, socket.clone()))
    }

    fn allows(&self, current: &Current, peer: &Identity) -> bool {
        current.listed.with_id_of(peer).any(|it| channel::admits(it, peer))
            || (self.groups.contain(peer) && peer.after().is_none())
    }

    /// Whether a caller may stay.
    fn check(&self, current: &Current, peer: &Identity) -> Result<()> {
        current.params.standing(peer).check(peer.to_ref())?;
        peer.check_unexpired_at(Timestamp::from_unix(
            when::now()?.to_unix().saturating_sub(GRACE),
        )?)?;
        self.allows(current, peer)
            .then_some(())
            .ok_or_else(|| Failure::new("the caller is no longer allowed"))
    }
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
