//! The multiplications on which all else is built, for each kind of processor.

#![allow(unsafe_code)]
#![allow(clippy::inline_always, reason = "each is one instruction")]

#[cfg(umaal)]
pub use super::umaal::{combine, product};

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
pub fn add_words(a: u32, b: u32, carry: u32) -> (u32, u32) {
    mul_add(b, 1, a, carry)
}

/// As [`mul_add`], for b and d below 2¹⁴, which needs no long multiplication.
#[inline(always)]
pub fn mul_add_small(a: u32, b: u32, c: u32, d: u32) -> (u32, u32) {
    if crate::HAS_LONG_MULTIPLY {
        return mul_add(a, b, c, d);
    }
    let low = (a & 0xffff) * b + (c & 0xffff) + d;
    let high = (a >> 16) * b + (c >> 16) + (low >> 16);
    (high << 16 | low & 0xffff, high >> 16)
}

/// a·b.
#[cfg(not(umaal))]
#[inline]
pub fn product(a: &[u32; 8], b: &[u32; 8]) -> [u32; 16] {
    let mut wide = [0; 16];
    for (place, &word) in b.iter().enumerate() {
        wide[place + 8] = mul_add_row(&mut wide[place..place + 8], a, word);
    }
    wide
}

/// a ± b + `count`·`step`, modulo 2^(32·N).
#[cfg(not(umaal))]
pub fn combine<const N: usize, const SUBTRACTS: bool>(
    [a, b]: [&[u32; N]; 2],
    count: u32,
    step: &[u32; N],
) -> [u32; N] {
    let mut sum = b.map(|word| if SUBTRACTS { !word } else { word });
    super::add(&mut sum, a, SUBTRACTS.into());
    mul_add_row(&mut sum, step, count);
    sum
}

/// Adds a·b to `sum`, and gives the word above it. `sum` is as long as `a`, and not empty.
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
