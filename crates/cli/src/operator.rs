//! Where `invite`, `revoke` and `audit` act: on a store, or through a key server.

use std::path::PathBuf;

use byname::PublicParams;
use byname_client::http::Http;
use byname_server::{
    operator::{Action, Operator, Outcome},
    store::{self, Location, Store},
};

use crate::{
    authority,
    client::{Client, LoginArgs, Terminal, server_url},
    failure::{Failure, Result},
    input::Inputs,
    runtime,
    store::{StoreArgs, work_on},
};

/// A server's request has a limit on its length and on its time.
const IDS_PER_REQUEST: usize = 200;

#[derive(clap::Args)]
#[command(mut_group("credential", |it| it.requires("server")))]
pub struct OperatorArgs {
    #[arg(short, long, value_name = "FILE", help = format!(
        "The authority's public file, authority.pub [default: {}, else the authority of the store in --config]",
        authority::VARIABLE
    ))]
    authority: Option<PathBuf>,

    #[command(flatten)]
    store: StoreArgs,

    /// Act through this key server, in place of its store. An admin rule there must name you
    #[arg(long, value_name = "URL", requires = "credential", conflicts_with_all = ["config", "database"])]
    pub server: Option<String>,

    #[command(flatten)]
    login: LoginArgs,
}

pub enum Target<'a> {
    Store(Box<Operator<'a>>),
    Server(Box<Client>),
}

impl Target<'_> {
    pub async fn perform(&mut self, action: &Action) -> Result<Outcome> {
        Ok(match self {
            Self::Store(operator) => operator.perform(action).await?,
            Self::Server(client) => client.administer(action).await?,
        })
    }

    /// How many ids one action may have.
    pub fn batch_len(&self) -> usize {
        if matches!(self, Self::Store(_)) { usize::MAX } else { IDS_PER_REQUEST }
    }

    /// A server chooses its authority itself.
    pub fn params(&self) -> Option<&PublicParams> {
        if let Self::Store(operator) = self { Some(operator.params) } else { None }
    }
}

impl OperatorArgs {
    pub fn file(&self) -> Option<PathBuf> {
        self.authority
            .clone()
            .or_else(|| authority::from_environment().filter(|_| self.server.is_none()))
    }

    /// `mails` says whether the work sends mail.
    pub fn with_target<T>(
        &self,
        inputs: &Inputs,
        mails: bool,
        work: impl AsyncFnOnce(Target<'_>) -> Result<T>,
    ) -> Result<T> {
        if let Some(url) = &self.server {
            let credentials = self.login.credentials(self.login.tokens(inputs)?, 1)?;
            let host = Terminal { uses_device_flow: self.login.device, ..Terminal::default() };
            let servers = [server_url(url, "--server")?].into_iter().zip(credentials);
            return runtime::block_on(work(Target::Server(
                Client::new(Http::default(), host, servers, &[])?.into(),
            )));
        }
        let (config, named) = self.store.load(inputs)?;
        runtime::block_on(async {
            let (file, params) = match (self.file(), &self.store.config, &named) {
                (Some(file), ..) => (file.clone(), authority::load(inputs, &file)?),
                (None, None, None) => return Err(no_target()),
                (None, config, Some(location)) => {
                    (config.clone().unwrap_or_default(), Store::authority_at(location).await?)
                }
                (None, Some(config), None) => {
                    let file = store::near_config(config)?;
                    (file.clone(), Store::authority_at(&Location::File(file)).await?)
                }
            };
            work_on(named, &file, &params, async |store| {
                work(Target::Store(Operator::local(store, &params, &config, mails)?.into())).await
            })
            .await
        })
    }
}

fn no_target() -> Failure {
    authority::none_given().hint("or name the server with --config, or with --server and --login")
}
