use std::{
    fs::Metadata,
    path::{Path, PathBuf},
};

use byname::{ErrorKind, ObjectKind, Signature, Verifier};

use crate::{
    authority,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM, name_of, start_of},
    output::{self, Content, Destination, OutputArgs},
    signers::SignerArgs,
    status::StatusArgs,
    terminal,
    trust::{Known, Trust},
    verification::{self, At, Claim, Proof, Verification},
    when,
};

/// Check a signature, and print who made it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname verify -a authority.pub --from kim@example.org report.pdf
  byname verify -a authority.pub --from-domain example.org -s report.sig report.pdf
  byname verify -a authority.pub -a old/authority.pub --anyone -s report.sig report.pdf
  byname verify -a authority.pub --from sensor-17 -s reading.signed --recover -o reading.bin")]
// clap waives a requirement that conflicts with something which was given.
#[command(mut_arg("output", |output| output.requires("recover").conflicts_with("file")))]
#[command(mut_arg("force", |force| force.requires("recover").conflicts_with("file")))]
pub struct Verify {
    #[arg(short, long, value_name = "FILE", help = format!(
        "The public file of an authority to trust; may be repeated [default: {} and the trust list]", authority::VARIABLE
    ))]
    authority: Vec<PathBuf>,

    #[command(flatten)]
    signers: SignerArgs,

    /// Signature file, normal or compact [default: FILE.sig]
    #[arg(short, long, value_name = "SIG")]
    signature: Option<PathBuf>,

    /// The text that the signer gave to sign --context
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// Time at which the signer's key must be valid; "signed" trusts the time that the signature
    /// claims. Neither excuses a revocation [default: the time of the signature's stamp, or else now]
    #[arg(long, value_name = "TIME|signed")]
    at: Option<At>,

    #[command(flatten)]
    status: StatusArgs,

    /// Output the message that sign --embed put in the signature, instead of the signer's identity
    #[arg(long, conflicts_with = "file")]
    recover: bool,

    /// Describe the signer in JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    output: OutputArgs,

    /// File that was signed, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

const RECOVER_HINT: &str =
    "if the signature was made with --embed, add --recover to get its message";
const BINARY_HINT: &str =
    "a compact signature is binary: write it with -o, because a shell's > can damage it";

impl Verify {
    pub fn run(&self) -> Result<()> {
        let destination = if self.recover {
            self.json.then(|| self.output.check_leaves_stdout()).transpose()?;
            self.output.destination(Content::Plaintext)?
        } else {
            Destination::stdout()
        };
        let inputs = destination.inputs().with_progress();
        let verification = Verification {
            signers: self.signers.parse()?.ok_or_else(|| {
                Failure::usage("say whose signature to accept: --from, --from-domain, --from-prefix or --anyone")
            })?,
            trust: Trust::new(&inputs, &self.authority)?,
            statuses: self.status.load(&inputs)?,
            at: self.at,
            now: when::now()?,
            context: self.context.as_deref().unwrap_or_default().as_bytes(),
        };
        let path = self.signature_path()?;
        if kind_of(&self.file) == Some(ObjectKind::Signature)
            && is_no_signature(&verification, &path)?
        {
            return Err(Failure::usage(format!(
                "the file and the signature are swapped: give -s {} {}",
                self.file.display(),
                path.display()
            )));
        }
        let (name, file) = (name_of(&path), inputs.read_object(&path)?);
        let proof = if self.recover {
            let (proof, message) = recover(&verification, &name, &file)?;
            terminal::note(format_args!("{} {}", verification.success_note(&proof), proof.signer));
            destination.write(&message).map(|()| proof)?
        } else {
            self.verify(&inputs, &verification, &name, &file)?
        };
        if self.json {
            output::print(verification::report(true, Some(&proof)).to_json())?;
        } else if !self.recover {
            terminal::note(verification.success_note(&proof));
            output::print(&proof.signer)?;
        }
        Ok(())
    }

    fn signature_path(&self) -> Result<PathBuf> {
        if let Some(path) = &self.signature {
            return Ok(path.clone());
        }
        let mut beside = self.file.clone();
        beside.as_mut_os_string().push(".sig");
        if self.file == Path::new(STANDARD_STREAM) {
            return Err(Failure::usage("give the signature with -s"));
        }
        if !beside.exists() && self.file.extension().is_some_and(|it| it == "sig") {
            return Err(Failure::usage("give the file that was signed, and not its signature"));
        }
        if !beside.exists() {
            return Err(Failure::new(format!("there is no signature {}", beside.display()))
                .hint("give the signature with -s; for an encrypted file that is signed, use `byname decrypt --from`"));
        }
        Ok(beside)
    }

