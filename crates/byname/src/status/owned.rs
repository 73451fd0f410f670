//! A status that owns its bytes, and how an authority signs one.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::fmt;

use super::{Head, StatusRef, standing};
use crate::{
    Authority, Fingerprint, ObjectKind, RandomSource, Result, Timestamp,
    encoding::{
        object::Format,
        wire::{self, NO_EXTENSIONS},
    },
    role::Role,
};

/// A status list. Nothing in it is verified until it is given to
/// [`PublicParams::with_status`](crate::PublicParams::with_status). Clones share the bytes.
#[derive(Clone)]
pub struct Status {
    bytes: Arc<Vec<u8>>,
    authority: Fingerprint,
    head: Head,
    pub(super) ignores_expiry: bool,
}

impl Status {
    /// The largest size of a status, in bytes. Each revocation and each reissue takes 24.
    pub const MAX_LEN: usize = 16 * 1024 * 1024;

    /// Reads a status, which is always binary.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        ensure!(bytes.len() <= Self::MAX_LEN, TooLarge, "a status has at most 16 MiB");
        if !bytes.starts_with(&[Format::STATUS.tag]) {
            return Err(ObjectKind::Status.not_in(&bytes));
        }
        let StatusRef { authority, head, .. } = StatusRef::read(&bytes)?;
        Ok(Self { bytes: bytes.into(), authority, head, ignores_expiry: false })
    }

    /// The binary form.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The authority that the status claims to be of.
    pub fn authority(&self) -> &Fingerprint {
        &self.authority
    }

    /// When the status claims to hold.
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// How many revocations and reissues the status lists.
    pub fn entry_count(&self) -> usize {
        self.view().entries.len()
    }

    /// The same status, for use after its expiry. It misses every later revocation.
    #[must_use]
    pub fn ignoring_expiry(self) -> Self {
        Self { ignores_expiry: true, ..self }
    }

    pub(super) fn view(&self) -> StatusRef<'_> {
        StatusRef::read(&self.bytes).expect("these bytes were read before")
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { authority, head, .. } = self;
        f.debug_struct("Status")
            .field("authority", authority)
            .field("head", head)
            .finish_non_exhaustive()
    }
}

/// One entry for [`Authority::sign_status`]. Its `id` must be as [`Identity::id`](crate::Identity::id)
/// gives it.
#[derive(Clone, Debug)]
pub struct Change {
    pub(super) id: String,
    pub(super) generation: u16,
    pub(super) has_new_owner: bool,
    pub(super) since: Timestamp,
}

impl Change {
    /// No key of `id` counts from `since` on.
    pub fn revocation(id: impl Into<String>, since: Timestamp) -> Self {
        Self::reissue(id, 0, since)
    }

    /// This `generation` of `id`, counted from 1, replaces all earlier ones from `since` on.
    pub fn reissue(id: impl Into<String>, generation: u16, since: Timestamp) -> Self {
        Self { id: id.into(), generation, has_new_owner: false, since }
    }

    /// Sets whether a reissue passes the id to someone else.
    #[must_use]
    pub fn new_owner(self, has_new_owner: bool) -> Self {
        Self { has_new_owner, ..self }
    }
}

impl Authority {
    /// Signs a status that lists these changes, in any order. It must list every reissue ever made, and
    /// every revocation that still holds.
    pub fn sign_status(
        &self,
        head: Head,
        changes: &[Change],
        rng: &mut dyn RandomSource,
    ) -> Result<Status> {
        let authority = *self.public_params().fingerprint();
        let mut entries: Vec<_> =
            changes.iter().map(|it| standing::entry(&authority, it)).collect();
        entries.sort_unstable();
        let unsigned = StatusRef {
            bytes: &[],
            authority,
            head,
            entries: &entries,
            signature: &[],
            extensions: NO_EXTENSIONS,
        };
        let signature = self.sign_as(Role::Status, &unsigned.statement(), rng)?;
        let fixed = [&authority.as_bytes()[..], &head.to_bytes()].concat();
        let fields = [entries.as_flattened(), &signature];
        Status::from_bytes(&wire::encode(Format::STATUS, &fixed, &fields, NO_EXTENSIONS)[..])
    }
}
