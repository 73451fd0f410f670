//! An authority's status, in flash. In C it is a status list, because `byname_status` is a call's outcome.

use byname::{
    embedded::IdentityRef,
    status::{Head, Standing, StatusRef},
};

use crate::{
    Buffer, Bytes,
    bundle::BundleSlot,
    memory::{Output, fetch, store},
    slot::{Place, Slot},
    status::{Result, Status},
    time::When,
};

/// The ids that an authority has revoked or reissued, from `byname status`. The struct holds only
/// pointers to the bytes that it was loaded from, and may be copied.
///
/// Of the other functions, only byname_verify follows a list: check each signer, caller and recipient here.
#[repr(C)]
pub struct StatusListSlot {
    opaque: [u32; 48],
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Packed(StatusRef<'static>);

impl StatusListSlot {
    /// # Safety
    ///
    /// See [`Place::new`]. What it was loaded from must still be there.
    pub(crate) unsafe fn get(slot: *const Self, time: When) -> Result<StatusRef<'static>> {
        // SAFETY: the caller's promise.
        let Packed(status) = *unsafe { Place::new(slot) }?.get()?;
        time.check_status(status.head()).map(|()| status)
    }
}

impl Slot for StatusListSlot {
    type Held = Packed;

    const MARK: u64 = u64::from_le_bytes(*b"bystatus");
    const MAY_MOVE: bool = true;
}

/// What a status list says of itself. Times are in seconds since 1970.
#[repr(C)]
pub struct StatusListHead {
    /// When the list was signed.
    pub issued_at: u64,
    /// Orders the lists that were signed within one second.
    pub serial: u64,
    /// The last second at which the list may be used.
    pub expires_at: u64,
    /// Whether another authority has replaced this one.
    pub is_retired: bool,
}

/// Loads a status list from exactly these bytes, and checks that the bundle's authority signed it.
/// Nothing is copied, so the bytes must stay as they are for as long as the list is used. After a
/// failure the list is empty, and every check with it fails.
///
/// newest is the head of the last list that this device accepted from the authority, or all zeros.
/// An older list is refused. Success updates newest: store it where it outlasts a restart.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_status_list_load(
    list: *mut StatusListSlot,
    bundle: *const BundleSlot,
    bytes: Bytes,
    time: When,
    newest: *mut StatusListHead,
) -> Status {
    // SAFETY: the header's rules. Only numbers are read of `newest`, since erased flash is no `bool`.
    Status::of(|| unsafe {
        let mut place = Place::new(list)?;
        place.wipe();
        let seen = fetch(newest.cast::<[u64; 2]>())?;
        let status = StatusRef::verify(BundleSlot::get(bundle)?.public_params(), bytes.read()?)?;
        time.check_status(status.head())?;
        let Head { issued_at, serial, expires_at, is_retired, .. } = *status.head();
        let [issued_at, expires_at] = [issued_at, expires_at].map(byname::Timestamp::to_unix);
        if [issued_at, serial] < seen {
            return Err(Status::StaleList);
        }
        place.put(Packed(status));
        store(newest, StatusListHead { issued_at, serial, expires_at, is_retired })
    })
}

/// Checks a signer or a caller, by its whole identity. BYNAME_STATUS_REVOKED means that its id is
/// revoked, or that its generation has ended. This call and the next two fail once the list has
/// expired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_status_list_check(
    list: *const StatusListSlot,
    identity: Bytes,
    time: When,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let (identity, standing) = look_up(&StatusListSlot::get(list, time)?, identity.read()?)?;
        Ok(standing.check(identity)?)
    })
}

/// Writes the identity to seal or connect to: a copy of this one, in its id's current generation. A
/// revoked id and a retired authority are refused. The output needs at most 20 bytes more than the
/// identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_status_list_recipient(
    list: *const StatusListSlot,
    identity: Bytes,
    time: When,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        Place::beside(list, &output)?;
        let (status, [identity]) = (StatusListSlot::get(list, time)?, output.inputs([identity])?);
        output.apart(status.as_bytes())?;
        let (identity, standing) = look_up(&status, identity)?;
        if status.head().is_retired {
            return Err(Status::Retired);
        }
        if standing.revoked_at().is_some() {
            return Err(Status::Revoked);
        }
        // A bundle may be newer than the list.
        let generation = standing.generation().max(identity.generation());
        output.fill(|output| Ok(identity.with_generation(generation, output)?.as_str().len()))
    })
}

/// The current generation of an identity's id: 0 until the id is first reissued.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_status_list_generation(
    list: *const StatusListSlot,
    identity: Bytes,
    time: When,
    generation: *mut u16,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let (_, standing) = look_up(&StatusListSlot::get(list, time)?, identity.read()?)?;
        store(generation, standing.generation())
    })
}

fn look_up<'a>(
    status: &StatusRef<'a>,
    identity: &'a [u8],
) -> Result<(IdentityRef<'a>, Standing<'a>)> {
    let identity = IdentityRef::from_canonical(identity)?;
    Ok((identity, status.standing(identity)))
}
