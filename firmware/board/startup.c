// From reset to main, on any Cortex-M or on RISC-V.

#include <string.h>

#include "board.h"

// See image.ld.
extern uint8_t stack_top[], data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];

int main(void);
_Noreturn void reset(void);

_Noreturn void reset(void) {
#ifdef __ARM_FP
    // CPACR: the floating-point unit starts switched off.
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    board_exit(main() == 0);
}

__attribute__((used, aligned(4))) static void fault(void) {
    static const char message[] = "fault\n";
    board_log(message, sizeof message - 1);
    board_exit(false);
}

#ifdef __riscv
// The processor starts at the first byte of flash.
__asm__(".section .vectors, \"ax\"\n.option arch, +zicsr\n"
        "la sp, stack_top\nla t0, fault\ncsrw mtvec, t0\nj reset\n.previous");
#else
__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    void (*reset)(void), (*non_maskable_interrupt)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
#endif
