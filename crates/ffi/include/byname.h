// Byname: encrypt to a name and sign as a name. `make c-header` generates this file from crates/ffi.
//
// A function that can fail returns a byname_status. No function blocks or keeps
// global state, and none allocates on a device.
//
// - A pointer is either NULL, which is refused, or valid for its whole object until the call returns.
// - Only a bundle and a status list keep a pointer, to the bytes that they were loaded from.
// - Nothing that a call writes may overlap another of its arguments. The library checks this for a
//   byname_buffer's data. After a failure a buffer's len is 0, unless the function says otherwise.
// - No object needs more alignment than a pointer has, so any allocator will do.
// - A callback must not use the arguments of the call that runs it.
// - Threads may share a bundle or a status list. Other objects serve one call at a time.
//
// No struct here will change its size or its layout. A later release adds functions instead.

#ifndef BYNAME_H
#define BYNAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A string literal, without its NUL, as a byname_bytes.
#define BYNAME_TEXT(literal) byname_bytes_of("" literal, sizeof(literal) - 1)
// An array as an empty byname_buffer.
#define BYNAME_BUFFER(array) {(array), sizeof(array), 0}

// How many bytes byname_frame_len needs.
#define BYNAME_FRAME_PREFIX_LEN 4

// The bytes that a record adds to its data.
#define BYNAME_RECORD_OVERHEAD 20

// The most data that one record holds.
#define BYNAME_MAX_RECORD_DATA_LEN 65536

// The most bytes that a packet adds to its sender's id, its payload and signature_len. A sealed
// packet also adds sealed_overhead.
#define BYNAME_PACKET_OVERHEAD 17

// The outcome of a call. The numbers never change, but a later release may add some.
enum byname_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    BYNAME_STATUS_OK = 0,
    BYNAME_STATUS_NULL_POINTER = 1,
    BYNAME_STATUS_OVERLAP = 2,
    BYNAME_STATUS_INVALID_ARGUMENT = 3,
    BYNAME_STATUS_OUT_OF_TURN = 4,
    BYNAME_STATUS_BUFFER_TOO_SMALL = 5,
    BYNAME_STATUS_RANDOM = 6,
    BYNAME_STATUS_UNSUPPORTED = 7,
    BYNAME_STATUS_TOO_LARGE = 8,
    BYNAME_STATUS_WRONG_OBJECT = 9,
    BYNAME_STATUS_MALFORMED = 10,
    BYNAME_STATUS_INVALID_IDENTITY = 11,
    BYNAME_STATUS_INVALID_TIME = 12,
    BYNAME_STATUS_WRONG_PERIOD = 13,
    BYNAME_STATUS_INVALID_KEY = 14,
    BYNAME_STATUS_WRONG_KEY_USE = 15,
    BYNAME_STATUS_NO_MATCHING_KEY = 16,
    BYNAME_STATUS_WRONG_AUTHORITY = 17,
    BYNAME_STATUS_DECRYPTION_FAILED = 18,
    BYNAME_STATUS_BAD_SIGNATURE = 19,
    BYNAME_STATUS_EXPIRED = 20,
    BYNAME_STATUS_NOT_YET_VALID = 21,
    BYNAME_STATUS_WRONG_PEER = 22,
    BYNAME_STATUS_HANDSHAKE_FAILED = 23,
    BYNAME_STATUS_CUT = 24,
    BYNAME_STATUS_REVOKED = 25,
    BYNAME_STATUS_RETIRED = 26,
    BYNAME_STATUS_INVALID_LIST = 27,
    BYNAME_STATUS_STALE_LIST = 28,
    BYNAME_STATUS_REPLAYED = 29,
    BYNAME_STATUS_WRONG_SIGNER = 30,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum byname_status byname_status;
#else
typedef int32_t byname_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an authentic record held. A later release may add kinds.
enum byname_received
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The record held data, which is in the output.
    BYNAME_RECEIVED_DATA = 1,
    // The peer will send no more data.
    BYNAME_RECEIVED_CLOSE = 2,
    // The peer got all that was sent to it. The channel has ended cleanly.
    BYNAME_RECEIVED_RECEIPT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum byname_received byname_received;
#else
typedef uint8_t byname_received;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The cipher of a sealed message or of a channel. The receiver detects it.
enum byname_cipher
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The recommended cipher.
    BYNAME_CIPHER_CHACHA20_POLY1305 = 1,
    // Needs the feature cham.
    BYNAME_CIPHER_CHAM_HMAC_SHA256 = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum byname_cipher byname_cipher;
