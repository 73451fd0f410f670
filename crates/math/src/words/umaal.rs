//! The kernels of 32-bit Arm with `umaal`. Compilers load words one at a time and spill, which doubles the cycles.
//!
//! Each routine is straight code, or loops a public number of times.

#![allow(unsafe_code)]

use core::{arch::naked_asm, mem::MaybeUninit};

use super::Modulus;

/// Multiplies `{words}` words at r1 by the block r2–r5, and adds that to the words at r0. Both pointers advance,
/// and r6–r9 get the block above. `$addend` brings two words of the sum into r12 and lr.
macro_rules! pass {
    ($addend:literal) => {
        concat!(
            "movs r6, #0; movs r7, #0; mov r8, #0; mov r9, #0
            .rept {words} / 2
            ldm r1!, {{r10, r11}}\n",
            $addend,
            "
            umaal r12, r6, r10, r2; umaal r6, r7, r10, r3; umaal r7, r8, r10, r4; umaal r8, r9, r10, r5
            umaal lr, r6, r11, r2; umaal r6, r7, r11, r3; umaal r7, r8, r11, r4; umaal r8, r9, r11, r5
            stm r0!, {{r12, lr}}
            .endr"
        )
    };
}

/// A pass that adds its block to the five words above the sum.
macro_rules! adding_pass {
    () => {
        concat!(
            pass!("ldm r0, {{r12, lr}}"),
            "
            ldm r0, {{r2-r5, r10}}
            adds r2, r6; adcs r3, r7; adcs r4, r4, r8; adcs r5, r5, r9; adc r10, r10, #0
            stm r0, {{r2-r5, r10}}
            sub r0, #4 * {words}"
        )
    };
}

/// Gives what `routine` writes.
///
/// # Safety
///
/// It must write every word.
#[inline]
unsafe fn written<const N: usize>(routine: impl FnOnce(*mut [u32; N])) -> [u32; N] {
    let mut words = MaybeUninit::uninit();
    routine(words.as_mut_ptr());
    // SAFETY: the caller's promise.
    unsafe { words.assume_init() }
}

/// Multiplies eight words at r1 by eight at r2. The product has 12 words at r0, which advances, and then r6–r9.
macro_rules! product {
    () => {
        concat!(
            "push {{r2}}; ldm r2, {{r2-r5}}\n",
            pass!("mov r12, #0; mov lr, #0"),
            "
            stm r0, {{r6-r9}}
            pop {{r2}}; subs r0, #16; subs r1, #32; adds r2, #16
            ldm r2, {{r2-r5}}\n",
            pass!("ldm r0, {{r12, lr}}"),
        )
    };
}

/// a·b.
#[inline]
pub fn product(a: &[u32; 8], b: &[u32; 8]) -> [u32; 16] {
    #[unsafe(naked)]
    unsafe extern "aapcs" fn routine(product: *mut [u32; 16], a: &[u32; 8], b: &[u32; 8]) {
        naked_asm!(
            "push {{r4-r11, lr}}",
            product!(),
            "stm r0, {{r6-r9}}",
            "pop {{r4-r11, pc}}",
            words = const 8,
        )
    }
    // SAFETY: it reads the factors, and writes the whole product.
    unsafe { written(|product| routine(product, a, b)) }
}

/// a·b modulo 2²⁵⁵ − 19, folded as in `curves::ristretto`.
#[inline]
pub fn product_25519(a: &[u32; 8], b: &[u32; 8]) -> [u32; 8] {
    #[unsafe(naked)]
    unsafe extern "aapcs" fn routine(product: *mut [u32; 8], a: &[u32; 8], b: &[u32; 8]) {
        naked_asm!(
            "push {{r0, r4-r11, lr}}; sub sp, #48; mov r0, sp",
            product!(),
            "ldmdb r0, {{r2-r5, r12}}",
            // r2 is word 7, r3–r5 and r12 are words 8 to 11, and r1 is the carry.
            "movs r1, #0; mov lr, #38; umaal r2, r1, r9, lr",
            "adds r2, r2; adcs r1, r1; mov r9, #19; mul r1, r1, r9",
            "ldr r0, [sp, #48]; pop {{r9-r11}}",
            "umaal r9, r1, r3, lr; umaal r10, r1, r4, lr; umaal r11, r1, r5, lr",
            "stm r0!, {{r9-r11}}; pop {{r3-r5, r9}}",
            "umaal r3, r1, r12, lr; umaal r4, r1, r6, lr; umaal r5, r1, r7, lr; umaal r9, r1, r8, lr",
            "add r10, r1, r2, lsr #1",
            "stm r0, {{r3-r5, r9, r10}}",
            "add sp, #24; pop {{r4-r11, pc}}",
            words = const 8,
        )
    }
    // SAFETY: it reads the factors, and writes the whole product.
    unsafe { written(|product| routine(product, a, b)) }
}

