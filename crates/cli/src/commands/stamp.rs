use std::path::PathBuf;

use byname::{Keyring, ObjectKind, PublicParams, Signature, Verifier, VerifyOptions};
use byname_client::{ServerUrl, http::Http};

use crate::{
    client::server_url,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM, name_of},
    keys::KeyArgs,
    output::{Content, Destination},
    runtime,
    signing::{Stamper, describe_stamp},
    terminal,
    trust::{Known, Trust},
    when,
};

/// Add a time stamp to a signature, so that it still verifies after its key has expired or was revoked
#[derive(clap::Args)]
#[command(mut_arg("keys", |it| it.help("Your key file, if it is what names the authority's server")))]
#[command(after_help = "\
Examples:
  byname stamp -k kim.key -s report.sig report.pdf
  byname stamp -a authority.pub -s report.sig report.pdf

With the authority in the trust list, neither -k nor -a is needed. `byname sign` stamps by itself
when it can reach the server. The server sees only a hash.")]
pub struct Stamp {
    /// Signature file, which the stamped signature replaces
    #[arg(short, long, value_name = "SIG")]
    signature: PathBuf,

    /// The public file of the signature's authority [default: find it in the trust list]
    #[arg(short, long, value_name = "FILE")]
    authority: Option<PathBuf>,

    #[command(flatten)]
    keys: KeyArgs,

    /// URL of the key server [default: the one that the authority names, or has in the trust list]
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// The text that the signer gave to sign --context
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// File to write instead of SIG
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// File that was signed, or - for standard input. A signature that holds its message needs none
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Stamp {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::new(
            self.output.as_deref().or(Some(&self.signature)),
            Content::Text,
            false,
        )?;
        // The signature may be replaced by its stamped form, but no other input may.
        let inputs = destination.inputs().with_progress();
        let unguarded = Inputs::default();
        let file = if self.signature.is_file() { &unguarded } else { &inputs }
            .read_object(&self.signature)?;
        let signature =
            Signature::parse(&file).about(name_of(&self.signature)).map_err(|failure| {
                if ObjectKind::find(&file).is_some() {
                    failure
                } else {
                    failure.hint("a compact signature cannot be stamped")
                }
            })?;
        if let Some(stamp) = signature.stamp() {
            terminal::note(format_args!(
                "the signature keeps the stamp that it has, of {}",
                stamp.time()
            ));
            return destination.write(file);
        }

        let (params, server) = self.authority_of(&inputs, &signature)?;
        let context = self.context.as_deref().unwrap_or_default().as_bytes();
        let options = VerifyOptions::at(when::now()?).context(context);
        let mut verifier = Verifier::new(&params, None, &signature, options)?;
        if signature.holds_message() {
            verifier.update(&byname::recover(&params, None, &signature, options)?.message);
        } else {
            inputs.open_data(&self.file)?.for_each_chunk(|chunk| verifier.update(chunk))?;
        }
        let request = verifier.finish_for_stamp().about("cannot stamp")?;
        let stamped = Stamper::new(&params, server, None)?.stamp(&request)?;
        destination.write(stamped.serialize())?;
        terminal::note(format_args!(
            "the signature of {} is {}",
            stamped.claimed_signer(),
            describe_stamp(&stamped)
        ));
        Ok(())
    }

    fn authority_of(
        &self,
        inputs: &Inputs,
        signature: &Signature,
    ) -> Result<(PublicParams, ServerUrl)> {
        let (trust, needed) =
            (Trust::new(inputs, self.authority.as_slice())?, signature.authority());
        let typed = self.server.as_deref().map(|url| server_url(url, "--server")).transpose()?;
        let is_needed = |params: &PublicParams| params.fingerprint() == needed;
        let listed = trust.find(needed)?;
        let known = if let Some(chosen) = trust.chosen.first() {
            Some(chosen.clone())
        } else if self.keys.keys.is_empty() && (listed.is_some() || self.keys.paths().is_empty()) {
            listed
        } else {
            let find = |keyring: &Keyring, _| {
                let key = keyring.identity_keys().iter().find(|key| is_needed(key.public_params()));
                let key =
                    key.ok_or_else(|| Failure::new("-k gave no key of the signature's authority"))?;
                trust.of_key(key.public_params())
            };
            Some(self.keys.try_each(inputs, |_| true, find)?)
        };
        match (known, typed) {
            (Some(Known { params, .. }), Some(server))
            | (Some(Known { params, server: Some(server), .. }), None) => Ok((params, server)),
            // The signature names its authority by a hash, so the server cannot substitute another.
            (None, Some(server)) => {
                let served = async {
                    Ok(byname_client::fetch_authorities(&Http::default(), &server).await?)
                };
                let params = runtime::block_on(served)?.into_iter().find(is_needed);
                let lacking =
                    || Failure::new(format!("{server} does not have the authority {needed}"));
                Ok((params.ok_or_else(lacking)?, server))
            }
            (_, None) => {
                Err(Failure::usage(format!("no server is known for the authority {needed}"))
                    .hint("give its URL with --server, or an authority.pub that names it with -a"))
            }
        }
    }
}
