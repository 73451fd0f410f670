use std::{path::PathBuf, time::Duration};

use byname::{Identity, KeyUse, PublicParams, text::Printable};
use byname_client::{
    InvitationCode, ServerUrl,
    protocol::{Time, Use},
};
use byname_server::operator::{self, Action, OpenInvitation, Unsent};
use zeroize::Zeroizing;

use super::extract::key_use_parser;
use crate::{
    authority,
    client::server_url,
    failure::{About, Failure, Result},
    input::Inputs,
    list::{ColumnArgs, List},
    names,
    operator::{OperatorArgs, Target},
    output::{self, Content, Output, OutputArgs},
    terminal,
    when::{self, When},
};

const MAX_BATCH_LEN: usize = 1_000_000;
/// One request makes them all, so that everyone is invited or nobody.
const MAX_REMOTE_BATCH_LEN: usize = 10_000;
/// A server must send these within one request's time.
const MAILS_PER_ACTION: usize = 3;
const LINK_SPAN: Duration = Duration::from_secs(90 * 86_400);

/// Make a code with which a person or a device fetches its key
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname invite kim@example.org -a acme/authority.pub
  byname invite kim@example.org -a acme/authority.pub --link https://keys.example.org
  byname invite kim@example.org --config server.toml --send
  byname invite --batch devices.csv --server https://keys.example.org --login -o codes.tsv

Anyone who has the code can get the key. With --batch, each output line has a code, a tab and the
invited identity.")]
pub struct Invite {
    /// Who to invite: an e-mail address, a serial number, any other name, or a JSON object with an "id"
    #[arg(required_unless_present_any = ["batch", "list"], conflicts_with_all = ["batch", "columns", "id_column"])]
    identity: Option<String>,

    /// Make a code for each line of LIST, or for each row of a CSV file
    #[arg(long, value_name = "LIST")]
    batch: Option<PathBuf>,

    #[command(flatten)]
    columns: ColumnArgs,

    /// Until when the code can first be used: a duration from now, such as 90d, or a date or time
    #[arg(long, value_name = "TIME", default_value = "7d")]
    expires: When,

    /// For this long after its first use, the code gets every key of the id, but only on the device that first
    /// used it [default: one key; with --link or --send, 90d]
    #[arg(long, value_name = "SPAN", value_parser = span_with_unit)]
    valid: Option<Duration>,

    /// What the key can do
    #[arg(long = "use", value_name = "USE", default_value = "both", value_parser = key_use_parser())]
    key_use: KeyUse,

    /// Print the code as a link to the browser app at this server URL. The link also works as a code
    #[arg(long, value_name = "URL")]
    link: Option<String>,

    /// Mail the link to the invited address, and print no code. The server's configuration needs a mail section
    #[arg(long, conflicts_with_all = ["link", "output"])]
    send: bool,

    /// Print each invitation that still works: its identity, its use, open or enrolled, its end, what it gets, and
    /// its authority
    #[arg(long, conflicts_with_all = ["identity", "batch", "expires", "valid", "key_use", "link", "send", "output"])]
    list: bool,