/// See [`Modulus::dot`].
#[inline]
pub fn dot<const N: usize>(modulus: &Modulus<N>, pairs: &[[&[u32; N]; 2]]) -> [u32; N] {
    /// The stack has the sum of 2N + 1 words, the next pair, and then the arguments.
    #[unsafe(naked)]
    unsafe extern "aapcs" fn routine<const N: usize>(
        result: *mut [u32; N],
        pairs: *const [&[u32; N]; 2],
        end: *const [&[u32; N]; 2],
        modulus: &Modulus<N>,
    ) {
        naked_asm!(
            "push {{r0-r11, lr}}",
            "sub sp, #{next} + 4",
            "movs r2, #0; movs r3, #0; movs r4, #0; movs r5, #0; mov r0, sp",
            ".rept {words} / 2; stm r0!, {{r2-r5}}; .endr",
            "str r2, [r0]",
            "mov r0, sp",
            // For each block of the second factors,
            "2: ldr r1, [sp, #{next} + 8]",
            // and each pair.
            "3: mov r2, sp; subs r2, r0, r2",
            "ldm r1!, {{r10, r11}}",
            "add r11, r2; str r1, [sp, #{next}]; mov r1, r10",
            "ldm r11, {{r2-r5}}",
            adding_pass!(),
            "ldr r1, [sp, #{next}]; ldr r2, [sp, #{next} + 12]; cmp r1, r2; bne 3b",
            // r2–r5 get the lowest block times −1/m. So many times m clear that block.
            "ldr r1, [sp, #{next} + 16]; add r2, r1, #4 * {words}",
            "ldm r0, {{r10-r12, lr}}; ldm r2, {{r6-r9}}",
            "umull r2, r3, r10, r6; umull r4, r5, r10, r8",
            "umlal r4, r5, r11, r7; umlal r4, r5, r12, r6",
            "mla r5, r10, r9, r5; mla r5, r11, r8, r5; mla r5, r12, r7, r5; mla r5, lr, r6, r5",
            "mov r8, #0; mov r9, #0; umlal r3, r8, r10, r7; umlal r3, r9, r11, r6",
            "adds r4, r4, r8; adc r5, r5, #0; adds r4, r4, r9; adc r5, r5, #0",
            adding_pass!(),
            "adds r0, #16; add r1, sp, #4 * {words}; cmp r0, r1; bne 2b",
            "ldr r1, [sp, #{next} + 4]",
            ".rept {words} / 4; ldm r0!, {{r2-r5}}; stm r1!, {{r2-r5}}; .endr",
            "add sp, #{next} + 20",
            "pop {{r4-r11, pc}}",
            words = const N,
            next = const 8 * N + 4,
        )
    }
    const { assert!(N.is_multiple_of(4)) };
    assert!(!pairs.is_empty());
    let core::ops::Range { start, end } = pairs.as_ptr_range();
    // SAFETY: it reads the pairs and the first two fields of `modulus`, and writes the whole result.
    unsafe { written(|result| routine(result, start, end, modulus)) }
}

/// See [`super::kernel::combine`].
#[inline]
pub fn combine<const N: usize, const SUBTRACTS: bool>(
    [a, b]: [&[u32; N]; 2],
    count: u32,
    step: &[u32; N],
) -> [u32; N] {
    #[unsafe(naked)]
    unsafe extern "aapcs" fn routine<const N: usize, const SUBTRACTS: bool>(
        result: *mut [u32; N],
        a: &[u32; N],
        b: &[u32; N],
        step: &[u32; N],
        count: u32,
    ) {
        naked_asm!(
            "push {{r4-r11, lr}}",
            "ldr r12, [sp, #36]",
            // The flag carries one sum, and lr the other.
            ".if {subtracts}; subs lr, r0, r0; .else; mov lr, #0; cmn lr, #0; .endif",
            ".rept {words} / 4",
            "ldm r1!, {{r4-r7}}; ldm r2!, {{r8-r11}}",
            ".if {subtracts}",
            "sbcs r4, r4, r8; sbcs r5, r5, r9; sbcs r6, r6, r10; sbcs r7, r7, r11",
            ".else",
            "adcs r4, r4, r8; adcs r5, r5, r9; adcs r6, r6, r10; adcs r7, r7, r11",
            ".endif",
            "ldm r3!, {{r8-r11}}",
            "umaal r4, lr, r8, r12; umaal r5, lr, r9, r12; umaal r6, lr, r10, r12; umaal r7, lr, r11, r12",
            "stm r0!, {{r4-r7}}",
            ".endr",
            "pop {{r4-r11, pc}}",
            words = const N,
            subtracts = const SUBTRACTS as u8,
        )
    }
    const { assert!(N.is_multiple_of(4)) };
    // SAFETY: it reads the three arrays, and writes the whole result.
    unsafe { written(|result| routine::<N, SUBTRACTS>(result, a, b, step, count)) }
}
