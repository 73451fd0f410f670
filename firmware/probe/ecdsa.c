// The peer of the signatures' benchmark: ECDSA from the p256-cm4 crate.

#include "probe.h"

// See paper/src/ecdsa.rs.
struct ecdsa {
    uint32_t x[8], y[8], r[8], s[8];
};
int32_t ecdsa_public_key(struct ecdsa *);
int32_t ecdsa_sign(struct ecdsa *);
int32_t ecdsa_verify(const struct ecdsa *);

bool serve(const char *operation) {
    struct ecdsa state = {0};
    (void)operation;
    return STEP(ecdsa_public_key(&state)) && STEP(ecdsa_sign(&state)) && STEP(ecdsa_verify(&state));
}
