use std::{collections::HashSet, path::PathBuf};

use byname::{Identity, KeyUse, PublicParams, Timestamp, text::Printable};
use byname_server::store::{InvitationTerms, Store};
use zeroize::Zeroizing;

use super::extract::key_use_parser;
use crate::{
    client::server_url,
    failure::{About, Failure, Result},
    input::Inputs,
    list::{ColumnArgs, List},
    names,
    output::{Content, OutputArgs},
    store::OperatorArgs,
    terminal,
    when::{self, When},
};

/// All of a batch is held in memory.
const MAX_BATCH_LEN: usize = 1_000_000;

/// Make a one-time code that lets someone fetch their key from the server
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname invite kim@example.org -a acme/authority.pub
  byname invite kim@example.org -a acme/authority.pub --link https://keys.example.org
  byname invite --batch devices.csv -a acme/authority.pub --expires 90d -o codes.tsv

Anyone who has the code can get the key. With --batch, each output line has a code, a tab and the
invited identity.")]
pub struct Invite {
    /// Who to invite: an e-mail address, a serial number, any other name, or a JSON object with an "id"
    #[arg(required_unless_present = "batch", conflicts_with_all = ["batch", "columns", "id_column"])]
    identity: Option<String>,

    /// Make a code for each line of LIST, or for each row of a CSV file
    #[arg(long, value_name = "LIST")]
    batch: Option<PathBuf>,

    #[command(flatten)]
    columns: ColumnArgs,

    /// When the code expires: a duration from now, such as 90d, or a date or time
    #[arg(long, value_name = "TIME", default_value = "7d")]
    expires: When,

    /// What the key can do
    #[arg(long = "use", value_name = "USE", default_value = "both", value_parser = key_use_parser())]
    key_use: KeyUse,

    /// Print the code as a link to the browser app at this server URL. The link also works as a code
    #[arg(long, value_name = "URL")]
    link: Option<String>,

    #[command(flatten)]
    operator: OperatorArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Invite {
    pub fn run(&self) -> Result<()> {
        let now = when::now()?;
        let expires_at = self.expires.resolve(now).about("--expires")?;
        if expires_at <= now {
            return Err(Failure::usage(format!("--expires {expires_at} is in the past")));
        }
        let app = self.link.as_deref().map(|url| server_url(url, "--link")).transpose()?;
        let destination = self.output.destination(Content::SecretKey)?;
        let inputs = destination.inputs();
        let mut output = destination.open()?;

        let identities = self.operator.with_store(&inputs, async |store, params| {
            if self.key_use.signs() && store.is_replaced(params).await? {
                return Err(Failure::new(
                    "this authority was replaced by a newer one, and issues only decryption keys",
                )
                .hint("name the current authority with -a, or add --use decrypt"));
            }
            let identities = self.identities(&inputs, params, now)?;
            refuse_revoked(store, &identities).await?;
            let terms = InvitationTerms { params, key_use: self.key_use, expires_at };
            let new = store.prepare_invitations(&identities, &terms, now).await?;
            for (identity, code) in identities.iter().zip(&new.codes) {
                let rest =
                    if self.batch.is_some() { format!("\t{identity}\n") } else { "\n".into() };
                let text = app.as_ref().map_or_else(|| code.text(), |url| code.link(url));
                output = output.with(Zeroizing::new([&**text, &rest].concat()))?;
            }
            let activated = new.activate(|| output.commit()).await;
            activated.map_err(|failure| failure.hint("nobody was invited: discard any codes"))?;
            Ok(identities)
        })?;

        let whom = match &identities[..] {
            [only] => only.to_string(),
            all => format!("{} identities", all.len()),
        };
        terminal::note(format_args!("invited {whom} until {expires_at}"));
        Ok(())
    }

    /// No epoch is added here: the server adds the epoch in which the code is used.
    fn identities(
        &self,
        inputs: &Inputs,
        params: &PublicParams,
        now: Timestamp,
    ) -> Result<Vec<Identity>> {
        let checked = |identity: Identity| -> Result<Identity> {
            self.check_obtainable(params, &params.resolve(&identity, now)?, now).map(|()| identity)
        };
        let Some(path) = &self.batch else {
            return Ok(vec![checked(names::parse(self.identity.as_deref().unwrap_or_default())?)?]);
        };
        let (mut identities, mut seen) = (Vec::new(), HashSet::new());
        let list = List::read(inputs, path, &self.columns, None)?;
        let notes = list.for_each(|row| {
            identities.extend(Some(checked(row.identity()?)?).filter(|it| seen.insert(it.clone())));
            if identities.len() > MAX_BATCH_LEN {
                return Err(Failure::new("a batch can have at most 1,000,000 invitations")
                    .hint("split the list"));
            }
            Ok(())
        })?;
        notes.mention();
        Ok(identities)
    }

    fn check_obtainable(
        &self,
        params: &PublicParams,
        identity: &Identity,
        now: Timestamp,
    ) -> Result<()> {
        params.check_obtainable(identity, now)?;
        match identity.epoch().filter(|epoch| epoch.last_second() < now) {
            Some(epoch) if self.key_use.signs() => Err(Failure::new(format!(
                "the epoch {epoch} is over, so the server issues no signing key for it"
            ))
            .hint("add --use decrypt")),
            _ => Ok(()),
        }
    }
}

async fn refuse_revoked(store: &Store, identities: &[Identity]) -> Result<()> {
    let standings = store.standings(identities.iter().map(Identity::id).collect()).await?;
    let revoked =
        identities.iter().map(Identity::id).filter(|id| standings.of(id).revoked_at.is_some());
    let Some(id) = revoked.min() else { return Ok(()) };
    Err(Failure::new(format!(
        "{} is revoked, so the server would refuse the invitation",
        Printable(id)
    ))
    .hint("lift the revocation with `byname revoke --undo`; if the old key may be in other hands, add --reissue"))
}
