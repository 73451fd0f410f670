use std::{net::SocketAddr, path::PathBuf};

use byname_server::{Config, Master, ServeOptions, store::Location};

use crate::{
    client::server_url,
    failure::{Failure, Result},
    input::Inputs,
    masters, output,
    passphrase::PassphraseArgs,
    state,
    store::StoreArgs,
    terminal,
};

/// Run the key server, from which people and devices fetch their own keys
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname serve -m acme/authority.key --init
  byname serve -m acme/authority.key --config server.toml
  byname serve -m acme/authority.key --config server.toml --check
  byname serve -m new/authority.key -m old/authority.key --config server.toml

The server prints its URL when it is ready, and logs JSON to standard error. Without --config, it
accepts only invitations. SIGHUP makes it read the configuration and the certificate again.")]
pub struct Serve {
    /// The authority's secret file, or one share of it. Repeat -m to add older authorities, which issue
    /// only decryption keys
    #[arg(short, long = "master", value_name = "FILE", required_unless_present = "check")]
    masters: Vec<PathBuf>,

    /// Create the store. Use this only on the first start
    #[arg(long, requires = "masters")]
    init: bool,

    /// Check the configuration and the files that it names, and exit. With --init, also create the store
    #[arg(long)]
    check: bool,

    /// Accept a store that was restored from a backup. This repeats the revocations and reissues made after the backup,
    /// and cancels all unused invitations. Use it only on the first start after a restore
    #[arg(long)]
    restored: bool,

    /// Address and port to listen on [default: 127.0.0.1:8470]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// The URL at which clients reach the server. Logins are bound to it, and the server's /authority.pub names it; may be
    /// repeated [default: those in --config, else the URL that was given to setup --server]
    #[arg(long, value_name = "URL")]
    public_url: Vec<String>,

    #[command(flatten)]
    store: StoreArgs,

    /// Read the passphrase from this file instead of asking for it. Give one for all, or one for each -m
    #[arg(long, value_name = "FILE")]
    passphrase_file: Vec<PathBuf>,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let inputs = Inputs::default();
        let ((config, database), masters) = (self.config(&inputs)?, self.masters(&inputs)?);
        let (Self { listen, init, restored, .. }, state_folder) = (&self, state::folder());
        let options = ServeOptions {
            masters,
            config,
            listen: *listen,
            database,
            init: *init,
            restored: *restored,
            state_folder,
        };
        if self.check {
            byname_server::check(options)?;
            terminal::note(if self.init {
                "the configuration is valid, and the store is ready"
            } else {
                "the configuration is valid; the store was not checked"
            });
            return Ok(());
        }
        let reread = || match &self.store.config {
            // A pipe would now be empty, which is a valid configuration with no rules.
            Some(path) if !path.is_file() => {
                Err(format!("{} is not a file that can be read again", path.display()))
            }
            _ => self
                .config(&Inputs::default())
                .map(|(config, _)| config)
                .map_err(|it| it.to_string()),
        };
        // A server whose standard output is closed still serves.
        Ok(byname_server::serve(options, reread, |url| _ = output::print(url))?)
    }

    fn config(&self, inputs: &Inputs) -> Result<(Config, Option<Location>)> {
        let (mut config, database) = self.store.load(inputs)?;
        if !self.public_url.is_empty() {
            config.public_urls = self
                .public_url
                .iter()
                .map(|url| server_url(url, "--public-url"))
                .collect::<Result<_>>()?;
        }
        Ok((config, database))
    }

    fn masters(&self, inputs: &Inputs) -> Result<Vec<(Master, PathBuf)>> {
        let files = &self.passphrase_file;
        if files.len() > 1 && files.len() != self.masters.len() {
            return Err(Failure::usage(
                "give one --passphrase-file for all, or one for each -m in the same order",
            )
            .hint("for an -m that has no passphrase, any file will do"));
        }
        let mut passphrases: Vec<_> =
            files.iter().map(|file| PassphraseArgs::in_file(Some(file.clone()))).collect();
        passphrases.resize_with(files.len().max(1), PassphraseArgs::default);
        let masters = self.masters.iter().zip(passphrases.iter().cycle());
        masters
            .map(|(path, passphrase)| Ok((masters::load(inputs, passphrase, path)?, path.clone())))
            .collect()
    }
}
