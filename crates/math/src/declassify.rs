//! Marks what is computed from secrets, but may be known: a public key, or whether a key is valid.
//!
//! `make test-constant-time` reports every branch and every address that depends on a secret by any other
//! way. In other builds a mark compiles to nothing.

#![allow(unsafe_code)]

use subtle::Choice;

/// A verdict that is about to decide a branch.
#[inline]
pub fn verdict(choice: Choice) -> bool {
    value(choice.unwrap_u8()) != 0
}

/// A value that is passed on.
#[inline]
pub fn value<T: Copy>(mut value: T) -> T {
    mark((&raw mut value).cast(), size_of::<T>());
    value
}

/// Bytes where they lie.
#[inline]
pub fn bytes(bytes: &[u8]) {
    mark(bytes.as_ptr(), bytes.len());
}

#[cfg(not(byname_memcheck))]
#[inline]
fn mark(_start: *const u8, _len: usize) {}

#[cfg(byname_memcheck)]
use byname_declassify as mark;

#[cfg(byname_memcheck)]
unsafe extern "C" {
    /// In `tests/constant_time`. It changes only what Valgrind knows of the memory.
    safe fn byname_declassify(start: *const u8, len: usize);
}
