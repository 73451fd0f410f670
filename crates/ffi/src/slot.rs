//! Rust's objects, in memory that C owns.
//!
//! A slot begins with a mark that says what it holds. So one that was never filled, or has been emptied, is
//! refused. The mark of an object with secrets also names its address: a copy would use a nonce twice.
//!
//! Some allocators align to only 4 bytes. So an object that cannot move lies at the first place in its slot that
//! suits it, and one that can must need no more than its slot has.

use core::{marker::PhantomData, mem::MaybeUninit, ptr::NonNull, slice};

use zeroize::Zeroize;

use crate::{
    memory::{Output, checked},
    status::{Result, Status},
};

/// Room that the header describes.
pub(crate) trait Slot: Sized {
    /// It owns no other memory that matters, so it may be overwritten without being dropped.
    type Held;

    const MARK: u64;
    const MAY_MOVE: bool = false;
}

#[repr(C)]
struct Marked<T> {
    mark: [u8; 8],
    value: MaybeUninit<T>,
}

/// A pointer to a slot, which is valid for `'a`.
pub(crate) struct Place<'a, S: Slot> {
    slot: NonNull<S>,
    marked: NonNull<Marked<S::Held>>,
    _lifetime: PhantomData<&'a ()>,
}

impl<'a, S: Slot<Held: 'a>> Place<'a, S> {
    /// # Safety
    ///
    /// `slot` must be null or valid for `'a`. While this changes it, nothing else may use it.
    pub(crate) unsafe fn new(slot: *const S) -> Result<Self> {
        const {
            let slack = align_of::<Marked<S::Held>>().saturating_sub(align_of::<S>());
            assert!(size_of::<Marked<S::Held>>() + slack <= size_of::<S>());
            assert!(slack == 0 || !S::MAY_MOVE);
            assert!(align_of::<S>() <= align_of::<usize>());
        }
        let slot = checked(slot.cast_mut())?;
        let gap = slot.addr().get().wrapping_neg() % align_of::<Marked<S::Held>>();
        // SAFETY: the gap is at most the slack.
        Ok(Self { slot, marked: unsafe { slot.byte_add(gap) }.cast(), _lifetime: PhantomData })
    }

    /// The same, for a call that writes to `output`.
    pub(crate) unsafe fn beside(slot: *const S, output: &Output) -> Result<Self> {
        // SAFETY: the caller's promise.
        let mut place = unsafe { Self::new(slot) }?;
        output.apart(place.bytes())?;
        Ok(place)
    }

    fn mark(&self) -> [u8; 8] {
        (S::MARK ^ if S::MAY_MOVE { 0 } else { self.slot.addr().get() as u64 }).to_le_bytes()
    }

    fn check(&self) -> Result<()> {
        // SAFETY: see `new`. Any eight bytes are a mark.
        let found = unsafe { self.marked.as_ref() }.mark;
        if found == self.mark() { Ok(()) } else { Err(Status::OutOfTurn) }
    }

    pub(crate) fn get(self) -> Result<&'a S::Held> {
        // SAFETY: only `put` writes the mark.
        self.check().map(|()| unsafe { self.marked.as_ref().value.assume_init_ref() })
    }

    pub(crate) fn get_mut(mut self) -> Result<&'a mut S::Held> {
        // SAFETY: likewise.
        self.check().map(|()| unsafe { self.marked.as_mut().value.assume_init_mut() })
    }

    /// Leaves zeros behind.
    pub(crate) fn take(&mut self) -> Result<S::Held> {
        // SAFETY: likewise, and the original is wiped at once.
        let value = self.check().map(|()| unsafe { self.marked.as_ref().value.assume_init_read() });
        self.wipe();
        value
    }

    pub(crate) fn put(&mut self, value: S::Held) {
        // SAFETY: see `new`.
        unsafe { self.marked.write(Marked { mark: self.mark(), value: MaybeUninit::new(value) }) };
    }

    pub(crate) fn wipe(&mut self) {
        self.bytes().zeroize();
    }

    fn bytes(&mut self) -> &mut [MaybeUninit<u8>] {
        // SAFETY: see `new`.
        unsafe { slice::from_raw_parts_mut(self.slot.as_ptr().cast(), size_of::<S>()) }
    }
}

/// # Safety
///
/// See [`Place::new`].
pub(crate) unsafe fn wipe<S: Slot>(slot: *mut S) {
    // SAFETY: the caller's promise.
    if let Ok(mut place) = unsafe { Place::new(slot) } {
        place.wipe();
    }
}
