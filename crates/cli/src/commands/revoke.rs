use std::{collections::HashSet, path::PathBuf};

use byname::{PublicParams, Timestamp, split::Quorum, text::Printable};
use byname_client::{InvitationCode, protocol::Time};
use byname_server::operator::{Action, IdState};

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    list::{ColumnArgs, List},
    names,
    operator::OperatorArgs,
    output, status, terminal,
    when::{self, When},
};

/// Revoke a name, or replace its stolen key
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname revoke kim@example.org -a acme/authority.pub
  byname revoke kim@example.org -a acme/authority.pub --reissue --since 2d
  byname revoke --batch leavers.csv --server https://keys.example.org --login
  byname revoke --list --config server.toml

The server follows at once, for all its authorities. Senders and verifiers follow when they next get
the authority's status. An old key still opens the files that were encrypted to it.")]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Revoke {
    /// The id to revoke, such as an e-mail address or a serial number; or an invitation code to cancel
    #[arg(required_unless_present_any = ["list", "batch"], conflicts_with_all = ["batch", "id_column"])]
    id: Option<String>,

    /// Do this for each line of LIST, or for each row of a CSV file
    #[arg(long, value_name = "LIST")]
    batch: Option<PathBuf>,

    /// CSV column that has the ids [default: the one that is called id or has addresses]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,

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
    #[arg(long, conflicts_with_all = ["id", "batch", "undo", "reissue", "new_owner", "since"])]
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
        let inputs = Inputs::default();
        let (ids, since) = (self.ids(&inputs)?, self.since()?.map(Time));
        self.operator.with_target(&inputs, false, async |mut target| {
            if self.list {
                return target.perform(&Action::ListRevocations {}).await?.ids.iter().try_for_each(|it| {
                    let time = it.revoked_at.map(|it| it.0.to_string()).unwrap_or_default();
                    output::print(format_args!("{}\t{time}", Printable(&it.id)))
                });
            }
            let mut states = Vec::new();
            for ids in ids.chunks(target.batch_len()).map(<[_]>::to_vec) {
                let outcome = target.perform(&match (self.reissue, self.undo) {
                    (true, restore) => Action::Reissue { ids, since, new_owner: self.new_owner, restore },
                    (false, true) => Action::Restore { ids },
                    (false, false) => Action::Revoke { ids, since },
                }).await?;
                let as_of = outcome.as_of.map(|it| it.0.to_string()).unwrap_or_default();
                outcome.ids.iter().try_for_each(|state| self.report(state, &as_of))?;
                states.extend(outcome.ids);
            }
            if self.reissue {
                terminal::tell("senders with no status, and devices with old bundles, still encrypt to the old key");
            }
            target.params().map(|params| self.explain_who_follows(params)).transpose()?;
            if self.reissue || !self.undo {
                self.warn_of_strangers(&states);
            }
            Ok(())
        })
    }

    /// A whole list is checked before anyone is revoked.
    fn ids(&self, inputs: &Inputs) -> Result<Vec<String>> {
        let Some(path) = &self.batch else {
            return self.id.iter().map(|id| names::parse_id(id)).collect();
        };
        let columns = ColumnArgs { id_column: self.id_column.clone(), columns: Vec::new() };
        let (mut ids, mut seen) = (Vec::new(), HashSet::new());
        let notes = List::read(inputs, path, &columns, None)?.for_each(|row| {
            if resembles_a_code(&row.text) {
                return Err(Failure::new(
                    "this is an invitation, not an id; cancel it with `byname revoke CODE`",
                ));
            }
            let id = names::parse_id(&row.text)?;
            ids.extend(seen.insert(id.clone()).then_some(id));
            Ok(())
        })?;
        notes.mention();
        Ok(ids)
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

    fn report(
        &self,
        IdState { id, changed, generation, revoked_at, .. }: &IdState,
        as_of: &str,
    ) -> Result<()> {
        match (self.reissue, self.undo, changed) {
            (true, ..) => {
                terminal::note(format_args!(
                    "reissued {id} as generation {generation}{}; earlier keys end as of {as_of}, and so do all invitations and logins so far",
                    if self.new_owner { ", for a new owner" } else { "" },
                ));
                if revoked_at.is_some() {
                    terminal::warn(format_args!(
                        "{id} is still revoked; to let its owner get the new key, run this command with --undo alone"
                    ));
                } else if self.batch.is_none() {
                    terminal::note(
                        "the owner gets the new key with `byname fetch`, by a new login or invitation",
                    );
                }
            }
            (_, false, true) => terminal::note(format_args!("revoked {id} as of {as_of}")),
            (_, false, false) => terminal::note(format_args!("{id} was already revoked")),
            (_, true, true) => terminal::note(format_args!(
                "restored {id}, whose current key counts again; if that key may be stolen, run this command with --reissue"
            )),
            (_, true, false) if self.batch.is_some() => {
                terminal::warn(format_args!("{id} is not revoked"));
            }
            (_, true, false) => {
                return Err(Failure::new(format!("{id} is not revoked"))
                    .hint("`byname revoke --list` shows the revoked ids"));
            }
        }
        Ok(())
    }

    fn warn_of_strangers(&self, states: &[IdState]) {
        for IdState { id, nearest, .. } in states.iter().filter(|it| !it.known) {
            let nearest =
                nearest.as_ref().map(|it| format!("; the nearest id that it knows is {it}"));
            terminal::warn(format_args!(
                "this store has never seen {id}{}",
                nearest.unwrap_or_default()
            ));
        }
        if states.iter().any(|it| !it.known) {
            terminal::note(if self.reissue {
                "hint: if that is a typing error, the id that you meant still has its old key; `extract` leaves no record"
            } else {
                "hint: if that is a typing error, lift the revocation with --undo; `extract` leaves no record"
            });
        }
    }

    fn explain_who_follows(&self, params: &PublicParams) -> Result<()> {
        if let Some(file) = self.operator.file().and_then(|file| status::beside(&file)) {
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
        self.operator.with_target(&Inputs::default(), false, async |mut target| {
            for invitation in
                target.perform(&Action::Cancel { code: code.text() }).await?.invitations
            {
                terminal::note(format_args!("cancelled an invitation for {}", invitation.identity));
            }
            Ok(())
        })
    }
}

fn resembles_a_code(typed: &str) -> bool {
    let typed = typed.trim().to_ascii_lowercase();
    typed.contains("#invite=")
        || (typed.starts_with("byn-") && typed.matches('-').count() > 2 && !typed.contains('@'))
}
