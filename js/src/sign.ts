import { type Bytes, flagOf, optionsOf, shortBytesOf } from "./arguments.js";
import * as operations from "./generated/operations/main.js";
import { formatTime, unixNow } from "./identity/time.js";
import { type IdentityKey, KEYS } from "./key.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { closing, Collector, readUpTo } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { decodeText } from "./text.js";

export interface SignOptions extends StreamOptions {
  /** What the signature is for, such as "invoices". It is not stored, so the verifier must pass it too. */
  context?: Bytes | undefined;
  /** Whether to leave out the signer, the authority and the time. The verifier must know the signer. */
  compact?: boolean | undefined;
  /**
   * Whether to put the data (at most 4 MiB) inside the signature, where `recover` finds it. Anyone can
   * read the data. The authority must have a `tso-*` scheme.
   */
  embed?: boolean | undefined;
}

const MAX_EMBEDDED_LENGTH = 4 * 2 ** 20;

/**
 * Signs data. The signature is armored text that names the signer and the time. An expired key is refused.
 *
 * @example
 * const signature = await sign(key, "report");
 * await verify(params, null, "report", signature); // => { id: "kim@example.org" }
 */
export function sign(
  key: IdentityKey,
  data: Bytes | Streamed,
  options?: SignOptions & { compact?: false | undefined },
): Promise<string>;
/**
 * Makes a compact signature.
 *
 * @example
 * (await sign(key, "21.5 C", { compact: true })).length; // => 96
 */
export function sign(
  key: IdentityKey,
  data: Bytes | Streamed,
  options: SignOptions & { compact: true },
): Promise<Uint8Array<ArrayBuffer>>;
export function sign(
  key: IdentityKey,
  data: Bytes | Streamed,
  options?: SignOptions,
): Promise<string | Uint8Array<ArrayBuffer>>;
export async function sign(
  key: IdentityKey,
  data: Bytes | Streamed,
  options?: SignOptions,
): Promise<string | Uint8Array> {
  return withInput(data, "the data", async (input) => {
    const { params, secret } = KEYS.of(key, "the key");
    const checks = { context: shortBytesOf, compact: flagOf, embed: flagOf, ...STREAM_OPTIONS };
    const { context, compact, embed } = input.watch(optionsOf(options, checks));
    const time = (): string | undefined => (compact ? undefined : formatTime(Date.now()));
    let signature: Uint8Array;
    if (embed) {
      // One byte too many is enough for the module to refuse.
      const start = await readUpTo(input, new Collector(0), MAX_EMBEDDED_LENGTH + 1);
      const message = start.subarray(0, MAX_EMBEDDED_LENGTH + 1);
      const values = { key: secret, context, message, time: time(), now: unixNow() };
      signature = await params.module.call(operations.embed, values);
    } else {
      const signer = await params.module.call(operations.startSigning, {
        key: secret,
        context,
        now: unixNow(),
      });
      signature = await closing(signer, async () => {
        for (let piece; (piece = await input.next());)
          signer.call(operations.updateSigning, { piece });
        secret.checkLive();
        return signer.call(operations.finishSigning, { time: time() });
      });
    }
    return compact ? signature : decodeText(signature);
  });
}
