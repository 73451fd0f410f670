// A sensor and its gateway in one program. With enrol.c and update.c, it uses every function of byname.h.
//
//     tour SENSOR.bin GATEWAY.bin STATUS [renew]
//
// The first two are raw bundles under an authority with a period and a tso-* scheme. The sensor's has the
// gateway as its recipient. STATUS is from `byname status`, and revokes sensor-13. With `renew`, standard
// input and output stand for a relay to the key server.

#include "example.h"

enum { NONCE_LEN = 16 };

static const byname_bytes nothing = {NULL, 0};

static byname_bundle sensor, gateway;
static byname_bundle_info about_sensor;
static byname_bytes gateway_name;
// These devices have no clock, so they go by the epoch of the sensor's key.
static byname_time now;

// What the sensor sends, what the gateway sends, and what either reads.
static uint8_t up_room[ROOM], down_room[ROOM], text_room[ROOM];
static byname_buffer up = BYNAME_BUFFER(up_room), down = BYNAME_BUFFER(down_room),
                     text = BYNAME_BUFFER(text_room);

static void epochs(void) {
    byname_epoch epoch;
    TRY(byname_epoch_at(&sensor, 1803859200, &epoch)); // 2027-03-01
    EXPECT(epoch.year == 2027);

    TRY(byname_identity_with_epoch(BYNAME_TEXT("{\"id\":\"gateway\"}"), about_sensor.epoch, &text));
    EXPECT(same(written(text), gateway_name));
}

static void sealed_messages(void) {
    byname_bytes reading = BYNAME_TEXT("21.5"), aad = BYNAME_TEXT("port 7");
    TRY(byname_seal(&sensor, gateway_name, reading, aad, BYNAME_CIPHER_CHACHA20_POLY1305, rng, &up));
    EXPECT(up.len == reading.len + about_sensor.sealed_overhead);

    // A gateway with the bundles of several epochs chooses one by the header.
    byname_sealed_header header;
    TRY(byname_sealed_header_parse(written(up), &header));
    EXPECT(header.epoch.year == about_sensor.epoch.year);
    TRY(byname_open(&gateway, written(up), aad, &text));
    EXPECT(same(written(text), reading));
}

static void signatures(void) {
    byname_bytes reading = BYNAME_TEXT("21.5"), signer = about_sensor.identity;
    TRY(byname_sign_compact(&sensor, reading, nothing, rng, &up));
    TRY(byname_verify_compact(&gateway, signer, reading, nothing, written(up), now));
    EXPECT(byname_verify_compact(&gateway, signer, BYNAME_TEXT("99.9"), nothing, written(up), now) ==
           BYNAME_STATUS_BAD_SIGNATURE);

    // A short message travels inside its signature.
    TRY(byname_embed_compact(&sensor, reading, nothing, rng, &up));
    EXPECT(up.len == about_sensor.signature_len);
    TRY(byname_recover_compact(&gateway, signer, written(up), nothing, now, &text));
    EXPECT(same(written(text), reading));
}

static void packets(void) {
    // The sensor stores its counter before each use, and never uses one twice.
    uint64_t counter = 1;
    TRY(byname_packet_send(&sensor, counter, BYNAME_TEXT("21.5"), gateway_name, rng, &up));

    // The gateway keeps a window for each sender, and stores it before acting on a payload.
    byname_window window = {{0}};
    TRY(byname_packet_sender(&gateway, written(up), &down));
    EXPECT(same(written(down), about_sensor.identity));
    TRY(byname_packet_receive(&gateway, written(up), about_sensor.identity, now, &window, &text));
    EXPECT(same(written(text), BYNAME_TEXT("21.5")));
    EXPECT(byname_packet_receive(&gateway, written(up), about_sensor.identity, now, &window, &text) ==
           BYNAME_STATUS_REPLAYED);
}

static void revocations(byname_bytes status_file) {
    // A device keeps `newest` in flash, so that nobody can take it back to an older list.
    byname_status_list_head newest = {0};
    byname_status_list list;
    TRY(byname_status_list_load(&list, &gateway, status_file, now, &newest));
    EXPECT(!newest.is_retired);

    // Before trusting a signer or a caller:
    TRY(byname_status_list_check(&list, about_sensor.identity, now));
    EXPECT(byname_status_list_check(&list, BYNAME_TEXT("{\"id\":\"sensor-13\"}"), now) == BYNAME_STATUS_REVOKED);

    // Before sealing or connecting:
    TRY(byname_status_list_recipient(&list, gateway_name, now, &text));
    TRY(byname_seal(&sensor, written(text), BYNAME_TEXT("21.5"), nothing, BYNAME_CIPHER_CHACHA20_POLY1305, rng, &up));

    // The gateway was never reissued, so its name has not changed.
    uint16_t generation;
    TRY(byname_status_list_generation(&list, gateway_name, now, &generation));
    EXPECT(generation == 0 && same(written(text), gateway_name));
}

static bool is_expected(void *expected, byname_bytes identity) {
    return same(identity, *(byname_bytes *)expected);
}

