//! Statuses, and the parameters that follow them.
//!
//! A status can have megabytes, so it is verified once and stays behind a handle. The caches hold only
//! parameters with no status, which each call joins to its own.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{PublicParams, Result, Timestamp, status::Status};

use super::{cache, identity};
use crate::{Handle, operations, records};

records!(
    /// An authority's parameters, as one call uses them.
    pub struct ParamsInUse {
        pub binary: Vec<u8>,
        /// From `verify_status`.
        status: Option<Handle<PublicParams>>,
        /// The true time, because the library has no clock here.
        now: u64,
    }

    struct StatusInfo {
        authority: String,
        issued_at: String,
        expires_at: String,
        serial: u64,
        retired: bool,
        entry_count: usize,
    }

    struct Standing {
        generation: u64,
        owned_since: u64,
        reissued_at: Option<String>,
        revoked_at: Option<String>,
    }
);

operations!(
    fn read_status(file: &[u8]) -> Result<StatusInfo> {
        let status = Status::from_bytes(file)?;
        let head = status.head();
        Ok(StatusInfo {
            authority: status.authority().to_string(),
            issued_at: head.issued_at.to_string(),
            expires_at: head.expires_at.to_string(),
            serial: head.serial,
            retired: head.is_retired,
            entry_count: status.entry_count(),
        })
    }

    fn verify_status(
        params: &[u8],
        status: &[u8],
        ignore_expiry: bool,
    ) -> Result<Handle<PublicParams>> {
        let status = Status::from_bytes(status)?;
        let status = if ignore_expiry { status.ignoring_expiry() } else { status };
        cache::params(params)?.with_status(&status).map(Handle::new)
    }

    /// Checks that the status of `params` may be used now, and may replace the `earlier` one.
    fn check_status(params: ParamsInUse, earlier: Option<Handle<PublicParams>>) -> Result<()> {
        let params = params.load()?;
        earlier.map_or(Ok(()), |earlier| earlier.get().with_status_of(&params).map(drop))
    }

    fn look_up(params: ParamsInUse, name: &str) -> Result<Standing> {
        let params = params.load()?;
        let standing = params.standing(&identity(name)?);
        let last = standing.generation().checked_sub(1);
        Ok(Standing {
            generation: standing.generation().into(),
            owned_since: standing.owned_since().into(),
            reissued_at: last.and_then(|it| standing.ended_at(it)).map(|time| time.to_string()),
            revoked_at: standing.revoked_at().map(|time| time.to_string()),
        })
    }
);

impl ParamsInUse {
    pub fn now(&self) -> Result<Timestamp> {
        Timestamp::from_unix(self.now)
    }

    /// Every use of a status passes through here, so none misses its expiry.
    pub fn load(&self) -> Result<PublicParams> {
        let plain = cache::params(&self.binary)?;
        let Some(status) = &self.status else { return Ok(plain) };
        let params = plain.with_status_of(&status.get())?;
        params.check_status_at(self.now()?).map(|()| params)
    }

    /// For encrypting to `recipient`, who must be able to get a key.
    pub fn load_for(&self, recipient: &byname::Identity) -> Result<PublicParams> {
        let params = cache::RECIPIENTS.get().params_for(&self.load()?, recipient);
        params.check_obtainable(recipient, self.now()?)?;
        cache::RECIPIENTS.get().keep(&params, recipient);
        Ok(params)
    }
}
