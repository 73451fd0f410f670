//! Public parameters that follow a status.

use super::{Standing, Status, standing::keeps_reissues};
use crate::{Identity, PublicParams, Result, Timestamp, clock, embedded::IdentityRef, role::Role};

impl PublicParams {
    /// These parameters, following `status`. They add each id's generation, and refuse a revoked id, a
    /// replaced key, and encrypting to a retired authority.
    ///
    /// The status must be signed by this authority, and neither be older than one that is already attached,
    /// nor lack one of its reissues.
    /// With `std`, this call and each later use fail once the status has expired. Without `std`, call
    /// [`check_status_at`](Self::check_status_at).
    pub fn with_status(&self, status: &Status) -> Result<Self> {
        let view = status.view();
        view.check_authority(self.fingerprint())?;
        self.verify_role(Role::Status, &view.statement(), view.signature)?;
        self.with_verified_status(status)
    }

    /// [`with_status`](Self::with_status) for the status of `other`, if it has one. That status is not
    /// verified again, so this is quick whatever its size.
    pub fn with_status_of(&self, other: &Self) -> Result<Self> {
        self.check_same_authority(other)?;
        other.status().map_or_else(|| Ok(self.clone()), |status| self.with_verified_status(status))
    }

    fn with_verified_status(&self, status: &Status) -> Result<Self> {
        if let Some((seen, entries)) = self.status().map(|it| (it.head(), it.view().entries)) {
            ensure!(
                !status.head().is_older_than(seen),
                StaleStatus,
                "the status of {} is older than one that was already seen, of {}",
                status.head().issued_at,
                seen.issued_at
            );
            ensure!(
                keeps_reissues(entries, status.view().entries),
                InvalidStatus,
                "the status lacks a reissue that the status of {} had, so it would bring back a replaced key: \
                 the authority's operator must repeat that reissue",
                seen.issued_at
            );
        }
        let params = Self { status: Some(status.clone()), ..self.clone() };
        params.check_status().map(|()| params)
    }

    /// The status that is attached.
    pub fn status(&self) -> Option<&Status> {
        self.status.as_ref()
    }

    /// What the attached status says of the `id` of `identity`. Without a status, no id is listed.
    pub fn standing(&self, identity: &Identity) -> Standing<'_> {
        self.standing_of(identity.to_ref())
    }

    /// Checks that the attached status, if there is one, may be used at `now`.
    pub fn check_status_at(&self, now: Timestamp) -> Result<()> {
        match &self.status {
            Some(status) if status.ignores_expiry => status.head().check_issued_by(now),
            Some(status) => status.head().check_at(now),
            None => Ok(()),
        }
    }

    fn check_status(&self) -> Result<()> {
        self.status
            .as_ref()
            .and_then(|_| clock::now())
            .map_or(Ok(()), |now| self.check_status_at(now))
    }

    fn standing_of(&self, identity: IdentityRef<'_>) -> Standing<'_> {
        self.status.as_ref().map(|status| status.view().standing(identity)).unwrap_or_default()
    }

    /// Adds the id's current generation, unless `identity` names one.
    pub(crate) fn add_generation(&self, identity: &Identity) -> Result<Identity> {
        match (identity.generation(), self.standing(identity).generation()) {
            (0, current @ 1..) => identity.with_generation(current),
            _ => Ok(identity.clone()),
        }
    }

    /// The identity to encrypt to: [`add_generation`](Self::add_generation), if the status allows it.
    pub(crate) fn addressee(&self, identity: &Identity) -> Result<Identity> {
        let identity = self.add_generation(identity)?;
        self.check_addressee(identity.to_ref()).map(|()| identity)
    }

    pub(crate) fn check_addressee(&self, identity: IdentityRef<'_>) -> Result<()> {
        ensure!(
            !self.status.as_ref().is_some_and(|status| status.head().is_retired),
            Retired,
            "the authority {} is retired: get the new authority.pub from its operator",
            self.fingerprint()
        );
        self.check_holder(identity, None)
    }

    /// Checks a signer or a caller. Without a stamp, every revocation counts.
    pub(crate) fn check_holder(
        &self,
        identity: IdentityRef<'_>,
        stamped_at: Option<Timestamp>,
    ) -> Result<()> {
        self.check_status()?;
        self.standing_of(identity).check_at(identity, stamped_at.unwrap_or(Timestamp::MAX))
    }
}
