//! The caller's random source.

use core::ffi::c_void;

use byname::{RandomError, RandomSource};

use crate::status::{Result, Status};

/// A cryptographically secure source of random bytes. Anyone who can predict the bytes can read the
/// sealed messages.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Random {
    /// Fills all len bytes and returns 0. Any other return value makes the Byname call fail.
    pub fill: Option<unsafe extern "C" fn(context: *mut c_void, bytes: *mut u8, len: usize) -> i32>,
    /// Passed to fill.
    pub context: *mut c_void,
}

impl Random {
    /// # Safety
    ///
    /// `fill` must keep to its description.
    pub(crate) unsafe fn source(self) -> Result<impl RandomSource> {
        let fill = self.fill.ok_or(Status::NullPointer)?;
        // SAFETY: the caller's promise.
        Ok(Source(move |bytes: &mut [u8]| unsafe {
            fill(self.context, bytes.as_mut_ptr(), bytes.len())
        }))
    }
}

struct Source<F>(F);

impl<F: FnMut(&mut [u8]) -> i32> RandomSource for Source<F> {
    fn fill(&mut self, bytes: &mut [u8]) -> core::result::Result<(), RandomError> {
        if (self.0)(bytes) == 0 { Ok(()) } else { Err(RandomError) }
    }
}
