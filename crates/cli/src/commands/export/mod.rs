mod choice;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use byname::{Identity, IdentityKey, ObjectKind, PublicParams, Signature, embedded};
use zeroize::Zeroizing;

use super::batch::{Batch, Kind};
use crate::{
    authority::{self, AuthorityArgs, warn_if_weak},
    c_header,
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    list::{ColumnArgs, List},
    names::{self, EpochArgs},
    output::{Content, OutputArgs},
    passphrase::PassphraseArgs,
    status::StatusArgs,
    terminal,
    trust::Trust,
    when,
};

const RAW_BUNDLES: Kind = Kind {
    name: "bundles",
    verb: "exported",
    extension: ".bin",
    recognises: |start| ObjectKind::detect(start) == Some(ObjectKind::Bundle),
};
const C_BUNDLES: Kind = Kind {
    extension: ".h",
    recognises: |start| start.starts_with(c_header::START.as_bytes()),
    ..RAW_BUNDLES
};

/// Check an authority, a key and recipients, and pack them into a bundle for device firmware
#[derive(clap::Args)]
#[command(
    mut_arg("authority", |it| it.help("The authority's public file, authority.pub [default: the authority of --key]")),
    mut_arg("epoch", |it| it.help("Year, month or day of the recipients' keys, and of the key to take if there are several \
        [default: the epoch of the key, or else the current one]")),
    mut_arg("output", |it| it.help("File to write, or with --batch the folder for the bundles [default: standard output]")),
    after_help = "\
Examples:
  byname export --format c -a authority.pub -k sensor-17.key --to gateway -o bundle.h
  byname export --format raw -a authority.pub --to gateway -o bundle.bin
  byname export --format raw --batch keys --to gateway -o bundles
  byname export --signature report.pdf.sig -o signature.bin

The key in a bundle has no passphrase, so keep the bundle secret."
)]
pub struct Export {
    /// Output format
    #[arg(long, value_enum, default_value_t = Format::C)]
    format: Format,

    #[command(flatten)]
    authority: AuthorityArgs,

    /// The device's key file, or a folder of keys. Without a key, the device can only seal, verify and enrol
    #[arg(short, long, value_name = "KEY|DIR")]
    key: Option<PathBuf>,

    /// Identity whose key to take, if -k gives several
    #[arg(long = "as", value_name = "IDENTITY", requires = "key", conflicts_with = "batch")]
    holder: Option<String>,

    /// Write a bundle for each id that has a key in DIR, or for each identity in LIST with its key from -k
    #[arg(long, value_name = "DIR|LIST", requires = "output")]
    batch: Option<PathBuf>,

    /// CSV column that has the identities [default: the one that is called id or has addresses]
    #[arg(long, value_name = "NAME", requires = "batch")]
    id_column: Option<String>,

