use std::path::PathBuf;

use byname::{
    ErrorKind, Identity, ObjectKind, PublicParams, SchemeInfo, Signature, Verifier, VerifyOptions,
};

use crate::{
    authority,
    failure::{Failure, Result},
    input::{Inputs, STANDARD_STREAM, name_of},
    output::{self, Content, Destination, OutputArgs},
    signers::{SignerArgs, Signers},
    terminal, when,
};

/// Check a signature, and print who made it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname verify -a authority.pub --from kim@example.org -s report.sig report.pdf
  byname verify -a authority.pub --from-domain example.org -s report.sig report.pdf
  byname verify -a authority.pub -a old/authority.pub --anyone -s report.sig report.pdf
  byname verify -a authority.pub --from sensor-17 -s reading.signed --recover -o reading.bin")]
// clap waives a requirement that conflicts with something which was given.
#[command(mut_arg("output", |output| output.requires("recover").conflicts_with("file")))]
#[command(mut_arg("force", |force| force.requires("recover").conflicts_with("file")))]
pub struct Verify {
    /// The public file of an authority to trust; may be repeated
    #[arg(short, long, value_name = "FILE", required = true)]
    #[arg(env = authority::VARIABLE, value_parser = authority::any_path())]
    authority: Vec<PathBuf>,

    #[command(flatten)]
    signers: SignerArgs,

    /// Signature file, normal or compact
    #[arg(short, long, value_name = "SIG")]
    signature: PathBuf,

    /// The text that the signer gave to sign --context
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// Time at which the signer's key must be valid; "signed" trusts the time that the signature
    /// claims [default: now]
    #[arg(long, value_name = "TIME|signed", value_parser = options_at)]
    at: Option<VerifyOptions<'static>>,

    /// Output the message that sign --embed put in the signature, instead of the signer's identity
    #[arg(long, conflicts_with = "file")]
    recover: bool,

    #[command(flatten)]
    output: OutputArgs,

    /// File that was signed, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

fn options_at(text: &str) -> byname::Result<VerifyOptions<'static>> {
    match text {
        "signed" => Ok(VerifyOptions::at_signing_time()),
        time => time.trim().parse().map(VerifyOptions::at),
    }
}

/// The trusted authorities, the accepted signers, and the time and context to verify with.
struct Trust<'a> {
    authorities: Vec<PublicParams>,
    /// The authorities' files.
    paths: &'a [PathBuf],
    signers: Signers,
    options: VerifyOptions<'a>,
}

type Claim<'a> = (&'a PublicParams, &'a Identity);

const RECOVER_HINT: &str =
    "if the signature was made with --embed, add --recover to get its message";
const BINARY_HINT: &str =
    "a compact signature is binary: write it with -o, because a shell's > can damage it";

impl Verify {
    pub fn run(&self) -> Result<()> {
        let destination = if self.recover {
            self.output.destination(Content::Plaintext)?
        } else {
            Destination::stdout()
        };
        let inputs = destination.inputs().with_progress();
        let (trust, file) = (self.trust(&inputs)?, inputs.read_object(&self.signature)?);
        if self.recover {
            destination.write(&self.recover(&trust, &file)?)
        } else {
            output::print(self.verify(&inputs, &trust, &file)?)
        }
    }