// On a stream, a frame's first bytes say how many more to read.
static byname_received deliver(byname_buffer frame, byname_channel *to) {
    size_t len;
    TRY(byname_frame_len(byname_bytes_of(frame.data, BYNAME_FRAME_PREFIX_LEN), &len));
    byname_received received;
    TRY(byname_channel_receive(to, byname_bytes_of(frame.data, len), &received, &text));
    return received;
}

static void channels(void) {
    size_t needed;
    TRY(byname_handshake_buffer_len(&sensor, about_sensor.identity.len, &needed));
    EXPECT(needed <= ROOM);

    byname_handshake calling, listening;
    byname_channel at_sensor, at_gateway;
    byname_admission admission = {is_expected, &about_sensor.identity};
    uint8_t cipher = BYNAME_CIPHER_CHACHA20_POLY1305;
    // A call whose answer is lost is abandoned, and made again.
    // This admission compares whole identities, so it could also name one that has "after".
    TRY(byname_handshake_connect(&calling, &sensor, gateway_name, now, cipher, rng, &up));
    TRY(byname_handshake_accept_time_locked(&listening, &gateway, 1, written(up), admission, now, rng, &down));
    byname_handshake_wipe(&calling);
    byname_handshake_wipe(&listening);

    TRY(byname_handshake_connect(&calling, &sensor, gateway_name, now, cipher, rng, &up));
    TRY(byname_handshake_accept(&listening, &gateway, 1, written(up), admission, now, rng, &down));
    TRY(byname_handshake_finish(&calling, &sensor, written(down), &at_sensor, &up));
    TRY(byname_handshake_finish(&listening, NULL, written(up), &at_gateway, &down));

    TRY(byname_channel_send(&at_sensor, BYNAME_TEXT("21.5"), &up));
    EXPECT(deliver(up, &at_gateway) == BYNAME_RECEIVED_DATA);
    EXPECT(same(written(text), BYNAME_TEXT("21.5")));

    // Both sides close, and then each confirms that it has all of the other's data.
    TRY(byname_channel_close(&at_sensor, &up));
    TRY(byname_channel_close(&at_gateway, &down));
    EXPECT(deliver(up, &at_gateway) == BYNAME_RECEIVED_CLOSE);
    EXPECT(deliver(down, &at_sensor) == BYNAME_RECEIVED_CLOSE);
    TRY(byname_channel_confirm(&at_sensor, &up));
    TRY(byname_channel_confirm(&at_gateway, &down));
    EXPECT(deliver(up, &at_gateway) == BYNAME_RECEIVED_RECEIPT);
    EXPECT(deliver(down, &at_sensor) == BYNAME_RECEIVED_RECEIPT);
    TRY(byname_channel_end(&at_sensor));
    TRY(byname_channel_end(&at_gateway));
}

// The relay gives a nonce, takes the transport key and the signature, and gives the wrapped key.
static void renewal(void) {
    byname_renewal request;
    byname_bytes transport_key;
    TRY(byname_renewal_start(&request, &sensor, BYNAME_TEXT("a first nonce"), rng, &up));
    // Suppose that its reply was lost. The next try keeps the transport key.
    down.len = fread(down.data, 1, NONCE_LEN, stdin);
    TRY(byname_renewal_retry(&request, &sensor, written(down), rng, &up));
    TRY(byname_renewal_transport_key(&request, &transport_key));
    fwrite(transport_key.data, 1, transport_key.len, stdout);
    fwrite(up.data, 1, up.len, stdout);
    fflush(stdout);

    down.len = fread(down.data, 1, down.capacity, stdin);
    byname_status status = byname_renewal_finish(&request, &sensor, written(down), rng, &text);
    // After a failure, the request would still wait for another reply.
    byname_renewal_wipe(&request);
    succeed(status, "the renewal");

    // A device writes this to flash, and wipes it from RAM.
    byname_bundle next;
    byname_bundle_info about_next;
    TRY(byname_bundle_load(&next, written(text)));
    TRY(byname_bundle_describe(&next, &about_next));
    printf("%.*s\n", (int)about_next.identity.len, (const char *)about_next.identity.data);
}

int main(int count, char **arguments) {
    if (count < 4) {
        fail("usage", "tour SENSOR.bin GATEWAY.bin STATUS [renew]");
    }
    // Bundles and status lists point into these from now on.
    static uint8_t sensor_flash[ROOM], gateway_flash[ROOM], status_flash[ROOM];
    TRY(byname_bundle_load(&sensor, read_file(sensor_flash, arguments[1])));
    TRY(byname_bundle_load(&gateway, read_file(gateway_flash, arguments[2])));
    TRY(byname_bundle_describe(&sensor, &about_sensor));
    TRY(byname_bundle_recipient(&sensor, 0, &gateway_name));
    now.epoch = about_sensor.epoch;

    epochs();
    sealed_messages();
    signatures();
    packets();
    revocations(read_file(status_flash, arguments[3]));
    channels();
    if (count > 4) {
        renewal();
    }
    return 0;
}
