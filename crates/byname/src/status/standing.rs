//! The entries of a status, and what they say of one id.

use byname_schemes::hash;

use crate::{Fingerprint, Result, Timestamp, embedded::IdentityRef};

const KEY_LEN: usize = 16;
pub(super) const ENTRY_LEN: usize = KEY_LEN + 8;

/// The id's key, the generation that begins, a flag for a new owner, and five bytes of time. A
/// revocation has the generation 0. Entries have one length and are sorted, for a binary search.
pub(super) type Entry = [u8; ENTRY_LEN];

/// `id` is a JSON string, as it stands in a canonical identity.
fn key_of(authority: &Fingerprint, id: &str) -> byname_schemes::Digest {
    hash("byname/v1/status/id", &[authority.as_bytes(), id.as_bytes()])
}

#[cfg(feature = "alloc")]
pub(super) fn entry(authority: &Fingerprint, change: &super::Change) -> Entry {
    let [high, low] = change.generation.to_be_bytes();
    let mut entry = [0; ENTRY_LEN];
    let key = key_of(authority, &crate::identity::quote::quote(&change.id));
    entry[..KEY_LEN].copy_from_slice(&key[..KEY_LEN]);
    entry[KEY_LEN..].copy_from_slice(&change.since.to_unix().to_be_bytes());
    // No time before the year 10000 reaches these three bytes.
    entry[KEY_LEN..][..3].copy_from_slice(&[high, low, change.has_new_owner.into()]);
    entry
}

/// What a status says of one id. The default is that of an id that is not listed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing<'a>(&'a [Entry]);

impl<'a> Standing<'a> {
    pub(super) fn find(
        authority: &Fingerprint,
        entries: &'a [Entry],
        identity: IdentityRef<'_>,
    ) -> Self {
        let key = key_of(authority, identity.quoted_id());
        let order = |entry: &Entry| entry[..KEY_LEN].cmp(&key[..KEY_LEN]);
        let rest = &entries[entries.partition_point(|entry| order(entry).is_lt())..];
        Self(&rest[..rest.iter().take_while(|entry| order(entry).is_eq()).count()])
    }

    /// The generation to encrypt to.
    pub fn generation(self) -> u16 {
        self.0.last().map_or(0, generation_of)
    }

    /// The first generation of the id's present owner. Earlier ones belonged to someone else.
    pub fn owned_since(self) -> u16 {
        self.0.iter().rfind(|entry| entry[KEY_LEN + 2] != 0).map_or(0, generation_of)
    }

    /// The time as of which the id is revoked, if it is.
    pub fn revoked_at(self) -> Option<Timestamp> {
        self.earliest(|begins| begins == 0)
    }

    /// The time as of which this generation was replaced, if it was. A later reissue can move it back.
    pub fn ended_at(self, generation: u16) -> Option<Timestamp> {
        self.earliest(|begins| begins > generation)
    }

    /// Checks that the id is not revoked, and that the generation of `identity` has not ended. A
    /// generation that is newer than the status passes.
    pub fn check(self, identity: IdentityRef<'_>) -> Result<()> {
        self.check_at(identity, Timestamp::MAX)
    }

    /// Only a stamp proves that something happened at an earlier `time`.
    pub(crate) fn check_at(self, identity: IdentityRef<'_>, time: Timestamp) -> Result<()> {
        if let Some(since) = self.revoked_at() {
            ensure!(time < since, Revoked, "{identity} is revoked as of {since}");
        }
        if let Some(since) = self.ended_at(identity.generation()) {
            ensure!(
                time < since,
                Revoked,
                "the key of {identity} is revoked as of {since}: the id now has generation {}",
                self.generation()
            );
        }
        Ok(())
    }

    fn earliest(self, is_meant: impl Fn(u16) -> bool) -> Option<Timestamp> {
        let meant = self.0.iter().filter(|entry| is_meant(generation_of(entry)));
        let times = meant.map(|&[.., a, b, c, d, e]| u64::from_be_bytes([0, 0, 0, a, b, c, d, e]));
        times.min().map(|seconds| Timestamp::from_unix(seconds).unwrap_or(Timestamp::MAX))
    }
}

fn generation_of(entry: &Entry) -> u16 {
    u16::from_be_bytes([entry[KEY_LEN], entry[KEY_LEN + 1]])
}

/// Whether no id's generation has fallen from the `old` entries to the `new` ones.
#[cfg(feature = "alloc")]
pub(super) fn keeps_reissues(old: &[Entry], new: &[Entry]) -> bool {
    let mut new = new.iter().peekable();
    old.iter().filter(|entry| generation_of(entry) > 0).all(|entry| {
        while new.next_if(|it| it[..KEY_LEN + 2] < entry[..KEY_LEN + 2]).is_some() {}
        new.peek().is_some_and(|it| it[..KEY_LEN] == entry[..KEY_LEN])
    })
}
