// One fetch's transport key, in an instance that ends with the fetch.

import * as operations from "../generated/operations/main.js";
import type { KeyUse } from "../key.js";
import { largestOf, POST_QUANTUM } from "../modules.js";
import type { ParamsRecord } from "../params.js";
import type { Instance } from "../wasm/instance.js";

/** One share's part of a key, known to be right. */
export interface Part {
  bytes: Uint8Array;
  share: number;
  identity: string;
  use: KeyUse;
}

export class Transport {
  readonly publicKey: Uint8Array;
  readonly #instance: Instance;
  readonly #params: Uint8Array;
  readonly #secret: Uint8Array;
  readonly #handedOut: Uint8Array[] = [];

  private constructor(instance: Instance, params: Uint8Array) {
    [this.#instance, this.#params] = [instance, params];
    const { secret, publicKey } = instance.call(operations.generateTransportKey, { params });
    [this.#secret, this.publicKey] = [this.#keep(secret), publicKey];
  }

  /** Wipes every secret that it gave out once `work` has ended. */
  static during<T>(params: ParamsRecord, work: (it: Transport) => Promise<T>): Promise<T> {
    return largestOf([POST_QUANTUM, params.module]).withOwnInstance(async (instance) => {
      const transport = new Transport(instance, params.binary);
      try {
        return await work(transport);
      } finally {
        for (const secret of transport.#handedOut) secret.fill(0);
      }
    });
  }

  unwrap(wrapped: Uint8Array): Uint8Array {
    return this.#keep(this.#instance.call(operations.unwrapKey, { secret: this.#secret, wrapped }));
  }

  /** How many shares a key takes, or 0 if the authority lists none. */
  threshold(): number {
    return this.#instance.call(operations.threshold, { params: this.#params });
  }

  checkPart(bytes: Uint8Array): Part {
    const part = this.#instance.call(operations.checkPart, { params: this.#params, part: bytes });
    return { bytes, share: part.share, identity: part.identity, use: part.keyUse as KeyUse };
  }

  combine(parts: readonly Part[]): Uint8Array {
    const values = { params: this.#params, parts: parts.map(({ bytes }) => bytes) };
    return this.#keep(this.#instance.call(operations.combineParts, values));
  }

  #keep(secret: Uint8Array): Uint8Array {
    this.#handedOut.push(secret);
    return secret;
  }
}
