use std::{
    fs,
    num::{IntErrorKind, ParseIntError},
    path::{Path, PathBuf},
};

use byname::{
    Authority, ErrorKind, Period, PublicParams, SetupOptions,
    split::{self, Share},
};
use zeroize::Zeroizing;

use crate::{
    authority::warn_if_weak,
    failure::{Failure, Result},
    input::Inputs,
    masters,
    output::{Content, Destination, Output},
    passphrase::{self, PassphraseArgs},
    terminal,
};

const SECRET_NAME: &str = "authority.key";

/// Create an authority, which issues the keys for names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname setup acme
  byname setup acme --period month --passphrase
  byname setup acme --shares 3 --threshold 2")]
pub struct Setup {
    /// Folder in which to write authority.pub and authority.key
    dir: PathBuf,

    /// The encryption scheme; see `byname schemes` [default: bf-bls12381]
    #[arg(long, value_name = "NAME")]
    encryption: Option<String>,

    /// The signature scheme [default: vbnn-ristretto255, or hess-bls12381 with --shares]
    #[arg(long, value_name = "NAME")]
    signature: Option<String>,

    /// Make each key valid for only one calendar year, month or day (its epoch)
    #[arg(long, value_name = "year|month|day")]
    period: Option<Period>,

    /// Allow a scheme that is too weak for real data
    #[arg(long)]
    allow_weak: bool,

    /// Split the secret into N shares (share-1.key and so on) instead of writing authority.key
    #[arg(long, value_name = "N", requires = "threshold", value_parser = count)]
    shares: Option<u8>,

    /// Number of shares needed to issue a key
    #[arg(long, value_name = "T", requires = "shares", value_parser = count)]
    threshold: Option<u8>,

    /// Split an existing authority into new shares. Give its authority.key, or repeat -m for each
    /// old share
    #[arg(short, long = "master", value_name = "FILE", requires = "shares")]
    #[arg(conflicts_with_all = ["encryption", "signature", "period"])]
    masters: Vec<PathBuf>,

    /// Ask for a passphrase to protect each secret file
    #[arg(long)]
    passphrase: bool,

    /// Read the passphrase for --master from this file. Without --master, this flag is the same as
    /// --new-passphrase-file
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,

    /// Protect each secret file with the passphrase in this file
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,

    /// Overwrite an existing authority in DIR. Its secret is lost forever
    #[arg(long)]
    force: bool,
}

/// A count above 255 saturates, so that the library refuses it and names the real limit.
fn count(text: &str) -> std::result::Result<u8, ParseIntError> {
    match text.parse::<u8>() {
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Ok(u8::MAX),
        parsed => parsed,
    }
}

impl Setup {
    pub fn run(&self) -> Result<()> {
        let protecting_file = self.protecting_file()?;
        let secret_paths = match self.shares {
            Some(count) => (1..=count).map(|number| self.share_path(number)).collect(),
            None => vec![self.dir.join(SECRET_NAME)],
        };
        let public_path = self.dir.join("authority.pub");
        let secret_files = secret_paths
            .iter()
            .map(|path| Destination::new(Some(path), Content::SecretKey, self.force));
        let secret_files = secret_files.collect::<Result<Vec<_>>>()?;
        let public_file = Destination::new(Some(&public_path), Content::PublicKey, self.force)?;

        let (params, mut secrets) = self.make()?;
        warn_if_weak(&params);
        if self.passphrase || protecting_file.is_some() {
            self.protect(&mut secrets, &secret_paths, protecting_file)?;
        } else if self.passphrase_file.is_some() {
            terminal::warn("the new shares have no passphrase; add --passphrase to protect them");
        }

        fs::create_dir_all(&self.dir)
            .map_err(|error| Failure::writing(self.dir.display(), &error))?;
        // Write every file before renaming any, so that a failed write replaces nothing.
        let written =
            secret_files.into_iter().zip(&secrets).map(|(file, secret)| file.open()?.with(secret));
        let mut written = written.collect::<Result<Vec<_>>>()?;
        written.push(public_file.open()?.with(params.serialize())?);
        written.into_iter().try_for_each(Output::commit)?;

        let done = if self.masters.is_empty() { "created" } else { "created new shares of" };
        terminal::note(format_args!("{done} the authority {}", params.fingerprint()));
        if params.encryption_scheme().post_quantum && !params.signature_scheme().post_quantum {
            terminal::note(
                "this authority's encryption is post-quantum, but its signatures are not",
            );
        }
        terminal::note(format_args!(
            "publish {}: senders and verifiers need it",
            public_path.display()
        ));
        terminal::note(match self.threshold {
            Some(count) => {
                format!(
                    "give each share to a different person: \
                     any {count} shares together can decrypt and sign as anyone"
                )
            }
            None => format!(
                "keep {} secret: whoever has it can decrypt and sign as anyone",
                secret_paths[0].display()
            ),
        });
        self.warn_of_old_secrets(&secret_paths);
        Ok(())
    }

