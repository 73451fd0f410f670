use byname::text::Printable;
use byname_client::InvitationCode;
use byname_server::store::Acquaintance;

use crate::{
    failure::{Failure, Result},
    input::Inputs,
    names, output,
    store::OperatorArgs,
    terminal, when,
};

/// Stop the server from issuing an id's keys, and refuse all requests of that id's owner
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname revoke kim@example.org -a acme/authority.pub
  byname revoke --list -a acme/authority.pub

A revocation takes effect at once, for every authority of the server. Keys that were already issued
keep working.")]
pub struct Revoke {
    /// The id to revoke, such as an e-mail address or a serial number; or an invitation code to cancel
    #[arg(required_unless_present = "list")]
    id: Option<String>,

    /// Lift the revocation
    #[arg(long)]
    undo: bool,

    /// Print each revoked id and the time of its revocation
    #[arg(long, conflicts_with_all = ["id", "undo"])]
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
        let id = self.id.as_deref().map(names::parse_id).transpose()?;
        self.operator.with_store(&Inputs::default(), async |store, _| {
            let Some(id) = id else {
                return (store.revocations().await?.into_iter()).try_for_each(|(id, time)| {
                    output::print(format_args!("{}\t{time}", Printable(id)))
                });
            };
            match (self.undo, store.set_revoked(&id, !self.undo, when::now()?).await?) {
                (false, true) => {
                    terminal::note(format_args!(
                        "revoked {id}; keys that were already issued keep working"
                    ));
                }
                (false, false) => terminal::note(format_args!("{id} was already revoked")),
                (true, true) => terminal::note(format_args!("restored {id}")),
                (true, false) => {
                    return Err(Failure::new(format!("{id} is not revoked"))
                        .hint("`byname revoke --list` shows the revoked ids"));
                }
            }
            if !self.undo
                && let Acquaintance::Unknown { nearest } = store.acquaintance(&id).await?
            {
                let nearest = nearest.map(|it| format!("; the nearest id that it knows is {it}"));
                terminal::warn(format_args!(
                    "this store has never seen {id}{}",
                    nearest.unwrap_or_default()
                ));
                terminal::note("hint: if that is a typing error, lift the revocation with --undo");
            }
            Ok(())
        })
    }

    fn cancel(&self, code: &InvitationCode) -> Result<()> {
        if self.undo {
            return Err(Failure::usage(
                "--undo cannot restore an invitation; make a new one with `byname invite`",
            ));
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