    fn verify(
        &self,
        inputs: &Inputs,
        verification: &Verification<'_>,
        name: &str,
        file: &[u8],
    ) -> Result<Proof> {
        let error = match Signature::parse(file) {
            Ok(signature) => return self.verify_named(inputs, verification, signature),
            Err(error) => error,
        };
        let hint = (!recovering(verification)?.is_empty()).then_some(RECOVER_HINT);
        let hint_at_recovery = |failure| hint.into_iter().fold(failure, Failure::hint);
        let candidates =
            verification.authorities_where(|scheme| scheme.output_len == file.len())?;
        if candidates.is_empty() {
            let failure = Failure::from(error).about(name);
            return Err(if ObjectKind::find(file).is_some() {
                failure
            } else {
                hint_at_recovery(failure).hint(BINARY_HINT)
            });
        }

        let (claims, options) = (verification.compact_claims(&candidates)?, verification.options());
        let verifiers =
            claims.iter().map(|(params, signer)| Verifier::compact(params, signer, file, options));
        let mut verifiers: Vec<_> = verifiers.collect();
        inputs.open_data(&self.file)?.for_each_chunk(|chunk| {
            for verifier in &mut verifiers {
                verifier.update(chunk);
            }
        })?;
        let outcomes = verifiers.into_iter().map(Verifier::finish);
        first_valid(&claims, outcomes, hint_at_recovery).map(|(proof, _)| proof)
    }

    fn verify_named(
        &self,
        inputs: &Inputs,
        verification: &Verification<'_>,
        signature: Signature,
    ) -> Result<Proof> {
        let params = verification.issuer_of(&signature)?;
        let mut verifier = Verifier::new(&params, None, &signature, verification.options())?;
        let input = inputs.open_data(&self.file)?;
        if signature.holds_message() && input.is_typed() {
            return Err(Failure::usage("this signature contains its message: add --recover"));
        }
        input.for_each_chunk(|chunk| verifier.update(chunk))?;

        match verifier.finish() {
            Err(error) if error.kind() == ErrorKind::BadSignature && signature.holds_message() => {
                Err(Failure::from(error)
                    .hint("use --recover to get the message that this signature contains"))
            }
            outcome => verification.judge(&params, &signature, outcome),
        }?;
        Ok(Proof::named(params, signature))
    }
}

/// Also returns the embedded message.
fn recover(verification: &Verification<'_>, name: &str, file: &[u8]) -> Result<(Proof, Vec<u8>)> {
    let authorities = recovering(verification)?;
    if authorities.is_empty() {
        return Err(Failure::new(
            "--recover needs an authority with a tso-* signature scheme, and -a gave none",
        )
        .hint("leave out --recover, and give the file that was signed"));
    }
    if let Some(found) = recover_compact(verification, &authorities, file)? {
        return Ok(found);
    }
    let signature = Signature::parse(file).about(name)?;
    let params = verification.issuer_of(&signature)?;
    let found = byname::recover(&params, None, &signature, verification.options());
    let found = verification.judge(&params, &signature, found)?;
    Ok((Proof::named(params, signature), found.message))
}

/// Only a plain file is looked at, because a pipe can be read only once.
fn kind_of(path: &Path) -> Option<ObjectKind> {
    ObjectKind::find(&path.is_file().then(|| start_of(path))?.ok()?)
}

/// A signature's file can itself be signed, and a compact signature has only its length to show.
fn is_no_signature(verification: &Verification<'_>, path: &Path) -> Result<bool> {
    let Some(found) = path.metadata().ok().filter(Metadata::is_file) else { return Ok(false) };
    let may_be_compact =
        verification.authorities_where(|scheme| scheme.output_len as u64 == found.len())?;
    Ok(may_be_compact.is_empty() && kind_of(path) != Some(ObjectKind::Signature))
}

fn recovering(verification: &Verification<'_>) -> Result<Vec<Known>> {
    verification.authorities_where(|scheme| scheme.recoverable_len > 0)
}

/// Returns `None` if `signed` may be a normal signature instead. The compact form is tried first,
/// because the message at its end can make it look like any kind of file.
fn recover_compact(
    verification: &Verification<'_>,
    authorities: &[Known],
    signed: &[u8],
) -> Result<Option<(Proof, Vec<u8>)>> {
    let claims = verification.compact_claims(authorities);
    let attempt = |(params, signer): &Claim| {
        byname::recover_compact(params, signer, signed, verification.options())
    };
    let outcomes: Vec<_> = claims.iter().flatten().map(attempt).collect();
    let is_bad = |error: &byname::Error| error.kind() == ErrorKind::BadSignature;
    if outcomes.iter().all(|outcome| outcome.as_ref().is_err_and(is_bad))
        && (ObjectKind::find(signed).is_some() || signed.is_empty())
    {
        return Ok(None);
    }
    let claims = claims?;
    first_valid(&claims, outcomes.into_iter(), |failure| {
        failure
            .hint("--recover works only on a signature that was made with --embed")
            .hint(BINARY_HINT)
    })
    .map(Some)
}

/// The first of `claims` whose outcome is a success.
fn first_valid<T>(
    claims: &[Claim],
    outcomes: impl Iterator<Item = byname::Result<T>>,
    add_hints: impl FnOnce(Failure) -> Failure,
) -> Result<(Proof, T)> {
    let mut failure = Failure::new("the compact signature is not valid");
    for (claim, outcome) in claims.iter().zip(outcomes) {
        match outcome {
            Err(error) if error.kind() == ErrorKind::BadSignature => failure = error.into(),
            outcome => return Ok((Proof::compact(claim), outcome?)),
        }
    }
    let hint = "for a compact signature, --from must be the whole identity, \
                including its epoch if it has one";
    Err(add_hints(failure.hint(hint)))
}
