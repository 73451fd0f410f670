//! Finding the stanza that some keys open, or saying why there is none.

use alloc::{
    format,
    string::{String, ToString},
    vec::{self, Vec},
};

use super::{FileKey, Header, LockedFile, RecipientInfo, Stanza, byname_stanza};
use crate::{Error, IdentityKey, Keyring, Keys, Result, cores, embedded::key::cannot_decrypt};

/// After a failure, so many of the keys that were tried are verified, since one of them may be at fault.
const SUSPECTS: usize = 4;

/// The places of a stanza and of a key of its kind.
type Trial = Option<(usize, usize)>;

/// The search of [`Header::file_key`], one key operation at a time, for a caller that shares its thread.
///
/// ```
/// # use byname::{*, file::*};
/// # let key = Authority::generate(SetupOptions::new())?.extract(&"kim".parse()?, KeyUse::Both)?;
/// # let file = encrypt(&[Recipient::new(key.public_params(), key.identity())?], b"hello")?;
/// # let HeaderProgress::Done(locked) = HeaderReader::new().update(&file)? else { panic!() };
/// let mut keyring = Keyring::new();
/// keyring.add(key);
/// let mut search = KeySearch::new(locked, keyring);
/// let file_key = loop {
///     if let Some(file_key) = search.try_next()? {
///         break file_key;
///     }
/// };
/// search.into_file().unlock(&file_key)?;
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Debug)]
pub struct KeySearch {
    file: LockedFile,
    keyring: Keyring,
    trials: vec::IntoIter<Trial>,
}

impl KeySearch {
    /// Makes no trial yet.
    pub fn new(file: LockedFile, keyring: Keyring) -> Self {
        let trials = Keys::from(&keyring).trials(file.header().recipients()).into_iter();
        Self { file, keyring, trials }
    }

    /// Makes one trial, or says why all have failed.
    pub fn try_next(&mut self) -> Result<Option<FileKey>> {
        let (header, trial) = (self.file.header(), self.trials.next().flatten());
        Keys::from(&self.keyring).run(trial, &header.stanzas, header.recipients())
    }

    /// The file, to be unlocked.
    pub fn into_file(self) -> LockedFile {
        self.file
    }
}

