//! x86-64, with mulx and the two carry chains of ADX where the processor has them.
//!
//! The busiest routines are unrolled once, for the longest modulus. A shorter one jumps in part of
//! the way, so that one copy serves every length with no loop to disturb the flags.

#![allow(unsafe_code)]

use core::arch::asm;

use super::{Backend, Modulus, Portable, saturated};
use crate::modular::MAX_BITS;

cpufeatures::new!(extensions, "bmi2", "adx");

const STEPS: usize = MAX_BITS.div_ceil(64).next_multiple_of(2);

/// Pointers are moved this far past the ends of their slices. Every displacement is then too large
/// for one byte, and so every step has the same length.
const BIAS: usize = 128;

/// ADX if the processor has it, and otherwise the portable multiplication.
pub struct Detected {
    has_adx: bool,
}

impl Detected {
    /// Whether the assembly multiplication is in use.
    pub fn has_adx(&self) -> bool {
        self.has_adx
    }
}

impl Default for Detected {
    fn default() -> Self {
        // Valgrind runs these instructions, but its CPUID denies them.
        Self { has_adx: cfg!(byname_memcheck) || extensions::get() }
    }
}

fn biased_end(limbs: *const [u64]) -> *const u64 {
    limbs.cast::<u64>().wrapping_add(limbs.len()).wrapping_byte_add(BIAS)
}

/// t += a·b, returning the limb that carries out. The low halves of the products go up the carry
/// flag's chain, and the high halves up the overflow flag's.
///
/// # Safety
///
/// The processor must have BMI2 and ADX.
#[inline(always)]
#[expect(clippy::inline_always, reason = "each call site gets a jump of its own to predict")]
unsafe fn add_row(t: &mut [u64], a: &[u64], b: u64) -> u64 {
    assert!(t.len() == a.len() && a.len() <= STEPS);
    let carry;
    // SAFETY: a step is 32 bytes of code with these registers, so the jump lands on the step
    // `a.len()` from the end, and the steps from there touch exactly the limbs of `a` and `t`.
    unsafe {
        asm!(
            "lea rax, [rip + 2f]",
            "sub rax, rcx",
            "xor r8d, r8d",
            "xor r9d, r9d",
            "notrack jmp rax",
            ".set .Loffset, -{first}",
            ".rept {pairs}",
            "mulx r9, rax, [rsi + .Loffset]",
            "adox rax, r8",
            "adcx rax, [rdi + .Loffset]",
            "mov [rdi + .Loffset], rax",
            "mulx r8, rax, [rsi + .Loffset + 8]",
            "adox rax, r9",
            "adcx rax, [rdi + .Loffset + 8]",
            "mov [rdi + .Loffset + 8], rax",
            ".set .Loffset, .Loffset + 16",
            ".endr",
            "2:",
            "mov eax, 0",
            "adcx r8, rax",
            "adox r8, rax",
            first = const 8 * STEPS + BIAS,
            pairs = const STEPS / 2,
            in("rcx") 32 * a.len(),
            in("rdx") b,
            in("rsi") biased_end(a),
            in("rdi") biased_end(core::ptr::from_mut(t)),
            out("rax") _,
            out("r8") carry,
            out("r9") _,
            options(nostack),
        );
    }
    carry
}

/// The doubling goes up one chain of carries, and the squares up the other.
///
/// # Safety
///
/// The processor must have BMI2 and ADX.
unsafe fn double_and_add_squares(t: &mut [u64], a: &[u64]) {
    assert!(t.len() == 2 * a.len() && !a.is_empty());
    // SAFETY: the loop runs once for each limb of `a`, and takes two of `t` each time. `lea` and
    // `jrcxz` leave the flags alone.
    unsafe {
        asm!(
            "xor eax, eax",
            "2:",
            "mov rdx, [{a}]",
            "mulx rdx, rax, rdx",
            "mov {low}, [{t}]",
            "mov {high}, [{t} + 8]",
            "adcx {low}, {low}",
            "adcx {high}, {high}",
            "adox {low}, rax",
            "adox {high}, rdx",
            "mov [{t}], {low}",
            "mov [{t} + 8], {high}",
            "lea {a}, [{a} + 8]",
            "lea {t}, [{t} + 16]",
            "lea rcx, [rcx - 1]",
            "jrcxz 3f",
            "jmp 2b",
            "3:",
            a = inout(reg) a.as_ptr() => _,
            t = inout(reg) t.as_mut_ptr() => _,
            low = out(reg) _,
            high = out(reg) _,
            inout("rcx") a.len() => _,
            out("rax") _,
            out("rdx") _,
            options(nostack),
        );
    }
}

/// Defines `out` = a ± b through `adc` or `sbb`, which every x86-64 processor has.
macro_rules! ripple {
    ($name:ident, $instruction:literal) => {
        fn $name(&self, out: &mut [u64], a: &[u64], b: &[u64]) -> u8 {
            assert!(out.len() == a.len() && b.len() == a.len() && a.len() <= STEPS);
            let carry: u64;
            // SAFETY: as in `add_row`, with steps of 21 bytes.
            unsafe {
                asm!(
                    "lea rax, [rip + 2f]",
                    "sub rax, rcx",
                    "clc",
                    "notrack jmp rax",
                    ".set .Loffset, -{first}",
                    ".rept {steps}",
                    "mov rax, [rsi + .Loffset]",
                    concat!($instruction, " rax, [rdx + .Loffset]"),
                    "mov [rdi + .Loffset], rax",
                    ".set .Loffset, .Loffset + 8",
                    ".endr",
                    "2:",
                    "setc al",
                    first = const 8 * STEPS + BIAS,
                    steps = const STEPS,
                    in("rcx") 21 * a.len(),
                    in("rsi") biased_end(a),
                    in("rdx") biased_end(b),
                    in("rdi") biased_end(core::ptr::from_mut(out)),
                    out("rax") carry,
                    options(nostack),
                );
            }
            carry.to_le_bytes()[0]
        }
    };
}

impl Backend for Detected {
    type Limb = u64;

    const LIMB_BITS: usize = 64;

    fn limb(bits: u64) -> u64 {
        bits
    }

    ripple!(add, "adc");
    ripple!(sub, "sbb");

    fn mul(&self, wide: &mut [u64], a: &[u64], b: &[u64], p: &Modulus<u64>) -> u8 {
        if !self.has_adx {
            return Portable.mul(wide, a, b, p);
        }
        // SAFETY: the processor has the extensions.
        saturated::mul(
            #[inline(always)]
            |t: &mut [u64], a: &[u64], b| unsafe { add_row(t, a, b) },
            wide,
            a,
            b,
            p,
        )
    }

    fn square(&self, wide: &mut [u64], a: &[u64], p: &Modulus<u64>) -> u8 {
        if !self.has_adx {
            return Portable.square(wide, a, p);
        }
        // SAFETY: the processor has the extensions.
        saturated::square(
            #[inline(always)]
            |t: &mut [u64], a: &[u64], b| unsafe { add_row(t, a, b) },
            |t, a| unsafe { double_and_add_squares(t, a) },
            wide,
            a,
            p,
        )
    }
}
