import { type Bytes, flagOf, optionsOf, shortBytesOf } from "./arguments.js";
import { formatTime } from "./identity/time.js";
import { type IdentityKey, KEYS } from "./key.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { Job } from "./stream/job.js";
import { Collector, digest, readUpTo } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { call } from "./wasm/engine.js";
import type { Field, Fields } from "./wasm/message.js";

export interface SignOptions extends StreamOptions {
  /** What the signature is for, such as "invoices". It is not stored: the verifier gives the same. */
  context?: Bytes | undefined;
  /** Whether to give only the scheme's bytes, for a verifier who knows the signer. */
  compact?: boolean | undefined;
  /**
   * Whether to put the data, of at most 4 MiB, in the signature, from which `recover` gives it back.
   * Anyone can read it. The authority must have a `tso-*` scheme.
   */
  embed?: boolean | undefined;
}

const MAX_EMBEDDED_LENGTH = 4 * 2 ** 20;

/**
 * Signs data. The signature is armored text that names the signer and the time.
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
    const { secret } = KEYS.of(key, "the key");
    const checks = { context: shortBytesOf, compact: flagOf, embed: flagOf, ...STREAM_OPTIONS };
    const { context, compact, embed } = input.watch(optionsOf(options, checks));
    const last = (): Field[] => {
      secret.checkLive();
      return [compact ? undefined : formatTime(Date.now())];
    };
    const read = (reply: Fields): string | Uint8Array => (compact ? reply.bytes() : reply.text());
    if (!embed) {
      return digest(await Job.start(() => ["sign", ...secret.fields, context]), input, last, read);
    }
    // One byte too many is enough for the module to refuse.
    const message = await readUpTo(input, new Collector(0), MAX_EMBEDDED_LENGTH + 1);
    const start = message.subarray(0, MAX_EMBEDDED_LENGTH + 1);
    return call(() => ["embed", ...secret.fields, context, start, ...last()], read);
  });
}
