use std::path::{Path, PathBuf};

use byname::{Identity, PublicParams};
use byname_client::http::Http;
use byname_server::Master;

use super::inspect;
use crate::{
    authority::{self, AuthorityArgs},
    client::{Terminal, server_url},
    failure::{About, Failure, Result},
    input::Inputs,
    masters, names,
    output::{self, Content, OutputArgs},
    passphrase::PassphraseArgs,
    report::Report,
    runtime,
    status::{self, StatusArgs},
    store::StoreArgs,
    terminal,
    trust::Trust,
    when::{self, When},
};

/// Fetch or sign an authority's status: its list of revoked and reissued names
#[derive(clap::Args)]
#[command(mut_arg("output", |it| it.help("File to write the status to, in binary [default: only describe it]")))]
#[command(mut_arg("config", |it| it.requires("master")), mut_arg("database", |it| it.requires("master")))]
#[command(after_help = "\
Examples:
  byname status -a authority.pub kim@example.org
  byname status -a authority.pub -o authority.status
  byname status -m acme/authority.key -o acme/authority.status --expires 30d

Other commands fetch the status by themselves. A file is for a machine that cannot reach the server:
give it with --status, or put it beside authority.pub as authority.status.")]
pub struct Status {
    /// Ids to look up in the status
    ids: Vec<String>,

    #[command(flatten)]
    authority: AuthorityArgs,

    /// URL of the key server [default: the one that the authority names, or has in the trust list]
    #[arg(long, value_name = "URL", conflicts_with_all = ["offline", "statuses"])]
    server: Option<String>,

    #[command(flatten)]
    sources: StatusArgs,

    /// Sign a new status with the authority's secret file, from the server's store. No server need run
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["authority", "server", "statuses", "offline"])]
    master: Option<PathBuf>,

    /// With -m: when the status expires; a span from now, or a date or time [default: 7d]
    #[arg(long, value_name = "TIME", requires = "master", conflicts_with_all = ["authority", "server"])]
    expires: Option<When>,

    #[command(flatten)]
    store: StoreArgs,

    #[command(flatten)]
    passphrase: PassphraseArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Status {
    pub fn run(&self) -> Result<()> {
        let ids = self.ids.iter().map(|id| Ok(Identity::from_id(&names::parse_id(id)?)?));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        let destination =
            self.output.destination(Content::Binary { hint: "save it with -o FILE" })?;
        let inputs = destination.inputs();
        let params = match &self.master {
            Some(file) => self.sign(&inputs, file)?,
            None => self.fetch(&inputs, ids.first())?,
        };
        let status = params.status().ok_or_else(|| {
            Failure::new("this authority names no server, and no status of it is at hand")
                .hint("give the server's URL with --server, or sign a status with -m")
        })?;

        let mut report = inspect::status(status);
        if !ids.is_empty() {
            report = report.list("ids", ids.iter().map(|id| describe(&params, id)));
        }
        if self.output.output.is_none() {
            return output::print(report.lines().join("\n"));
        }
        destination.write(status.as_bytes())?;
        report.lines().into_iter().for_each(terminal::say);
        Ok(())
    }

    fn sign(&self, inputs: &Inputs, file: &Path) -> Result<PublicParams> {
        let now = when::now()?;
        let expires = self.expires.unwrap_or(When::SecondsFromNow(7 * 24 * 3600));
        let expires_at = expires.resolve(now).about("--expires")?;
        if expires_at <= now {
            return Err(Failure::usage(format!("--expires {expires_at} is in the past")));
        }
        let Master::Whole(authority) = masters::load(inputs, &self.passphrase, file)? else {
            return Err(Failure::new("a split authority has no status"));
        };
        let (params, sign) = (authority.public_params(), async |store: &_| {
            status::sign(&authority, store, expires_at).await
        });
        Ok(params.with_status(&self.store.with_store(inputs, file, params, sign)?)?)
    }

    fn fetch(&self, inputs: &Inputs, name: Option<&Identity>) -> Result<PublicParams> {
        let mut trust = Trust::new(inputs, self.authority.authority.as_slice())?;
        if let Some(url) = &self.server {
            trust.choose_server(server_url(url, "--server")?, false)?;
        }
        let known = trust.for_name(name)?.ok_or_else(authority::none_given)?;
        let Some(server) = known.server.as_ref().filter(|_| self.sources.leaves_it_to_the_server())
        else {
            return self.sources.follow(inputs, &known);
        };
        runtime::block_on(async {
            Ok(byname_client::fetch_status(
                &Http::default(),
                &Terminal::default(),
                &known.params,
                server,
            )
            .await?)
        })
    }
}

fn describe(params: &PublicParams, id: &Identity) -> Report {
    let standing = params.standing(id);
    let ended_at = standing.generation().checked_sub(1).and_then(|last| standing.ended_at(last));
    (Report::default().text("id", id.id()).json("generation", standing.generation()))
        .text_if("reissued_as_of", ended_at)
        .text_if("revoked_as_of", standing.revoked_at())
}