    #[command(flatten)]
    operator: OperatorArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Invite {
    pub fn run(&self) -> Result<()> {
        if self.list {
            return self.operator.with_target(&Inputs::default(), false, async |mut target| {
                target
                    .perform(&Action::ListInvitations {})
                    .await?
                    .invitations
                    .iter()
                    .try_for_each(print)
            });
        }
        let app = self.link.as_deref().map(|url| server_url(url, "--link")).transpose()?;
        let destination = self.output.destination(Content::SecretKey)?;
        let inputs = destination.inputs();
        let (terms, output) =
            (self.terms(&inputs)?, (!self.send).then(|| destination.open()).transpose()?);

        let identities = self.operator.with_target(&inputs, self.send, async |target| {
            let identities = self.identities(&inputs, target.params(), &terms)?;
            match output {
                Some(output) => {
                    self.hand_out(target, &identities, &terms, app.as_ref(), output).await?;
                }
                None => mail(target, &identities, &terms).await?,
            }
            Ok(identities)
        })?;
        let whom = match &identities[..] {
            [only] => only.to_string(),
            all => format!("{} identities", all.len()),
        };
        let how = if self.send { ", by email" } else { "" };
        terminal::note(format_args!(
            "invited {whom} until {}{how}, to get {}",
            terms.expires_at.0,
            reach(terms.valid_seconds)
        ));
        Ok(())
    }

    fn terms(&self, inputs: &Inputs) -> Result<operator::Invite> {
        let now = when::now()?;
        let expires_at = self.expires.resolve(now).about("--expires")?;
        if expires_at <= now {
            return Err(Failure::usage(format!("--expires {expires_at} is in the past")));
        }
        let valid = self.valid.or((self.link.is_some() || self.send).then_some(LINK_SPAN));
        let named = self.operator.file().filter(|_| self.operator.server.is_some());
        let named = named.map(|file| authority::load(inputs, &file)).transpose()?;
        Ok(operator::Invite {
            identities: Vec::new(),
            key_use: Use(self.key_use),
            expires_at: Time(expires_at),
            valid_seconds: valid.map(|span| span.as_secs().try_into().unwrap_or(u32::MAX)),
            fingerprint: named.map(|params| params.fingerprint().to_string()),
            send: self.send,
        })
    }

    fn identities(
        &self,
        inputs: &Inputs,
        params: Option<&PublicParams>,
        terms: &operator::Invite,
    ) -> Result<Vec<Identity>> {
        let now = when::now()?;
        let checked = |identity: Identity| -> Result<_> {
            Ok(terms.check(params, &identity, now).map(|()| identity)?)
        };
        let Some(path) = &self.batch else {
            return Ok(vec![checked(names::parse(self.identity.as_deref().unwrap_or_default())?)?]);
        };
        let (limit, cause) = match params {
            Some(_) => (MAX_BATCH_LEN, "a batch can have at most 1,000,000 invitations"),
            None => {
                (MAX_REMOTE_BATCH_LEN, "with --server, a batch can have at most 10,000 invitations")
            }
        };
        let mut identities = indexmap::IndexSet::new();
        let notes = List::read(inputs, path, &self.columns, None)?.for_each(|row| {
            identities.insert(checked(row.identity()?)?);
            if identities.len() > limit {
                Err(Failure::new(cause).hint("split the list"))
            } else {
                Ok(())
            }
        })?;
        notes.mention();
        Ok(identities.into_iter().collect())
    }

    async fn hand_out(
        &self,
        target: Target<'_>,
        identities: &[Identity],
        terms: &operator::Invite,
        app: Option<&ServerUrl>,
        output: Output,
    ) -> Result<()> {
        let write = |codes: &[InvitationCode]| {
            let mut blocks = identities.chunks(1024).zip(codes.chunks(1024));
            blocks.try_fold(output, |output, (identities, codes)| {
                let texts: Vec<_> = codes
                    .iter()
                    .map(|code| app.map_or_else(|| code.text(), |url| code.link(url)))
                    .collect();
                let ends = identities
                    .iter()
                    .map(|it| if self.batch.is_some() { format!("\t{it}\n") } else { "\n".into() });
                let ends: Vec<_> = ends.collect();
                let parts: Vec<_> =
                    texts.iter().zip(&ends).flat_map(|(text, end)| [text.as_str(), end]).collect();
                output.with(Zeroizing::new(parts.concat()))
            })
        };
        match target {
            Target::Store(operator) => {
                let new = operator.prepare(identities, terms).await?;
                let output = write(&new.codes)?;
                new.activate(|| output.commit())
                    .await
                    .map_err(|it| it.hint("nobody was invited: discard any codes"))
            }
            mut server @ Target::Server(_) => {
                let codes = server.perform(&action(identities, terms)).await?.codes;
                let codes = codes
                    .iter()
                    .map(|it| InvitationCode::parse(it))
                    .collect::<byname_client::Result<Vec<_>>>()?;
                if codes.len() != identities.len() {
                    return Err(Failure::new(
                        "the server answered wrongly: it sent too few codes, or too many",
                    ));
                }
                write(&codes)?.commit()
            }
        }
    }
}

/// Elsewhere a bare number means seconds, which nobody would mean here.
fn span_with_unit(text: &str) -> std::result::Result<Duration, &'static str> {
    if text.trim().parse::<u64>().is_ok() { Err("add a unit, as in 90d") } else { when::span(text) }
}

/// What an invitation gets.
fn reach(valid_seconds: Option<u32>) -> String {
    match valid_seconds {
        None => "one key".into(),
        Some(seconds) if seconds % 86_400 == 0 => format!("keys for {}d", seconds / 86_400),
        Some(seconds) => format!("keys for {seconds}s"),
    }
}

fn action(identities: &[Identity], terms: &operator::Invite) -> Action {
    let identities = identities.iter().map(|it| it.as_str().into()).collect();
    Action::Invite(operator::Invite { identities, ..terms.clone() })
}

/// A mail cannot be taken back, so this reports how far it came.
async fn mail(
    mut target: Target<'_>,
    identities: &[Identity],
    terms: &operator::Invite,
) -> Result<()> {
    let mut failed = 0;
    for (done, some) in (0..).step_by(MAILS_PER_ACTION).zip(identities.chunks(MAILS_PER_ACTION)) {
        let outcome = target.perform(&action(some, terms)).await.map_err(|failure| match done {
            0 => failure,
            _ => {
                failure.hint(format_args!("the list is done up to, but not including, {}", some[0]))
            }
        })?;
        for Unsent { identity, cause } in &outcome.unsent {
            terminal::warn(format_args!("{identity} is not invited: {cause}"));
        }
        failed += outcome.unsent.len();
    }
    if failed == 0 {
        Ok(())
    } else {
        Err(Failure::new(format!(
            "{failed} of {} mails could not be sent; the others are invited",
            identities.len()
        )))
    }
}

fn print(
    OpenInvitation { identity, key_use, enrolled, works_until, valid_seconds, fingerprint, .. }: &OpenInvitation,
) -> Result<()> {
    let (state, end) =
        (if *enrolled { "enrolled" } else { "open" }, works_until.map(|it| it.0.to_string()));
    output::print(format_args!(
        "{}\t{}\t{state}\t{}\t{}\t{}",
        Printable(identity),
        key_use.0.name(),
        end.unwrap_or_default(),
        reach(*valid_seconds),
        Printable(fingerprint)
    ))
}
