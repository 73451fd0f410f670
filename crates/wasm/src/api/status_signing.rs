//! Signing a status. Few pages do that, so the smallest module leaves it out.

use alloc::{string::String, vec::Vec};

use byname::{
    Result,
    status::{Change, Head},
};

use super::{cache, records::Secret};
use crate::{HostRandom, operations, records};

records!(
    struct StatusEntry {
        id: String,
        /// A revocation has none.
        generation: Option<u64>,
        new_owner: bool,
        since: String,
    }
);

operations!(
    fn sign_status(
        authority: Secret,
        entries: Vec<StatusEntry>,
        issued_at: &str,
        expires_at: &str,
        serial: u64,
        retired: bool,
    ) -> Result<Vec<u8>> {
        let mut head = Head::new(issued_at.parse()?, expires_at.parse()?);
        (head.serial, head.is_retired) = (serial, retired);
        let changes = entries.into_iter().map(StatusEntry::change).collect::<Result<Vec<_>>>()?;
        let status = cache::authority(&authority)?.sign_status(head, &changes, &mut HostRandom)?;
        Ok(status.as_bytes().into())
    }
);

impl StatusEntry {
    fn change(self) -> Result<Change> {
        let since = self.since.parse()?;
        let Some(generation) = self.generation else {
            return Ok(Change::revocation(self.id, since));
        };
        let generation = generation.try_into().expect("JavaScript has checked the range");
        Ok(Change::reissue(self.id, generation, since).new_owner(self.new_owner))
    }
}