    /// Instead of a bundle, write this signature in the binary form that a device verifies
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["format", "authority", "key", "batch", "to", "epoch", "small", "name"])]
    signature: Option<PathBuf>,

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
        const BINARY: Content = Content::Binary { hint: "save it with -o FILE" };
        if let Some(file) = &self.signature {
            let destination = self.output.destination(BINARY)?;
            let signature = destination.inputs().parse(file, |file| Signature::parse(file))?;
            terminal::note(format_args!(
                "the signature is {}",
                crate::signing::describe_stamp(&signature)
            ));
            return destination.write(signature.to_bytes());
        }
        if self.format == Format::Raw && self.name.is_some() {
            return Err(Failure::usage("--name works only with --format c"));
        }
        if let Some(source) = &self.batch {
            return self.export_batch(source);
        }
        let destination = self.output.destination(match (self.format, &self.key) {
            (Format::C, Some(_)) => Content::SecretKey,
            (Format::Raw, Some(_)) => Content::BinaryKey,
            (Format::C, None) => Content::PublicKey,
            (Format::Raw, None) => BINARY,
        })?;
        let inputs = destination.inputs();
        let key = self.key.as_ref().map(|path| self.load_key(&inputs, path)).transpose()?;
        let (trust, params) = self.authority(&inputs, key.as_ref())?;
        let recipients = self.recipients(&trust, &params, key.as_ref())?;
        if let (None, Some(epoch)) = (self.epoch.epoch, recipients.iter().find_map(Identity::epoch))
        {
            terminal::note(format_args!("the recipients have the epoch {epoch}"));
        }
        destination.write(self.packer(&params)(key.as_ref(), &recipients)?)?;
        let holder = key.map_or("no key".into(), |key| format!("the key of {}", key.identity()));
        terminal::note(format_args!("exported a bundle with {holder}"));
        Ok(())
    }

    fn load_key(&self, inputs: &Inputs, path: &Path) -> Result<IdentityKey> {
        let keys = choice::load(inputs, &self.passphrase, path)?;
        let holder = self.holder.as_deref().map(names::parse).transpose()?;
        // With one key there is no choice, and the epoch is that of the recipients.
        let epoch = self.epoch.epoch.filter(|_| keys.len() > 1 || self.to.is_empty());
        let key =
            choice::choose(&keys, holder.as_ref(), epoch, when::now()?).about(name_of(path))?;
        if let Some((own, theirs)) =
            key.identity().epoch().zip(self.epoch.epoch).filter(|(a, b)| a != b)
        {
            terminal::warn(format_args!(
                "the only key is for {own}, but the recipients get the epoch {theirs}"
            ));
        }
        Ok(key)
    }

    fn export_batch(&self, source: &Path) -> Result<()> {
        let kind = if self.format == Format::C { &C_BUNDLES } else { &RAW_BUNDLES };
        let mut batch = Batch::new(kind, self.output.output.as_deref(), self.output.force)?;
        let (inputs, now) = (Inputs::default(), when::now()?);
        let (list, folder) = match (&self.key, source.is_dir()) {
            (None, true) => (None, source),
            (Some(keys), false) => (Some(source), &**keys),
            _ => {
                return Err(Failure::usage(
                    "give --batch a folder of keys, or else a list and its keys with -k",
                ));
            }
        };
        let keys = choice::load(&inputs, &self.passphrase, folder)?;
        let (trust, params) = self.authority(&inputs, keys.first())?;
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for key in keys {
            by_id.entry(key.identity().id()).or_default().push(key);
        }

        let mut chosen = Vec::new();
        let mut plan = |id: &str, name: Option<&Identity>| {
            let keys = by_id.get(id).map_or(&[][..], Vec::as_slice);
            let key = choice::choose(keys, name, self.epoch.epoch, now).about(id)?;
            batch.plan(key.identity())?;
            chosen.push((self.recipients(&trust, &params, Some(&key))?, key));
            Ok(())
        };
        if let Some(list) = list {
            let columns = ColumnArgs { id_column: self.id_column.clone(), columns: Vec::new() };
            List::read(&inputs, list, &columns, None)?
                .for_each(|row| {
                    row.identity()
                        .map_err(Failure::from)
                        .and_then(|name| plan(&name.id(), Some(&name)))
                })?
                .mention();
        } else {
            by_id.keys().try_for_each(|id| plan(id, None))?;
        }
        let pack = self.packer(&params);
        batch.write(
            |add| {
                for (recipients, key) in chosen {
                    add(key.identity().clone(), (recipients, key));
                }
                Ok(())
            },
            |_, (recipients, key)| pack(Some(key), recipients),
        )
    }

    fn authority(
        &self,
        inputs: &Inputs,
        key: Option<&IdentityKey>,
    ) -> Result<(Trust, PublicParams)> {
        let trust = Trust::new(inputs, self.authority.authority.as_slice())?;
        let known = match key {
            Some(key) if trust.chosen.is_empty() && trust.preset()?.is_none() => {
                trust.of_key(key.public_params())?
            }
            _ => trust.for_name(None)?.ok_or_else(authority::none_given)?,
        };
        warn_if_weak(&known.params);
        // A bundle holds no status, but its recipients have their current generations.
        let params =
            if self.to.is_empty() { known.params } else { self.status.follow(inputs, &known)? };
        Ok((trust, params))
    }

    /// They get the key's epoch, which may be in the future. This also warns of a key that has ended.
    fn recipients(
        &self,
        trust: &Trust,
        params: &PublicParams,
        key: Option<&IdentityKey>,
    ) -> Result<Vec<Identity>> {
        let now = when::now()?;
        if let Some(own) = key.map(IdentityKey::identity) {
            let usable =
                own.check_unexpired_at(now).and_then(|()| params.standing(own).check(own.to_ref()));
            _ = usable
                .about(format_args!("others will refuse the key of {own}"))
                .map_err(Failure::warn);
        }
        let time =
            key.and_then(|key| key.identity().epoch()).map_or(now, byname::Epoch::first_second);
        let resolve = |text: &String| {
            let to = params.resolve(&self.epoch.apply(names::parse(text)?)?, time)?;
            trust.list.check_recipient(params.fingerprint(), &to)?;
            params.check_obtainable(&to, now).about("--to").map(|()| to)
        };
        self.to.iter().map(resolve).collect()
    }

    /// What makes a bundle's file, on any thread.
    fn packer<'a>(
        &'a self,
        params: &'a PublicParams,
    ) -> impl Fn(Option<&IdentityKey>, &[Identity]) -> Result<Zeroizing<Vec<u8>>> + Sync {
        let (options, format) = (embedded::ExportOptions::new().small(self.small), self.format);
        let name = self.name.as_deref().unwrap_or("exported_bundle");
        move |key, recipients| {
            key.map(IdentityKey::verify).transpose()?;
            let bundle = embedded::export(params, key, recipients, options)?;
            match format {
                Format::C => c_header::render(name, &embedded::Bundle::load(&bundle)?, params),
                Format::Raw => Ok(bundle),
            }
        }
    }
}
