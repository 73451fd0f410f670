// Checks, and memory whose ends cannot be passed unseen.

#pragma once

#include <byname.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define EXPECT(status, call) CHECK((call) == BYNAME_STATUS_##status)

// Named when a check fails.
extern const char *doing;

void check(bool holds, const char *text, const char *file, int line);

// AddressSanitizer sees only the library's calls to memcpy and the like. So these bytes end where a page
// begins that faults on any access, and a pattern lies before them, which `release` checks.
uint8_t *guarded(size_t len);
void release(const uint8_t *data, size_t len);
byname_bytes guarded_copy(const uint8_t *data, size_t len);
byname_bytes read_file(const char *name);

// How often the program has used the heap since the first call.
size_t allocations(void);

// It gives the same bytes each time. With a context, which counts the calls that are left, it then fails.
int32_t fill(void *calls_left, uint8_t *bytes, size_t len);
