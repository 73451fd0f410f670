//! The multiplications on which all else is built, for each kind of processor.

#![allow(unsafe_code)]
#![allow(clippy::inline_always, reason = "each is one instruction")]

/// How many words of a factor stay in registers while the other factor passes by.
pub const BLOCK: usize = if cfg!(any(umaal, target_pointer_width = "64")) { 4 } else { 1 };

/// The low and the high word of a·b + c + d, which cannot overflow.
#[inline(always)]
#[cfg(not(umaal))]
#[expect(clippy::cast_possible_truncation, reason = "it takes the two halves")]
pub fn mul_add(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
    let wide = u64::from(a) * u64::from(b) + u64::from(c) + u64::from(d);
    (wide as u32, (wide >> 32) as u32)
}

/// Not `pure`, so that these stay in their order. LLVM's own order runs out of registers.
#[inline(always)]
#[cfg(umaal)]
pub fn mul_add(a: u32, b: u32, mut c: u32, mut d: u32) -> (u32, u32) {
    // SAFETY: the instruction touches only its operands.
    unsafe {
        core::arch::asm!(
            "umaal {}, {}, {}, {}",
            inout(reg) c, inout(reg) d, in(reg) a, in(reg) b,
            options(nomem, nostack, preserves_flags),
        );
    }
    (c, d)
}

/// The low and the high word of a + b + `carry`.
#[inline(always)]
pub fn add(a: u32, b: u32, carry: u32) -> (u32, u32) {
    mul_add(b, 1, a, carry)
}

/// Adds a·b to `sum`, and gives the words that lie above it.
#[inline(never)]
pub fn mul_add_block<const N: usize>(
    sum: &mut [u32; N],
    a: &[u32; N],
    b: &[u32; BLOCK],
) -> [u32; BLOCK] {
    if cfg!(long_multiply = "missing") {
        return [mul_add_row(sum, a, b[0]); BLOCK];
    }
    let (b, mut window) = (*b, [0; BLOCK]);
    for (sum, &a) in sum.iter_mut().zip(a) {
        // The window moves up by one word.
        (*sum, window[0]) = mul_add(a, b[0], *sum, window[0]);
        for place in 1..BLOCK {
            (window[place - 1], window[place]) =
                mul_add(a, b[place], window[place - 1], window[place]);
        }
    }
    window
}

/// The same for one word. `sum` is as long as `a`, and not empty.
#[inline(always)]
pub fn mul_add_row(sum: &mut [u32], a: &[u32], b: u32) -> u32 {
    assert!(sum.len() == a.len() && !a.is_empty());
    #[cfg(long_multiply = "missing")]
    // SAFETY: the routine reads and writes just these slices.
    return unsafe { row_by_halves(sum.as_mut_ptr(), a.as_ptr(), b, a.as_ptr_range().end) };
    #[cfg(not(long_multiply = "missing"))]
    sum.iter_mut().zip(a).fold(0, |mut carry, (sum, &a)| {
        (*sum, carry) = mul_add(a, b, *sum, carry);
        carry
    })
}

/// Cortex-M0 multiplies only into 32 bits, so each word takes four products of halves.
#[cfg(long_multiply = "missing")]
#[unsafe(naked)]
unsafe extern "aapcs" fn row_by_halves(
    sum: *mut u32,
    a: *const u32,
    b: u32,
    end: *const u32,
) -> u32 {
    core::arch::naked_asm!(
        "push {{r4-r7, lr}}",
        "mov lr, r3",
        "lsrs r3, r2, #16",
        "uxth r2, r2",
        "movs r4, #0",
        "2:",
        "mov r12, r4",
        "ldm r1!, {{r4}}",
        "uxth r5, r4",
        "lsrs r4, r4, #16",
        "movs r6, r5",
        "muls r6, r2",
        "muls r5, r3",
        "movs r7, r4",
        "muls r7, r2",
        "muls r4, r3",
        // r4:r6 is the outer products. The two in r5 and r7 straddle its words.
        "adds r5, r7",
        "movs r7, #0",
        "adcs r7, r7",
        "lsls r7, r7, #16",
        "adds r4, r7",
        "lsls r7, r5, #16",
        "lsrs r5, r5, #16",
        "adds r6, r7",
        "adcs r4, r5",
        "movs r7, #0",
        "mov r5, r12",
        "adds r6, r5",
        "adcs r4, r7",
        "ldr r5, [r0]",
        "adds r6, r5",
        "adcs r4, r7",
        "stm r0!, {{r6}}",
        "cmp r1, lr",
        "bne 2b",
        "movs r0, r4",
        "pop {{r4-r7, pc}}",
    )
}
