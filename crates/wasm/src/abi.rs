//! The exports and the import that every module has. The other side is `js/src/wasm/instance.ts`.

#![allow(unsafe_code)]

use alloc::{vec, vec::Vec};
use core::cell::{RefCell, RefMut};

use byname::{RandomError, RandomSource};

use crate::message::{Reply, Request};

/// A module's state.
pub struct Global<T>(RefCell<T>);

// SAFETY: without atomics, a module's memory cannot be shared, so it has one thread.
#[cfg(not(target_feature = "atomics"))]
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    /// For a `static`.
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Borrows the state.
    pub fn get(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }
}

static REQUEST: Global<Vec<u8>> = Global::new(Vec::new());
static REPLY: Global<Reply> = Global::new(Reply::new());

/// Gives the address at which to write a request of `len` bytes.
#[unsafe(no_mangle)]
extern "C" fn prepare(len: usize) -> *mut u8 {
    let mut request = REQUEST.get();
    *request = vec![0; len];
    request.as_mut_ptr()
}

/// Runs an operation on the request, and gives the address of the reply.
pub fn serve(operation: fn(&mut Request<'_>, &mut Reply)) -> *const f64 {
    let (request, mut reply) = (core::mem::take(&mut *REQUEST.get()), REPLY.get());
    operation(&mut Request(&request), &mut reply);
    reply.address()
}

/// Frees the reply, and so wipes it.
#[unsafe(no_mangle)]
extern "C" fn release() {
    *REPLY.get() = Reply::new();
}

/// Frees the value behind a handle, and so wipes it.
#[unsafe(export_name = "closeHandle")]
extern "C" fn close_handle(number: usize) {
    crate::handle::close(number);
}

/// JavaScript turns the trap into an error, and starts again with a new instance.
// The reader of lists links the standard library, whose handler traps too.
#[cfg(not(feature = "list"))]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Fills the memory with secure random bytes and returns 1, or returns 0. It never throws.
    fn random(bytes: *mut u8, len: usize) -> u32;
}

/// `crypto.getRandomValues`.
pub struct HostRandom;

impl RandomSource for HostRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        // SAFETY: the host writes `len` bytes.
        let outcome = unsafe { random(bytes.as_mut_ptr(), bytes.len()) };
        (outcome == 1).then_some(()).ok_or(RandomError)
    }
}
