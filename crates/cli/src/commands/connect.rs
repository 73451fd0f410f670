use std::{
    net::{SocketAddr, TcpStream},
    time::Instant,
};

use byname::{
    Identity, IdentityKey, Keyring, Timestamp,
    channel::{self, ChannelOptions},
};

use super::seal::CipherArgs;
use crate::{
    channel::{Socket, StandardStreams, TimeoutArgs, addresses, decryption_keys, explain},
    failure::{About, Failure, Result},
    keys::{self, KeyArgs},
    names::{self, EpochArgs, EpochResolver},
    status::StatusArgs,
    terminal,
    trust::Trust,
    when,
};

/// Open an encrypted connection to a name, and relay standard input and output
#[derive(clap::Args)]
#[command(
    mut_arg("keys", keys::require),
    after_help = "\
Examples:
  byname connect -k sensor.key --to gateway 192.0.2.7:7000 < readings.csv
  byname connect -k sensor.key 192.0.2.7:7000

The other side runs `byname listen`. The command ends when both sides have finished sending.
The exit status is 0 only if all data arrived in both directions."
)]
pub struct Connect {
    #[command(flatten)]
    keys: KeyArgs,

    /// Identity that the listener must prove [default: the IP address in ADDR]
    #[arg(short, long, value_name = "IDENTITY")]
    to: Option<String>,

    #[command(flatten)]
    epoch: EpochArgs,

    #[command(flatten)]
    cipher: CipherArgs,

    #[command(flatten)]
    timeouts: TimeoutArgs,

    #[command(flatten)]
    status: StatusArgs,

    /// Host and port to connect to, such as 192.0.2.7:7000
    #[arg(value_name = "ADDR")]
    address: String,
}

impl Connect {
    pub fn run(&self) -> Result<()> {
        let addresses = addresses(&self.address)?;
        let (to, now) = (self.peer()?, when::now()?);
        let (streams, inputs) = StandardStreams::open()?;
        let key = self.keys.try_each(&inputs, |_| true, |keys, _| current_key(keys, now))?;
        let known = Trust::new(&inputs, &[])?.of_key(key.public_params())?;
        let key = key.with_params(&self.status.follow(&inputs, &known)?)?;
        let to = EpochResolver::new(&self.epoch, now).resolve(key.public_params(), to)?;

        key.public_params().standing(&to).check(to.to_ref())?;

        let started = Instant::now();
        let socket = Socket::for_handshake(self.dial(&addresses)?, started, self.timeouts.timeout);
        let socket = socket.map_err(Failure::new)?;
        let options = ChannelOptions::at(now).cipher(self.cipher.cipher);
        let connection = channel::connect(&key, &to, options, socket.clone(), socket.clone());
        let connection = connection.map_err(explain).about(&self.address)?;
        terminal::note(format_args!("connected to {to}"));
        streams.relay((connection, socket), self.timeouts.idle_timeout)
    }

    /// The default is only ever a literal IP address: a resolved one would let DNS choose the peer.
    fn peer(&self) -> Result<Identity> {
        match (&self.to, self.address.trim().parse::<SocketAddr>()) {
            (Some(to), _) => names::parse(to),
            (None, Ok(address)) => Ok(Identity::from_id(&address.ip().to_canonical().to_string())?),
            (None, Err(_)) => Err(Failure::usage(
                "the address is a host name, so give the listener's identity with --to",
            )),
        }
    }

    fn dial(&self, addresses: &[SocketAddr]) -> Result<TcpStream> {
        let each = self.timeouts.timeout / u32::try_from(addresses.len()).unwrap_or(1).max(1);
        let mut failure = Failure::new("the host name has no IP address");
        for address in addresses {
            match TcpStream::connect_timeout(address, each) {
                Ok(stream) => return Ok(stream),
                Err(error) => failure = Failure::new(error),
            }
        }
        Err(failure.about(format_args!("cannot connect to {}", self.address)))
    }
}

/// The decryption key that is valid now. Fails if the valid keys differ in identity or authority.
fn current_key(keyring: &Keyring, now: Timestamp) -> Result<IdentityKey> {
    let valid = decryption_keys(keyring, |identity| identity.check_valid_at(now))?;
    let is_superseded = IdentityKey::superseded_among(&valid);
    let mut keys: Vec<_> = valid.iter().filter(|key| !is_superseded(key)).cloned().collect();
    let name = |key: &IdentityKey| (*key.public_params().fingerprint(), key.identity().clone());
    if keys.iter().any(|key| name(key) != name(&keys[0])) {
        return Err(Failure::new("several keys are valid now").hint("give just one key with -k"));
    }
    let key = keys.remove(keys.len() - 1);
    key.verify()?;
    Ok(key)
}
