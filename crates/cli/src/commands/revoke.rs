use byname::text::Printable;
use byname_client::InvitationCode;

use crate::{
    failure::{Failure, Result},
    input::Inputs,
    names, output,
    store::OperatorArgs,
    terminal, when,
};

/// Have the server issue no more keys for an id, or to its owner
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname revoke kim@example.org -a acme/authority.pub
  byname revoke --list -a acme/authority.pub

This holds at once, under every authority that is served. It recalls no key that was issued.")]
pub struct Revoke {
    /// An address, a serial or any other id; or an invitation's code, to cancel just that
    #[arg(required_unless_present = "list")]
    id: Option<String>,

    /// Restore it
    #[arg(long)]
    undo: bool,

    /// Print each id that is revoked, and since when
    #[arg(long, conflicts_with_all = ["id", "undo"])]
    list: bool,

    #[command(flatten)]
    operator: OperatorArgs,
}

impl Revoke {
    pub fn run(&self) -> Result<()> {
        if let Some(Ok(code)) = self.id.as_deref().map(InvitationCode::parse) {
            return self.cancel(&code);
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
                    terminal::note(format_args!("revoked {id}; the keys that it has still work"));
                }
                (false, false) => terminal::note(format_args!("{id} was already revoked")),
                (true, true) => terminal::note(format_args!("restored {id}")),
                (true, false) => {
                    return Err(Failure::new(format!("{id} is not revoked")).hint("see --list"));
                }
            }
            Ok(())
        })
    }

    fn cancel(&self, code: &InvitationCode) -> Result<()> {
        if self.undo {
            return Err(Failure::usage("a cancelled invitation is gone; make a new one"));
        }
        self.operator.with_store(&Inputs::default(), async |store, _| {
            let identity = store.cancel(code, when::now()?).await?;
            terminal::note(format_args!("cancelled an invitation for {identity}"));
            Ok(())
        })
    }
}
