/**
 * Encrypt to a name and sign as a name, with no certificates.
 *
 * An `Authority` publishes its `PublicParams` and issues each identity its `IdentityKey`. **The
 * authority can read and forge everything.**
 *
 * In the examples, `authority` is an authority, `params` its `publicParams`, and `key` its key for
 * kim@example.org.
 *
 * @module
 */

export { Authority, type ExtractOptions, type SetupOptions } from "./authority.js";
export {
  type Allowed,
  Channel,
  type ChannelOptions,
  type ChannelState,
  type PeerOptions,
} from "./channel/machine.js";
export {
  accept,
  type AcceptOptions,
  connect,
  type Connection,
  type ConnectOptions,
} from "./channel/streams.js";
export { decrypt, type Decrypted, type DecryptOptions, type KeyFinder } from "./decrypt.js";
export { encrypt, type EncryptOptions } from "./encrypt.js";
export { BynameError, type ErrorCode } from "./error.js";
export {
  type Credential,
  fetchKey,
  type FetchKeyOptions,
  fetchKeys,
  finishFetch,
} from "./fetch/keys.js";
export {
  confirmMailCode,
  fetchHolder,
  loginNonce,
  type LoginOptions,
  requestMailCode,
} from "./fetch/login.js";
export { fetchStamp, fetchStampedSignature, type StampOptions } from "./fetch/stamp.js";
export { fetchStampedFile, type StampedFileOptions } from "./fetch/stamped-file.js";
export { fetchStatus, type FetchStatusOptions } from "./fetch/status.js";
export { transportKeyStorage } from "./fetch/storage.js";
export {
  canonicalIdentity,
  type Identity,
  type IdentityInput,
  type JsonValue,
} from "./identity/index.js";
export { type Description, inspect, type InspectOptions } from "./inspect.js";
export { IdentityKey, Keyring, type Keys, type KeyUse } from "./key.js";
export { type List, type ListOptions, readList } from "./list.js";
export {
  type ReceivedPacket,
  receivePacket,
  type ReceivePacketOptions,
  sendPacket,
  type SendPacketOptions,
  type Windows,
} from "./packets.js";
export { PublicParams } from "./params.js";
export { type SchemeInfo, schemes } from "./schemes.js";
export { type Cipher, open, type OpenOptions, seal, type SealOptions } from "./sealed.js";
export { sign, type SignOptions } from "./sign.js";
export { type Standing, Status, type StatusHead } from "./status.js";
export { TrustList } from "./trust-list.js";
export {
  recover,
  type Recovered,
  type RecoverOptions,
  type Verified,
  verify,
  type VerifyOptions,
} from "./verify.js";

export type { Bytes } from "./arguments.js";
export type { StatusStorage, TransportKeyStorage } from "./fetch/storage.js";
export type { RecipientInfo } from "./header.js";
export type { Period } from "./identity/time.js";
export type { ParseOptions } from "./secret.js";
export type { AuthorityFinder, Sender, SenderOptions } from "./sender.js";
export type { Reissue, Revocation, StatusContents } from "./status-contents.js";
export type { Progress, StreamOptions } from "./stream/input.js";
export type { Streamed } from "./stream/source.js";
