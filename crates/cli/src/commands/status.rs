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
    trust::{Known, Trust},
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
        let statuses = match &self.master {
            Some(file) => vec![(self.sign(&inputs, file)?, ids)],
            None => self.fetch(&inputs, ids)?,
        };
        let mut lines = Vec::new();
        for (params, ids) in &statuses {
            let Some(status) = params.status() else {
                let cause = format!(
                    "the authority {} names no server, and no status of it is at hand",
                    params.fingerprint()
                );
                if statuses.len() == 1 || !ids.is_empty() {
                    return Err(Failure::new(cause)
                        .hint("give the server's URL with --server, or sign a status with -m"));
                }
                terminal::note(cause);
                continue;
            };
            let report = inspect::status(status);
            let report = if ids.is_empty() {
                report
            } else {
                report.list("ids", ids.iter().map(|id| describe(params, id)))
            };
            lines.push(report.lines().join("\n"));
        }
        match (&self.output.output, &statuses[..]) {
            (None, _) => output::print(lines.join("\n\n")),
            (Some(_), [(params, _)]) => {
                destination.write(
                    params.status().map(byname::status::Status::as_bytes).unwrap_or_default(),
                )?;
                lines.iter().flat_map(|it| it.lines()).for_each(terminal::say);
                Ok(())
            }
            _ => Err(Failure::usage(
                "-o writes the status of one authority; choose it with -a or --server",
            )),
        }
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

    /// Each id's own authority. With no id, that is every current authority that the user has.
    fn fetch(
        &self,
        inputs: &Inputs,
        ids: Vec<Identity>,
    ) -> Result<Vec<(PublicParams, Vec<Identity>)>> {
        let mut trust = Trust::new(inputs, self.authority.authority.as_slice())?;
        if let Some(url) = &self.server {
            trust.choose_server(server_url(url, "--server")?, false)?;
        }
        let mut asked: Vec<(Known, Option<Identity>)> = Vec::new();
        for id in ids {
            asked.push((trust.for_recipient(&id)?, Some(id)));
        }
        if asked.is_empty() {
            asked.extend(trust.for_name(None)?.map(|known| (known, None)));
            let is_wanted =
                trust.chosen.is_empty() && (asked.is_empty() || self.output.output.is_none());
            for listed in
                trust.list.authorities().iter().filter(|it| is_wanted && !it.is_replaced())
            {
                asked.push((trust.load(listed)?, None));
            }
        }

        let statuses = self.sources.load(inputs)?;
        let mut found: Vec<(PublicParams, Vec<_>)> = Vec::new();
        for (known, id) in asked {
            if let Some((_, ids)) =
                found.iter_mut().find(|(it, _)| it.fingerprint() == known.params.fingerprint())
            {
                ids.extend(id);
                continue;
            }
            let params =
                match known.server.as_ref().filter(|_| self.sources.leaves_it_to_the_server()) {
                    Some(server) => runtime::block_on(async {
                        Ok(byname_client::fetch_status(
                            &Http::default(),
                            &Terminal::default(),
                            &known.params,
                            server,
                        )
                        .await?)
                    })?,
                    None => statuses.follow(&known)?,
                };
            found.push((params, Vec::from_iter(id)));
        }
        statuses.check_all_are_followed()?;
        if found.is_empty() { Err(authority::none_given()) } else { Ok(found) }
    }
}

fn describe(params: &PublicParams, id: &Identity) -> Report {
    let standing = params.standing(id);
    let ended_at = standing.generation().checked_sub(1).and_then(|last| standing.ended_at(last));
    (Report::default().text("id", id.id()).json("generation", standing.generation()))
        .text_if("reissued_as_of", ended_at)
        .text_if("revoked_as_of", standing.revoked_at())
}
