//! The binary form of a status, read in place.

use byname_schemes::{Digest, hash};

use super::{Head, Standing, standing::Entry};
use crate::{
    Fingerprint, Result,
    embedded::{IdentityRef, PublicParamsRef},
    encoding::{object::Format, wire::Reader},
    role::Role,
};

/// A status whose signature holds, borrowed. It can lie in flash.
///
/// The caller checks the time with [`Head::check_at`], and refuses a status that is
/// [older](Head::is_older_than) than the last one that it accepted.
///
/// ```
/// use byname::status::{Change, Head, StatusRef};
/// # use byname::{embedded::IdentityRef, *};
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, now) = (authority.public_params().to_ref(), "2027-03-01".parse()?);
/// # let changes = [Change::revocation("sensor-17", now)];
/// # let signed = authority.sign_status(Head::new(now, now), &changes, &mut OsRandom)?;
/// # let flash = signed.as_bytes();
///
/// let status = StatusRef::verify(&params, flash)?;
/// status.head().check_at(now)?;
/// let sensor = IdentityRef::from_canonical(br#"{"id":"sensor-17"}"#)?;
/// assert_eq!(status.standing(sensor).check(sensor).unwrap_err().kind(), ErrorKind::Revoked);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct StatusRef<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) authority: Fingerprint,
    pub(super) head: Head,
    pub(super) entries: &'a [Entry],
    pub(super) signature: &'a [u8],
    pub(super) extensions: &'a [u8],
}

impl<'a> StatusRef<'a> {
    /// Reads a status, and checks that this authority signed it.
    pub fn verify(params: &PublicParamsRef<'_>, bytes: &'a [u8]) -> Result<Self> {
        let status = Self::read(bytes)?;
        status.check_authority(params.fingerprint())?;
        params.verify_role(Role::Status, &status.statement(), status.signature)?;
        Ok(status)
    }

    /// The binary form.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// When the status holds.
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// What the status says of the `id` of `identity`.
    pub fn standing(&self, identity: IdentityRef<'_>) -> Standing<'a> {
        Standing::find(&self.authority, self.entries, identity)
    }

    pub(super) fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::STATUS, bytes)?;
        let (authority, head) = (Fingerprint(*reader.array()?), Head::read(&mut reader)?);
        let (entries, excess) = reader.field()?.as_chunks();
        ensure!(excess.is_empty(), Malformed, "the status has an entry that is cut short");
        Ok(Self {
            bytes,
            authority,
            head,
            entries,
            signature: reader.field()?,
            extensions: reader.finish()?,
        })
    }

    pub(crate) fn check_authority(&self, needed: &Fingerprint) -> Result<()> {
        let own = &self.authority;
        ensure!(
            own == needed,
            WrongAuthority,
            "the status is of the authority {own}, not {needed}"
        );
        Ok(())
    }

    pub(super) fn statement(&self) -> Digest {
        hash(
            "byname/v1/status",
            &[&self.head.to_bytes(), self.entries.as_flattened(), self.extensions],
        )
    }
}

opaque_debug!(StatusRef<'a>);
