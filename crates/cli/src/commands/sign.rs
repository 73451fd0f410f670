use std::path::PathBuf;

use byname::{
    IdentityKey, MAX_EMBEDDED_LEN, OsRandom, PublicParams, SignOptions, Signer, StampRequest,
    Timestamp,
};

use crate::{
    client::server_url,
    failure::{Failure, Result},
    input::{Input, Inputs, STANDARD_STREAM},
    keys::{self, KeyArgs},
    output::{Content, OutputArgs},
    signing::{self, Stamper},
    terminal,
    trust::Trust,
    when,
};

/// Sign a file as a name
#[derive(clap::Args)]
#[command(
    mut_arg("keys", keys::require),
    after_help = "\
Examples:
  byname sign -k kim.key -o report.pdf.sig report.pdf
  byname sign -k sensor.key --compact --context readings -o reading.sig reading.bin
  byname sign -k sensor.key --compact --embed -o reading.signed reading.bin

If the key's authority has a known server, the signature gets a time stamp there, and then still
verifies after the key has expired or was revoked."
)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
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

    /// Fail if the signature cannot be stamped
    #[arg(long, conflicts_with = "compact")]
    stamp: bool,

    /// Use no network, and so leave the signature without a stamp
    #[arg(long, conflicts_with_all = ["stamp", "server"])]
    offline: bool,

    /// URL of the key server that stamps [default: the one that the key names, or that its authority has in
    /// the trust list]
    #[arg(long, value_name = "URL", conflicts_with = "compact")]
    server: Option<String>,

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
        let (KeyArgs { passphrase, .. }, now) = (&self.keys, when::now()?);
        let key =
            signing::key(&inputs, &self.keys.paths(), passphrase, self.signer.as_deref(), now)?;
        if self.embed {
            check_recovery(key.public_params())?;
        }
        let stamper = self.stamper(&inputs, &key)?;
        let mut input = inputs.open_data(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let output = destination.open()?;
        let (signature, stamped) = if self.compact {
            (self.compact(&key, input)?, None)
        } else {
            let request = self.named(&key, input, now)?;
            let stamped = stamper.map(|stamper| stamper.stamp(&request)).transpose()?;
            let text = stamped.as_ref().unwrap_or(request.signature()).serialize();
            (text.into(), stamped.map(|it| format!(", {}", signing::describe_stamp(&it))))
        };
        output.with(signature)?.commit()?;
        terminal::note(format_args!("signed as {}{}", key.identity(), stamped.unwrap_or_default()));
        Ok(())
    }

    fn stamper(&self, inputs: &Inputs, key: &IdentityKey) -> Result<Option<Stamper>> {
        let server = match &self.server {
            Some(url) => Some(server_url(url, "--server")?),
            None if self.compact || self.offline => None,
            None => Trust::new(inputs, &[])?.of_key(key.public_params())?.server,
        };
        let Some(server) = server else {
            return if self.stamp { Err(signing::no_stamping_server()) } else { Ok(None) };
        };
        let consequence = format!(
            "without a stamp, the signature lasts only as long as its key; stamp it later with \
             `byname stamp --server {server} -s SIG FILE`"
        );
        Stamper::new(key.public_params(), server, (!self.stamp).then_some(consequence)).map(Some)
    }

    fn context(&self) -> &[u8] {
        self.context.as_deref().unwrap_or_default().as_bytes()
    }

    fn compact(&self, key: &IdentityKey, mut input: Input) -> Result<Vec<u8>> {
        if self.embed {
            let message = input.read_all(MAX_EMBEDDED_LEN, "an embedded message")?;
            return Ok(byname::embed_compact(key, &message, self.context())?);
        }
        Ok(self.hash(key, input)?.finish_compact()?)
    }

    fn named(&self, key: &IdentityKey, mut input: Input, now: Timestamp) -> Result<StampRequest> {
        if self.embed {
            let message = input.read_all(MAX_EMBEDDED_LEN, "an embedded message")?;
            let options = SignOptions::at(now).context(self.context());
            return Ok(byname::embed_for_stamp(key, &message, options, &mut OsRandom)?);
        }
        Ok(self.hash(key, input)?.finish_for_stamp(now, &mut OsRandom)?)
    }

    fn hash<'a>(&'a self, key: &'a IdentityKey, input: Input) -> Result<Signer<'a>> {
        let mut signer = Signer::new(key, self.context())?;
        input.for_each_chunk(|chunk| signer.update(chunk)).map(|()| signer)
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
