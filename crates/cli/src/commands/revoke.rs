use byname::{PublicParams, Timestamp, split::Quorum, text::Printable};
use byname_client::InvitationCode;
use byname_server::store::{Acquaintance, Reissue, Store};

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    names, output, status,
    store::OperatorArgs,
    terminal,
    when::{self, When},
};

/// Revoke a name, or replace its stolen key
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname revoke kim@example.org -a acme/authority.pub
  byname revoke kim@example.org -a acme/authority.pub --reissue --since 2d
  byname revoke --list -a acme/authority.pub

The server follows at once, for all its authorities. Senders and verifiers follow when they next get
the authority's status. An old key still opens the files that were encrypted to it.")]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Revoke {
    /// The id to revoke, such as an e-mail address or a serial number; or an invitation code to cancel
    #[arg(required_unless_present = "list")]
    id: Option<String>,

    /// Give the id a new key, and end the old key with all its invitations and logins. First end the
    /// person's sessions at the login provider
    #[arg(long)]
    reissue: bool,

    /// With --reissue: the id passes to someone else, who gets no earlier key. This also lifts a revocation
    #[arg(long, requires = "reissue")]
    new_owner: bool,

    /// Refuse the old key's signatures that were stamped from this time on: a date or time, or a span such
    /// as 2d for that long ago [default: now]
    #[arg(long, value_name = "TIME", value_parser = when::past)]
    since: Option<When>,

    /// Lift the revocation. Without --reissue, the old key counts again
    #[arg(long)]
    undo: bool,

    /// Print each revoked id and the time of its revocation
    #[arg(long, conflicts_with_all = ["id", "undo", "reissue", "new_owner", "since"])]
    list: bool,

    #[command(flatten)]
    operator: OperatorArgs,
}

impl Revoke {
    pub fn run(&self) -> Result<()> {
        if let Some(typed) = self.id.as_deref() {
            match InvitationCode::parse(typed) {
                Ok(code) => return self.cancel(&code),
                // Revoking this as an id would leave the invitation open.
                Err(error) if resembles_a_code(typed) => {
                    return Err(Failure::usage(error.message())
                        .hint(r#"if this is an id, write {"id":"TEXT"}"#));
                }
                Err(_) => {}
            }
        }
        let (id, since) = (self.id.as_deref().map(names::parse_id).transpose()?, self.since()?);
        self.operator.with_store(&Inputs::default(), async |store, params| {
            let Some(id) = id else {
                return (store.revocations().await?.into_iter()).try_for_each(|(id, time)| {
                    output::print(format_args!("{}\t{time}", Printable(id)))
                });
            };
            if self.reissue {
                self.reissue(store, params, &id, since).await?;
            } else {
                self.set_revoked(store, &id, since).await?;
            }
            self.explain_who_follows(params)?;
            if (self.reissue || !self.undo)
                && let Acquaintance::Unknown { nearest } = store.acquaintance(&id).await?
            {
                let nearest = nearest.map(|it| format!("; the nearest id that it knows is {it}"));
                terminal::warn(format_args!(
                    "this store has never seen {id}{}",
                    nearest.unwrap_or_default()
                ));
                terminal::note(if self.reissue {
                    "hint: if that is a typing error, the id that you meant still has its old key; `extract` leaves no record"
                } else {
                    "hint: if that is a typing error, lift the revocation with --undo; `extract` leaves no record"
                });
            }
            Ok(())
        })
    }

    fn since(&self) -> Result<Option<Timestamp>> {
        let (Some(since), now) = (self.since, when::now()?) else { return Ok(None) };
        if self.undo && !self.reissue {
            return Err(Failure::usage("--undo takes --since only with --reissue"));
        }
        match since.resolve_backwards(now).about("--since")? {
            time if time > now => Err(Failure::usage(format!("--since {time} is in the future"))),
            time => Ok(Some(time)),
        }
    }

    async fn set_revoked(&self, store: &Store, id: &str, since: Option<Timestamp>) -> Result<()> {
        let now = when::now()?;
        let since = (!self.undo).then_some(since.unwrap_or(now));
        match (since, store.set_revoked(id, since, now).await?) {
            (Some(since), true) => terminal::note(format_args!("revoked {id} as of {since}")),
            (Some(_), false) => terminal::note(format_args!("{id} was already revoked")),
            (None, true) => terminal::note(format_args!(
                "restored {id}, whose current key counts again; if that key may be stolen, run this command with --reissue"
            )),
            (None, false) => {
                return Err(Failure::new(format!("{id} is not revoked"))
                    .hint("`byname revoke --list` shows the revoked ids"));
            }
        }
        Ok(())
    }

    async fn reissue(
        &self,
        store: &Store,
        params: &PublicParams,
        id: &str,
        since: Option<Timestamp>,
    ) -> Result<()> {
        if Quorum::of(params)?.is_some() {
            return Err(Failure::new("a split authority cannot reissue a key, because it has no status")
                .hint("revoke the id, and use an authority with a period (setup --period), whose keys expire"));
        }
        let now = when::next_second()?;
        let reissue = Reissue {
            since: since.unwrap_or(now),
            has_new_owner: self.new_owner,
            lifts_revocation: self.undo || self.new_owner,
        };
        let generation = store.reissue(id, reissue, now).await?;
        when::wait_for(now);

        terminal::note(format_args!(
            "reissued {id} as generation {generation}{}; earlier keys end as of {}, and so do all invitations and logins so far",
            if self.new_owner { ", for a new owner" } else { "" },
            reissue.since
        ));
        if store.standings([id.into()].into()).await?.of(id).revoked_at.is_some() {
            terminal::warn(format_args!(
                "{id} is still revoked; to let its owner get the new key, run this command with --undo alone"
            ));
        } else {
            terminal::note(
                "the owner gets the new key with `byname fetch`, by a new login or invitation",
            );
        }
        terminal::tell(
            "senders with no status, and devices with old bundles, still encrypt to the old key",
        );
        Ok(())
    }

    fn explain_who_follows(&self, params: &PublicParams) -> Result<()> {
        if let Some(file) = status::beside(&self.operator.file()?) {
            terminal::warn(format_args!(
                "{} is now out of date: sign it again with `byname status -m`",
                file.display()
            ));
        } else if Quorum::of(params)?.is_some() {
            terminal::tell(
                "a split authority has no status, so keys that were already issued keep working",
            );
        } else if params.server().is_none() {
            terminal::warn(
                "this authority.pub names no server, so those who have only this file see no revocation",
            );
            terminal::tell(
                "hint: publish the server's /authority.pub (serve --public-url), or a file from `byname status -m`",
            );
        }
        Ok(())
    }

    fn cancel(&self, code: &InvitationCode) -> Result<()> {
        if self.undo {
            return Err(Failure::usage(
                "--undo cannot restore an invitation; make a new one with `byname invite`",
            ));
        }
        if self.reissue || self.since.is_some() {
            return Err(Failure::usage("--reissue and --since need an id, not an invitation"));
        }
        self.operator.with_store(&Inputs::default(), async |store, _| {
            let identity = store.cancel(code, when::now()?).await?;
            terminal::note(format_args!("cancelled an invitation for {identity}"));
            Ok(())
        })
    }
}

fn resembles_a_code(typed: &str) -> bool {
    let typed = typed.trim().to_ascii_lowercase();
    typed.contains("#invite=")
        || (typed.starts_with("byn-") && typed.matches('-').count() > 2 && !typed.contains('@'))
}
