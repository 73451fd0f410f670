//! Finding the stanza that some keys open, or saying why there is none.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{FileKey, RecipientInfo, Stanza, byname_stanza};
use crate::{Error, IdentityKey, Keys, Result, embedded::key::cannot_decrypt};

impl Keys<'_> {
    /// Recovers a file key from the stanzas that an age client handed to a plugin. A signed file is
    /// refused, because the client would not verify it.
    pub fn unwrap_file_key(self, stanzas: &[Stanza]) -> Result<FileKey> {
        ensure!(
            !stanzas.contains(&byname_stanza::signed_mark()),
            SignedFile,
            "the file is signed, and age cannot verify it: open it with `byname decrypt`"
        );
        self.find_file_key(stanzas, &RecipientInfo::of_each(stanzas)?)
    }

    pub(super) fn find_file_key(
        self,
        stanzas: &[Stanza],
        recipients: &[RecipientInfo],
    ) -> Result<FileKey> {
        // A named stanza costs nothing unless it is ours, so those go before the guessing.
        for is_named in [true, false] {
            for (stanza, recipient) in stanzas.iter().zip(recipients) {
                if matches!(recipient, RecipientInfo::Identity { .. }) == is_named
                    && let Some(file_key) = self.try_stanza(stanza, recipient)?
                {
                    return Ok(file_key);
                }
            }
        }
        Err(self.explain_failure(recipients))
    }

    fn try_stanza(self, stanza: &Stanza, recipient: &RecipientInfo) -> Result<Option<FileKey>> {
        let found = match recipient {
            RecipientInfo::Identity { .. } | RecipientInfo::Hidden { .. } => (self.identity.iter())
                .filter(|key| key.key_use().decrypts() && fits(key, recipient))
                .find_map(|key| byname_stanza::unwrap(key, stanza).transpose()),
            RecipientInfo::X25519 => {
                self.x25519.iter().find_map(|key| key.unwrap(stanza).transpose())
            }
            RecipientInfo::MlKem768X25519 => {
                self.mlkem768x25519.iter().find_map(|key| key.unwrap(stanza).transpose())
            }
            RecipientInfo::Passphrase => {
                self.passphrase.map(|passphrase| passphrase.unwrap(stanza))
            }
            RecipientInfo::Other { .. } => None,
        };
        found.transpose()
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
    match recipient {
        RecipientInfo::Identity { scheme, authority, identity } => {
            scheme == params.encryption().name
                && authority == params.fingerprint()
                && identity == key.identity()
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
