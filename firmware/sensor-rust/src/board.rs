//! A board under QEMU. Its random source, its flash and its radio are files in QEMU's folder.
//!
//! It has no variables, so the stack has all of RAM, and an overflow faults.

use core::ffi::CStr;

use byname::{RandomError, RandomSource, packet::Window};
use cortex_m_semihosting::{debug, nr::open, syscall};

/// In tenths of a degree Celsius.
pub const TEMPERATURE: u32 = 215;

pub struct File(usize);

impl File {
    fn open(name: &CStr, mode: usize) -> Option<Self> {
        // SAFETY: the host only reads the name.
        let handle = unsafe { syscall!(OPEN, name.as_ptr(), mode, name.count_bytes()) };
        (handle != usize::MAX).then_some(Self(handle))
    }

    /// Gives how many bytes came.
    fn read(&mut self, bytes: &mut [u8]) -> usize {
        // SAFETY: the host writes no more than these.
        bytes.len() - unsafe { syscall!(READ, self.0, bytes.as_mut_ptr(), bytes.len()) }
    }

    /// All zeros if nothing was saved.
    fn load<const N: usize>(name: &CStr) -> [u8; N] {
        let mut stored = [0; N];
        if let Some(mut file) = Self::open(name, open::R_BINARY) {
            file.read(&mut stored);
        }
        stored
    }

    fn save(name: &CStr, bytes: &[u8]) -> Option<()> {
        let file = Self::open(name, open::W_TRUNC_BINARY)?;
        // SAFETY: the host only reads the bytes.
        unsafe {
            syscall!(WRITE, file.0, bytes.as_ptr(), bytes.len()) == 0
                && syscall!(CLOSE, file.0) == 0
        }
        .then_some(())
    }
}

impl RandomSource for File {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        if self.read(bytes) == bytes.len() { Ok(()) } else { Err(RandomError) }
    }
}

pub fn random_source() -> Result<impl RandomSource, RandomError> {
    File::open(c"random", open::R_BINARY).ok_or(RandomError)
}

/// A number from 1 up that this device has never used. It is stored before it is given.
pub fn next_counter() -> Option<u32> {
    let counter = u32::from_le_bytes(File::load(c"counter")).checked_add(1)?;
    File::save(c"counter", &counter.to_le_bytes()).map(|()| counter)
}

/// Which of the gateway's packets were accepted.
pub fn load_window() -> Window {
    Window::from_bytes(File::load(c"window"))
}

pub fn store_window(window: Window) -> Option<()> {
    File::save(c"window", &window.to_bytes())
}

pub fn send(packet: &[u8]) -> Option<()> {
    File::save(c"uplink", packet)
}

/// A packet from the gateway, if one came that fits.
pub fn receive(room: &mut [u8]) -> Option<&[u8]> {
    let mut file = File::open(c"downlink", open::R_BINARY)?;
    // A pipe may give it in parts.
    let mut len = 0;
    while let part @ 1.. = file.read(&mut room[len..]) {
        len += part;
    }
    (len > 0 && file.read(&mut [0]) == 0).then(|| &room[..len])
}

pub fn log(line: &[u8]) {
    for byte in line.iter().chain(b"\n") {
        // SAFETY: the host only reads the byte.
        unsafe { cortex_m_semihosting::syscall(cortex_m_semihosting::nr::WRITEC, byte) };
    }
}

pub fn exit(has_succeeded: bool) -> ! {
    loop {
        debug::exit(if has_succeeded { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

#[panic_handler]
fn fault(_: &core::panic::PanicInfo<'_>) -> ! {
    log(b"fault");
    exit(false)
}
