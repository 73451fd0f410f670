// The revised CHAM, by the block and in counter mode.

import { type Bytes, bytesOf, oneOf, shortBytesOf } from "../arguments.js";
import * as operations from "../generated/operations/primitives.js";
import { SecretHolder } from "../secret-holder.js";
import type { Handle } from "../wasm/handle.js";
import { call, hasEnded, PIECE_LENGTH, withInstance } from "./module.js";

/** The bits of a block and of a key. One key of `cham-64/128` may encrypt at most 8 MiB in all. */
export type ChamVariant = "cham-64/128" | "cham-128/128" | "cham-128/256";

type Output = Uint8Array<ArrayBuffer>;

/**
 * A keystream in counter mode. The same call encrypts and decrypts.
 *
 * @example
 * using keystream = await cham.createCtr("cham-64/128", new Uint8Array(16), new Uint8Array(8));
 * keystream.update("hello").length; // => 5
 */
export interface Keystream extends SecretHolder {
  /** XORs `data` with the next bytes of the keystream. If the counter would wrap, this throws and disposes. */
  update(data: Bytes): Output;
}

class OpenKeystream extends SecretHolder implements Keystream {
  #handle: Handle<"Keystream"> | undefined;

  constructor(handle: Handle<"Keystream">) {
    super();
    this.#handle = handle;
  }

  update(data: Bytes): Output {
    const [handle, bytes] = [this.#handle, bytesOf(data, "the data")];
    if (!handle) throw hasEnded("keystream");
    const output = new Uint8Array(bytes.length);
    try {
      for (let start = 0; start < bytes.length; start += PIECE_LENGTH) {
        const piece = bytes.subarray(start, start + PIECE_LENGTH);
        handle.instance.call(operations.applyKeystream, { handle, piece }, (changed) => {
          output.set(changed, start);
        });
      }
    } catch (error) {
      this.dispose();
      throw error;
    }
    return output;
  }

  dispose(): void {
    this.#handle?.close();
    this.#handle = undefined;
  }
}

const variantOf = oneOf<ChamVariant>("cham-64/128", "cham-128/128", "cham-128/256");

function keyed(variant: unknown, key: unknown) {
  return { variant: variantOf(variant, "the variant"), key: shortBytesOf(key, "the key") };
}

function withBlock(variant: unknown, key: unknown, block: unknown) {
  return { ...keyed(variant, key), block: shortBytesOf(block, "the block") };
}

function withCounter(variant: unknown, key: unknown, iv: unknown) {
  return { ...keyed(variant, key), iv: shortBytesOf(iv, "the counter block") };
}

export const cham = {
  /**
   * Encrypts exactly one block.
   *
   * @example
   * const key = crypto.getRandomValues(new Uint8Array(16));
   * (await cham.encryptBlock("cham-64/128", key, "8 bytes!")).length; // => 8
   */
  encryptBlock: async (variant: ChamVariant, key: Bytes, block: Bytes): Promise<Output> =>
    call(operations.encryptBlock, withBlock(variant, key, block)),

  /**
   * Decrypts exactly one block.
   *
   * @example
   * const key = crypto.getRandomValues(new Uint8Array(16));
   * const block = await cham.encryptBlock("cham-64/128", key, "8 bytes!");
   * new TextDecoder().decode(await cham.decryptBlock("cham-64/128", key, block)); // => "8 bytes!"
   */
  decryptBlock: async (variant: ChamVariant, key: Bytes, block: Bytes): Promise<Output> =>
    call(operations.decryptBlock, withBlock(variant, key, block)),

  /**
   * Counter mode, from the counter block `iv`, whose last four bytes count, big-endian. **No counter block
   * may ever come twice under one key**, and nothing is authenticated.
   *
   * @example
   * const [key, iv] = [crypto.getRandomValues(new Uint8Array(32)), new Uint8Array(16)];
   * const ciphertext = await cham.ctr("cham-128/256", key, iv, "hello");
   * new TextDecoder().decode(await cham.ctr("cham-128/256", key, iv, ciphertext)); // => "hello"
   */
  async ctr(variant: ChamVariant, key: Bytes, iv: Bytes, data: Bytes): Promise<Output> {
    const given = { data: bytesOf(data, "the data"), ...withCounter(variant, key, iv) };
    return withInstance(given, (instance, values) => {
      const keystream = new OpenKeystream(instance.call(operations.startKeystream, values));
      try {
        return keystream.update(values.data);
      } finally {
        keystream.dispose();
      }
    });
  },

  /**
   * Like `ctr`, for data that comes in pieces.
   *
   * @example
   * const [key, iv] = [crypto.getRandomValues(new Uint8Array(32)), new Uint8Array(16)];
   * using keystream = await cham.createCtr("cham-128/256", key, iv);
   * const ciphertext = Uint8Array.of(...keystream.update("hel"), ...keystream.update("lo"));
   * new TextDecoder().decode(await cham.ctr("cham-128/256", key, iv, ciphertext)); // => "hello"
   */
  async createCtr(variant: ChamVariant, key: Bytes, iv: Bytes): Promise<Keystream> {
    return new OpenKeystream(await call(operations.startKeystream, withCounter(variant, key, iv)));
  },
};
