//! Noticing the names that come again.

use alloc::{sync::Arc, vec::Vec};

use crate::{Fingerprint, Identity, PublicParams, params::Prepared};

/// The last few recipients or signers, [prepared for](PublicParams::prepared_for) from their second use.
/// Building tables at the first use would slow down the names that never come again.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, kim) = (authority.public_params(), "kim".parse()?);
/// let mut recent = RecentNames::new(32);
/// for reading in [b"21.5", b"21.6"] {
///     byname::seal(&recent.params_for(params, &kim), &kim, reading, SealOptions::new())?;
///     recent.keep(params, &kim);
/// }
/// # Ok::<(), byname::Error>(())
/// ```
pub struct RecentNames {
    capacity: usize,
    /// The latest comes last.
    entries: Vec<Entry>,
}

struct Entry {
    authority: Fingerprint,
    identity: Identity,
    prepared: Option<Arc<Prepared>>,
}

impl RecentNames {
    /// Remembers at most `capacity` names.
    pub const fn new(capacity: usize) -> Self {
        Self { capacity, entries: Vec::new() }
    }

    /// `params`, with tables for `identity` if that was kept.
    pub fn params_for(&mut self, params: &PublicParams, identity: &Identity) -> PublicParams {
        let mut params = params.clone();
        if let Some(place) = self.place_of(&params, identity) {
            let prepared = &mut self.entries[place].prepared;
            if prepared.is_none() {
                *prepared = params.prepared_for(identity).prepared;
            }
            params.prepared.clone_from(prepared);
        }
        params
    }

    /// Keep a signer only once a signature has verified, so that made-up names evict nobody and get no tables.
    pub fn keep(&mut self, params: &PublicParams, identity: &Identity) {
        let entry = match self.place_of(params, identity) {
            Some(place) => self.entries.remove(place),
            None => Entry {
                authority: *params.fingerprint(),
                identity: identity.clone(),
                prepared: None,
            },
        };
        self.entries.push(entry);
        if self.entries.len() > self.capacity {
            self.entries.remove(0);
        }
    }

    fn place_of(&self, params: &PublicParams, identity: &Identity) -> Option<usize> {
        let authority = params.fingerprint();
        self.entries.iter().position(|it| it.identity == *identity && it.authority == *authority)
    }
}

opaque_debug!(RecentNames);
