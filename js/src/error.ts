import { printable } from "./text.js";

/** What went wrong. A code never changes its meaning, and later releases may add more. */
export type ErrorCode =
  | "bad-signature"
  | "column-needed"
  | "cut"
  | "cut-off"
  | "decryption-failed"
  | "disposed"
  | "expired"
  | "forbidden"
  | "handshake-failed"
  | "header-changed"
  | "internal"
  | "invalid-argument"
  | "invalid-armor"
  | "invalid-header"
  | "invalid-identity"
  | "invalid-key"
  | "invalid-list"
  | "invalid-recipient"
  | "invalid-status"
  | "invalid-time"
  | "invalid-trust-list"
  | "load-failed"
  | "malformed"
  | "mangled"
  | "no-matching-key"
  | "no-status"
  | "not-yet-valid"
  | "out-of-turn"
  | "passphrase-required"
  | "random"
  | "rate-limited"
  | "recipient-needed"
  | "replayed"
  | "retired"
  | "revoked"
  | "several-addresses"
  | "signed-file"
  | "spent"
  | "stale-status"
  | "storage-failed"
  | "too-few-shares"
  | "too-large"
  | "unauthenticated"
  | "unavailable"
  | "unsigned"
  | "unsupported"
  | "weak-scheme"
  | "wrong-answer"
  | "wrong-authority"
  | "wrong-key-use"
  | "wrong-object"
  | "wrong-passphrase"
  | "wrong-peer"
  | "wrong-period"
  | "wrong-signer";

/**
 * The error that Byname throws. Programs should check `code`. The message is for people, and holds
 * no secret and no control character.
 *
 * @example
 * const error = await PublicParams.parse(key.serialize()).catch((error) => error);
 * error instanceof BynameError; // => true
 * [error.name, error.code]; // => ["BynameError", "wrong-object"]
 */
export class BynameError extends Error {
  override readonly name = "BynameError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(printable(message), options);
    this.code = code;
  }
}
