// Byname: encrypt to a name and sign as a name. `make c-header` generates this file from crates/ffi.
//
// A function that can fail returns a byname_status. None allocates on a device, blocks or has state.
//
// - A pointer is either NULL, which is refused, or valid for its whole object until the call returns.
// - Only a bundle keeps a pointer, to the bytes that it was loaded from.
// - Nothing that a call writes may overlap another of its arguments. For a byname_buffer's data that is
//   checked. After a failure its len is 0, except where stated.
// - A callback must not touch what was passed to the call that it serves.
// - Threads may share a bundle. Other objects serve one call at a time.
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

// By how much a record is longer than its data.
#define BYNAME_RECORD_OVERHEAD 20

// The most data that one record holds.
#define BYNAME_MAX_RECORD_DATA_LEN 65536

// How a call went. The numbers never change, but a later release may add some.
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
    // It is in the output.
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

// What encrypts the data of a sealed message or of a channel. The other side follows.
enum byname_cipher
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Choose this one.
    BYNAME_CIPHER_CHACHA20_POLY1305 = 1,
    // It needs the feature cham.
    BYNAME_CIPHER_CHAM_HMAC_SHA256 = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum byname_cipher byname_cipher;
#else
typedef uint8_t byname_cipher;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An authority, perhaps a key, and perhaps some recipients. It holds no secret, only pointers to the bytes
// that it was loaded from. It may be copied.
typedef struct {
    uint64_t mark;
    size_t opaque[64];
} byname_bundle;

// Bytes to read. If len is 0, data may be NULL.
typedef struct {
    const uint8_t *data;
    size_t len;
} byname_bytes;

// A validity period of UTC: {2027, 0, 0}, {2027, 1, 0} or {2027, 1, 31}. All zeros is none.
typedef struct {
    uint16_t year;
    uint8_t month;
    uint8_t day;
} byname_epoch;

// What a bundle holds. Its bytes point into the bundle's.
typedef struct {
    // The bundle alone, without what followed it.
    byname_bytes bytes;
    // The authority's.
    uint8_t fingerprint[32];
    // The key's, or empty if there is no key.
    byname_bytes identity;
    // That identity's.
    byname_epoch epoch;
    // Whether there is a key that opens messages and channels.
    bool decrypts;
    // Whether there is a key that signs.
    bool signs;
    // For byname_bundle_recipient.
    size_t recipient_count;
    // By how much a sealed message is longer than its plaintext, or 0 if this build lacks the scheme.
    size_t sealed_overhead;
    // The length of a compact signature, or 0 if this build lacks the scheme.
    size_t signature_len;
} byname_bundle_info;

// An open channel. Each direction carries data, then a close, then a receipt, as frames that must arrive in
// their order. It holds secrets, and must not be moved.
typedef struct {
    uint64_t opaque[128];
} byname_channel;

// Room to write in. A call fills it from the start, and may use all of it on the way.
typedef struct {
    // If capacity is 0, this may be NULL.
    uint8_t *data;
    // How many bytes there are at data.
    size_t capacity;
    // Set by the call: how many of them are its result.
    size_t len;
} byname_buffer;

// A channel that is being opened. It holds secrets, and must not be moved.
//
//     caller                                  listener
//     byname_handshake_connect  -- hello -->  byname_handshake_accept
//     byname_handshake_finish   <- answer --
//                               -- proof -->  byname_handshake_finish
typedef struct {
    uint64_t opaque[640];
} byname_handshake;

// When a signer or a peer must be valid. Set exactly one of the two.
typedef struct {
    // Now, in seconds since 1970. A time before 2026 is refused, as that of a clock that was never set.
    uint64_t unix_seconds;
    // For a device with no clock. A signer must be valid at some moment of this epoch, and a peer at some
    // moment of it or after it.
    byname_epoch epoch;
} byname_time;

// A cryptographically secure source of random bytes. Whoever can predict it can read what is sealed.
typedef struct {
    // Fills all len bytes and returns 0, or returns anything else, which ends the call that asked.
    int32_t (*fill)(void *context, uint8_t *bytes, size_t len);
    // Passed to fill.
    void *context;
} byname_random;

// Whom a listener lets in.
typedef struct {
    // Hears the identity that a hello claims, whose bytes last only for this call. Anyone can claim any
    // name: it is proved only once byname_handshake_finish succeeds.
    bool (*allows)(void *context, byname_bytes identity);
    // Passed to allows.
    void *context;
} byname_admission;

// A request for the next epoch's key, which waits for its reply. It holds a secret, and must not be moved.
typedef struct {
    uint64_t opaque[24];
} byname_renewal;

// What a sealed message says of the key that opens it. Until it is opened, this is only a claim.
typedef struct {
    // The first bytes of the authority's fingerprint.
    uint8_t authority_hint[4];
    // The recipient's.
    byname_epoch epoch;
    // A byname_cipher.
    uint8_t cipher;
} byname_sealed_header;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Checks the checksum of the bundle at the start of flash. Whatever follows it is ignored. Nothing is
// copied, so those bytes must stay as they are for as long as the bundle is used.
byname_status byname_bundle_load(byname_bundle *bundle,
                                 byname_bytes flash);

// Says what a bundle holds, and how long the buffers for it must be.
byname_status byname_bundle_describe(const byname_bundle *bundle, byname_bundle_info *info);

// The identity of a recipient, counting from 0 in the order of the --to flags.
byname_status byname_bundle_recipient(const byname_bundle *bundle,
                                      size_t index,
                                      byname_bytes *identity);