    fn trust(&self, inputs: &Inputs) -> Result<Trust<'_>> {
        let load = |path: &PathBuf| authority::load(inputs, path);
        let options = self.at.map_or_else(|| when::now().map(VerifyOptions::at), Ok)?;
        Ok(Trust {
            signers: self.signers.parse()?,
            authorities: self.authority.iter().map(load).collect::<Result<_>>()?,
            paths: &self.authority,
            options: options.context(self.context.as_deref().unwrap_or_default().as_bytes()),
        })
    }

    /// Returns the signer.
    fn verify(&self, inputs: &Inputs, trust: &Trust<'_>, file: &[u8]) -> Result<Identity> {
        let candidates = trust.authorities_where(|scheme| scheme.output_len == file.len());
        let hint_at_recovery = |failure: Failure| {
            if trust.has_recovery() { failure.hint(RECOVER_HINT) } else { failure }
        };
        match Signature::parse(file) {
            Ok(signature) => self.verify_named(inputs, trust, &signature),
            Err(_) if !candidates.is_empty() => {
                let claims = trust.compact_claims(&candidates)?;
                let start =
                    |&(params, signer)| Verifier::compact(params, signer, file, trust.options);
                let mut verifiers: Vec<_> = claims.iter().map(start).collect();
                inputs.open_data(&self.file)?.for_each_chunk(|chunk| {
                    for verifier in &mut verifiers {
                        verifier.update(chunk);
                    }
                })?;
                let outcomes = verifiers.into_iter().map(Verifier::finish);
                let ((params, signer), _) = first_valid(claims, outcomes, hint_at_recovery)?;
                terminal::note(trust.success_note(params, None));
                Ok(signer.clone())
            }
            Err(error) if ObjectKind::detect(file).is_none() => {
                Err(hint_at_recovery(self.about_signature(error)).hint(BINARY_HINT))
            }
            Err(error) => Err(self.about_signature(error)),
        }
    }

    fn verify_named(
        &self,
        inputs: &Inputs,
        trust: &Trust<'_>,
        signature: &Signature,
    ) -> Result<Identity> {
        let params = trust.issuer_of(signature);
        let mut verifier = Verifier::new(params, None, signature, trust.options)?;
        let input = inputs.open_data(&self.file)?;
        if signature.holds_message() && input.is_typed() {
            return Err(Failure::usage("this signature contains its message: add --recover"));
        }
        input.for_each_chunk(|chunk| verifier.update(chunk))?;

        let signer = verifier.finish().map_err(|error| match error.kind() {
            ErrorKind::BadSignature if signature.holds_message() => Failure::from(error)
                .hint("use --recover to get the message that this signature contains"),
            _ => trust.explain(error, signature),
        })?;
        trust.signers.check(signer)?;
        terminal::note(trust.success_note(params, Some(signature)));
        Ok(signer.clone())
    }

    /// Returns the embedded message.
    fn recover(&self, trust: &Trust<'_>, file: &[u8]) -> Result<Vec<u8>> {
        if !trust.has_recovery() {
            return Err(Failure::new(
                "--recover needs an authority with a tso-* signature scheme, and -a gave none",
            )
            .hint("leave out --recover, and give the file that was signed"));
        }
        if let Some(message) = recover_compact(trust, file)? {
            return Ok(message);
        }
        let signature = Signature::parse(file).map_err(|error| self.about_signature(error))?;
        let params = trust.issuer_of(&signature);
        let found = byname::recover(params, None, &signature, trust.options)
            .map_err(|error| trust.explain(error, &signature))?;
        trust.signers.check(&found.signer)?;
        terminal::note(format_args!(
            "{} {}",
            trust.success_note(params, Some(&signature)),
            found.signer
        ));
        Ok(found.message)
    }

    fn about_signature(&self, error: byname::Error) -> Failure {
        Failure::from(error).about(name_of(&self.signature))
    }
}

