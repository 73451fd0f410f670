//! The caller's pointers, checked as far as they can be.

use core::{ffi::c_void, ops::Range, ptr::NonNull, slice};

use crate::status::{Result, Status};

/// Bytes to read. If len is 0, data may be NULL.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Bytes {
    pub data: *const u8,
    pub len: usize,
}

/// An output buffer. A call writes its result from the start, and may use the whole buffer as
/// scratch space.
#[repr(C)]
pub struct Buffer {
    /// If capacity is 0, this may be NULL.
    pub data: *mut u8,
    /// How many bytes there are at data.
    pub capacity: usize,
    /// Set by the call: the length of the result.
    pub len: usize,
}

/// Any memory as a byname_bytes.
#[unsafe(no_mangle)]
pub extern "C" fn byname_bytes_of(data: *const c_void, len: usize) -> Bytes {
    Bytes { data: data.cast(), len }
}

impl Bytes {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), len: bytes.len() }
    }

    /// # Safety
    ///
    /// The bytes must be there, and stay unchanged, for `'a`.
    pub(crate) unsafe fn read<'a>(self) -> Result<&'a [u8]> {
        let start = span(self.data.cast_mut(), self.len)?;
        // SAFETY: the pointer is not null, the length is possible, and the caller vouches for the rest.
        Ok(unsafe { slice::from_raw_parts(start.as_ptr(), self.len) })
    }
}

/// A negative length that was converted is refused here, before anything is read.
fn span(data: *mut u8, len: usize) -> Result<NonNull<u8>> {
    if isize::try_from(len).is_err() || data.addr().checked_add(len).is_none() {
        return Err(Status::InvalidArgument);
    }
    if len == 0 { Ok(NonNull::dangling()) } else { checked(data) }
}

pub(crate) fn checked<T>(pointer: *mut T) -> Result<NonNull<T>> {
    let pointer = NonNull::new(pointer).ok_or(Status::NullPointer)?;
    pointer.is_aligned().then_some(pointer).ok_or(Status::InvalidArgument)
}

/// Writes a result that has no secret in it.
///
/// # Safety
///
/// `place` must be null or valid for writing.
pub(crate) unsafe fn store<T>(place: *mut T, value: T) -> Result<()> {
    // SAFETY: the caller's promise.
    NonNull::new(place)
        .map(|place| unsafe { place.write_unaligned(value) })
        .ok_or(Status::NullPointer)
}

/// # Safety
///
/// `place` must be null or valid for reading, and any bytes must be a `T`.
pub(crate) unsafe fn fetch<T>(place: *const T) -> Result<T> {
    // SAFETY: the caller's promise.
    NonNull::new(place.cast_mut())
        .map(|place| unsafe { place.read_unaligned() })
        .ok_or(Status::NullPointer)
}

/// A buffer that is about to be written. The call's inputs come through it, so that none can alias it.
pub(crate) struct Output {
    buffer: NonNull<Buffer>,
    start: NonNull<u8>,
    capacity: usize,
}

impl Output {
    /// Empties it.
    ///
    /// # Safety
    ///
    /// `buffer` must be null, or valid together with its bytes for as long as the result lives.
    pub(crate) unsafe fn new(buffer: *mut Buffer) -> Result<Self> {
        let mut buffer = checked(buffer)?;
        // SAFETY: the caller's promise, and `checked`.
        let Buffer { data, capacity, len } = unsafe { buffer.as_mut() };
        *len = 0;
        Ok(Self { start: span(*data, *capacity)?, capacity: *capacity, buffer })
    }

    /// # Safety
    ///
    /// See [`Bytes::read`].
    pub(crate) unsafe fn inputs<'a, const N: usize>(
        &self,
        inputs: [Bytes; N],
    ) -> Result<[&'a [u8]; N]> {
        let mut slices = [&[][..]; N];
        for (slice, input) in slices.iter_mut().zip(inputs) {
            // SAFETY: the caller's promise.
            *slice = self.apart(unsafe { input.read() }?)?;
        }
        Ok(slices)
    }

    /// Passes on a reference to anything that lies outside the buffer.
    pub(crate) fn apart<T: core::ops::Deref>(&self, value: T) -> Result<T> {
        let start = (&raw const *value).addr();
        let (ours, theirs) = (self.addresses(), start..start + size_of_val(&*value));
        let overlaps = ours.start.max(theirs.start) < ours.end.min(theirs.end);
        if overlaps { Err(Status::Overlap) } else { Ok(value) }
    }

    fn addresses(&self) -> Range<usize> {
        self.start.addr().get()..self.start.addr().get() + self.capacity
    }

    /// `write` gives the length of its result.
    pub(crate) fn fill(self, write: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<()> {
        // SAFETY: see `new`. No other reference of this call reaches these bytes. Those that C left
        // unset are arbitrary to this library, whose compiler cannot know of that.
        let len = write(unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.capacity) })?;
        // SAFETY: see `new`.
        unsafe { (*self.buffer.as_ptr()).len = len };
        Ok(())
    }
}
