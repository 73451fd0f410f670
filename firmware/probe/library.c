// The C library's operations. The fields after the operation are a bundle, a peer's identity, and two inputs.
//
// A run is a function of its request. So a protocol's next message is tested by running it again from its
// start, with that message added.

#include <string.h>

#include "probe.h"

static const byname_time MARCH_2027 = {.epoch = {2027, 3, 0}};

static byname_bundle bundle;
// Each lies four bytes past a multiple of eight, as Zephyr's k_malloc may put it.
static _Alignas(8) struct {
    uint32_t gap;
    byname_renewal renewal;
    byname_handshake handshake;
    byname_channel channel;
    byname_status_list list;
} heap;
_Static_assert(sizeof heap % 8 == 4, "no object needs more alignment than a pointer");
static byname_bytes peer, first, second;

static void seal(void) {
    STEP(byname_seal(&bundle, peer, first, second, BYNAME_CIPHER_CHACHA20_POLY1305, request_random,
                     &output));
}

static void open(void) { STEP(byname_open(&bundle, first, second, &output)); }

static void sign(void) {
    STEP(byname_sign_compact(&bundle, first, BYNAME_TEXT("probe"), request_random, &output));
}

static void verify(void) {
    STEP(byname_verify_compact(&bundle, peer, first, BYNAME_TEXT("probe"), second, MARCH_2027));
}

static void embed(void) {
    STEP(byname_embed_compact(&bundle, first, BYNAME_TEXT("probe"), request_random, &output));
}

static void recover(void) {
    STEP(byname_recover_compact(&bundle, peer, first, BYNAME_TEXT("probe"), MARCH_2027, &output));
}

static void update(void) {
    STEP(byname_verify(&bundle, NULL, peer, first, BYNAME_TEXT("probe"), second, MARCH_2027));
}

static void send_packet(void) { STEP(byname_packet_send(&bundle, 300, first, peer, request_random, &output)); }

static void receive_packet_twice(void) {
    byname_window window = {{0}};
    STEP(byname_packet_receive(&bundle, first, peer, MARCH_2027, &window, &output));
    STEP(byname_packet_receive(&bundle, first, peer, MARCH_2027, &window, &output));
}

static void enrol(void) {
    byname_enrolment enrolment;
    if (STEP(byname_enrolment_start(&enrolment, &bundle, request_random)) &&
        STEP(byname_enrolment_request(&enrolment, &bundle, peer, &output)) && first.len > 0) {
        STEP(byname_enrolment_finish(&enrolment, &bundle, peer, first, request_random, &output));
    }
}

static byname_status copy_transport_key(void) {
    byname_bytes key;
    byname_status status = byname_renewal_transport_key(&heap.renewal, &key);
    if (status == BYNAME_STATUS_OK) {
        memcpy(output.data, key.data, output.len = key.len);
    }
    return status;
}

static void renew(void) {
    if (STEP(byname_renewal_start(&heap.renewal, &bundle, first, request_random, &output)) &&
        STEP(copy_transport_key()) && second.len > 0) {
        STEP(byname_renewal_finish(&heap.renewal, &bundle, second, request_random, &output));
    }
}

static void finish_and_send(byname_bytes frame) {
    if (frame.len > 0 && STEP(byname_handshake_finish(&heap.handshake, &bundle, frame, &heap.channel, &output))) {
        STEP(byname_channel_send(&heap.channel, BYNAME_TEXT("21.5"), &output));
    }
}

static void connect(void) {
    if (STEP(byname_handshake_connect(&heap.handshake, &bundle, peer, MARCH_2027,
                                      BYNAME_CIPHER_CHACHA20_POLY1305, request_random, &output))) {
        finish_and_send(first);
    }
}

static bool is_peer(void *unused, byname_bytes identity) {
    (void)unused;
    return identity.len == peer.len && memcmp(identity.data, peer.data, peer.len) == 0;
}

static void accept(void) {
    if (STEP(byname_handshake_accept(&heap.handshake, &bundle, 1, first, (byname_admission){is_peer, NULL},
                                     MARCH_2027, request_random, &output))) {
        finish_and_send(second);
    }
}

// The first input is a list, and the second the head of the newest one so far.
static void status_list(void) {
    byname_status_list_head newest = {0};
    memcpy(&newest, second.data, second.len);
    if (STEP(byname_status_list_load(&heap.list, &bundle, first, MARCH_2027, &newest))) {
        STEP(byname_status_list_check(&heap.list, peer, MARCH_2027));
        STEP(byname_status_list_recipient(&heap.list, peer, MARCH_2027, &output));
    }
}

// GCC's own long multiplication, to show that a trace tells secrets apart where code branches on them.
__attribute__((noipa)) static uint64_t multiply_by_libgcc(const uint32_t words[2]) {
    return (uint64_t)words[0] * words[1];
}

static void leak(void) { STEP(((void)multiply_by_libgcc((const void *)first.data), 0)); }

bool serve(const char *operation) {
    static const struct {
        const char *name;
        void (*run)(void);
    } OPERATIONS[] = {
        {"seal", seal},   {"open", open},       {"sign", sign},   {"verify", verify},
        {"embed", embed}, {"recover", recover}, {"renew", renew}, {"connect", connect},
        {"accept", accept}, {"status", status_list}, {"leak", leak}, {"update", update},
        {"send", send_packet}, {"receive", receive_packet_twice}, {"enrol", enrol},
    };
    byname_bytes flash = next_field();
    peer = next_field();
    first = next_field();
    second = next_field();
    for (size_t i = 0; i < sizeof OPERATIONS / sizeof *OPERATIONS; i++) {
        if (strcmp(operation, OPERATIONS[i].name) == 0) {
            if (STEP(byname_bundle_load(&bundle, flash))) {
                OPERATIONS[i].run();
            }
            return true;
        }
    }
    return false;
}