impl Trust<'_> {
    fn authorities_where(&self, fits: impl Fn(SchemeInfo) -> bool) -> Vec<&PublicParams> {
        self.authorities.iter().filter(|params| fits(params.signature_scheme())).collect()
    }

    fn has_recovery(&self) -> bool {
        !self.authorities_where(|scheme| scheme.recoverable_len > 0).is_empty()
    }

    /// Falls back to the first authority, so that verification reports the mismatch.
    fn issuer_of(&self, signature: &Signature) -> &PublicParams {
        let is_issuer = |params: &&PublicParams| params.fingerprint() == signature.authority();
        self.authorities.iter().find(is_issuer).unwrap_or(&self.authorities[0])
    }

    /// A compact signature names neither its authority nor its signer, so each pair is tried.
    fn compact_claims<'a>(&'a self, authorities: &[&'a PublicParams]) -> Result<Vec<Claim<'a>>> {
        let signers = &self.signers.identities;
        if signers.is_empty() {
            return Err(Failure::usage("a compact signature does not name its signer: add --from"));
        }
        Ok(authorities
            .iter()
            .flat_map(|&params| signers.iter().map(move |it| (params, it)))
            .collect())
    }

    fn success_note(&self, params: &PublicParams, signature: Option<&Signature>) -> String {
        let time = signature.map(|it| format!(" (claimed signing time {})", it.claimed_time()));
        let (fingerprint, mut given) =
            (params.fingerprint(), self.authorities.iter().zip(self.paths));
        let voucher = given.find(|(it, _)| self.paths.len() > 1 && it.fingerprint() == fingerprint);
        let voucher =
            voucher.map(|(_, path)| format!(", vouched for by {} ({fingerprint})", name_of(path)));
        format!("good signature{}{}, from:", time.unwrap_or_default(), voucher.unwrap_or_default())
    }

    /// An expiry is found only in a signature that is otherwise valid. No other time helps a wrong signer.
    fn explain(&self, error: byname::Error, signature: &Signature) -> Failure {
        let (claimed, signer) = (signature.claimed_time(), signature.claimed_signer());
        match (error.kind(), self.signers.check(signer)) {
            (ErrorKind::Expired | ErrorKind::NotYetValid, Err(wrong_signer)) => wrong_signer,
            (ErrorKind::Expired, _) if signer.check_valid_at(claimed).is_ok() => Failure::from(error).hint(format_args!(
                "the signature claims that it was made at {claimed}; add --at signed to trust that time"
            )),
            _ => error.into(),
        }
    }
}

/// Returns `None` if `signed` may be a normal signature instead. The compact form is tried first,
/// because the message at its end can make it look like any kind of file.
fn recover_compact(trust: &Trust<'_>, signed: &[u8]) -> Result<Option<Vec<u8>>> {
    let authorities = trust.authorities_where(|scheme| scheme.recoverable_len > 0);
    let claims = trust.compact_claims(&authorities);
    let attempt =
        |&(params, signer)| byname::recover_compact(params, signer, signed, trust.options);
    let outcomes: Vec<_> = claims.iter().flatten().map(attempt).collect();
    let is_bad = |error: &byname::Error| error.kind() == ErrorKind::BadSignature;
    if outcomes.iter().all(|outcome| outcome.as_ref().is_err_and(is_bad))
        && (ObjectKind::detect(signed).is_some() || signed.is_empty())
    {
        return Ok(None);
    }
    let ((params, signer), message) = first_valid(claims?, outcomes.into_iter(), |failure| {
        failure
            .hint("--recover works only on a signature that was made with --embed")
            .hint(BINARY_HINT)
    })?;
    terminal::note(format_args!("{} {signer}", trust.success_note(params, None)));
    Ok(Some(message))
}

/// The first of `claims` whose outcome is a success.
fn first_valid<T>(
    claims: Vec<Claim<'_>>,
    outcomes: impl Iterator<Item = byname::Result<T>>,
    add_hints: impl FnOnce(Failure) -> Failure,
) -> Result<(Claim<'_>, T)> {
    let mut failure = Failure::new("the compact signature is not valid");
    for (claim, outcome) in claims.into_iter().zip(outcomes) {
        match outcome {
            Err(error) if error.kind() == ErrorKind::BadSignature => failure = error.into(),
            outcome => return Ok((claim, outcome?)),
        }
    }
    let hint = "for a compact signature, --from must be the whole identity, \
                including its epoch if it has one";
    Err(add_hints(failure.hint(hint)))
}
