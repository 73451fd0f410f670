use std::{
    num::{IntErrorKind, ParseIntError},
    path::{Path, PathBuf},
};

use byname::{
    Authority, ErrorKind, Period, PublicParams, SetupOptions,
    split::{self, MAX_SHARES, Share},
};
use zeroize::Zeroizing;

use crate::{
    authority::warn_if_weak,
    client::server_url,
    failure::{Failure, Result},
    file_set::{FileSet, NewFile},
    input::Inputs,
    masters,
    passphrase::{self, PassphraseArgs, ProtectionArgs},
    terminal,
};

pub const PUBLIC_NAME: &str = "authority.pub";
const SECRET_NAME: &str = "authority.key";

/// Create an authority, which issues the keys for names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname setup acme
  byname setup acme --server https://keys.example.org
  byname setup acme --period month --passphrase
  byname setup acme --post-quantum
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

    /// Resist quantum computers: the same as --encryption hybrid --signature hybrid
    #[arg(long, conflicts_with_all = ["encryption", "signature", "shares", "threshold"])]
    post_quantum: bool,

    /// Make each key valid for only one calendar year, month or day (its epoch)
    #[arg(long, value_name = "year|month|day")]
    period: Option<Period>,

    /// URL of the key server, to record in authority.pub. Senders and verifiers then see its revocations,
    /// and signers get time stamps there
    #[arg(long, value_name = "URL", conflicts_with = "shares")]
    server: Option<String>,

    /// Allow a scheme that is too weak for real data
    #[arg(long)]
    allow_weak: bool,

    /// Split the secret into N shares (share-1.key and so on) instead of writing authority.key. With
    /// `byname ceremony`, no machine ever has the whole secret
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

    #[command(flatten)]
    protection: ProtectionArgs,

    /// Read the passphrase for --master from this file. Without --master, this flag is the same as
    /// --new-passphrase-file
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,

    /// Replace the authority or the shares in DIR. An old secret is lost forever
    #[arg(long)]
    force: bool,
}

/// A count above 255 saturates, so that the library refuses it and names the real limit.
pub fn count(text: &str) -> std::result::Result<u8, ParseIntError> {
    match text.parse::<u8>() {
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Ok(u8::MAX),
        parsed => parsed,
    }
}

pub fn share_name(number: u8) -> String {
    format!("share-{number}.key")
}

