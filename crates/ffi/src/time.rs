//! Times and epochs, which always come from the caller.

use byname::{
    Epoch, Timestamp, VerifyOptions, channel::ChannelOptions, embedded::IdentityRef,
    packet::ReceiveOptions, status::Head,
};

use crate::{
    Buffer, Bytes,
    memory::Output,
    status::{Result, Status},
};

/// A validity period of UTC: {2027, 0, 0}, {2027, 1, 0} or {2027, 1, 31}. All zeros means no epoch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

/// When a signer, a peer or a status list must be valid. Set exactly one of the two.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct When {
    /// Now, in seconds since 1970. A time before 2026 is refused, because it comes from a clock
    /// that was never set.
    pub unix_seconds: u64,
    /// For a device with no clock. A signer or a status list must be valid at some moment of this
    /// epoch, and a peer at some moment in or after this epoch.
    pub epoch: Date,
}

impl From<Option<Epoch>> for Date {
    fn from(epoch: Option<Epoch>) -> Self {
        let (year, month, day) = epoch.map(Epoch::parts).unwrap_or_default();
        Self { year, month: month.unwrap_or(0), day: day.unwrap_or(0) }
    }
}

impl Date {
    fn epoch(self) -> Result<Epoch> {
        let [month, day] = [self.month, self.day].map(|part| (part != 0).then_some(part));
        Ok(Epoch::from_parts(self.year, month, day)?)
    }
}

/// A clock that was never set counts from 1970 or from 2000, and by it no `until` has passed.
pub(crate) fn timestamp(unix_seconds: u64) -> Result<Timestamp> {
    const START_OF_2026: u64 = 1_767_225_600;
    if unix_seconds < START_OF_2026 {
        return Err(Status::InvalidTime);
    }
    Ok(Timestamp::from_unix(unix_seconds)?)
}

impl When {
    pub(crate) fn for_signer(self, context: &[u8]) -> Result<VerifyOptions<'_>> {
        Ok(self.either(VerifyOptions::at, VerifyOptions::during)?.context(context))
    }

    pub(crate) fn for_sender(self) -> Result<ReceiveOptions> {
        self.either(ReceiveOptions::at, ReceiveOptions::during)
    }

    pub(crate) fn for_peer(self) -> Result<ChannelOptions> {
        self.either(ChannelOptions::at, ChannelOptions::since)
    }

    pub(crate) fn check_status(self, head: &Head) -> Result<()> {
        let nearest = |it: Epoch| head.issued_at.max(it.first_second()).min(it.last_second());
        Ok(head.check_at(self.either(|now| now, nearest)?)?)
    }

    fn either<T>(
        self,
        at: impl FnOnce(Timestamp) -> T,
        during: impl FnOnce(Epoch) -> T,
    ) -> Result<T> {
        match (self.unix_seconds, self.epoch == Date::default()) {
            (seconds, true) => timestamp(seconds).map(at),
            (0, false) => self.epoch.epoch().map(during),
            _ => Err(Status::InvalidArgument),
        }
    }
}

/// Copies an identity, and adds or replaces its epoch. The output needs at most 21 bytes more than
/// the identity. An identity is canonical JSON, as `byname identity` prints it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_identity_with_epoch(
    identity: Bytes,
    epoch: Date,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let [identity] = output.inputs([identity])?;
        let identity = IdentityRef::from_canonical(identity)?;
        output.fill(|output| Ok(identity.with_epoch(epoch.epoch()?, output)?.as_str().len()))
    })
}
