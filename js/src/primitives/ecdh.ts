// ECDH on P-256.

import { type Bytes, oneOf, optionsOf, shortBytesOf } from "../arguments.js";
import * as operations from "../generated/operations/primitives.js";
import { call } from "./module.js";

type Output = Uint8Array<ArrayBuffer>;

export interface EcdhKeyPair {
  /** 32 bytes: the `d` of a JWK. Wipe them when you are done. */
  secretKey: Output;
  /** 65 bytes: WebCrypto's `raw` format. */
  publicKey: Output;
}

export interface EcdhOptions {
  /**
   * The default is `fixed-time`. `vartime-atomic` is wNAF in atomic blocks, **whose time and memory
   * accesses depend on the key**: give it only keys that are used once.
   */
  method?: "fixed-time" | "vartime-atomic" | undefined;
}

export const ecdhP256 = {
  /**
   * Makes a random pair.
   *
   * @example
   * const { secretKey, publicKey } = await ecdhP256.generateKeyPair();
   * [secretKey.length, publicKey.length]; // => [32, 65]
   */
  async generateKeyPair(): Promise<EcdhKeyPair> {
    return call(operations.generateKeyPair, {});
  },

  /**
   * The uncompressed point of a secret key.
   *
   * @example
   * const pair = await ecdhP256.generateKeyPair();
   * await ecdhP256.publicKey(pair.secretKey); // => pair.publicKey
   */
  async publicKey(secretKey: Bytes): Promise<Output> {
    return call(operations.publicKey, { secretKey: shortBytesOf(secretKey, "the secret key") });
  },

  /**
   * The 32 bytes that WebCrypto's `deriveBits` gives. Do not use them as a key: derive keys from them.
   *
   * @example
   * const [ours, theirs] = [await ecdhP256.generateKeyPair(), await ecdhP256.generateKeyPair()];
   * const secret = await ecdhP256.sharedSecret(ours.secretKey, theirs.publicKey);
   * await ecdhP256.sharedSecret(theirs.secretKey, ours.publicKey); // => secret
   */
  async sharedSecret(secretKey: Bytes, publicKey: Bytes, options?: EcdhOptions): Promise<Output> {
    const { method = "fixed-time" } = optionsOf(options, {
      method: oneOf("fixed-time", "vartime-atomic"),
    });
    const operation =
      method === "fixed-time" ? operations.sharedSecret : operations.vartimeAtomicSharedSecret;
    return call(operation, {
      secretKey: shortBytesOf(secretKey, "the secret key"),
      publicKey: shortBytesOf(publicKey, "the public key"),
    });
  },
};