#else
typedef uint8_t byname_cipher;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An authority, perhaps a key, and perhaps some recipients. The struct holds no secret, only
// pointers to the bytes that it was loaded from, and may be copied.
typedef struct {
    uint32_t mark[2];
    size_t opaque[64];
} byname_bundle;

// Bytes to read. If len is 0, data may be NULL.
typedef struct {
    const uint8_t *data;
    size_t len;
} byname_bytes;

// A validity period of UTC: {2027, 0, 0}, {2027, 1, 0} or {2027, 1, 31}. All zeros means no epoch.
typedef struct {
    uint16_t year;
    uint8_t month;
    uint8_t day;
} byname_epoch;

// What a bundle holds. The byname_bytes fields point into the bundle's bytes.
typedef struct {
    // The bundle's bytes, without whatever followed them in flash.
    byname_bytes bytes;
    // The authority's fingerprint.
    uint8_t fingerprint[32];
    // The key's identity, or empty if there is no key.
    byname_bytes identity;
    // The epoch of the key's identity.
    byname_epoch epoch;
    // Whether there is a key that opens messages and channels.
    bool decrypts;
    // Whether there is a key that signs.
    bool signs;
    // The number of recipients, for byname_bundle_recipient.
    size_t recipient_count;
    // The bytes that sealing adds to a plaintext, or 0 if this build lacks the scheme.
    size_t sealed_overhead;
    // The length of a compact signature, or 0 if this build lacks the scheme.
    size_t signature_len;
} byname_bundle_info;

// An open channel. Each direction carries data, then a close, then a receipt, as frames that must
// arrive in order. The struct holds secrets, and must not be moved.
typedef struct {
    uint32_t opaque[256];
} byname_channel;

// An output buffer. A call writes its result from the start, and may use the whole buffer as
// scratch space.
typedef struct {
    // If capacity is 0, this may be NULL.
    uint8_t *data;
    // How many bytes there are at data.
    size_t capacity;
    // Set by the call: the length of the result.
    size_t len;
} byname_buffer;

// A new device's secret transport key. Store it in flash until the answer comes, and then erase it.
typedef struct {
    uint8_t bytes[100];
} byname_enrolment;

// A cryptographically secure source of random bytes. Anyone who can predict the bytes can read the
// sealed messages.
typedef struct {
    // Fills all len bytes and returns 0. Any other return value makes the Byname call fail.
    int32_t (*fill)(void *context, uint8_t *bytes, size_t len);
    // Passed to fill.
    void *context;
} byname_random;

// A channel that is being opened. It holds secrets, and must not be moved.
//
//     caller                                  listener
//     byname_handshake_connect  -- hello -->  byname_handshake_accept
//     byname_handshake_finish   <- answer --
//                               -- proof -->  byname_handshake_finish
typedef struct {
    uint32_t opaque[1280];
} byname_handshake;

// When a signer, a peer or a status list must be valid. Set exactly one of the two.
typedef struct {
    // Now, in seconds since 1970. A time before 2026 is refused, because it comes from a clock
    // that was never set.
    uint64_t unix_seconds;
    // For a device with no clock. A signer or a status list must be valid at some moment of this
    // epoch, and a peer at some moment in or after this epoch.
    byname_epoch epoch;
} byname_time;

// Decides which peers a listener accepts.
typedef struct {
    // Gets the identity that a hello claims, and returns true to accept it. The bytes are valid
    // only during the call. Anyone can claim any identity: the claim is proved only when
    // byname_handshake_finish succeeds.
    bool (*allows)(void *context, byname_bytes identity);
    // Passed to allows.
    void *context;
} byname_admission;

// Which counters of one sender were accepted. All zeros means none. It may be copied and stored.
typedef struct {
    uint8_t bytes[16];
} byname_window;

// A request for the next epoch's key, which waits for its reply. It holds a secret, and must not be moved.
typedef struct {
    uint32_t opaque[352];
} byname_renewal;

// Says which key opens a sealed message. The header is not authenticated until the message is
// opened.
typedef struct {
    // The first bytes of the authority's fingerprint.
    uint8_t authority_hint[4];
    // The recipient's epoch.
    byname_epoch epoch;
    // A byname_cipher.
    uint8_t cipher;
} byname_sealed_header;

