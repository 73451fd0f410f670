use std::path::PathBuf;

use byname::{
    Identity, IdentityKey, Keyring, MAX_EMBEDDED_LEN, OsRandom, PublicParams, SignOptions,
    Signature, Signer, StampRequest, Timestamp, embedded::IdentityKeyRef,
};

use byname_client::ServerUrl;

use super::stamp;
use crate::{
    client::server_url,
    failure::{About, Failure, Result},
    input::{Input, Inputs, STANDARD_STREAM},
    keys::KeyArgs,
    names,
    output::{Content, OutputArgs},
    status, terminal,
    trust::Trust,
    when,
};

/// Sign a file as a name
#[derive(clap::Args)]
#[command(mut_arg("keys", |keys| keys.required(true)), after_help = "\
Examples:
  byname sign -k kim.key -o report.sig report.pdf
  byname sign -k sensor.key --compact --context readings -o reading.sig reading.bin
  byname sign -k sensor.key --compact --embed -o reading.signed reading.bin

If the key's authority has a known server, the signature gets a time stamp there, and then still
verifies after the key has expired or was revoked.")]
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
        if let Some(Err(error)) = status::last_seen(key.public_params())
            .map(|it| it.standing(key.identity()).check(key.identity().to_ref()))
        {
            terminal::warn(format_args!("{error}, so verifiers will refuse this signature"));
        }
        let server = self.stamping_server(&inputs, &key)?;
        let mut input = inputs.open_data(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let output = destination.open()?;
        let (signature, stamped) = if self.compact {
            (self.compact(&key, input)?, None)
        } else {
            let signature = self.stamped(&key, server.as_ref(), &self.named(&key, input, now)?)?;
            (
                signature.serialize().into(),
                server.map(|_| format!(", {}", stamp::describe(&signature))),
            )
        };
        output.with(signature)?.commit()?;
        terminal::note(format_args!("signed as {}{}", key.identity(), stamped.unwrap_or_default()));
        Ok(())
    }

    fn stamping_server(&self, inputs: &Inputs, key: &IdentityKey) -> Result<Option<ServerUrl>> {
        let server = match &self.server {
            Some(url) => Some(server_url(url, "--server")?),
            None if self.compact || self.offline => None,
            None => Trust::new(inputs, &[])?.of_key(key.public_params())?.server,
        };
        if self.stamp && server.is_none() {
            return Err(Failure::usage(
                "--stamp needs a server, and none is known for the key's authority",
            )
            .hint("give its URL with --server, or add it with `byname trust add`"));
        }
        Ok(server)
    }

    fn stamped(
        &self,
        key: &IdentityKey,
        server: Option<&ServerUrl>,
        request: &StampRequest,
    ) -> Result<Signature> {
        let Some(server) = server else { return Ok(request.signature().clone()) };
        stamp::fetch(key.public_params(), server, request).about("no stamp").or_else(|failure| {
            if self.stamp {
                return Err(failure);
            }
            failure
                .hint(format_args!(
                    "without a stamp, the signature lasts only as long as its key; stamp it later with \
                     `byname stamp --server {server} -s SIG FILE`"
                ))
                .warn();
            Ok(request.signature().clone())
        })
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
            !key.is_superseded_among(keyring.identity_keys()),
            identity.check_valid_at(now).is_ok(),
            identity.check_unexpired_at(now).is_ok(),
        )
    };
    let candidates = || keyring.identity_keys().iter().filter(|key| fits(key.identity()));
    let Some(best) = candidates().max_by_key(|key| rank(key)) else {
        return Err(Failure::new("no identity key for the signer was found; check -k and --as"));
    };
    Signer::new(best, &[])?;
    if best.is_superseded_among(keyring.identity_keys()) {
        return Err(Failure::new(format!(
            "the key of {} was replaced, and its successor does not sign",
            best.identity()
        ))
        .hint("get the new signing key with `byname fetch --use both`"));
    }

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