impl Keys<'_> {
    /// Recovers a file key from the stanzas that an age client handed to a plugin. A signed file is
    /// refused, because the client would not verify it.
    pub fn unwrap_file_key(self, stanzas: &[Stanza]) -> Result<FileKey> {
        self.find_file_key(stanzas, &RecipientInfo::of_unsigned(stanzas)?)
    }

    pub(super) fn find_file_key(
        self,
        stanzas: &[Stanza],
        recipients: &[RecipientInfo],
    ) -> Result<FileKey> {
        let trials = self.trials(recipients);
        cores::find_map(&trials, |&trial| self.run(trial, stanzas, recipients).transpose())
            .expect("the last trial explains the failure")
    }

    /// Guesses at hidden recipients go last, from the newest key. The trial after them always fails.
    pub(super) fn trials(self, recipients: &[RecipientInfo]) -> Vec<Trial> {
        let mut trials = Vec::new();
        for is_named in [true, false] {
            for (stanza, recipient) in recipients.iter().enumerate() {
                let count = match recipient {
                    RecipientInfo::Identity { .. } if is_named => self.identity.len(),
                    _ if is_named => 0,
                    RecipientInfo::X25519 => self.x25519.len(),
                    RecipientInfo::MlKem768X25519 => self.mlkem768x25519.len(),
                    RecipientInfo::Passphrase => self.passphrase.iter().len(),
                    _ => 0,
                };
                let keys =
                    (0..count).filter(|&key| !is_named || fits(&self.identity[key], recipient));
                trials.extend(keys.map(|key| Some((stanza, key))));
            }
        }
        trials.extend(self.guesses(recipients).take(Header::MAX_GUESSES));
        trials.push(None);
        trials
    }

    fn guesses(self, recipients: &[RecipientInfo]) -> impl Iterator<Item = Trial> {
        self.identity.iter().enumerate().rev().flat_map(move |(place, key)| {
            let hidden = recipients
                .iter()
                .enumerate()
                .filter(|(_, it)| matches!(it, RecipientInfo::Hidden { .. }));
            hidden
                .filter(move |(_, it)| fits(key, it))
                .map(move |(stanza, _)| Some((stanza, place)))
        })
    }

    /// Refuses if these keys would need more than [`Header::MAX_GUESSES`] trials of the hidden recipients.
    pub fn check_guesses(self, recipients: &[RecipientInfo]) -> Result<()> {
        ensure!(
            self.guesses(recipients).nth(Header::MAX_GUESSES).is_none(),
            TooLarge,
            "trying every key on the file's hidden recipients takes over 32,768 trials; give fewer keys"
        );
        Ok(())
    }

    pub(super) fn run(
        self,
        trial: Trial,
        stanzas: &[Stanza],
        recipients: &[RecipientInfo],
    ) -> Result<Option<FileKey>> {
        let Some((place, key)) = trial else {
            self.check_guesses(recipients)?;
            let tried =
                self.identity.iter().filter(|key| recipients.iter().any(|it| fits(key, it)));
            tried.take(SUSPECTS).try_for_each(IdentityKey::verify_once)?;
            return Err(self.explain_failure(recipients));
        };
        let stanza = &stanzas[place];
        match &recipients[place] {
            RecipientInfo::X25519 => self.x25519[key].unwrap(stanza),
            RecipientInfo::MlKem768X25519 => self.mlkem768x25519[key].unwrap(stanza),
            RecipientInfo::Passphrase => self.passphrase.map(|it| it.unwrap(stanza)).transpose(),
            _ => {
                // A key that is not valid must not stand in the way of one that is.
                let key = &self.identity[key];
                let found = byname_stanza::unwrap(key, stanza).ok().flatten();
                Ok(found.filter(|_| key.verify_once().is_ok()))
            }
        }
    }

    fn explain_failure(self, recipients: &[RecipientInfo]) -> Error {
        if recipients == [RecipientInfo::Passphrase] {
            return error!(PassphraseRequired, "this file is encrypted to a passphrase");
        }
        let mut foreign = None;
        for recipient in recipients {
            let RecipientInfo::Identity { authority, identity, .. } = recipient else { continue };
            for key in self.identity.iter().filter(|key| key.identity() == identity) {
                match (key.public_params().fingerprint(), key.key_use().decrypts()) {
                    (given, _) if given != authority => {
                        foreign = Some((identity, authority, given));
                    }
                    (_, false) => return cannot_decrypt(),
                    (_, true) => {
                        return error!(
                            HeaderChanged,
                            "the file's stanza for {identity} was changed"
                        );
                    }
                }
            }
        }
        if let Some((identity, needed, given)) = foreign {
            return error!(
                NoMatchingKey,
                "the file needs the key of {identity} from the authority {needed}, but the key \
                 given is from {given}"
            );
        }

        let needed = first_few(recipients.iter().map(ToString::to_string));
        let given = (self.identity.iter().map(|key| {
            let limit = if key.key_use().decrypts() { "" } else { " (for signing only)" };
            format!("the key of {}{limit}", key.identity())
        }))
        .chain(self.x25519.iter().map(|_| "another X25519 key".into()))
        .chain(self.mlkem768x25519.iter().map(|_| "another post-quantum age key".into()))
        .chain(self.passphrase.map(|_| "a passphrase".into()));
        match first_few(given).as_str() {
            "" => error!(NoMatchingKey, "the file is for {needed}, and no key for it was given"),
            given => error!(NoMatchingKey, "the file is for {needed}, but was given {given}"),
        }
    }
}

/// Whether the stanza's own words allow that it is for `key`.
fn fits(key: &IdentityKey, recipient: &RecipientInfo) -> bool {
    let params = key.public_params();
    key.key_use().decrypts()
        && match recipient {
            RecipientInfo::Identity { scheme, authority, identity } => {
                identity == key.identity()
                    && authority == params.fingerprint()
                    && scheme == params.encryption().name
            }
            RecipientInfo::Hidden { scheme } => scheme == params.encryption().name,
            _ => false,
        }
}

fn first_few(mut phrases: impl Iterator<Item = String>) -> String {
    let shown = phrases.by_ref().take(4).collect::<Vec<_>>().join(", ");
    match phrases.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