// The ids that an authority has revoked or reissued, from `byname status`. The struct holds only
// pointers to the bytes that it was loaded from, and may be copied.
//
// Of the other functions, only byname_verify follows a list: check each signer, caller and recipient here.
typedef struct {
    uint32_t opaque[48];
} byname_status_list;

// What a status list says of itself. Times are in seconds since 1970.
typedef struct {
    // When the list was signed.
    uint64_t issued_at;
    // Orders the lists that were signed within one second.
    uint64_t serial;
    // The last second at which the list may be used.
    uint64_t expires_at;
    // Whether another authority has replaced this one.
    bool is_retired;
} byname_status_list_head;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Loads the bundle at the start of flash, and checks its checksum. Bytes after the bundle are
// ignored. Nothing is copied, so those bytes must stay as they are for as long as the bundle is
// used.
byname_status byname_bundle_load(byname_bundle *bundle, byname_bytes flash);

// Says what a bundle holds, and how long the output buffers must be.
byname_status byname_bundle_describe(const byname_bundle *bundle, byname_bundle_info *info);

// The identity of a recipient, counting from 0 in the order of the --to flags.
byname_status byname_bundle_recipient(const byname_bundle *bundle,
                                      size_t index,
                                      byname_bytes *identity);

// The epoch in which a time lies, by the period of the bundle's authority. An authority without a
// period gives BYNAME_STATUS_WRONG_PERIOD.
byname_status byname_epoch_at(const byname_bundle *bundle,
                              uint64_t unix_seconds,
                              byname_epoch *epoch);

// The length of the whole frame that starts with these bytes, to find its end in a stream.
byname_status byname_frame_len(byname_bytes start, size_t *len);

// Writes a record of data. The peer needs a buffer for the whole record.
byname_status byname_channel_send(byname_channel *channel,
                                  byname_bytes data,
                                  byname_buffer *output);

// Writes a record that says that no more data will come. The peer can still send.
byname_status byname_channel_close(byname_channel *channel, byname_buffer *output);

// Writes the receipt. Call this after both sides have closed and you have stored or handled the
// peer's data.
byname_status byname_channel_confirm(byname_channel *channel, byname_buffer *output);

// Opens the peer's next frame. After one bad frame, all later frames are refused. A frame can be
// tried again only if the output was too short.
byname_status byname_channel_receive(byname_channel *channel,
                                     byname_bytes frame,
                                     byname_received *received,
                                     byname_buffer *output);

// Wipes a channel whose connection has ended. This succeeds only if the peer's receipt has come, and
// otherwise gives BYNAME_STATUS_CUT or the reason why the channel failed.
byname_status byname_channel_end(byname_channel *channel);

// Makes a transport key, once in a device's life. The bundle is the one that all devices share,
// from `byname export` without a key. A post-quantum authority needs the feature ml-kem.
byname_status byname_enrolment_start(byname_enrolment *enrolment,
                                     const byname_bundle *bundle,
                                     byname_random random);

// Writes the request for `byname extract --wrap-to`. It is public text: 144 characters, or 2512
// with ML-KEM. An enrolment that was never started gives BYNAME_STATUS_INVALID_KEY.
byname_status byname_enrolment_request(const byname_enrolment *enrolment,
                                       const byname_bundle *bundle,
                                       byname_bytes identity,
                                       byname_buffer *output);

// Unwraps the authority's answer, tests the key, and writes the device's own bundle: that key,
// and the shared bundle's recipients in its epoch. The key must have every attribute of identity.
// Store the new bundle in flash, and wipe the output. The output needs the shared bundle's length
// plus three times the wrapped key's length.
byname_status byname_enrolment_finish(const byname_enrolment *enrolment,
                                      const byname_bundle *bundle,
                                      byname_bytes identity,
                                      byname_bytes wrapped_key,
                                      byname_random random,
                                      byname_buffer *output);

// An output buffer of this length is enough for every step on either side, if the caller's
// identity has at most identity_len bytes. No frame of that handshake is longer.
byname_status byname_handshake_buffer_len(const byname_bundle *bundle,
                                          size_t identity_len,
                                          size_t *len);

// Writes the hello for a peer's whole identity. A post-quantum authority needs the feature ml-kem.
byname_status byname_handshake_connect(byname_handshake *handshake,
                                       const byname_bundle *bundle,
                                       byname_bytes to,
                                       byname_time time,
                                       uint8_t cipher,
                                       byname_random random,
                                       byname_buffer *output);

