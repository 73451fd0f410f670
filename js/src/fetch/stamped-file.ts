import { type Bytes, optionsOf } from "../arguments.js";
import { ENCRYPT_OPTIONS, type EncryptOptions, encryptSigned } from "../encrypt.js";
import * as operations from "../generated/operations/main.js";
import type { IdentityInput } from "../identity/index.js";
import { type IdentityKey, KEYS } from "../key.js";
import { EVERYTHING } from "../modules.js";
import type { PublicParams } from "../params.js";
import { withInput } from "../stream/input.js";
import { closing, type Output, type OutputFor } from "../stream/output.js";
import type { Streamed } from "../stream/source.js";
import { drive } from "./driver.js";
import { noServer, urlOf } from "./server.js";

export interface StampedFileOptions extends EncryptOptions {
  sign: IdentityKey;
  /** The key server of the sender's authority. The default is the one that the authority names. */
  server?: string | URL | undefined;
}

/**
 * Signs and encrypts as `encrypt` does, and has the sender's server stamp the file's start and its end.
 * The file then still verifies after the key has expired or was revoked. The server sees only hashes.
 *
 * If a stamp cannot be had, the call fails, or the stream that it gave.
 *
 * @example
 * const server = "https://keys.example.org";
 * const file = await fetchStampedFile(params, "kim@example.org", "hello", { sign: key, server });
 * const { sender } = await decrypt(key, file, { authorities: params, details: true });
 * Date.parse(sender.stampedAt) <= Date.now(); // => true
 */
export function fetchStampedFile<Data extends Bytes | Streamed>(
  params: PublicParams | null,
  to: IdentityInput | readonly IdentityInput[],
  data: Data,
  options: StampedFileOptions,
): Promise<OutputFor<Data>>;
export async function fetchStampedFile(
  params: unknown,
  to: unknown,
  data: Bytes | Streamed,
  options: StampedFileOptions,
): Promise<Output> {
  return withInput(data, "the data", async (input) => {
    const checked = input.watch(optionsOf(options, { ...ENCRYPT_OPTIONS, server: urlOf }));
    const { binary, server: named } = KEYS.of(checked.sign, "sign").params;
    const url = checked.server ?? (named && urlOf(named));
    if (url === undefined) throw noServer();
    // No other module has both signed files and the client.
    const server = await EVERYTHING.call(operations.checkServerUrl, { url });
    return encryptSigned(params, to, input, checked, EVERYTHING, async (file) => {
      const fetch = file.call(operations.stampSignedFile, { params: binary, server });
      return (await closing(fetch, () => drive(fetch, { signal: input.signal })))[0];
    });
  });
}
