//! The lattice schemes' inner operations, for `../paper.c`: the paper's own, and the encapsulation without
//! a sealed message around it. The lab calls them on the host too, for the answers.

#![no_std]
#![allow(unsafe_code, missing_docs)]

#[cfg(all(target_os = "none", target_has_atomic = "32"))]
mod ecdsa;

use core::slice;

use byname_schemes::{
    Binding, Context, DynKem, Error, Public, RandomError, RandomSource, Result, Scheme,
    lattice::{self, Dlp, Message, Sink, Values},
};
use zeroize::Zeroizing;

/// As long as a sensor's.
pub const CONTEXT: Context<'static> = Context {
    binding: Binding {
        scheme: "lattice-1024",
        authority: &[1; 32],
        identity: br#"{"epoch":"2027-03","id":"gateway"}"#,
    },
    purpose: b"sealed-message",
};

#[unsafe(no_mangle)]
pub static LATTICE_1024: &Dlp = &lattice::LATTICE_1024;
#[unsafe(no_mangle)]
pub static LATTICE_2048: &Dlp = &lattice::LATTICE_2048;
#[unsafe(no_mangle)]
pub static LATTICE_LEGACY_512: &Dlp = &lattice::LEGACY_512;
#[unsafe(no_mangle)]
pub static LATTICE_LEGACY_1024: &Dlp = &lattice::LEGACY_1024;

/// The paper's encryption alone, which does not resist chosen ciphertexts. The recipient must be prepared.
pub fn encrypt_cpa(
    scheme: &Dlp,
    public: Public<'_>,
    message: &Message,
    coins: &[u8; 32],
    ciphertext: &mut [u8],
) -> Result<()> {
    check_len(scheme, ciphertext)?;
    let values = [Values::packed(scheme, public.master)?, Values::packed(scheme, public.prepared)?];
    scheme.encrypt(values, message, coins, Sink::Write(ciphertext))
}

/// The paper's decryption alone, with an identity's whole key.
pub fn decrypt_cpa(scheme: &Dlp, key: &[u8], ciphertext: &[u8]) -> Result<Zeroizing<Message>> {
    check_len(scheme, ciphertext)?;
    let s2 = key.get(..scheme.sizes().public).ok_or(Error::Length)?;
    scheme.decrypt(Values::Packed(s2), ciphertext)
}

fn check_len(scheme: &Dlp, ciphertext: &[u8]) -> Result<()> {
    (ciphertext.len() == scheme.sizes().output).then_some(()).ok_or(Error::Length)
}

/// `byname_bytes`. Only C can make one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bytes(*const u8, usize);

/// `byname_buffer`. Only C can make one.
#[repr(C)]
pub struct Buffer(*mut u8, usize, usize);

#[repr(C)]
pub struct Inputs {
    h: Bytes,
    t: Bytes,
    key: Bytes,
}

impl Bytes {
    fn get(self) -> &'static [u8] {
        // SAFETY: the probe's fields lie in flash.
        unsafe { slice::from_raw_parts(self.0, self.1) }
    }
}

impl Buffer {
    fn fill(&mut self, len: usize, write: impl FnOnce(&mut [u8]) -> Result<()>) -> i32 {
        self.2 = len;
        // SAFETY: the probe lends this room to one step at a time.
        write(&mut unsafe { slice::from_raw_parts_mut(self.0, self.1) }[..len]).is_err().into()
    }

    fn put(&mut self, result: Result<impl AsRef<[u8]>>) -> i32 {
        self.fill(32, |output| result.map(|bytes| output.copy_from_slice(bytes.as_ref())))
    }
}

impl Inputs {
    fn public(&self) -> Public<'static> {
        Public { master: self.h.get(), prepared: self.t.get() }
    }
}

/// A source that gives one message.
pub struct Given<'a>(pub &'a [u8; 32]);

impl RandomSource for Given<'_> {
    fn fill(&mut self, bytes: &mut [u8]) -> core::result::Result<(), RandomError> {
        bytes.copy_from_slice(self.0);
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn paper_encrypt(
    scheme: &Dlp,
    inputs: &Inputs,
    [message, coins]: &[[u8; 32]; 2],
    output: &mut Buffer,
) -> i32 {
    output.fill(scheme.sizes().output, |output| {
        encrypt_cpa(scheme, inputs.public(), message, coins, output)
    })
}

#[unsafe(no_mangle)]
extern "C" fn paper_decrypt(
    scheme: &Dlp,
    inputs: &Inputs,
    ciphertext: Bytes,
    output: &mut Buffer,
) -> i32 {
    output.put(decrypt_cpa(scheme, inputs.key.get(), ciphertext.get()))
}

#[unsafe(no_mangle)]
extern "C" fn paper_encapsulate(
    scheme: &Dlp,
    inputs: &Inputs,
    message: &[u8; 32],
    output: &mut Buffer,
) -> i32 {
    output.fill(scheme.sizes().output, |output| {
        scheme.encapsulate(inputs.public(), &CONTEXT, &mut Given(message), output).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn paper_decapsulate(
    scheme: &Dlp,
    inputs: &Inputs,
    ciphertext: Bytes,
    output: &mut Buffer,
) -> i32 {
    output.put(scheme.decapsulate(inputs.public(), inputs.key.get(), &CONTEXT, ciphertext.get()))
}

#[cfg(target_os = "none")]
#[panic_handler]
fn fault(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: the instruction only raises an exception.
    unsafe { core::arch::asm!("udf #0", options(noreturn, nomem, nostack)) }
}
