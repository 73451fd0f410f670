// Each operation is first done rightly, and then in every wrong way.

#include <string.h>

#include "harness.h"

enum { ROOM = 1 << 15, MAX_INPUTS = 4, PLACES_TRIED = 150 };

typedef struct {
    const byname_bundle *bundle;
    // The first is the one that is damaged, if it is authenticated.
    byname_bytes inputs[MAX_INPUTS];
    byname_random random;
    byname_buffer *output;
} call;

enum { DRAWS = 1, AUTHENTICATES = 2, WRITES = 4 };

static const byname_time NOW = {.epoch = {2027, 3, 0}};
static const byname_random STEADY = {fill, NULL};
static const uint8_t CIPHER = BYNAME_CIPHER_CHACHA20_POLY1305;

static byname_bundle sensor, gateway;
static byname_bytes sensor_name, gateway_name, hello, answer, proof;
static byname_handshake handshake;
static byname_channel channel;
static byname_renewal renewal;
static byname_status_list list;
static byname_enrolment enrolment;

static byname_buffer *scratch(void) {
    static uint8_t room[ROOM];
    static byname_buffer buffer;
    buffer = (byname_buffer)BYNAME_BUFFER(room);
    return &buffer;
}

static bool anyone(void *unused, byname_bytes identity) {
    (void)unused;
    return identity.len > 0;
}

static byname_status run_seal(call c) {
    return byname_seal(c.bundle, c.inputs[0], c.inputs[1], c.inputs[2], CIPHER, c.random, c.output);
}

static byname_status run_open(call c) { return byname_open(c.bundle, c.inputs[0], c.inputs[1], c.output); }

static byname_status run_sign(call c) {
    return byname_sign_compact(c.bundle, c.inputs[0], c.inputs[1], c.random, c.output);
}

static byname_status run_verify(call c) {
    return byname_verify_compact(c.bundle, c.inputs[1], c.inputs[2], c.inputs[3], c.inputs[0], NOW);
}

static byname_status run_embed(call c) {
    return byname_embed_compact(c.bundle, c.inputs[0], c.inputs[1], c.random, c.output);
}

static byname_status run_recover(call c) {
    return byname_recover_compact(c.bundle, c.inputs[1], c.inputs[0], c.inputs[2], NOW, c.output);
}

static byname_status run_renewal_start(call c) {
    return byname_renewal_start(&renewal, c.bundle, c.inputs[0], c.random, c.output);
}

static byname_status run_renewal_finish(call c) {
    EXPECT(OK, byname_renewal_start(&renewal, &sensor, BYNAME_TEXT("nonce"), STEADY, scratch()));
    return byname_renewal_finish(&renewal, c.bundle, c.inputs[0], c.random, c.output);
}

static byname_status run_renewal_retry(call c) {
    return byname_renewal_retry(&renewal, c.bundle, c.inputs[0], c.random, c.output);
}

static byname_status run_request(call c) { return byname_enrolment_request(&enrolment, c.bundle, c.inputs[0], c.output); }

static byname_status run_enrol(call c) {
    return byname_enrolment_finish(&enrolment, c.bundle, c.inputs[1], c.inputs[0], c.random, c.output);
}

static byname_status run_update(call c) {
    c.output->len = 0;
    return byname_verify(c.bundle, NULL, c.inputs[1], c.inputs[2], c.inputs[3], c.inputs[0], NOW);
}

static byname_status run_packet_send(call c) {
    return byname_packet_send(c.bundle, 7, c.inputs[0], c.inputs[1], c.random, c.output);
}

static byname_status run_packet_sender(call c) { return byname_packet_sender(c.bundle, c.inputs[0], c.output); }

static byname_status run_packet_receive(call c) {
    static const byname_window EMPTY;
    byname_window window = EMPTY;
    byname_status status = byname_packet_receive(c.bundle, c.inputs[0], c.inputs[1], NOW, &window, c.output);
    CHECK((status == BYNAME_STATUS_OK) == (memcmp(&window, &EMPTY, sizeof window) != 0));
    return status;
}

static byname_status run_connect(call c) {
    return byname_handshake_connect(&handshake, c.bundle, c.inputs[0], NOW, CIPHER, c.random, c.output);
}

static byname_status run_accept(call c) {
    return byname_handshake_accept(&handshake, c.bundle, 1, c.inputs[0], (byname_admission){anyone, NULL},
                                   NOW, c.random, c.output);
}

static byname_status run_finish(call c) {
    EXPECT(OK, run_connect((call){&sensor, {gateway_name}, STEADY, scratch()}));
    return byname_handshake_finish(&handshake, c.bundle, c.inputs[0], &channel, c.output);
}

