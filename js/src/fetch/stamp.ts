import { type Bytes, optionsOf, shortBytesOf } from "../arguments.js";
import * as operations from "../generated/operations/main.js";
import { unixNow } from "../identity/time.js";
import { type IdentityKey, KEYS } from "../key.js";
import { PARAMS, type ParamsRecord, type PublicParams } from "../params.js";
import { fileOf } from "../secret.js";
import { type Input, STREAM_OPTIONS, type StreamOptions, withInput } from "../stream/input.js";
import type { Streamed } from "../stream/source.js";
import { decodeText } from "../text.js";
import type { Handle } from "../wasm/handle.js";
import type { Instance } from "../wasm/instance.js";
import { drive } from "./driver.js";
import { clientFor, noServer, urlOf } from "./server.js";

export interface StampOptions extends StreamOptions {
  /** The key server. The default is the one that the authority names. Never take it from a signature. */
  server?: string | URL | undefined;
  /** The signature's context. */
  context?: Bytes | undefined;
}

/**
 * Signs data, and has the authority's server stamp the signature with the time. It then still verifies
 * after the key has expired or was revoked. The server sees only a hash.
 *
 * @example
 * const signature = await fetchStampedSignature(key, "report", { server: "https://keys.example.org" });
 * "stampedAt" in (await inspect(signature)); // => true
 */
export async function fetchStampedSignature(
  key: IdentityKey,
  data: Bytes | Streamed,
  options?: StampOptions,
): Promise<string> {
  return withInput(data, "the data", (input) => {
    const { params, secret } = KEYS.of(key, "the key");
    return stamp(params, input, options, async (instance, server, context) => {
      const signer = instance.call(operations.startSigning, {
        key: secret,
        context,
        now: unixNow(),
      });
      for (let piece; (piece = await input.next());)
        signer.call(operations.updateSigning, { piece });
      secret.checkLive();
      return signer.call(operations.stampSigned, { server, now: unixNow() });
    });
  });
}

/**
 * Verifies a signature of `data`, has the authority's server stamp it, and returns the stamped signature.
 * The signer must still be valid. A compact signature cannot be stamped.
 *
 * @example
 * const signature = await sign(key, "report");
 * const stamped = await fetchStamp(params, "report", signature, { server: "https://keys.example.org" });
 * "stampedAt" in (await inspect(stamped)); // => true
 */
export async function fetchStamp(
  params: PublicParams,
  data: Bytes | Streamed,
  signature: Bytes,
  options?: StampOptions,
): Promise<string> {
  return withInput(data, "the data", (input) => {
    const [record, file] = [PARAMS.of(params, "params"), fileOf(signature, "the signature")];
    return stamp(record, input, options, async (instance, server, context) => {
      // A status has no say here: verifying compares the stamp's time with it.
      const plain = { binary: record.binary, status: undefined, now: unixNow() };
      const claim = { signature: file, compact: false, from: undefined, context, at: undefined };
      const verifier = instance.call(operations.startVerifying, {
        claim: { ...claim, params: plain },
      });
      for (let piece; (piece = await input.next());)
        verifier.call(operations.updateVerifying, { piece });
      return verifier.call(operations.stampVerified, { server });
    });
  });
}

/** The server's URL is checked before `start` reads the data. */
async function stamp(
  params: ParamsRecord,
  input: Input,
  options: unknown,
  start: (instance: Instance, server: string, context?: Uint8Array) => Promise<Handle<"Fetch">>,
): Promise<string> {
  const {
    server: url = params.server && urlOf(params.server),
    context,
    signal,
  } = input.watch(optionsOf(options, { server: urlOf, context: shortBytesOf, ...STREAM_OPTIONS }));
  if (url === undefined) throw noServer();
  return clientFor(params.module).withOwnInstance(async (instance) => {
    const server = instance.call(operations.checkServerUrl, { url });
    const files = await drive(await start(instance, server, context), { signal });
    return files.map(decodeText).join("");
  });
}
