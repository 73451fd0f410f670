use std::path::PathBuf;

use byname::{IdentityKey, embedded};

use crate::{
    authority::{self, AuthorityArgs, warn_if_weak},
    c_header,
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    names::{self, EpochArgs, EpochResolver},
    output::{Content, OutputArgs},
    passphrase::PassphraseArgs,
    status::StatusArgs,
    terminal,
    trust::Trust,
    when,
};

/// Check an authority, a key and recipients, and pack them into a bundle for device firmware
#[derive(clap::Args)]
#[command(
    mut_arg("authority", |it| it.help("The authority's public file, authority.pub [default: the authority of --key]")),
    mut_arg("epoch", |it| it.help("Year, month or day for which the recipients' keys are valid \
        [default: the epoch of --key, or else the current one, if the authority was set up with --period]")),
    after_help = "\
Examples:
  byname export --format c -a authority.pub -k sensor-17.key --to gateway -o bundle.h
  byname export --format raw -a authority.pub --to gateway -o bundle.bin

The key in a bundle has no passphrase, so keep the bundle secret."
)]
pub struct Export {
    /// Output format
    #[arg(long, value_enum, default_value_t = Format::C)]
    format: Format,

    #[command(flatten)]
    authority: AuthorityArgs,

    /// The device's key file. Without a key, the device can only seal and verify
    #[arg(short, long, value_name = "KEY")]
    key: Option<PathBuf>,

    /// Identity that the device will seal messages to; may be repeated
    #[arg(short, long, value_name = "IDENTITY")]
    to: Vec<String>,

    #[command(flatten)]
    epoch: EpochArgs,

    /// With a lattice scheme, use 2 to 6 kB less flash for each name; sealing and opening are
    /// slower
    #[arg(long)]
    small: bool,

    /// The name of the C array [default: exported_bundle]
    #[arg(long, value_parser = c_header::parse_name)]
    #[expect(clippy::doc_markdown, reason = "this is the help text")]
    name: Option<String>,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    passphrase: PassphraseArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A C header with the bundle as an array, and constants for buffer sizes
    C,
    /// The bundle's raw bytes, to write to flash
    Raw,
}

impl Export {
    pub fn run(&self) -> Result<()> {
        if self.format == Format::Raw && self.name.is_some() {
            return Err(Failure::usage("--name works only with --format c"));
        }
        let destination = self.output.destination(match (self.format, &self.key) {
            (Format::C, Some(_)) => Content::SecretKey,
            (Format::Raw, Some(_)) => Content::BinaryKey,
            (Format::C, None) => Content::PublicKey,
            (Format::Raw, None) => Content::Binary { hint: "save it with -o FILE" },
        })?;
        let inputs = destination.inputs();
        let key = self.load_key(&inputs)?;
        let trust = Trust::new(&inputs, self.authority.authority.as_slice())?;
        let known = match &key {
            Some(key) if trust.chosen.is_empty() && trust.preset()?.is_none() => {
                trust.of_key(key.public_params())?
            }
            _ => trust.for_name(None)?.ok_or_else(authority::none_given)?,
        };
        warn_if_weak(&known.params);
        // A bundle holds no status, but its recipients have their current generations.
        let params =
            if self.to.is_empty() { known.params } else { self.status.follow(&inputs, &known)? };

        // Recipients get the key's epoch, which may be in the future.
        let own_epoch = key.as_ref().and_then(|key| key.identity().epoch());
        let time = own_epoch.map_or_else(when::now, |epoch| Ok(epoch.first_second()))?;
        let mut resolver =
            EpochResolver::new(&self.epoch, time).with_label(own_epoch.map(|_| "the key's"));
        let resolve = |text: &String| {
            let to = resolver.resolve(&params, names::parse(text)?)?;
            trust.list.check_recipient(params.fingerprint(), &to)?;
            params.check_obtainable(&to, when::now()?).about("--to").map(|()| to)
        };
        let recipients = self.to.iter().map(resolve).collect::<Result<Vec<_>>>()?;

        let options = embedded::ExportOptions::new().small(self.small);
        let bundle = embedded::export(&params, key.as_ref(), &recipients, options)?;
        match self.format {
            Format::C => {
                let name = self.name.as_deref().unwrap_or("exported_bundle");
                let header = c_header::render(name, &embedded::Bundle::load(&bundle)?, &params)?;
                destination.write(header)?;
            }
            Format::Raw => destination.write(&bundle)?,
        }
        terminal::note(format_args!("exported a bundle of {} bytes", bundle.len()));
        Ok(())
    }

    fn load_key(&self, inputs: &Inputs) -> Result<Option<IdentityKey>> {
        let Some(path) = &self.key else { return Ok(None) };
        let name = name_of(path);
        let file = self.passphrase.unprotect(inputs, &name, inputs.read_object(path)?)?;
        IdentityKey::parse(&file).map(Some).about(name)
    }
}
