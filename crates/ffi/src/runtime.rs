//! The least that Rust needs where there is no operating system.

#[cfg(any(
    feature = "bf-bls12381",
    feature = "hess-bls12381",
    feature = "hybrid",
    feature = "tso-bls12381"
))]
const _: () = assert!(
    cfg!(any(target_has_atomic = "ptr", target_arch = "riscv32")),
    "BLS12-381 is not offered for Cortex-M0, on which it has not been shown to take constant time"
);

/// No input leads here. A fault in the library ends in the handler of an undefined instruction.
#[panic_handler]
fn fault(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: each instruction only raises an exception.
    unsafe {
        #[cfg(target_arch = "arm")]
        core::arch::asm!("udf #0", options(noreturn, nomem, nostack));
        #[cfg(target_arch = "riscv32")]
        core::arch::asm!("unimp", options(noreturn, nomem, nostack));
    }
}
