use std::path::PathBuf;

use base64ct::{Base64, Encoding};
use byname::packet;

use crate::{
    failure::Result,
    input::STANDARD_STREAM,
    keys::{self, KeyArgs},
    names::{self, EpochArgs, EpochResolver},
    output::{Content, OutputArgs},
    signing,
    status::StatusArgs,
    trust::Trust,
    when,
};

/// Make one signed packet
#[derive(clap::Args)]
#[command(
    mut_arg("keys", keys::require),
    mut_arg("epoch", |it| it.requires("to").help("Year, month or day of the receiver's key [default: the current one]")),
    after_help = "\
Examples:
  printf 21.5 | byname packet send -k sensor-17.key --counter 1 --base64
  byname packet send -k sensor-17.key --counter 2 --to gateway -o reading.packet reading.bin"
)]
pub struct Send {
    #[command(flatten)]
    keys: KeyArgs,

    /// Identity to send as, if -k gives several keys
    #[arg(long = "as", value_name = "IDENTITY")]
    sender: Option<String>,

    /// A number that is higher than in any earlier packet of this key
    #[arg(long, value_name = "N")]
    counter: u64,

    /// Encrypt the payload to this receiver; no other then accepts the packet
    #[arg(short, long, value_name = "IDENTITY")]
    to: Option<String>,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Write one line of base64, as `packet receive` reads it, instead of binary
    #[arg(long)]
    base64: bool,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// File with the payload (at most 48 KiB), or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Send {
    pub fn run(&self) -> Result<()> {
        let binary = Content::Binary { hint: "save it with -o FILE, or add --base64" };
        let destination =
            self.output.destination(if self.base64 { Content::Text } else { binary })?;
        let (inputs, now) = (destination.inputs(), when::now()?);
        let mut key = signing::key(
            &inputs,
            &self.keys.paths(),
            &self.keys.passphrase,
            self.sender.as_deref(),
            now,
        )?;
        let mut to = None;
        if let Some(typed) = &self.to {
            names::check_recipient(typed)?;
            let trust = Trust::new(&inputs, &[])?;
            let params = self.status.follow(&inputs, &trust.of_key(key.public_params())?)?;
            let name =
                EpochResolver::new(&self.epoch, now).resolve(&params, names::parse(typed)?)?;
            trust.list.check_recipient(params.fingerprint(), &name)?;
            params.check_obtainable(&name, now)?;
            (key, to) = (key.with_params(&params)?, Some(name));
        }
        let mut input = inputs.open(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let payload = input.read_up_to(packet::MAX_PAYLOAD_LEN + 1)?;
        let packet = packet::send(&key, self.counter, &payload, to.as_ref())?;
        destination.write(if self.base64 {
            (Base64::encode_string(&packet) + "\n").into()
        } else {
            packet
        })
    }
}
