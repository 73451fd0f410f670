use std::{collections::HashMap, io::Read, path::PathBuf};

use byname::{EncryptOptions, Identity, PublicParams, Recipient, Timestamp};

use crate::{
    authority::AuthorityArgs,
    client::server_url,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    list::{ColumnArgs, List, Row},
    names::{self, EpochArgs, EpochResolver},
    output::{Content, OutputArgs},
    status::{StatusArgs, Statuses},
    terminal,
    trust::Trust,
    when::{self, When},
};

/// Encrypt a file to one or more names
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname encrypt -a authority.pub --to kim@example.org -o report.age report.pdf
  byname encrypt --server https://keys.example.org --to kim@example.org -o report.age report.pdf
  tar c photos | byname encrypt -a authority.pub --to-file team.csv --to age1... > photos.age
  byname encrypt -a authority.pub --to kim@example.org --after 2027-03-01 --armor note.txt

Whoever issues the keys enforces --after, --until and --once.")]
pub struct Encrypt {
    #[command(flatten)]
    authority: AuthorityArgs,

    /// URL of the key server, in place of -a. Its authority is trusted on first use, and pinned
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// Recipient: a name such as kim@example.org, or a recipient string (age1...); may be repeated
    #[arg(short, long, value_name = "IDENTITY", required_unless_present = "to_file")]
    to: Vec<String>,

    /// File with one recipient on each line, or a CSV file with an id column; may be repeated
    #[arg(long, value_name = "LIST")]
    to_file: Vec<PathBuf>,

    /// Recipient, such as an age key, to whom --after, --until and --once do not apply; may be repeated
    #[arg(long, value_name = "RECIPIENT")]
    backup: Vec<String>,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    epoch: EpochArgs,

    /// The key server issues the file's keys only from this time: 2027-03-01,
    /// 2027-03-01T09:00+01:00, or a time from now such as 1d12h
    #[arg(long, value_name = "TIME")]
    after: Option<When>,

    /// The key server issues the file's keys only until this time; same format as --after
    #[arg(long, value_name = "TIME")]
    until: Option<When>,

    /// The key server issues each recipient's key for this file only once
    #[arg(long)]
    once: bool,

    /// Do not name the recipients or the authority in the encrypted file
    #[arg(long)]
    hide_recipients: bool,

    /// Write text instead of binary
    #[arg(long)]
    armor: bool,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// File to encrypt, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Encrypt {
    pub fn run(&self) -> Result<()> {
        let destination = self.output.destination(Content::ciphertext(self.armor))?;
        let inputs = destination.inputs();
        let recipients = self.recipients(&inputs)?;
        let mut input = inputs.open_data(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let (input_name, mut output) = (input.name.clone(), destination.open()?);
        // Read typed input first, or the armor's first lines would appear while the user types.
        let typed = input.read_up_to(if input.is_typed() { 1 << 20 } else { 0 })?;

        let options = EncryptOptions::new().armor(self.armor);
        byname::encrypt_stream(&recipients, typed.chain(input), output.writer(), options)
            .map_err(|error| Failure::streaming(error, &input_name, &output.name))?;
        output.commit()
    }

    fn recipients(&self, inputs: &Inputs) -> Result<Vec<Recipient>> {
        if self.to_file.is_empty() && !self.columns.columns.is_empty() {
            return Err(Failure::usage("--columns needs --to-file"));
        }
        let now = when::now()?;
        let resolve = |time: Option<When>| time.map(|time| time.resolve(now)).transpose();
        let limits = Limits {
            after: resolve(self.after).about("--after").map_err(Failure::into_usage)?,
            until: resolve(self.until).about("--until").map_err(Failure::into_usage)?,
            once: self.once,
            is_relative: [self.after, self.until]
                .iter()
                .any(|it| matches!(it, Some(When::SecondsFromNow(_)))),
        };
        limits.check(now)?;
        let mut trust = Trust::new(inputs, self.authority.authority.as_slice())?;
        if let Some(url) = &self.server {
            trust.choose_server(server_url(url, "--server")?, self.status.offline)?;
        }
        let statuses = self.status.load(inputs)?;
        let mut list = RecipientList {
            command: self,
            trust: &trust,
            statuses: &statuses,
            now,
            resolver: EpochResolver::new(&self.epoch, now),
            indexes: HashMap::new(),
            recipients: Vec::new(),
        };
        for (number, text) in (1..).zip(&self.to) {
            let added = list.add(&Row::new(text), limits);
            if self.to.len() > 1 {
                added.about(format_args!("--to number {number}"))
            } else {
                added
            }?;
        }
        for path in &self.to_file {
            List::read(inputs, path, &self.columns)?
                .for_each(|row| list.add(&row, limits))?
                .mention();
        }
        list.check_no_age_key_is_restricted(limits)?;
        for text in &self.backup {
            list.add(&Row::new(text), Limits::default()).about("--backup")?;
        }
        statuses.check_all_are_followed()?;
        Recipient::check_together(&list.recipients)?;
        limits.announce(!self.backup.is_empty());
        Ok(list.recipients)
    }
}

/// What `--after`, `--until` and `--once` add to each identity.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Limits {
    after: Option<Timestamp>,
    until: Option<Timestamp>,
    once: bool,
    is_relative: bool,
}