// The epoch in which a time lies, by the period of the bundle's authority. One without a period gives
// BYNAME_STATUS_WRONG_PERIOD.
byname_status byname_epoch_at(const byname_bundle *bundle,
                              uint64_t unix_seconds,
                              byname_epoch *epoch);

// The length of the whole frame that starts with these bytes, to find its end in a stream.
byname_status byname_frame_len(byname_bytes start, size_t *len);

// Writes a record of data. The peer needs room for all of it at once.
byname_status byname_channel_send(byname_channel *channel,
                                  byname_bytes data,
                                  byname_buffer *output);

// Writes a record that says that no more data will come. The peer can still send.
byname_status byname_channel_close(byname_channel *channel, byname_buffer *output);

// Writes the receipt, once both sides have closed and the peer's data is in safe hands.
byname_status byname_channel_confirm(byname_channel *channel, byname_buffer *output);

// Opens the peer's next frame. After one that is wrong, all others are refused. Only if the output was too
// short can a frame be tried again.
byname_status byname_channel_receive(byname_channel *channel,
                                     byname_bytes frame,
                                     byname_received *received,
                                     byname_buffer *output);

// Wipes a channel whose connection has ended. This succeeds only if the peer's receipt has come, and
// otherwise gives BYNAME_STATUS_CUT or the reason why the channel failed.
byname_status byname_channel_end(byname_channel *channel);

// An output of this length serves every step on either side, if the caller's identity has at most
// identity_len bytes. No frame of that handshake is longer.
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

// Opens a hello with whichever of an array of bundles it is for, and writes the answer. Even after a
// failure the output may hold a frame, which tells the caller why: send it before hanging up.
byname_status byname_handshake_accept(byname_handshake *handshake,
                                      const byname_bundle *bundles,
                                      size_t bundle_count,
                                      byname_bytes hello,
                                      byname_admission admission,
                                      byname_time time,
                                      byname_random random,
                                      byname_buffer *output);

// Takes the peer's frame. Only if this succeeds has the peer proved its name, and is the channel open. The
// caller gives the same bundle as before, and its output is the proof. The listener's output is empty, and
// its bundle may be NULL. Whatever the frame was, this wipes the handshake.
byname_status byname_handshake_finish(byname_handshake *handshake,
                                      const byname_bundle *bundle,
                                      byname_bytes frame,
                                      byname_channel *channel,
                                      byname_buffer *output);

// Abandons a handshake. NULL is ignored.
void byname_handshake_wipe(byname_handshake *handshake);

// Any memory as a byname_bytes.
byname_bytes byname_bytes_of(const void *data, size_t len);

// Answers the nonce that the key server gave. The output is the request's signature, of signature_len
// bytes. Send it with the nonce, the transport key, the key's identity and the authority's fingerprint.
byname_status byname_renewal_start(byname_renewal *renewal,
                                   const byname_bundle *bundle,
                                   byname_bytes nonce,
                                   byname_random random,
                                   byname_buffer *output);

// The request's transport key, which is public. Its 65 bytes lie inside the renewal.
byname_status byname_renewal_transport_key(const byname_renewal *renewal,
                                           byname_bytes *transport_key);

// Checks the reply's wrapped key, and writes the bundle's successor: the new key, and the same recipients in
// its epoch. Store that in flash, and wipe the output. It needs the bundle's length and twice the wrapped
// key's. Success wipes the renewal; after a failure another reply may be tried.
byname_status byname_renewal_finish(byname_renewal *renewal,
                                    const byname_bundle *bundle,
                                    byname_bytes wrapped_key,
                                    byname_random random,
                                    byname_buffer *output);

// Abandons a renewal. NULL is ignored.
void byname_renewal_wipe(byname_renewal *renewal);

// Encrypts to any identity of the bundle's authority, and fastest to one of its recipients. The output
// needs sealed_overhead bytes more than the plaintext. The message opens only with the same aad, which is
// not sent. It does not show who sealed it: sign it for that.
byname_status byname_seal(const byname_bundle *bundle,
                          byname_bytes to,
                          byname_bytes plaintext,
                          byname_bytes aad,
                          uint8_t cipher,
                          byname_random random,
                          byname_buffer *output);

// Decrypts a sealed message with the bundle's key. On failure the output holds none of it.
byname_status byname_open(const byname_bundle *bundle,
                          byname_bytes sealed,
                          byname_bytes aad,
                          byname_buffer *output);

// Reads the first 12 bytes of a sealed message, to choose among the bundles of several epochs.
byname_status byname_sealed_header_parse(byname_bytes sealed, byname_sealed_header *header);

// Signs as the bundle's key. The output needs signature_len bytes. The context names what the signature
// is for, and is not sent.
byname_status byname_sign_compact(const byname_bundle *bundle,
                                  byname_bytes message,
                                  byname_bytes context,
                                  byname_random random,
                                  byname_buffer *output);

// Checks a signature by this whole identity, under the bundle's authority, and that the signer is valid.
byname_status byname_verify_compact(const byname_bundle *bundle,
                                    byname_bytes signer,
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

// Checks such a signature, and only then writes its message.
byname_status byname_recover_compact(const byname_bundle *bundle,
                                     byname_bytes signer,
                                     byname_bytes signed_message,
                                     byname_bytes context,
                                     byname_time time,
                                     byname_buffer *output);

// What a status means, in English. The text is static, and never NULL.
const char *byname_status_message(int32_t status);

// Writes an identity with this epoch in the place of its own, if it has one. That takes at most 21 bytes
// more. An identity is canonical JSON, as `byname identity` prints it.
byname_status byname_identity_with_epoch(byname_bytes identity,
                                         byname_epoch epoch,
                                         byname_buffer *output);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BYNAME_H */


