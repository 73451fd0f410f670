// What the examples share.

#pragma once

#define _DEFAULT_SOURCE

#include <byname.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRY(call) succeed(call, #call)
#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, "not so"))

enum { ROOM = 1 << 20 };

static inline void fail(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

static inline void succeed(byname_status status, const char *call) {
    if (status != BYNAME_STATUS_OK) {
        fail(call, byname_status_message(status));
    }
}

static inline byname_bytes written(byname_buffer buffer) { return byname_bytes_of(buffer.data, buffer.len); }

static inline bool same(byname_bytes a, byname_bytes b) {
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

// A device asks its hardware generator here. getentropy gives at most 256 bytes at a time.
static int32_t fill(void *context, uint8_t *bytes, size_t len) {
    (void)context;
    for (size_t done = 0; done < len; done += 256) {
        if (getentropy(bytes + done, len - done < 256 ? len - done : 256) != 0) {
            return -1;
        }
    }
    return 0;
}

static const byname_random rng = {fill, NULL};

static inline byname_bytes read_file(uint8_t flash[ROOM], const char *path) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        fail(path, "cannot be opened");
    }
    size_t len = fread(flash, 1, ROOM, file);
    if (!feof(file)) {
        fail(path, "cannot be read, or is too long");
    }
    fclose(file);
    return byname_bytes_of(flash, len);
}