// Opens a hello with the matching bundle from an array, and writes the answer. Even after a
// failure the output may hold a frame, which tells the caller why: send that frame before closing
// the connection.
//
// A caller whose identity has "after" is refused, because a time-locked key may have been published.
byname_status byname_handshake_accept(byname_handshake *handshake,
                                      const byname_bundle *bundles,
                                      size_t bundle_count,
                                      byname_bytes hello,
                                      byname_admission admission,
                                      byname_time time,
                                      byname_random random,
                                      byname_buffer *output);

// Like byname_handshake_accept, but also asks the admission about identities that have "after". The
// admission must then compare that attribute too.
byname_status byname_handshake_accept_time_locked(byname_handshake *handshake,
                                                  const byname_bundle *bundles,
                                                  size_t bundle_count,
                                                  byname_bytes hello,
                                                  byname_admission admission,
                                                  byname_time time,
                                                  byname_random random,
                                                  byname_buffer *output);

// Takes the peer's frame. On success the peer has proved its identity, and the channel is open.
// The connecting side passes the same bundle as before, and gets the proof as its output. The
// listener gets an empty output, and may pass NULL as its bundle. The handshake is wiped whether
// the frame was good or bad.
byname_status byname_handshake_finish(byname_handshake *handshake,
                                      const byname_bundle *bundle,
                                      byname_bytes frame,
                                      byname_channel *channel,
                                      byname_buffer *output);

// Abandons a handshake. NULL is ignored.
void byname_handshake_wipe(byname_handshake *handshake);

// Any memory as a byname_bytes.
byname_bytes byname_bytes_of(const void *data, size_t len);

// Writes a packet that is signed with the bundle's key. Never use a counter twice with one key:
// store it before you send. If to is not empty, only that identity can read the payload, and no
// other receiver accepts the packet.
byname_status byname_packet_send(const byname_bundle *bundle,
                                 uint64_t counter,
                                 byname_bytes payload,
                                 byname_bytes to,
                                 byname_random random,
                                 byname_buffer *output);

// Writes the identity that a packet claims to be from, for choosing a window and for
// byname_status_list_check. Nothing is proved yet.
byname_status byname_packet_sender(const byname_bundle *bundle,
                                   byname_bytes packet,
                                   byname_buffer *output);

// Checks a packet, and writes its payload. The sender must have every attribute of from, and
// window must be the one that you keep for from. Only success changes the window: store it before
// you act on the payload. With a clock, an epoch is accepted for an hour after its end.
byname_status byname_packet_receive(const byname_bundle *bundle,
                                    byname_bytes packet,
                                    byname_bytes from,
                                    byname_time time,
                                    byname_window *window,
                                    byname_buffer *output);

// Answers the nonce that the key server gave. The output is the request's signature, of signature_len
// bytes. Send it with the nonce, the transport key, the key's identity and the authority's fingerprint.
//
// A key that decrypts is renewed to one that decrypts; under a post-quantum authority, that needs the
// feature ml-kem. If the key only signs, or the build lacks the encryption scheme, ask for the use "sign".
byname_status byname_renewal_start(byname_renewal *renewal,
                                   const byname_bundle *bundle,
                                   byname_bytes nonce,
                                   byname_random random,
                                   byname_buffer *output);

// Answers a new nonce with the same transport key, after a reply was lost. A second
// byname_renewal_start would look like a clone to the server.
byname_status byname_renewal_retry(const byname_renewal *renewal,
                                   const byname_bundle *bundle,
                                   byname_bytes nonce,
                                   byname_random random,
                                   byname_buffer *output);

// The request's transport key, which is public. Its bytes lie inside the renewal: 65, or 1249 with ML-KEM.
byname_status byname_renewal_transport_key(const byname_renewal *renewal,
                                           byname_bytes *transport_key);

// Checks the reply's wrapped key, which must do all that the old key does. Then writes a new
// bundle: the new key, and the same recipients in the new epoch. Store the new bundle in flash, and
// wipe the output. The output needs the old bundle's length plus twice the wrapped key's length.
// Success wipes the renewal; after a failure another reply may be tried.
byname_status byname_renewal_finish(byname_renewal *renewal,
                                    const byname_bundle *bundle,
                                    byname_bytes wrapped_key,
                                    byname_random random,
                                    byname_buffer *output);

// Abandons a renewal. NULL is ignored.
void byname_renewal_wipe(byname_renewal *renewal);