impl Limits {
    fn check(self, now: Timestamp) -> Result<()> {
        match (self.after, self.until) {
            (Some(after), Some(until)) if until < after => {
                Err(Failure::usage(format!("--until ({until}) comes before --after ({after})")))
            }
            (_, Some(until)) if until <= now => Err(Failure::usage(format!(
                "--until ({until}) has passed, so nobody could get the file's key"
            ))),
            _ => Ok(()),
        }
    }

    fn announce(self, has_backup: bool) {
        if let Some(after) = self.after {
            terminal::note(format_args!("the file unlocks at {after}"));
        }
        if let Some(until) = self.until {
            terminal::note(format_args!("the file's keys can be fetched until {until}"));
        }
        if has_backup && self != Self::default() {
            terminal::note("the --backup key opens the file at any time");
        }
    }
}

/// The recipients so far, without repeats.
struct RecipientList<'a> {
    command: &'a Encrypt,
    trust: &'a Trust,
    statuses: &'a Statuses,
    now: Timestamp,
    resolver: EpochResolver<'a>,
    /// Each recipient's index in `recipients`, keyed by its name before `--once` is applied.
    indexes: HashMap<String, usize>,
    recipients: Vec<Recipient>,
}

impl RecipientList<'_> {
    fn add(&mut self, row: &Row, limits: Limits) -> Result<()> {
        if !names::is_recipient_string(&row.text) {
            let identity = row.identity()?;
            let params = self.statuses.follow(&self.trust.for_recipient(&identity)?)?;
            return self.add_identity(&params, identity, false, limits);
        }
        let recipient = self.statuses.parse_recipient(self.trust, &row.text)?;
        if let Some((params, identity)) = recipient.identity() {
            self.add_identity(
                params,
                row.add_attributes(identity.clone())?,
                recipient.is_hidden(),
                limits,
            )
        } else {
            self.push(recipient.serialize(), recipient)
        }
    }

    fn add_identity(
        &mut self,
        params: &PublicParams,
        identity: Identity,
        hidden: bool,
        Limits { after, until, once, is_relative }: Limits,
    ) -> Result<()> {
        let hidden = hidden || self.command.hide_recipients;
        if hidden && (once || is_relative) {
            return Err(Failure::usage(
                "a hidden recipient cannot be used with --once or a relative time such as 1d: \
                 the recipient could not know which key to ask for",
            ));
        }

        let mut identity = self.resolver.resolve(params, identity)?;
        if let Some(after) = after {
            identity = identity.with_after(after)?;
        }
        if let Some(until) = until {
            identity = identity.with_until(until)?;
        }
        let name = format!("{}{}{once}", params.fingerprint(), identity.as_str());
        if once {
            identity = identity.with_once()?;
        }
        let recipient = Recipient::new(params, &identity)?;
        params.check_obtainable(&identity, self.now).map_err(Failure::usage)?;
        self.push(name, recipient.hidden(hidden))
    }

    /// A file must not seem locked while an age key opens it, however the lock was given.
    fn check_no_age_key_is_restricted(&self, limits: Limits) -> Result<()> {
        let names: Vec<_> =
            self.recipients.iter().filter_map(|it| Some(it.identity()?.1)).collect();
        let is_locked =
            |name: &&Identity| name.after().or(name.until()).is_some() || name.is_once();
        let seems_locked =
            limits != Limits::default() || (!names.is_empty() && names.iter().all(is_locked));
        if seems_locked && names.len() < self.recipients.len() {
            return Err(Failure::usage("an age key opens the file at any time: a time lock, an expiry or --once does not hold for it")
                .hint("to allow that, give the age key as --backup, and not as a recipient"));
        }
        Ok(())
    }

    fn push(&mut self, name: String, recipient: Recipient) -> Result<()> {
        let index = *self.indexes.entry(name).or_insert(self.recipients.len());
        match self.recipients.get_mut(index) {
            // A recipient who is listed both hidden and named stays hidden.
            Some(earlier) if recipient.is_hidden() => *earlier = recipient,
            Some(_) => {}
            None => self.recipients.push(recipient),
        }
        let limit = EncryptOptions::MAX_RECIPIENTS;
        if self.recipients.len() > limit {
            return Err(Failure::new(format!("a file can have at most {limit} recipients")));
        }
        Ok(())
    }
}
