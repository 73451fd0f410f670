use std::{path::PathBuf, str::FromStr};

use byname::{
    ErrorKind, Identity, ObjectKind, PublicParams, Signature, Timestamp, Verifier, VerifyOptions,
};

use crate::{
    authority,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM, name_of},
    names,
    output::{self, Destination},
    terminal, when,
};

/// Check a signature, and print who made it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname verify -a authority.pub --from kim@example.org -s report.sig report.pdf
  byname verify -a authority.pub -a old/authority.pub --at signed -s report.sig report.pdf")]
pub struct Verify {
    /// The public file of an authority to trust; may be repeated
    #[arg(short, long, value_name = "FILE", required = true)]
    #[arg(env = authority::VARIABLE, value_parser = authority::any_path())]
    authority: Vec<PathBuf>,

    /// Attributes that the signer must have. For a compact signature, the whole identity
    #[arg(long, value_name = "IDENTITY")]
    from: Option<String>,

    /// The signature, detached or compact
    #[arg(short, long, value_name = "SIG")]
    signature: PathBuf,

    /// The context that the signer gave
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// When the signer must be valid; "signed" trusts the time that it claims [default: now]
    #[arg(long, value_name = "TIME|signed")]
    at: Option<At>,

    /// The file that was signed
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

#[derive(Clone, Copy)]
enum At {
    Time(Timestamp),
    Signed,
}

impl FromStr for At {
    type Err = byname::Error;

    fn from_str(text: &str) -> byname::Result<Self> {
        if text == "signed" { Ok(Self::Signed) } else { text.trim().parse().map(Self::Time) }
    }
}

impl Verify {
    pub fn run(&self) -> Result<()> {
        let inputs = Destination::stdout().inputs().with_progress();
        let load = |path: &PathBuf| authority::load(&inputs, path);
        let authorities = self.authority.iter().map(load).collect::<Result<Vec<_>>>()?;
        let from = self.from.as_deref().map(names::parse).transpose().about("--from")?;
        let options = match self.at {
            Some(At::Signed) => VerifyOptions::at_signing_time(),
            Some(At::Time(time)) => VerifyOptions::at(time),
            None => VerifyOptions::at(when::now()?),
        };
        let options = options.context(self.context.as_deref().unwrap_or_default().as_bytes());

        let file = inputs.read_object(&self.signature)?;
        let fits = |params: &&PublicParams| params.signature_scheme().output_len == file.len();
        match Signature::parse(&file) {
            Ok(signature) => {
                self.detached(&inputs, &authorities, from.as_ref(), &signature, options)
            }
            Err(_) if authorities.iter().any(|params| fits(&params)) => {
                let signer = from.ok_or_else(|| {
                    Failure::usage("a compact signature does not name its signer: add --from")
                })?;
                self.compact(&inputs, authorities.iter().filter(fits), &signer, &file, options)
            }
            Err(error) if ObjectKind::detect(&file).is_none() => Err(Failure::from(error)
                .about(name_of(&self.signature))
                .hint("a compact signature is binary: write it with -o, as > can damage it")),
            Err(error) => Err(error).about(name_of(&self.signature)),
        }
    }

    fn detached(
        &self,
        inputs: &Inputs,
        authorities: &[PublicParams],
        from: Option<&Identity>,
        signature: &Signature,
        options: VerifyOptions<'_>,
    ) -> Result<()> {
        let issuer =
            authorities.iter().find(|params| params.fingerprint() == signature.authority());
        let mut verifier =
            Verifier::new(issuer.unwrap_or(&authorities[0]), from, signature, options)?;
        inputs.open_data(&self.file)?.for_each_piece(|piece| verifier.update(piece))?;

        let claimed = signature.claimed_time();
        let was_valid = signature.claimed_signer().check_valid_at(claimed).is_ok();
        let signer = verifier.finish().map_err(|error| match error.kind() {
            ErrorKind::Expired if was_valid => Failure::from(error)
                .hint(format_args!("it claims to date from {claimed}; --at signed trusts that")),
            _ => error.into(),
        })?;
        terminal::note(format_args!("good signature, which claims the time {claimed}, from:"));
        output::print(signer)
    }

    /// Nothing in it says under which authority it was made, so each is tried.
    fn compact<'a>(
        &self,
        inputs: &Inputs,
        authorities: impl Iterator<Item = &'a PublicParams>,
        signer: &Identity,
        signature: &[u8],
        options: VerifyOptions<'_>,
    ) -> Result<()> {
        let mut verifiers: Vec<_> = authorities
            .map(|params| Verifier::compact(params, signer, signature, options))
            .collect();
        inputs.open_data(&self.file)?.for_each_piece(|piece| {
            for verifier in &mut verifiers {
                verifier.update(piece);
            }
        })?;

        let mut failure = Failure::new("the compact signature does not hold");
        for verifier in verifiers {
            match verifier.finish() {
                Ok(signer) => {
                    terminal::note("good signature, from:");
                    return output::print(signer);
                }
                Err(error) if error.kind() == ErrorKind::BadSignature => failure = error.into(),
                Err(error) => return Err(error.into()),
            }
        }
        Err(failure.hint("for a compact signature, --from is the whole identity, with any epoch"))
    }
}
