import { type Bytes, bytesOf, flagOf, oneOf, optionsOf, shortBytesOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import { type Keys, keySetOf } from "./key.js";
import { inUse, PARAMS, type PublicParams, resolve } from "./params.js";

/** `cham-hmac-sha256` is CHAM-128/256 in counter mode with HMAC, which is slower and less studied. */
export type Cipher = "chacha20-poly1305" | "cham-hmac-sha256";

export const cipherOf = oneOf<Cipher>("chacha20-poly1305", "cham-hmac-sha256");

export interface OpenOptions {
  /** Associated data. It is not stored in the message, so `seal` and `open` must get the same value. */
  aad?: Bytes | undefined;
}

export interface SealOptions extends OpenOptions {
  /** Whether to write ASCII text. */
  armor?: boolean | undefined;
  /** The cipher to use. `open` detects it. */
  cipher?: Cipher | undefined;
}

/** One byte over the limit, so that the module refuses a longer message without receiving all of it. */
const MAX_MESSAGE_LENGTH = 16 * 2 ** 20 + 1;
/** Room for the largest sealed message, armored and then saved as UTF-16. */
export const MAX_SEALED_LENGTH = 48 * 2 ** 20;

export function sealedFileOf(file: unknown): Uint8Array {
  const bytes = bytesOf(file, "the sealed message");
  if (bytes.length <= MAX_SEALED_LENGTH) return bytes;
  throw new BynameError("too-large", "the sealed message's file is over the limit of 48 MiB");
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
  const {
    aad,
    armor = false,
    cipher = "chacha20-poly1305",
  } = optionsOf(options, {
    aad: shortBytesOf,
    armor: flagOf,
    cipher: cipherOf,
  });
  return record.module.call(operations.seal, (instance) => ({
    params: inUse(record, instance),
    to: identity,
    message: plaintext,
    aad,
    cipher,
    armor,
  }));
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
  const [{ module, secrets }, file] = [keySetOf(keys), sealedFileOf(sealed)];
  const { aad } = optionsOf(options, { aad: shortBytesOf });
  return module.call(operations.open, { keys: secrets, file, aad });
}
