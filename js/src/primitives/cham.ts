// The revised CHAM, by the block and in counter mode.

import { type Bytes, bytesOf, oneOf, shortBytesOf } from "../arguments.js";
import { SecretHolder } from "../secret-holder.js";
import type { Handle } from "../wasm/handle.js";
import type { Field } from "../wasm/message.js";
import { begin, call, firstField, hasEnded, PIECE_LENGTH, withModule } from "./module.js";

/** The bits of a block and of a key. One key of `cham-64/128` may encrypt at most 8 MiB in all. */
export type ChamVariant = "cham-64/128" | "cham-128/128" | "cham-128/256";

type Output = Uint8Array<ArrayBuffer>;

/**
 * Encrypts and decrypts alike.
 *
 * @example
 * using keystream = await cham.createCtr("cham-64/128", new Uint8Array(16), new Uint8Array(8));
 * keystream.update("hello").length; // => 5
 */
export interface Keystream extends SecretHolder {
  /** `data` with the next bytes added. Wrapping the counter is an error, which ends it. */
  update(data: Bytes): Output;
}

class OpenKeystream extends SecretHolder implements Keystream {
  #handle: Handle | undefined;

  constructor(handle: Handle) {
    super();
    this.#handle = handle;
  }

  update(data: Bytes): Output {
    const [handle, bytes] = [this.#handle, bytesOf(data, "the data")];
    if (!handle) throw hasEnded();
    const output = new Uint8Array(bytes.length);
    try {
      for (let start = 0; start < bytes.length; start += PIECE_LENGTH) {
        handle.call("update", [bytes.subarray(start, start + PIECE_LENGTH)], (reply) => {
          output.set(reply.view(), start);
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

async function onBlock(operation: string, variant: unknown, key: unknown, block: unknown) {
  const request = [operation, ...keyed(variant, key), shortBytesOf(block, "the block")];
  return call(request, firstField);
}

function keyed(variant: unknown, key: unknown): Field[] {
  return [variantOf(variant, "the variant"), shortBytesOf(key, "the key")];
}

function counting(variant: unknown, key: unknown, iv: unknown): Field[] {
  return ["ctr", ...keyed(variant, key), shortBytesOf(iv, "the counter block")];
}

export const cham = {
  /**
   * Encrypts exactly one block.
   *
   * @example
   * const key = crypto.getRandomValues(new Uint8Array(16));
   * (await cham.encryptBlock("cham-64/128", key, "8 bytes!")).length; // => 8
   */
  encryptBlock: (variant: ChamVariant, key: Bytes, block: Bytes): Promise<Output> =>
    onBlock("encrypt-block", variant, key, block),

  /**
   * Decrypts exactly one block.
   *
   * @example
   * const key = crypto.getRandomValues(new Uint8Array(16));
   * const block = await cham.encryptBlock("cham-64/128", key, "8 bytes!");
   * new TextDecoder().decode(await cham.decryptBlock("cham-64/128", key, block)); // => "8 bytes!"
   */
  decryptBlock: (variant: ChamVariant, key: Bytes, block: Bytes): Promise<Output> =>
    onBlock("decrypt-block", variant, key, block),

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
    const fields = [bytesOf(data, "the data"), ...counting(variant, key, iv)];
    return withModule(fields, (module, [bytes, ...kind]) => {
      const keystream = new OpenKeystream(module.begin(kind));
      try {
        return keystream.update(bytes as Uint8Array);
      } finally {
        keystream.dispose();
      }
    });
  },

  /**
   * The same for data that comes in pieces.
   *
   * @example
   * const [key, iv] = [crypto.getRandomValues(new Uint8Array(32)), new Uint8Array(16)];
   * using keystream = await cham.createCtr("cham-128/256", key, iv);
   * const ciphertext = Uint8Array.of(...keystream.update("hel"), ...keystream.update("lo"));
   * new TextDecoder().decode(await cham.ctr("cham-128/256", key, iv, ciphertext)); // => "hello"
   */
  async createCtr(variant: ChamVariant, key: Bytes, iv: Bytes): Promise<Keystream> {
    return new OpenKeystream(await begin(counting(variant, key, iv)));
  },
};