    /// The public parameters, and the text of each secret file.
    fn make(&self) -> Result<(PublicParams, Vec<Zeroizing<String>>)> {
        let refuse = |error: byname::Error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::WeakScheme => Failure::from(error).into_usage(),
            _ => error.into(),
        };
        let authority = if self.masters.is_empty() {
            Authority::generate(self.options()).map_err(refuse)?
        } else {
            let passphrase = PassphraseArgs::in_file(self.passphrase_file.clone());
            masters::load_whole(&Inputs::default(), &passphrase, &self.masters)?
        };
        let Some((threshold, count)) = self.threshold.zip(self.shares) else {
            return Ok((authority.public_params().clone(), vec![authority.serialize()]));
        };
        let shares = split::deal(&authority, threshold, count).map_err(refuse)?;
        Ok((shares[0].public_params().clone(), shares.iter().map(Share::serialize).collect()))
    }

    fn protecting_file(&self) -> Result<Option<&Path>> {
        let spare = self.passphrase_file.as_deref().filter(|_| self.masters.is_empty());
        match (self.new_passphrase_file.as_deref(), spare) {
            (Some(_), Some(_)) => Err(Failure::usage(
                "without --master, give --passphrase-file or --new-passphrase-file, but not both",
            )),
            (new, spare) => Ok(new.or(spare)),
        }
    }

    /// An old `authority.key` left beside new shares would defeat the split.
    fn warn_of_old_secrets(&self, written: &[PathBuf]) {
        let shares = (1..=u8::MAX).map(|number| self.share_path(number));
        for path in shares.chain([self.dir.join(SECRET_NAME)]) {
            if path.exists() && !written.contains(&path) {
                let path = path.display();
                terminal::warn(format_args!(
                    "{path} is left from an earlier setup, and still works: remove it"
                ));
            }
        }
    }

    fn share_path(&self, number: u8) -> PathBuf {
        self.dir.join(format!("share-{number}.key"))
    }

    /// On a terminal, each share's holder types a passphrase of their own.
    fn protect(
        &self,
        secrets: &mut [Zeroizing<String>],
        paths: &[PathBuf],
        file: Option<&Path>,
    ) -> Result<()> {
        let common = file.map(|path| passphrase::read(&Inputs::default(), path));
        let common = common.transpose()?;
        for (secret, path) in secrets.iter_mut().zip(paths) {
            if self.shares.is_some() && common.is_none() {
                terminal::note(format_args!("choose the passphrase for {}", path.display()));
            }
            *secret = match &common {
                Some(passphrase) => passphrase.protect(&secret)?.into(),
                None => passphrase::choose(&Inputs::default(), None)?.protect(&secret)?.into(),
            };
        }
        Ok(())
    }

    fn options(&self) -> SetupOptions<'_> {
        let options = SetupOptions::new().allow_weak(self.allow_weak);
        let options =
            self.encryption.as_deref().into_iter().fold(options, SetupOptions::encryption);
        let signature = self.signature.as_deref().or(self.shares.map(|_| "hess-bls12381"));
        let options = signature.into_iter().fold(options, SetupOptions::signature);
        self.period.into_iter().fold(options, SetupOptions::period)
    }
}
