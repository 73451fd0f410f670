use std::{path::PathBuf, sync::mpsc, thread, time::Duration};

use byname::{IdentityKey, Keyring};

use crate::{
    accepted::Listed,
    authority::{self, AuthorityArgs},
    failure::{Failure, Result},
    follower::{FollowArgs, Watched},
    input::{Inputs, STANDARD_STREAM},
    keys::KeyArgs,
    output::{Content, Destination},
    packets::{Receiver, Source, Windows},
    signers::SignerArgs,
    trust::Trust,
    when,
};

/// Check packets, drop replays, and print one line of JSON for each that is accepted
#[derive(clap::Args)]
#[command(
    mut_arg("authority", |it| it.help("The senders' authority, authority.pub [default: the authority of --key; else \
        BYNAME_AUTHORITY; else the trust list's default]")),
    mut_arg("keys", |it| it.help("Key file or folder, to open packets that are sealed to it; may be repeated")),
    mut_arg("from", |it| it.help("Accept this sender; may be repeated")),
    after_help = "\
Examples:
  byname packet receive -a authority.pub --from sensor-17 --state gateway.state < packets.txt
  byname packet receive -k gateway.key --from-prefix sensor- --state gateway.state --udp 0.0.0.0:7002

Each line has \"from\" (the identity), \"counter\", \"payload\" (in base64), \"sealed\", and \"text\" if the
payload is UTF-8. Any other packet is reported on standard error, and does not change the exit status."
)]
pub struct Receive {
    #[command(flatten)]
    authority: AuthorityArgs,

    #[command(flatten)]
    senders: SignerArgs,

    /// Accept each identity in this list or CSV file; may be repeated
    #[arg(long, value_name = "LIST", conflicts_with = "anyone")]
    from_file: Vec<PathBuf>,

    /// CSV column that has the identities [default: the one that is called id or has addresses]
    #[arg(long, value_name = "NAME", requires = "from_file")]
    id_column: Option<String>,

    /// File that remembers which counters were accepted; it is created if it is missing
    #[arg(long, value_name = "FILE")]
    state: PathBuf,

    #[command(flatten)]
    keys: KeyArgs,

    /// Take each UDP datagram to this address as one binary packet, instead of reading lines
    #[arg(long, value_name = "ADDR", conflicts_with = "file")]
    udp: Option<String>,

    /// How long an epoch's packets are still accepted after its end, or 0
    #[arg(long, value_name = "SPAN", default_value = "1h", value_parser = when::span_or_zero)]
    grace: Duration,

    #[command(flatten)]
    follow: FollowArgs,

    /// File with one base64 packet on each line, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Receive {
    pub fn run(&self) -> Result<()> {
        let senders = self.senders.parse()?;
        if senders.is_none() && self.from_file.is_empty() {
            return Err(Failure::usage(
                "say whose packets to accept, with --from, --from-file, --from-prefix, --from-domain or --anyone",
            ));
        }
        let destination = Destination::new(None, Content::Text, false)?;
        let inputs = destination.inputs();
        let lines = self.udp.is_none().then(|| inputs.open(&self.file)).transpose()?;
        let load_names = |inputs: &Inputs| {
            Listed::read(inputs, "--from", &self.from_file, self.id_column.as_deref(), |_| Ok(()))
                .map(Into::into)
        };
        let load_keys = |inputs: &Inputs| match self.keys.keys[..] {
            [] => Ok(Vec::new()),
            _ => self.keys.try_each(inputs, |_| true, decryption_keys),
        };
        let listed = Watched::new(&inputs, self.from_file.clone(), &load_names)?;
        let keys = Watched::new(&inputs, self.keys.keys.clone(), &load_keys)?;
        let trust = Trust::new(&inputs, self.authority.authority.as_slice())?;
        let authority = match keys.value.first() {
            Some(key) if trust.chosen.is_empty() => trust.of_key(key.public_params())?,
            _ => trust.for_name(None)?.ok_or_else(authority::none_given)?,
        };
        let follower = self.follow.start(&inputs, authority, keys, listed)?;
        authority::warn_if_weak(&follower.authority.params);

        let (windows, output) = (Windows::open(&self.state)?, destination.open()?);
        let source = match lines {
            Some(lines) => Source::lines(lines),
            None => Source::udp(self.udp.as_deref().unwrap_or_default())?,
        };
        let receiver = Receiver::new(
            follower.authority.params.clone(),
            trust.list,
            follower.shared.clone(),
            senders,
            self.grace,
        );
        let (done, outcome) = mpsc::channel();
        thread::spawn(move || receiver.run(source, windows, output, &done));
        follower.until(&outcome, |_| ())
    }
}

fn decryption_keys(keyring: &Keyring, more_are_locked: bool) -> Result<Vec<IdentityKey>> {
    let keys: Vec<_> =
        keyring.identity_keys().iter().filter(|key| key.key_use().decrypts()).cloned().collect();
    match (more_are_locked, keys.is_empty()) {
        (true, _) => Err(Failure::new("cannot receive while another key file is still locked")),
        (_, true) => Err(Failure::new(
            "sealed packets need an identity key that can decrypt, and -k gave none",
        )),
        _ => Ok(keys),
    }
}
