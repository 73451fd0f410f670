#define _DEFAULT_SOURCE

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATTERN = 0xa5, MARGIN = 64 };

const char *doing = "starting";

void check(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s: not so: %s\n", file, line, doing, text);
        exit(1);
    }
}

static size_t page_len(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static size_t usable_len(size_t len) { return ((len + MARGIN) / page_len() + 1) * page_len(); }

uint8_t *guarded(size_t len) {
    size_t usable = usable_len(len);
    uint8_t *start = mmap(NULL, usable + page_len(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start, usable, PROT_READ | PROT_WRITE) == 0);
    return (uint8_t *)memset(start, PATTERN, usable) + usable - len;
}

void release(const uint8_t *data, size_t len) {
    const uint8_t *start = data + len - usable_len(len);
    for (const uint8_t *byte = start; byte < data; byte++) {
        CHECK(*byte == PATTERN);
    }
    CHECK(munmap((void *)start, usable_len(len) + page_len()) == 0);
}

byname_bytes guarded_copy(const uint8_t *data, size_t len) {
    return byname_bytes_of(memcpy(guarded(len), data, len), len);
}

byname_bytes read_file(const char *name) {
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(name, "rb");
    CHECK(file != NULL);
    size_t len = fread(bytes, 1, sizeof bytes, file);
    CHECK(feof(file) && fclose(file) == 0);
    return guarded_copy(bytes, len);
}

// AddressSanitizer's. GCC has no header for it.
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

static volatile size_t allocation_count;

static void on_malloc(const volatile void *block, size_t len) {
    (void)block, (void)len;
    allocation_count++;
}

static void on_free(const volatile void *block) { (void)block; }

size_t allocations(void) {
    static bool is_counting;
    if (!is_counting) {
        is_counting = __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
        void *volatile trial = malloc(1);
        free(trial);
        CHECK(allocation_count == 1);
    }
    return allocation_count;
}

int32_t fill(void *calls_left, uint8_t *bytes, size_t len) {
    memset(bytes, 7, len);
    return calls_left != NULL && (*(int *)calls_left)-- == 0;
}
