import { type Bytes, bytesOf, flagOf, oneOf, optionsOf, shortBytesOf } from "./arguments.js";
import { BynameError } from "./error.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import { type Keys, keysOf } from "./key.js";
import { PARAMS, type PublicParams, resolve } from "./params.js";
import { call } from "./wasm/engine.js";
import { EXTENDED } from "./wasm/extended.js";
import type { Fields } from "./wasm/message.js";

/** The second is CHAM-128/256 in counter mode with HMAC, which is slower and less studied. */
export type Cipher = "chacha20-poly1305" | "cham-hmac-sha256";

export const cipherOf = oneOf<Cipher>("chacha20-poly1305", "cham-hmac-sha256");

export interface OpenOptions {
  /** Associated data: it is not sent, and the message opens only with the same again. */
  aad?: Bytes | undefined;
}

export interface SealOptions extends OpenOptions {
  /** Whether to write ASCII text. */
  armor?: boolean | undefined;
  /** The message names it, so opening needs no option. */
  cipher?: Cipher | undefined;
}

/** This is past the module's limit, so that it refuses a longer message without getting it all. */
const MAX_MESSAGE_LENGTH = 16 * 2 ** 20 + 1;
/** Room for the largest sealed message, armored and then saved as UTF-16. */
export const MAX_SEALED_LENGTH = 48 * 2 ** 20;

export function sealedFileOf(file: unknown): Uint8Array {
  const bytes = bytesOf(file, "the sealed message");
  if (bytes.length <= MAX_SEALED_LENGTH) return bytes;
  throw new BynameError("too-large", "a sealed message's file has at most 48 MiB");
}

/**
 * Encrypts a message of up to 16 MiB to one identity, with little overhead.
 *
 * @example
 * (await seal(params, "gateway", "21.5")).length; // => 4 + 158
 */
export async function seal(
  params: PublicParams,
  to: IdentityInput,
  message: Bytes,
  options?: SealOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const record = PARAMS.of(params, "params");
  const identity = resolve(record, canonicalIdentity(to));
  const plaintext = bytesOf(message, "the message").subarray(0, MAX_MESSAGE_LENGTH);
  const { aad, armor, cipher } = optionsOf(options, {
    aad: shortBytesOf,
    armor: flagOf,
    cipher: cipherOf,
  });
  return call(
    () => ["seal", record.binary, identity, plaintext, aad, armor],
    (reply) => reply.bytes(),
    cipher === "cham-hmac-sha256" ? EXTENDED : undefined,
  );
}

/**
 * Opens a sealed message, binary or armored, with whichever key it is for.
 *
 * @example
 * const sealed = await seal(params, "kim@example.org", "21.5", { aad: "port 7" });
 * new TextDecoder().decode(await open(key, sealed, { aad: "port 7" })); // => "21.5"
 */
export async function open(
  keys: Keys,
  sealed: Bytes,
  options?: OpenOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const keyFields = keysOf(keys);
  const message = sealedFileOf(sealed);
  const { aad } = optionsOf(options, { aad: shortBytesOf });
  const request = () => ["open", message, aad, ...keyFields()];
  const read = (reply: Fields) => reply.bytes();
  return call(request, read).catch((error: unknown) => {
    if (error instanceof BynameError && error.code === "unsupported")
      return call(request, read, EXTENDED);
    throw error;
  });
}
