// A board under QEMU. Its random source, its flash and its radio are files in QEMU's folder.

#include "board.h"

// From Arm's "Semihosting for AArch32 and AArch64", which RISC-V follows.
enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITEC = 3, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT = 0x18 };
enum { READ_BINARY = 1, WRITE_BINARY = 5 };
enum { APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

static intptr_t call(uintptr_t operation, const void *argument) {
#ifdef __riscv
    register uintptr_t r0 __asm__("a0") = operation;
    register const void *r1 __asm__("a1") = argument;
    // Three whole instructions on one page.
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(r0) : "r"(r1) : "memory");
#else
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
#endif
    return (intptr_t)r0;
}

static intptr_t open_file(const char *name, uintptr_t mode) {
    return call(SYS_OPEN, (uintptr_t[]){(uintptr_t)name, mode, __builtin_strlen(name)});
}

// Gives how many bytes were read or written.
static size_t transfer(uintptr_t operation, intptr_t file, const void *bytes, size_t len) {
    if (file < 0) {
        return 0;
    }
    return len - (size_t)call(operation, (uintptr_t[]){(uintptr_t)file, (uintptr_t)bytes, len});
}

static bool save(const char *name, const void *bytes, size_t len) {
    intptr_t file = open_file(name, WRITE_BINARY);
    return transfer(SYS_WRITE, file, bytes, len) == len && call(SYS_CLOSE, &file) == 0;
}

int32_t board_random(void *unused, uint8_t *bytes, size_t len) {
    (void)unused;
    static intptr_t file;
    if (file <= 0) {
        file = open_file("random", READ_BINARY);
    }
    return transfer(SYS_READ, file, bytes, len) == len ? 0 : -1;
}

bool board_next_counter(uint32_t *counter) {
    *counter = 0;
    transfer(SYS_READ, open_file("counter", READ_BINARY), counter, sizeof *counter);
    return ++*counter != 0 && save("counter", counter, sizeof *counter);
}

void board_load_window(void *window, size_t len) {
    __builtin_memset(window, 0, len);
    transfer(SYS_READ, open_file("window", READ_BINARY), window, len);
}

bool board_store_window(const void *window, size_t len) { return save("window", window, len); }

uint32_t board_temperature(void) { return 215; }

bool board_send(const uint8_t *packet, size_t len) { return save("uplink", packet, len); }

size_t board_receive(uint8_t *packet, size_t capacity) {
    intptr_t file = open_file("downlink", READ_BINARY);
    uint8_t excess;
    // A pipe may give it in parts.
    size_t len = 0, part;
    while ((part = transfer(SYS_READ, file, packet + len, capacity - len)) > 0) {
        len += part;
    }
    return transfer(SYS_READ, file, &excess, 1) == 0 ? len : 0;
}

void board_log(const char *text, size_t len) {
    for (size_t i = 0; i < len; i++) {
        call(SYS_WRITEC, &text[i]);
    }
}

_Noreturn void board_exit(bool has_succeeded) {
    for (;;) {
        call(SYS_EXIT, (const void *)(has_succeeded ? APPLICATION_EXIT : RUN_TIME_ERROR));
    }
}