// For these two a missing bundle stands for a missing channel.
static byname_status run_send(call c) {
    EXPECT(OK, run_finish((call){&sensor, {answer}, STEADY, scratch()}));
    return byname_channel_send(c.bundle ? &channel : NULL, c.inputs[0], c.output);
}

static byname_status run_receive(call c) {
    byname_received received;
    EXPECT(OK, run_accept((call){&gateway, {hello}, STEADY, scratch()}));
    EXPECT(OK, byname_handshake_finish(&handshake, NULL, proof, &channel, scratch()));
    return byname_channel_receive(c.bundle ? &channel : NULL, c.inputs[0], &received, c.output);
}

static byname_status run_list_load(call c) {
    c.output->len = 0;
    return byname_status_list_load(&list, c.bundle, c.inputs[0], NOW, &(byname_status_list_head){0});
}

// A missing bundle stands for a missing list.
static byname_status run_recipient(call c) {
    return byname_status_list_recipient(c.bundle ? &list : NULL, c.inputs[0], NOW, c.output);
}

typedef byname_status operation(call);

// Runs it on room of exactly this length.
static byname_status attempt(operation *run, call c, size_t capacity) {
    byname_buffer output = {guarded(capacity), capacity, 1};
    c.output = &output;
    byname_status status = run(c);
    CHECK(status == BYNAME_STATUS_OK || output.len == 0 || run == run_verify || run == run_accept);
    release(output.data, capacity);
    return status;
}

static void try_pointers(operation *run, call right, int traits) {
    call c = right;
    c.bundle = NULL;
    EXPECT(NULL_POINTER, attempt(run, c, ROOM));
    for (size_t i = 0; i < MAX_INPUTS && right.inputs[i].len > 0; i++) {
        c = right;
        c.inputs[i].data = NULL;
        EXPECT(NULL_POINTER, attempt(run, c, ROOM));
        c.inputs[i] = byname_bytes_of(right.inputs[i].data, (size_t)-1);
        EXPECT(INVALID_ARGUMENT, attempt(run, c, ROOM));
    }
    if (traits & WRITES) {
        c = right;
        c.output = NULL;
        EXPECT(NULL_POINTER, run(c));
        c.output = &(byname_buffer){NULL, ROOM, 0};
        EXPECT(NULL_POINTER, run(c));
        c.output = &(byname_buffer){(uint8_t *)c.inputs[0].data, c.inputs[0].len, 0};
        EXPECT(OVERLAP, run(c));
    }
}

static void try_failing_random(operation *run, call c) {
    for (int allowed = 0;; allowed++) {
        int left = allowed;
        c.random.context = &left;
        byname_status status = attempt(run, c, ROOM);
        if (left >= 0) {
            CHECK(allowed > 0 && status == BYNAME_STATUS_OK);
            break;
        }
        EXPECT(RANDOM, status);
    }
    c.random.fill = NULL;
    EXPECT(NULL_POINTER, attempt(run, c, ROOM));
}

// Some steps need more room than their result takes.
static void try_short_buffers(operation *run, call c, size_t len) {
    for (size_t capacity = 0; capacity < 3 * len; capacity += capacity + 1 == len ? 1 : 1 + len / 40) {
        byname_status status = attempt(run, c, capacity);
        CHECK(status == BYNAME_STATUS_BUFFER_TOO_SMALL || (status == BYNAME_STATUS_OK && capacity >= len));
    }
    EXPECT(BUFFER_TOO_SMALL, attempt(run, c, len - 1));
}

static void try_damage(operation *run, call c) {
    byname_bytes right = c.inputs[0];
    for (size_t place = 0; place < right.len; place += place < 20 ? 1 : 1 + right.len / PLACES_TRIED) {
        for (int is_cut = 0; is_cut < 2; is_cut++) {
            c.inputs[0] = guarded_copy(right.data, is_cut ? place : right.len);
            if (!is_cut) {
                ((uint8_t *)c.inputs[0].data)[place] ^= (uint8_t)(1 << place % 8);
            }
            CHECK(attempt(run, c, ROOM) != BYNAME_STATUS_OK);
            release(c.inputs[0].data, c.inputs[0].len);
        }
    }
}

// Gives the right result.
static byname_bytes abuse(operation *run, call c, int traits) {
    static uint8_t room[ROOM];
    byname_buffer output = BYNAME_BUFFER(room);
    c.random = STEADY;
    c.output = &output;
    EXPECT(OK, run(c));
    try_pointers(run, c, traits);
    if (traits & DRAWS) {
        try_failing_random(run, c);
    }
    if (traits & WRITES) {
        try_short_buffers(run, c, output.len);
    }
    if (traits & AUTHENTICATES) {
        try_damage(run, c);
    }
    return guarded_copy(room, output.len);
}

