//! Ways around choices that LLVM makes badly.

#![allow(unsafe_code)]

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use core::arch::wasm32::{u64x2, v128};

/// Mixing this in hides that a vector's lanes are equal. LLVM would turn each widening
/// multiplication by such a vector into a full one of 64 bits, which takes three.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline]
pub(crate) fn zero() -> v128 {
    static ZERO: v128 = u64x2(0, 0);
    // SAFETY: the pointer names a static.
    unsafe { (&raw const ZERO).read_volatile() }
}

/// Has a running value computed here and now. On 32-bit Arm, LLVM would gather all of its terms first, and
/// run out of registers.
#[inline]
pub(crate) fn settled(value: i32) -> i32 {
    #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
    let mut value = value;
    // SAFETY: there is no instruction.
    #[cfg(any(target_arch = "arm", target_arch = "riscv32"))]
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

/// All ones if `value` is negative, and otherwise zeros. LLVM would see a choice in that, and on a processor
/// that cannot skip an instruction would make it with a branch.
#[inline]
pub(crate) fn sign_mask(value: i32) -> i32 {
    if crate::HAS_LONG_MULTIPLY && !cfg!(target_arch = "riscv32") {
        value >> 31
    } else {
        settled(value >> 31)
    }
}