impl Setup {
    pub fn run(&self) -> Result<()> {
        let protecting_file = self.protecting_file()?;
        let secret_names = match self.shares {
            Some(count) => (1..=count).map(share_name).collect(),
            None => vec![SECRET_NAME.into()],
        };
        let secret_paths: Vec<_> = secret_names.iter().map(|name| self.dir.join(name)).collect();
        let public_path = self.dir.join(PUBLIC_NAME);
        // This also tidies up after a setup that was killed.
        self.dir.is_dir().then(|| FileSet::open(&self.dir)).transpose()?;
        self.old_names()?;

        let (params, mut secrets) = self.make()?;
        warn_if_weak(&params);
        if self.protection.is_asked() || protecting_file.is_some() {
            self.protect(&mut secrets, &secret_paths, protecting_file)?;
        }

        let public = params.serialize();
        let secrets = secret_names.into_iter().zip(&secrets);
        let mut files: Vec<_> = secrets
            .map(|(name, secret)| NewFile { name, content: secret.as_bytes(), is_private: true })
            .collect();
        files.push(NewFile {
            name: PUBLIC_NAME.into(),
            content: public.as_bytes(),
            is_private: false,
        });
        FileSet::open(&self.dir)?.replace(&self.old_names()?, &files)?;

        let done = if self.masters.is_empty() { "created" } else { "created new shares of" };
        terminal::note(format_args!("{done} the authority {}", params.fingerprint()));
        if params.encryption_scheme().post_quantum && !params.signature_scheme().post_quantum {
            terminal::note(
                "this authority's encryption is post-quantum, but its signatures are not; --post-quantum makes both so",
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
        let whole = self.dir.join(SECRET_NAME);
        if self.shares.is_some() && whole.exists() {
            let whole = whole.display();
            terminal::warn(format_args!("{whole} still works: remove it once the shares are safe"));
        }
        Ok(())
    }

    /// The public parameters, and the text of each secret file.
    fn make(&self) -> Result<(PublicParams, Vec<Zeroizing<String>>)> {
        let refuse = |error: byname::Error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::WeakScheme => Failure::from(error).into_usage(),
            _ => error.into(),
        };
        let authority = if self.masters.is_empty() {
            let server =
                self.server.as_deref().map(|url| server_url(url, "--server")).transpose()?;
            let authority = Authority::generate(self.options()).map_err(refuse)?;
            server
                .iter()
                .try_fold(authority, |authority, url| authority.with_server(url.as_str()))?
        } else {
            let passphrase = PassphraseArgs::in_file(self.passphrase_file.clone());
            let authority = masters::load_whole(&Inputs::default(), &passphrase, &self.masters)?;
            let seems_protected =
                passphrase.last_used().is_some() || self.passphrase_file.is_some();
            if seems_protected && !(self.protection.is_asked() || self.protection.no_passphrase) {
                return Err(Failure::usage("the new shares would have no passphrase")
                    .hint("protect them with --passphrase or --new-passphrase-file FILE, or add --no-passphrase"));
            }
            if let Some(url) = authority.public_params().server() {
                terminal::warn(format_args!(
                    "a split authority has no status and no stamps: those who follow the status at {url} will need --offline"
                ));
            }
            authority
        };
        let Some((threshold, count)) = self.threshold.zip(self.shares) else {
            return Ok((authority.public_params().clone(), vec![authority.serialize()]));
        };
        let shares = split::deal(&authority, threshold, count).map_err(refuse)?;
        Ok((shares[0].public_params().clone(), shares.iter().map(Share::serialize).collect()))
    }

    fn protecting_file(&self) -> Result<Option<&Path>> {
        let spare = self.passphrase_file.as_deref().filter(|_| self.masters.is_empty());
        match (self.protection.new_passphrase_file.as_deref(), spare) {
            (_, Some(_)) if self.protection.no_passphrase => Err(Failure::usage(
                "without --master, give --passphrase-file or --no-passphrase, but not both",
            )),
            (Some(_), Some(_)) => Err(Failure::usage(
                "without --master, give --passphrase-file or --new-passphrase-file, but not both",
            )),
            (new, spare) => Ok(new.or(spare)),
        }
    }

    /// The files of an earlier setup in the folder, which all go. The whole secret stays while it is
    /// being split, because no command could make that file again.
    fn old_names(&self) -> Result<Vec<String>> {
        let is_whole = |path: &PathBuf| {
            same_file::is_same_file(path, self.dir.join(SECRET_NAME)).unwrap_or(false)
        };
        let whole = (!self.masters.iter().any(is_whole)).then(|| SECRET_NAME.into());
        let names =
            whole.into_iter().chain((1..=MAX_SHARES).map(share_name)).chain([PUBLIC_NAME.into()]);
        let old: Vec<_> = names.filter(|name| self.dir.join(name).exists()).collect();
        match old.first() {
            Some(name) if !self.force => {
                Err(Failure::new(format!("{} already exists", self.dir.join(name).display())).hint(
                    "choose a new folder, or add --force to replace the authority in this one",
                ))
            }
            _ => Ok(old),
        }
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
                terminal::tell(format_args!("choose the passphrase for {}", path.display()));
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
        let hybrid = self.post_quantum.then_some("hybrid");
        let options = self
            .encryption
            .as_deref()
            .or(hybrid)
            .into_iter()
            .fold(options, SetupOptions::encryption);
        let signature =
            self.signature.as_deref().or(hybrid).or(self.shares.map(|_| "hess-bls12381"));
        let options = signature.into_iter().fold(options, SetupOptions::signature);
        self.period.into_iter().fold(options, SetupOptions::period)
    }
}