#define ABUSE(name, traits, with, ...)                                                             \
    (doing = #name, abuse(run_##name, (call){.bundle = &with, .inputs = {__VA_ARGS__}}, traits))

static bool are_equal(byname_bytes a, byname_bytes b) {
    return a.len == b.len && memcmp(a.data, b.data, a.len) == 0;
}

static byname_status run_load(call c) {
    byname_bundle bundle;
    c.output->len = 0;
    return byname_bundle_load(&bundle, c.inputs[0]);
}

static void try_objects(byname_bytes sealed) {
    doing = "using objects";
    byname_bundle unloaded = {0};
    byname_bundle_info info;
    byname_sealed_header header;
    byname_bytes bytes;
    byname_epoch epoch;
    size_t len;
    EXPECT(OUT_OF_TURN, byname_open(&unloaded, sealed, BYNAME_TEXT(""), scratch()));
    EXPECT(NULL_POINTER, byname_bundle_load(NULL, sealed));
    EXPECT(WRONG_OBJECT, byname_bundle_load(&unloaded, sealed));
    EXPECT(NULL_POINTER, byname_bundle_describe(NULL, &info));
    EXPECT(NULL_POINTER, byname_bundle_describe(&sensor, NULL));
    EXPECT(NULL_POINTER, byname_bundle_recipient(&sensor, 0, NULL));
    EXPECT(INVALID_ARGUMENT, byname_bundle_recipient(&sensor, 1, &bytes));
    EXPECT(OK, byname_bundle_describe(&sensor, &info));
    CHECK(info.sealed_overhead + 4 == sealed.len && info.recipient_count == 1 && info.epoch.month == 3);

    EXPECT(OK, byname_sealed_header_parse(guarded_copy(sealed.data, 12), &header));
    CHECK(header.epoch.year == 2027 && memcmp(header.authority_hint, info.fingerprint, 4) == 0);
    EXPECT(MALFORMED, byname_sealed_header_parse(guarded_copy(sealed.data, 11), &header));
    EXPECT(NULL_POINTER, byname_sealed_header_parse(sealed, NULL));
    EXPECT(INVALID_ARGUMENT, byname_seal(&sensor, gateway_name, sealed, sealed, 0, STEADY, scratch()));
    EXPECT(INVALID_IDENTITY, run_seal((call){&sensor, {BYNAME_TEXT("gateway")}, STEADY, scratch()}));
    EXPECT(WRONG_PERIOD, run_seal((call){&sensor, {BYNAME_TEXT("{\"id\":\"x\"}")}, STEADY, scratch()}));

    EXPECT(INVALID_TIME, byname_epoch_at(&sensor, 946684801, &epoch));
    EXPECT(INVALID_TIME, byname_epoch_at(&sensor, UINT64_MAX, &epoch));
    EXPECT(NULL_POINTER, byname_epoch_at(&sensor, 1805000000, NULL));
    EXPECT(OK, byname_epoch_at(&sensor, 1805000000, &epoch));
    byname_buffer *named = scratch();
    EXPECT(OK, byname_identity_with_epoch(BYNAME_TEXT("{\"id\":\"gateway\"}"), epoch, named));
    CHECK(are_equal(byname_bytes_of(named->data, named->len), gateway_name));
    EXPECT(INVALID_TIME, byname_identity_with_epoch(gateway_name, (byname_epoch){2027, 2, 29}, named));
    EXPECT(NULL_POINTER, byname_identity_with_epoch(gateway_name, epoch, NULL));

    EXPECT(OK, byname_frame_len(hello, &len));
    CHECK(len == hello.len);
    EXPECT(MALFORMED, byname_frame_len(guarded_copy(hello.data, 3), &len));
    EXPECT(NULL_POINTER, byname_frame_len(hello, NULL));
    EXPECT(NULL_POINTER, byname_handshake_buffer_len(&sensor, 1, NULL));
    EXPECT(TOO_LARGE, byname_handshake_buffer_len(&sensor, (size_t)-1, &len));
    EXPECT(NULL_POINTER, byname_renewal_transport_key(NULL, &bytes));
    byname_renewal_wipe(&renewal);
    EXPECT(OUT_OF_TURN, byname_renewal_transport_key(&renewal, &bytes));
    byname_renewal_wipe(NULL);
    byname_handshake_wipe(NULL);
    CHECK(strstr(byname_status_message(BYNAME_STATUS_RANDOM), "random") && *byname_status_message(-1));
}

static byname_time at(uint64_t unix_seconds) { return (byname_time){.unix_seconds = unix_seconds}; }

// The list holds from 10 to 17 March 2027.
static void try_status_list(byname_bytes file) {
    static const uint64_t ISSUED = 1804636800, EXPIRES = 1805241600;
    byname_bytes revoked = BYNAME_TEXT("{\"id\":\"sensor-13\"}"), ended = BYNAME_TEXT("{\"id\":\"sensor-14\"}");
    byname_status_list_head newest = {0};
    uint16_t generation;
    ABUSE(list_load, AUTHENTICATES, sensor, file);

    doing = "using a status list";
    EXPECT(OUT_OF_TURN, byname_status_list_check(&list, sensor_name, NOW));
    EXPECT(NULL_POINTER, byname_status_list_load(NULL, &sensor, file, NOW, &newest));
    EXPECT(NULL_POINTER, byname_status_list_load(&list, &sensor, file, NOW, NULL));
    EXPECT(INVALID_TIME, byname_status_list_load(&list, &sensor, file, (byname_time){0}, &newest));
    EXPECT(INVALID_LIST, byname_status_list_load(&list, &sensor, file, at(ISSUED - 301), &newest));
    EXPECT(STALE_LIST, byname_status_list_load(&list, &sensor, file, at(EXPIRES + 1), &newest));
    CHECK(newest.issued_at == 0);

    // On a host, only a failure allocates, for its message.
    size_t before = allocations();
    EXPECT(OK, byname_status_list_load(&list, &sensor, file, at(ISSUED - 300), &newest));
    EXPECT(OK, byname_status_list_load(&list, &sensor, file, at(EXPIRES), &newest));
    EXPECT(OK, byname_status_list_check(&list, sensor_name, at(EXPIRES)));
    EXPECT(OK, byname_status_list_generation(&list, ended, NOW, &generation));
    EXPECT(OK, byname_status_list_recipient(&list, ended, NOW, scratch()));
    CHECK(allocations() == before);
    CHECK(newest.issued_at == ISSUED && newest.expires_at == EXPIRES && generation == 12);

    byname_status_list copy = list;
    EXPECT(REVOKED, byname_status_list_check(&copy, revoked, NOW));
    EXPECT(STALE_LIST, byname_status_list_check(&list, sensor_name, at(EXPIRES + 1)));
    EXPECT(STALE_LIST, byname_status_list_generation(&list, ended, at(EXPIRES + 1), &generation));
    EXPECT(STALE_LIST, byname_status_list_recipient(&list, ended, at(EXPIRES + 1), scratch()));
    EXPECT(INVALID_IDENTITY, byname_status_list_check(&list, BYNAME_TEXT("sensor-13"), NOW));
    EXPECT(NULL_POINTER, byname_status_list_generation(&list, ended, NOW, NULL));
    EXPECT(OVERLAP, byname_status_list_recipient(&list, ended, NOW, &(byname_buffer){(uint8_t *)file.data, 64, 0}));
    CHECK(are_equal(ABUSE(recipient, WRITES, sensor, ended), BYNAME_TEXT("{\"$generation\":12,\"id\":\"sensor-14\"}")));
}

// Passes the frame that `from` has just written, and gives what it held.
static byname_received pass(const byname_buffer *frame, byname_channel *to) {
    byname_received received = 0;
    byname_bytes copy = guarded_copy(frame->data, frame->len);
    EXPECT(OK, byname_channel_receive(to, copy, &received, scratch()));
    return received;
}

static void try_ending(void) {
    doing = "ending a channel";
    static byname_channel caller, copy;
    EXPECT(OK, run_connect((call){&sensor, {gateway_name}, STEADY, scratch()}));
    EXPECT(OK, byname_handshake_finish(&handshake, &sensor, answer, &caller, scratch()));
    EXPECT(OUT_OF_TURN, byname_handshake_finish(&handshake, &sensor, answer, &copy, scratch()));
    EXPECT(OK, run_accept((call){&gateway, {hello}, STEADY, scratch()}));
    EXPECT(OK, byname_handshake_finish(&handshake, NULL, proof, &channel, scratch()));
    copy = caller;
    EXPECT(OUT_OF_TURN, byname_channel_send(&copy, hello, scratch()));
    EXPECT(OUT_OF_TURN, byname_channel_confirm(&caller, scratch()));

    byname_buffer *frame;
    EXPECT(OK, byname_channel_close(&caller, frame = scratch()));
    CHECK(pass(frame, &channel) == BYNAME_RECEIVED_CLOSE);
    EXPECT(OK, byname_channel_close(&channel, frame = scratch()));
    CHECK(pass(frame, &caller) == BYNAME_RECEIVED_CLOSE);
    EXPECT(OK, byname_channel_confirm(&channel, frame = scratch()));
    CHECK(pass(frame, &caller) == BYNAME_RECEIVED_RECEIPT);
    EXPECT(OK, byname_channel_end(&caller));
    EXPECT(CUT, byname_channel_end(&channel));
    EXPECT(OUT_OF_TURN, byname_channel_end(&channel));
    EXPECT(NULL_POINTER, byname_channel_end(NULL));
}

// The folder has the files that are read here. With an argument, the signatures can hold their messages.
int main(int argument_count, char **arguments) {
    (void)arguments;
    byname_bytes flash = read_file("sensor");
    EXPECT(OK, byname_bundle_load(&sensor, flash));
    EXPECT(OK, byname_bundle_load(&gateway, read_file("gateway")));
    EXPECT(OK, byname_bundle_recipient(&sensor, 0, &gateway_name));
    EXPECT(OK, byname_bundle_recipient(&gateway, 0, &sensor_name));
    doing = "loading";
    try_damage(run_load, (call){.inputs = {flash}});

    byname_bytes text = guarded_copy((const uint8_t *)"21.5", 4), label = BYNAME_TEXT("label");
    byname_bytes sealed = ABUSE(seal, DRAWS | WRITES, sensor, gateway_name, text, label);
    CHECK(are_equal(ABUSE(open, AUTHENTICATES | WRITES, gateway, sealed, label), text));
    byname_bytes signature = ABUSE(sign, DRAWS | WRITES, sensor, text, label);
    ABUSE(verify, AUTHENTICATES, gateway, signature, sensor_name, text, label);
    if (argument_count > 1) {
        signature = ABUSE(embed, DRAWS | WRITES, sensor, text, label);
        CHECK(are_equal(ABUSE(recover, AUTHENTICATES | WRITES, gateway, signature, sensor_name, label), text));
    }

    ABUSE(renewal_start, DRAWS | WRITES, sensor, BYNAME_TEXT("nonce"));
    EXPECT(OK, byname_renewal_start(&renewal, &sensor, text, STEADY, scratch()));
    ABUSE(renewal_retry, DRAWS | WRITES, sensor, BYNAME_TEXT("nonce"));
    byname_bytes wrapped = read_file("wrapped"), successor = read_file("successor");
    CHECK(are_equal(ABUSE(renewal_finish, DRAWS | AUTHENTICATES | WRITES, sensor, wrapped), successor));

    byname_bytes packet = ABUSE(packet_send, DRAWS | WRITES, sensor, text, gateway_name);
    CHECK(are_equal(ABUSE(packet_sender, WRITES, gateway, packet), sensor_name));
    CHECK(are_equal(ABUSE(packet_receive, AUTHENTICATES | WRITES, gateway, packet, sensor_name), text));
    EXPECT(NULL_POINTER, byname_packet_receive(&gateway, packet, sensor_name, NOW, NULL, scratch()));
    ABUSE(update, AUTHENTICATES, sensor, read_file("update"), BYNAME_TEXT("{\"id\":\"releases\"}"), text,
          BYNAME_TEXT("probe"));

    byname_bundle shared;
    EXPECT(OK, byname_bundle_load(&shared, read_file("shared")));
    EXPECT(INVALID_KEY, byname_enrolment_request(&enrolment, &shared, sensor_name, scratch()));
    EXPECT(NULL_POINTER, byname_enrolment_start(NULL, &shared, STEADY));
    EXPECT(RANDOM, byname_enrolment_start(&enrolment, &shared, (byname_random){fill, &(int){0}}));
    EXPECT(OK, byname_enrolment_start(&enrolment, &shared, STEADY));
    ABUSE(request, WRITES, shared, sensor_name);
    CHECK(are_equal(ABUSE(enrol, DRAWS | AUTHENTICATES | WRITES, shared, read_file("answer"), sensor_name), flash));

    hello = ABUSE(connect, DRAWS | WRITES, sensor, gateway_name);
    answer = ABUSE(accept, DRAWS | AUTHENTICATES | WRITES, gateway, hello);
    proof = ABUSE(finish, AUTHENTICATES | WRITES, sensor, answer);
    byname_bytes record = ABUSE(send, WRITES, sensor, text);
    CHECK(are_equal(ABUSE(receive, AUTHENTICATES | WRITES, gateway, record), text));

    try_objects(sealed);
    try_status_list(read_file("status"));
    try_ending();
    return 0;
}
