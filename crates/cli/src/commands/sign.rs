use std::path::PathBuf;

use byname::{
    Identity, IdentityKey, Keyring, MAX_EMBEDDED_LEN, PublicParams, SignOptions, Signer, Timestamp,
    embedded::IdentityKeyRef,
};

use crate::{
    failure::{Failure, Result},
    input::{Input, STANDARD_STREAM},
    keys::KeyArgs,
    names,
    output::{Content, OutputArgs},
    terminal, when,
};

/// Sign a file as a name
#[derive(clap::Args)]
#[command(mut_arg("keys", |keys| keys.required(true)), after_help = "\
Examples:
  byname sign -k kim.key -o report.sig report.pdf
  byname sign -k sensor.key --compact --context readings -o reading.sig reading.bin
  byname sign -k sensor.key --compact --embed -o reading.signed reading.bin")]
pub struct Sign {
    #[command(flatten)]
    keys: KeyArgs,

    /// Identity to sign as, if -k gives several keys. The id is enough if only one key matches
    #[arg(long = "as", value_name = "IDENTITY")]
    signer: Option<String>,

    /// Purpose of the signature; the verifier must give the same text to verify --context
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// Write a short binary signature with no signer or time in it; verify then needs --from
    #[arg(long)]
    compact: bool,

    /// Put the message in the signature, for verify --recover; needs a tso-* scheme
    #[arg(long)]
    embed: bool,

    #[command(flatten)]
    output: OutputArgs,

    /// File to sign, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Sign {
    pub fn run(&self) -> Result<()> {
        let content = if self.compact {
            Content::Binary { hint: "save it with -o FILE" }
        } else {
            Content::Text
        };
        let destination = self.output.destination(content)?;
        let inputs = destination.inputs().with_progress();
        let (pattern, now) = (self.signer.as_deref().map(names::parse).transpose()?, when::now()?);
        let fits =
            |identity: &Identity| pattern.as_ref().is_none_or(|pattern| identity.matches(pattern));
        let wanted = |key: &IdentityKeyRef<'_>| fits(&key.identity().into());
        let key = self.keys.try_each(&inputs, wanted, |keyring, more_are_locked| {
            let key = choose(keyring, fits, now)?;
            let is_valid = key.identity().check_valid_at(now).is_ok();
            if more_are_locked && !(is_valid && pattern.is_some()) {
                return Err(Failure::new(
                    "cannot choose a signing key while another key file is still locked",
                ));
            }
            Ok(key.clone())
        })?;

        if self.embed {
            check_recovery(key.public_params())?;
        }
        key.identity().check_unexpired_at(now).map_err(|error| {
            Failure::new(format!("{error}, so a new signature would never verify"))
                .hint("sign with a current key")
        })?;
        if let Err(error) = key.identity().check_valid_at(now) {
            terminal::note(format_args!(
                "{error}, so this signature will verify only from then on"
            ));
        }
        let mut input = inputs.open_data(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let output = destination.open()?;
        output.with(self.signature(&key, input, now)?)?.commit()?;
        terminal::note(format_args!("signed as {}", key.identity()));
        Ok(())
    }

    fn signature(&self, key: &IdentityKey, mut input: Input, now: Timestamp) -> Result<Vec<u8>> {
        let context = self.context.as_deref().unwrap_or_default().as_bytes();
        if self.embed {
            let message = input.read_all(MAX_EMBEDDED_LEN, "an embedded message")?;
            return Ok(if self.compact {
                byname::embed_compact(key, &message, context)?
            } else {
                byname::embed(key, &message, SignOptions::at(now).context(context))?
                    .serialize()
                    .into()
            });
        }
        let mut signer = Signer::new(key, context)?;
        input.for_each_chunk(|chunk| signer.update(chunk))?;
        Ok(if self.compact {
            signer.finish_compact()?
        } else {
            signer.finish(now)?.serialize().into()
        })
    }
}

/// Checks for message recovery early, before any input is read.
fn check_recovery(params: &PublicParams) -> Result<()> {
    let scheme = params.signature_scheme();
    if scheme.recoverable_len > 0 {
        return Ok(());
    }
    Err(Failure::new(format!(
        "this key's scheme, {}, cannot embed a message in a signature",
        scheme.name
    ))
    .hint("--embed needs an authority that was set up with --signature tso-bls12381"))
}

/// The key to sign with. Prefers a key that can sign and is valid today.
fn choose(
    keyring: &Keyring,
    fits: impl Fn(&Identity) -> bool,
    now: Timestamp,
) -> Result<&IdentityKey> {
    let rank = |key: &IdentityKey| {
        let identity = key.identity();
        (
            key.key_use().signs(),
            identity.check_valid_at(now).is_ok(),
            identity.check_unexpired_at(now).is_ok(),
        )
    };
    let candidates = || keyring.identity_keys().iter().filter(|key| fits(key.identity()));
    let Some(best) = candidates().max_by_key(|key| rank(key)) else {
        return Err(Failure::new("no identity key for the signer was found; check -k and --as"));
    };
    Signer::new(best, &[])?;

    let name = |key: &IdentityKey| (*key.public_params().fingerprint(), key.identity().clone());
    match candidates().find(|key| rank(key) == rank(best) && name(key) != name(best)) {
        None => Ok(best),
        Some(other) => Err(Failure::new(format!(
            "several keys could sign, such as the keys of {} and {}",
            other.identity(),
            best.identity()
        ))
        .hint("choose the signer with --as IDENTITY, or give just one key with -k")),
    }
}
