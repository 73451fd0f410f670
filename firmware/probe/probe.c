#include "probe.h"

#include <string.h>

#include "board.h"

// See image.ld, and the lab's link.
extern uint32_t stack_bottom[];
extern const uint32_t request[];

static const uint32_t PAINT = 0xc5a3e197;

static const uint32_t *unread = request;
static byname_bytes randomness;
static uint32_t reply[12 * 1024];
static uint32_t *step = reply;
static uint32_t *caller_stack;

byname_buffer output;

static size_t words_of(size_t len) { return (len + 3) / 4; }

byname_bytes next_field(void) {
    byname_bytes field = {(const uint8_t *)(unread + 1), *unread};
    unread += 1 + words_of(field.len);
    return field;
}

static int32_t fill(void *unused, uint8_t *bytes, size_t len) {
    (void)unused;
    if (len > randomness.len) {
        return -1;
    }
    memcpy(bytes, randomness.data, len);
    randomness = (byname_bytes){randomness.data + len, randomness.len - len};
    return 0;
}

const byname_random request_random = {fill, NULL};

// The trace names the function of each instruction. That lets its reader find these two.
__attribute__((noipa)) static void trace_begins(void) {}
__attribute__((noipa)) static void trace_ends(void) {}

void begin_step(void) {
    output = (byname_buffer){(uint8_t *)(step + 3), sizeof reply - 4 * (size_t)(step + 3 - reply), 0};
    uint32_t *in_use;
#ifdef __riscv
    __asm__ volatile("mv %0, sp" : "=r"(in_use));
#else
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
#endif
    for (volatile uint32_t *word = stack_bottom; word < in_use; word++) {
        *word = PAINT;
    }
    caller_stack = __builtin_dwarf_cfa();
    trace_begins();
}

bool end_step(int32_t status) {
    trace_ends();
    const volatile uint32_t *deepest = stack_bottom;
    while (*deepest == PAINT) {
        deepest++;
    }
    step[0] = (uint32_t)status;
    step[1] = 4 * (uint32_t)(caller_stack - deepest);
    step[2] = output.len;
    step += 3 + words_of(output.len);
    return status == 0;
}

int main(void) {
    randomness = next_field();
    bool is_known = serve((const char *)next_field().data);
    return !(is_known && board_send((const uint8_t *)reply, 4 * (size_t)(step - reply)));
}
