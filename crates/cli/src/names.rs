//! Identities as they arrive on the command line.

use std::path::Path;

use byname::{Epoch, Identity, ObjectKind, PublicParams, Timestamp};

use crate::{
    failure::{Failure, Result},
    terminal,
};

pub const QUOTING_HINT: &str = r#"put JSON in single quotes: '{"id":"kim@example.org"}'"#;

/// Whether `text` is meant as an `age1…` string rather than as a name, even with quotes left on.
pub fn is_recipient_string(text: &str) -> bool {
    let text = text.trim_start().trim_start_matches(['"', '\'']);
    !text.contains('@') && ObjectKind::detect(text.as_bytes()) == Some(ObjectKind::Recipient)
}

/// Parses an identity, and refuses likely mistakes. Any text is a valid name, so a pasted public
/// key would otherwise be accepted as one.
pub fn parse(text: &str) -> Result<Identity> {
    if is_recipient_string(text) {
        return Err(Failure::new("this is a recipient string, but an identity is needed"));
    }
    let is_ssh_key =
        ["ssh-", "ecdsa-", "sk-"].iter().any(|start| text.trim_start().starts_with(start));
    if is_ssh_key && text.contains(" AAAA") {
        return Err(Failure::new(
            "this is an SSH key, which is neither an identity nor a recipient",
        ).hint(r#"to encrypt to it and to a name, run: age -r "$(byname recipient NAME)" -R SSH_KEY.pub"#));
    }
    // bash expands {"id":"a","b":"c"} to the words id:a and b:c.
    if text.starts_with("id:") {
        return Err(Failure::new("this looks like unquoted JSON that the shell split into words")
            .hint(QUOTING_HINT));
    }
    let identity = Identity::parse(text)?;

    let id = identity.id();
    let words: Vec<_> = id.split(|c: char| c.is_whitespace() || c == ',' || c == ';').collect();
    let is_address = |word: &&str| word.trim_matches('@').contains('@');
    if !text.trim_start().starts_with('{') && words.len() > 1 && words.iter().any(is_address) {
        return Err(Failure::new("this has an email address mixed with other text").hint(
            "write the address alone or as Name <address>; \
             to use the exact text, write {\"id\":\"TEXT\"}",
        ));
    }
    Ok(identity)
}

/// Any text is a name, so a list's file would otherwise become a recipient.
pub fn check_not_a_file(text: &str) -> Result<()> {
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

/// Parses a bare `id`, for commands that apply to every identity with that `id`.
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
    label: &'static str,
    announced: Vec<Epoch>,
}

impl<'a> EpochResolver<'a> {
    pub fn new(args: &'a EpochArgs, now: Timestamp) -> Self {
        Self { args, now, label: "the current", announced: Vec::new() }
    }

    /// Replaces "the current" in the note, for a resolver whose time is not the present.
    pub fn with_label(self, label: Option<&'static str>) -> Self {
        Self { label: label.unwrap_or(self.label), ..self }
    }

    pub fn resolve(&mut self, params: &PublicParams, identity: Identity) -> Result<Identity> {
        let given = self.args.apply(identity)?;
        let resolved = params.resolve(&given, self.now)?;
        if let (None, Some(epoch)) = (given.epoch(), resolved.epoch())
            && !self.announced.contains(&epoch)
        {
            terminal::note(format_args!("added {} epoch, {epoch}", self.label));
            self.announced.push(epoch);
        }
        Ok(resolved)
    }
}