// Encrypts to any identity of the bundle's authority. Sealing is fastest to one of the bundle's
// recipients. The output needs sealed_overhead bytes more than the plaintext. The message opens
// only with the same aad, which is not sent. A sealed message does not show who sent it: to prove
// the sender, sign the message too.
byname_status byname_seal(const byname_bundle *bundle,
                          byname_bytes to,
                          byname_bytes plaintext,
                          byname_bytes aad,
                          uint8_t cipher,
                          byname_random random,
                          byname_buffer *output);

// Decrypts a sealed message with the bundle's key. On failure the output holds no plaintext.
byname_status byname_open(const byname_bundle *bundle,
                          byname_bytes sealed,
                          byname_bytes aad,
                          byname_buffer *output);

// Reads the first 12 bytes of a sealed message, to choose among the bundles of several epochs.
byname_status byname_sealed_header_parse(byname_bytes sealed, byname_sealed_header *header);

// Signs with the bundle's key. The output needs signature_len bytes. The context names what the
// signature is for, and is not sent.
byname_status byname_sign_compact(const byname_bundle *bundle,
                                  byname_bytes message,
                                  byname_bytes context,
                                  byname_random random,
                                  byname_buffer *output);

// Checks a signature under the bundle's authority, and that the signer is valid at the given time.
// The signer is a whole identity, with its epoch.
byname_status byname_verify_compact(const byname_bundle *bundle,
                                    byname_bytes signer,
                                    byname_bytes message,
                                    byname_bytes context,
                                    byname_bytes signature,
                                    byname_time time);

// Checks a detached signature, as on a firmware update, from `byname export --signature`. Its
// signer must have every attribute of from, which needs no epoch. A stamped signature is judged
// at the time of its stamp, and so outlives its signer's key. list may be NULL; with a list, a
// signer who was revoked by then is refused.
byname_status byname_verify(const byname_bundle *bundle,
                            const byname_status_list *list,
                            byname_bytes from,
                            byname_bytes message,
                            byname_bytes context,
                            byname_bytes signature,
                            byname_time time);

// Writes a signature that holds its message, under a tso-* scheme. The output needs at most signature_len
// bytes more than the message.
byname_status byname_embed_compact(const byname_bundle *bundle,
                                   byname_bytes message,
                                   byname_bytes context,
                                   byname_random random,
                                   byname_buffer *output);

// Checks a signature from byname_embed_compact, and writes its message only if the signature is
// valid.
byname_status byname_recover_compact(const byname_bundle *bundle,
                                     byname_bytes signer,
                                     byname_bytes signed_message,
                                     byname_bytes context,
                                     byname_time time,
                                     byname_buffer *output);

// What a status means, in English. The text is static, and never NULL.
const char *byname_status_message(int32_t status);

// Loads a status list from exactly these bytes, and checks that the bundle's authority signed it.
// Nothing is copied, so the bytes must stay as they are for as long as the list is used. After a
// failure the list is empty, and every check with it fails.
//
// newest is the head of the last list that this device accepted from the authority, or all zeros.
// An older list is refused. Success updates newest: store it where it outlasts a restart.
byname_status byname_status_list_load(byname_status_list *list,
                                      const byname_bundle *bundle,
                                      byname_bytes bytes,
                                      byname_time time,
                                      byname_status_list_head *newest);

// Checks a signer or a caller, by its whole identity. BYNAME_STATUS_REVOKED means that its id is
// revoked, or that its generation has ended. This call and the next two fail once the list has
// expired.
byname_status byname_status_list_check(const byname_status_list *list,
                                       byname_bytes identity,
                                       byname_time time);

// Writes the identity to seal or connect to: a copy of this one, in its id's current generation. A
// revoked id and a retired authority are refused. The output needs at most 20 bytes more than the
// identity.
byname_status byname_status_list_recipient(const byname_status_list *list,
                                           byname_bytes identity,
                                           byname_time time,
                                           byname_buffer *output);

// The current generation of an identity's id: 0 until the id is first reissued.
byname_status byname_status_list_generation(const byname_status_list *list,
                                            byname_bytes identity,
                                            byname_time time,
                                            uint16_t *generation);

// Copies an identity, and adds or replaces its epoch. The output needs at most 21 bytes more than
// the identity. An identity is canonical JSON, as `byname identity` prints it.
byname_status byname_identity_with_epoch(byname_bytes identity,
                                         byname_epoch epoch,
                                         byname_buffer *output);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BYNAME_H */


