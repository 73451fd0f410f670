#include <stdbool.h>
#include <stddef.h>
#include <valgrind/memcheck.h>

void byname_classify(const void *start, size_t len) { VALGRIND_MAKE_MEM_UNDEFINED(start, len); }

/* The library calls this too: see byname_math::declassify. */
void byname_declassify(const void *start, size_t len) { VALGRIND_MAKE_MEM_DEFINED(start, len); }

/* False, outside Valgrind. */
bool byname_is_classified(const unsigned char *byte) {
    unsigned char undefined_bits = 0;
    return VALGRIND_GET_VBITS(byte, &undefined_bits, 1) == 1 && undefined_bits != 0;
}

/* Valgrind runs ADX's instructions, but its CPUID denies them. */
void byname_assume_adx_in_blst(void) {
#ifdef __x86_64__
    extern int __blst_platform_cap;
    __blst_platform_cap |= 1;
#endif
}
