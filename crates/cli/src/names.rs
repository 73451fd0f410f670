//! Identities as they arrive on the command line.

use std::path::Path;

use byname::{Epoch, Identity, PublicParams, Timestamp};

use crate::{
    failure::{Failure, Result},
    terminal,
};

pub const QUOTING_HINT: &str = r#"put JSON in single quotes: '{"id":"kim@example.org"}'"#;

pub fn parse(text: &str) -> Result<Identity> {
    check_not_split(text)?;
    Ok(Identity::parse(text)?)
}

/// bash expands {"id":"a","b":"c"} to the words id:a and b:c.
fn check_not_split(text: &str) -> Result<()> {
    if text.starts_with("id:") {
        return Err(Failure::new("this looks like unquoted JSON that the shell split into words")
            .hint(QUOTING_HINT));
    }
    Ok(())
}

/// Any text is a name, so a list's file would otherwise become a recipient.
pub fn check_recipient(text: &str) -> Result<()> {
    check_not_split(text)?;
    // A file is often called after the address that it is for.
    let is_name =
        Identity::parse(text).is_ok_and(|it| it.domain().is_some() && !it.id().contains('/'));
    if is_name || !Path::new(text).is_file() {
        return Ok(());
    }
    Err(Failure::usage(format!("{text} is a file, but a name is needed")).hint(
        r#"`encrypt --to-file` reads recipients from a file; to use the text as a name, write {"id":"TEXT"}"#,
    ))
}

/// Parses a bare `id`, for commands that apply to every identity with that `id`, in any spelling.
pub fn parse_id(text: &str) -> Result<String> {
    let identity = parse(text)?;
    if identity.attributes().count() > 1 {
        return Err(Failure::usage(
            "give the id alone, without attributes: the command covers all identities with that id",
        ));
    }
    Ok(identity.id())
}

#[derive(clap::Args)]
pub struct EpochArgs {
    /// Year, month or day for which the key is valid: 2027, 2027-01 or 2027-01-31 [default: the
    /// current one, if the authority was set up with --period]
    #[arg(long)]
    pub epoch: Option<Epoch>,
}

impl EpochArgs {
    pub fn apply(&self, identity: Identity) -> Result<Identity> {
        Ok(self.epoch.map(|epoch| identity.with_epoch(epoch)).transpose()?.unwrap_or(identity))
    }
}

/// Adds an epoch to identities that need one, and tells the user once for each epoch.
pub struct EpochResolver<'a> {
    args: &'a EpochArgs,
    now: Timestamp,
    announced: Vec<Epoch>,
}

impl<'a> EpochResolver<'a> {
    pub fn new(args: &'a EpochArgs, now: Timestamp) -> Self {
        Self { args, now, announced: Vec::new() }
    }

    pub fn resolve(&mut self, params: &PublicParams, identity: Identity) -> Result<Identity> {
        let given = self.args.apply(identity)?;
        let resolved = params.resolve(&given, self.now)?;
        if let (None, Some(epoch)) = (given.epoch(), resolved.epoch())
            && !self.announced.contains(&epoch)
        {
            terminal::note(format_args!("added the current epoch, {epoch}"));
            self.announced.push(epoch);
        }
        Ok(resolved)
    }
}
