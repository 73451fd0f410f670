// SHA-256, and HMAC with it.

import {
  type Bytes,
  bytesOf,
  isBytes,
  isUint8Array,
  shortBytesOf,
  wrongType,
} from "../arguments.js";
import { SecretHolder } from "../secret-holder.js";
import { sourceOf, type Streamed } from "../stream/source.js";
import type { Handle } from "../wasm/handle.js";
import { ignore } from "../wasm/instance.js";
import type { Field, Fields } from "../wasm/message.js";
import { begin, call, firstField, hasEnded, PIECE_LENGTH, withModule } from "./module.js";

type Digest = Uint8Array<ArrayBuffer>;

/**
 * A hash or a tag of data that comes in pieces.
 *
 * @example
 * const hasher = await sha256.create();
 * hasher.update("a").update("bc").digest(); // => await sha256("abc")
 */
export interface Hasher extends SecretHolder {
  update(data: Bytes): this;
  /** The 32 bytes. This ends it. */
  digest(): Digest;
}

class OpenHasher extends SecretHolder implements Hasher {
  #handle: Handle | undefined;

  constructor(handle: Handle) {
    super();
    this.#handle = handle;
  }

  update(data: Bytes): this {
    const [handle, bytes] = [this.#live(), bytesOf(data, "the data")];
    for (let start = 0; start < bytes.length; start += PIECE_LENGTH) {
      handle.call("update", [bytes.subarray(start, start + PIECE_LENGTH)], ignore);
    }
    return this;
  }

  digest(): Digest {
    return this.finish([], firstField);
  }

  finish<T>(tag: Field[], read: (reply: Fields) => T): T {
    try {
      return this.#live().call("finish", [undefined, ...tag], read);
    } finally {
      this.dispose();
    }
  }

  dispose(): void {
    this.#handle?.close();
    this.#handle = undefined;
  }

  #live(): Handle {
    if (this.#handle) return this.#handle;
    throw hasEnded();
  }
}

type Read<T> = (reply: Fields) => T;

function whole<T>(kind: Field[], data: unknown, tag: Uint8Array[], read: Read<T>): T | Promise<T> {
  if (!(data instanceof Uint8Array || isBytes(data))) return streamed(kind, data, tag, read);
  const bytes = bytesOf(data, "the data");
  if (bytes.length <= PIECE_LENGTH) return call(["whole", ...kind, bytes, ...tag], read);
  return withModule([bytes, ...kind, ...tag], (module, [bytes, ...rest]) => {
    const hasher = new OpenHasher(module.begin(rest.slice(0, kind.length)));
    return hasher.update(bytes as Uint8Array).finish(rest.slice(kind.length), read);
  });
}

async function streamed<T>(
  kind: Field[],
  data: unknown,
  tag: Uint8Array[],
  read: Read<T>,
): Promise<T> {
  const [source, expected] = [sourceOf(data, "the data"), tag.map((it) => it.slice())];
  const hasher = await create(kind);
  try {
    for (let next; !(next = await source.read()).done;) {
      if (!isUint8Array(next.value)) throw wrongType("each chunk", "a Uint8Array", next.value);
      hasher.update(next.value);
    }
    return hasher.finish(expected, read);
  } catch (error) {
    source.cancel(error).catch(ignore);
    hasher.dispose();
    throw error;
  }
}

async function create(kind: Field[]): Promise<OpenHasher> {
  return new OpenHasher(await begin(kind));
}

/**
 * The hash of `data`. `sha256.create` takes data in pieces.
 *
 * @example
 * (await sha256("abc")).slice(0, 4); // => Uint8Array.of(0xba, 0x78, 0x16, 0xbf)
 * (await sha256.create()).update("a").update("bc").digest(); // => await sha256("abc")
 */
export async function sha256(data: Bytes | Streamed): Promise<Digest> {
  return whole(["sha256"], data, [], firstField);
}

sha256.create = (): Promise<Hasher> => create(["sha256"]);

const keyed = (key: unknown): Field[] => ["hmac", shortBytesOf(key, "the key")];

/**
 * The tag of `data`. A key may have any length, and 32 random bytes are best.
 *
 * @example
 * const key = crypto.getRandomValues(new Uint8Array(32));
 * const tag = await hmacSha256(key, "abc");
 * (await hmacSha256.create(key)).update("a").update("bc").digest(); // => tag
 * await hmacSha256.verify(key, "abd", tag).catch((error) => error.code); // => "bad-signature"
 */
export async function hmacSha256(key: Bytes, data: Bytes | Streamed): Promise<Digest> {
  return whole(keyed(key), data, [], firstField);
}

hmacSha256.create = async (key: Bytes): Promise<Hasher> => create(keyed(key));

/** Checks a whole tag in constant time, and throws `bad-signature` unless it holds. */
hmacSha256.verify = async (key: Bytes, data: Bytes | Streamed, tag: Bytes): Promise<void> =>
  whole(keyed(key), data, [shortBytesOf(tag, "the tag")], ignore);
