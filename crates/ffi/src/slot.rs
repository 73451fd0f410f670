//! Rust's objects, in memory that C owns.
//!
//! A slot begins with a mark that says what it holds. So one that was never filled, or has been emptied, is
//! refused. The mark of an object with secrets also names its address: a copy would use a nonce twice.

use core::{mem::MaybeUninit, ptr::NonNull, slice};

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
    mark: u64,
    value: MaybeUninit<T>,
}

/// A pointer to a slot, which is valid for `'a`.
pub(crate) struct Place<'a, S: Slot>(NonNull<Marked<S::Held>>, core::marker::PhantomData<&'a ()>);

impl<'a, S: Slot<Held: 'a>> Place<'a, S> {
    /// # Safety
    ///
    /// `slot` must be null or valid for `'a`. While this changes it, nothing else may use it.
    pub(crate) unsafe fn new(slot: *const S) -> Result<Self> {
        const {
            assert!(size_of::<Marked<S::Held>>() <= size_of::<S>());
            assert!(align_of::<Marked<S::Held>>() <= align_of::<S>());
        }
        Ok(Self(checked(slot.cast_mut())?.cast(), core::marker::PhantomData))
    }

    /// The same, for a call that writes to `output`.
    pub(crate) unsafe fn beside(slot: *const S, output: &Output) -> Result<Self> {
        // SAFETY: the caller's promise.
        let mut place = unsafe { Self::new(slot) }?;
        output.apart(place.bytes())?;
        Ok(place)
    }

    fn mark(&self) -> u64 {
        S::MARK ^ if S::MAY_MOVE { 0 } else { self.0.addr().get() as u64 }
    }

    fn check(&self) -> Result<()> {
        // SAFETY: see `new`. Any eight bytes are a mark.
        let found = unsafe { self.0.as_ref() }.mark;
        if found == self.mark() { Ok(()) } else { Err(Status::OutOfTurn) }
    }

    pub(crate) fn get(self) -> Result<&'a S::Held> {
        // SAFETY: only `put` writes the mark.
        self.check().map(|()| unsafe { self.0.as_ref().value.assume_init_ref() })
    }

    pub(crate) fn get_mut(mut self) -> Result<&'a mut S::Held> {
        // SAFETY: likewise.
        self.check().map(|()| unsafe { self.0.as_mut().value.assume_init_mut() })
    }

    /// Leaves zeros behind.
    pub(crate) fn take(&mut self) -> Result<S::Held> {
        // SAFETY: likewise, and the original is wiped at once.
        let value = self.check().map(|()| unsafe { self.0.as_ref().value.assume_init_read() });
        self.wipe();
        value
    }

    pub(crate) fn put(&mut self, value: S::Held) {
        // SAFETY: see `new`.
        unsafe { self.0.write(Marked { mark: self.mark(), value: MaybeUninit::new(value) }) };
    }

    pub(crate) fn wipe(&mut self) {
        self.bytes().zeroize();
    }

    fn bytes(&mut self) -> &mut [MaybeUninit<u8>] {
        // SAFETY: see `new`.
        unsafe { slice::from_raw_parts_mut(self.0.as_ptr().cast(), size_of::<S>()) }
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
