// SHA-256, and HMAC with it.

import {
  type Bytes,
  bytesOf,
  isBytes,
  isUint8Array,
  shortBytesOf,
  wrongType,
} from "../arguments.js";
import * as operations from "../generated/operations/primitives.js";
import { SecretHolder } from "../secret-holder.js";
import { sourceOf, type Streamed } from "../stream/source.js";
import type { Handle } from "../wasm/handle.js";
import { call, hasEnded, PIECE_LENGTH, withInstance } from "./module.js";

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
  /** Returns the 32 bytes of the hash or the tag. The hasher cannot be used afterwards. */
  digest(): Digest;
}

class OpenHasher extends SecretHolder implements Hasher {
  #handle: Handle<"Hasher"> | undefined;

  constructor(handle: Handle<"Hasher">) {
    super();
    this.#handle = handle;
  }

  update(data: Bytes): this {
    const [handle, bytes] = [this.#live(), bytesOf(data, "the data")];
    for (let start = 0; start < bytes.length; start += PIECE_LENGTH) {
      handle.call(operations.updateHash, { piece: bytes.subarray(start, start + PIECE_LENGTH) });
    }
    return this;
  }

  digest(): Digest {
    return this.finish(undefined);
  }

  finish(expected: Uint8Array | undefined): Digest {
    try {
      return this.#live().call(operations.finishHash, { expected });
    } finally {
      this.dispose();
    }
  }

  dispose(): void {
    this.#handle?.close();
    this.#handle = undefined;
  }

  #live(): Handle<"Hasher"> {
    if (this.#handle) return this.#handle;
    throw hasEnded("hasher");
  }
}

/** SHA-256, or HMAC if there is a key. An `expected` tag is checked. */
function hash(data: unknown, key?: Uint8Array, expected?: Uint8Array): Digest | Promise<Digest> {
  if (!(data instanceof Uint8Array || isBytes(data)))
    return hashStream(data, key, expected?.slice());
  const given = { key, data: bytesOf(data, "the data"), expected };
  if (given.data.length <= PIECE_LENGTH) return call(operations.hash, given);
  return withInstance(given, (instance, values) => {
    const hasher = new OpenHasher(instance.call(operations.startHash, values));
    return hasher.update(values.data).finish(values.expected);
  });
}

async function hashStream(data: unknown, key?: Uint8Array, expected?: Uint8Array): Promise<Digest> {
  const source = sourceOf(data, "the data");
  const hasher = await create(key);
  try {
    for (let next; !(next = await source.read()).done;) {
      if (!isUint8Array(next.value)) throw wrongType("each chunk", "a Uint8Array", next.value);
      hasher.update(next.value);
    }
    return hasher.finish(expected);
  } catch (error) {
    source.cancel(error).catch(() => undefined);
    hasher.dispose();
    throw error;
  }
}

async function create(key?: Uint8Array): Promise<OpenHasher> {
  return new OpenHasher(await call(operations.startHash, { key }));
}

/**
 * The hash of `data`. `sha256.create` takes data in pieces.
 *
 * @example
 * (await sha256("abc")).slice(0, 4); // => Uint8Array.of(0xba, 0x78, 0x16, 0xbf)
 * (await sha256.create()).update("a").update("bc").digest(); // => await sha256("abc")
 */
export async function sha256(data: Bytes | Streamed): Promise<Digest> {
  return hash(data);
}

sha256.create = (): Promise<Hasher> => create();

const keyOf = (key: unknown): Uint8Array => shortBytesOf(key, "the key");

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
  return hash(data, keyOf(key));
}

hmacSha256.create = async (key: Bytes): Promise<Hasher> => create(keyOf(key));

/** Checks a whole tag in constant time, and throws `bad-signature` if the tag is wrong. */
hmacSha256.verify = async (key: Bytes, data: Bytes | Streamed, tag: Bytes): Promise<void> => {
  await hash(data, keyOf(key), shortBytesOf(tag, "the tag"));
};
