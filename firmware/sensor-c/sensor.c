// A sensor that reports one reading to its gateway, and takes a command in reply. Both are sealed packets.

#include <byname.h>
#include <string.h>

#include "board.h"
#include "bundle.h" // from `byname export --to GATEWAY -k KEY`

#define TRY(call)                                                                                  \
    do {                                                                                           \
        byname_status status = (call);                                                             \
        if (status != BYNAME_STATUS_OK) {                                                          \
            return describe(status);                                                               \
        }                                                                                          \
    } while (0)

enum { MAX_ID_LEN = 32, MAX_PAYLOAD_LEN = 32 };

static byname_bundle bundle;
static byname_bytes gateway;
static uint8_t payload[MAX_PAYLOAD_LEN];
static uint8_t packet[BYNAME_PACKET_OVERHEAD + MAX_ID_LEN + EXPORTED_BUNDLE_SEALED_OVERHEAD + MAX_PAYLOAD_LEN +
                      EXPORTED_BUNDLE_SIGNATURE_LEN];

static size_t write_decimal(uint8_t *text, uint32_t number) {
    size_t len = number < 10 ? 0 : write_decimal(text, number / 10);
    text[len] = (uint8_t)('0' + number % 10);
    return len + 1;
}

// The texts of byname_status_message take nearly 2 kB, which the smallest board lacks.
static const char *describe(byname_status status) {
    static char text[] = "byname_status 00";
    write_decimal((uint8_t *)text + sizeof text - (status < 10 ? 2 : 3), (uint32_t)status);
    return text;
}

// Each of these gives what went wrong, or NULL. They are not inlined, so that they take turns with the stack.

__attribute__((noinline)) static const char *send_reading(void) {
    uint32_t counter;
    if (!board_next_counter(&counter)) {
        return "the counter cannot be stored";
    }
    byname_bytes reading = {payload, write_decimal(payload, board_temperature())};
    byname_buffer sent = BYNAME_BUFFER(packet);
    TRY(byname_packet_send(&bundle, counter, reading, gateway, (byname_random){board_random, NULL}, &sent));
    return board_send(packet, sent.len) ? NULL : "the reading was not sent";
}

// The sensor has no clock, so it goes by the epoch of its own key.
__attribute__((noinline)) static const char *take_command(byname_epoch epoch) {
    byname_bytes received = {packet, board_receive(packet, sizeof packet)};
    if (received.len == 0) {
        return NULL;
    }
    byname_window window;
    byname_buffer command = BYNAME_BUFFER(payload);
    board_load_window(&window, sizeof window);
    TRY(byname_packet_receive(&bundle, received, gateway, (byname_time){.epoch = epoch}, &window, &command));
    if (!board_store_window(&window, sizeof window)) {
        return "the window cannot be stored";
    }
    board_log((const char *)payload, command.len);
    board_log("\n", 1);
    return NULL;
}

static const char *run(void) {
    byname_bundle_info self;
    TRY(byname_bundle_load(&bundle, byname_bytes_of(exported_bundle, sizeof exported_bundle)));
    TRY(byname_bundle_describe(&bundle, &self));
    if (self.epoch.year == 0 || byname_bundle_recipient(&bundle, 0, &gateway) != BYNAME_STATUS_OK) {
        return "the bundle needs a key with an epoch, and a recipient";
    }
    const char *failure = send_reading();
    return failure ? failure : take_command(self.epoch);
}

int main(void) {
    const char *failure = run();
    if (failure) {
        board_log(failure, strlen(failure));
        board_log("\n", 1);
    }
    return failure != NULL;
}
