//! From the names that the user gives to a file's recipients.

use std::collections::HashMap;

use byname::{EncryptOptions, Identity, PublicParams, Recipient, Timestamp, list::Row};

use super::Encrypt;
use crate::{
    failure::{About, Failure, Result},
    names::EpochResolver,
    status::Statuses,
    terminal,
    trust::Trust,
    when::When,
};

/// What `--after`, `--until` and `--once` add to each identity.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Limits {
    after: Option<Timestamp>,
    until: Option<Timestamp>,
    once: bool,
    is_relative: bool,
}

impl Limits {
    fn of(command: &Encrypt, now: Timestamp) -> Result<Self> {
        let Encrypt { after, until, once, .. } = *command;
        let resolve = |time: Option<When>| time.map(|time| time.resolve(now)).transpose();
        let limits = Self {
            after: resolve(after).about("--after").map_err(Failure::into_usage)?,
            until: resolve(until).about("--until").map_err(Failure::into_usage)?,
            once,
            is_relative: [after, until]
                .iter()
                .any(|it| matches!(it, Some(When::SecondsFromNow(_)))),
        };
        limits.check(now).map(|()| limits)
    }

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

/// Collects one file's recipients at a time, without repeats.
pub struct RecipientList<'a> {
    command: &'a Encrypt,
    trust: &'a Trust,
    statuses: &'a Statuses,
    now: Timestamp,
    limits: Limits,
    resolver: EpochResolver<'a>,
    /// Each recipient's index in `recipients`, keyed by its name before `--once` is applied.
    indexes: HashMap<String, usize>,
    recipients: Vec<Recipient>,
}

impl<'a> RecipientList<'a> {
    pub fn new(
        command: &'a Encrypt,
        trust: &'a Trust,
        statuses: &'a Statuses,
        now: Timestamp,
    ) -> Result<Self> {
        let (limits, resolver) =
            (Limits::of(command, now)?, EpochResolver::new(&command.epoch, now));
        let (indexes, recipients) = Default::default();
        Ok(Self { command, trust, statuses, now, limits, resolver, indexes, recipients })
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        self.add_within(row, self.limits)
    }

    /// Those added so far, and the backups. The list is then empty.
    pub fn take(&mut self) -> Result<Vec<Recipient>> {
        self.check_no_age_key_is_restricted(self.limits)?;
        for text in &self.command.backup {
            self.add_within(&Row::new(text), Limits::default()).about("--backup")?;
        }
        Recipient::check_together(&self.recipients)?;
        self.indexes.clear();
        Ok(std::mem::take(&mut self.recipients))
    }

    /// Call this after the last file.
    pub fn finish(self) -> Result<()> {
        self.statuses.check_all_are_followed()?;
        self.limits.announce(!self.command.backup.is_empty());
        Ok(())
    }

    fn add_within(&mut self, row: &Row, limits: Limits) -> Result<()> {
        if !row.is_recipient_string() {
            let identity = row.identity()?;
            let params = self.statuses.follow(&self.trust.for_recipient(&identity)?)?;
            return self.add_identity(&params, identity, false, limits);
        }
        let recipient = self.statuses.apply(self.trust, Recipient::parse(&row.text)?)?;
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
        let has_age_key = self.recipients.iter().any(|it| it.identity().is_none());
        if (has_age_key && limits != Limits::default())
            || Recipient::bypasses_locks(&self.recipients)
        {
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
