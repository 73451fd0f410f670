/**
 * Low-level building blocks, for protocols that require them. They do not use identities, and are easy
 * to misuse. To protect data, use `seal` or a channel.
 *
 * @module
 */

export { BynameError, type ErrorCode } from "../error.js";
export { cham, type ChamVariant, type Keystream } from "./cham.js";
export { type EcdhKeyPair, type EcdhOptions, ecdhP256 } from "./ecdh.js";
export { type Hasher, hmacSha256, sha256 } from "./hashes.js";
