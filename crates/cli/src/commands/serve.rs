use std::{net::SocketAddr, path::PathBuf};

use byname_server::ServeOptions;

use crate::{
    client::server_url, failure::Result, input::Inputs, masters, output,
    passphrase::PassphraseArgs, state, store::StoreArgs,
};

/// Run the key server, from which people and devices fetch their own keys
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname serve -m acme/authority.key --init
  byname serve -m acme/authority.key --config server.toml
  byname serve -m new/authority.key -m old/authority.key --config server.toml

The server prints its URL when it is ready, and logs JSON to standard error. Without --config, it
accepts only invitations.")]
pub struct Serve {
    /// The authority's secret file, or one share of it. Repeat -m to add older authorities, which issue
    /// only decryption keys
    #[arg(short, long = "master", value_name = "FILE", required = true)]
    masters: Vec<PathBuf>,

    /// Create the store. Use this only on the first start
    #[arg(long)]
    init: bool,

    /// Accept a store that was restored from a backup. This repeats the revocations and reissues made after the backup,
    /// and cancels all unused invitations. Use it only on the first start after a restore
    #[arg(long)]
    restored: bool,

    /// Address and port to listen on [default: 127.0.0.1:8470]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,

    /// The URL at which clients reach the server. The server's /authority.pub names it [default: the one
    /// in --config, else the URL that was given to setup --server]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,

    #[command(flatten)]
    store: StoreArgs,

    #[command(flatten)]
    passphrase: PassphraseArgs,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let Self { masters, init, restored, listen, public_url, store, passphrase } = self;
        let inputs = Inputs::default();
        let (mut config, database) = store.load(&inputs)?;
        if let Some(url) = public_url {
            config.public_url = Some(server_url(&url, "--public-url")?);
        }
        let load = |path: PathBuf| Ok((masters::load(&inputs, &passphrase, &path)?, path));
        let masters = masters.into_iter().map(load).collect::<Result<_>>()?;
        drop(passphrase);
        let state_folder = state::folder().ok();
        let options =
            ServeOptions { masters, config, listen, database, init, restored, state_folder };
        // A server whose standard output is closed still serves.
        Ok(byname_server::serve(options, |url| _ = output::print(url))?)
    }
}
