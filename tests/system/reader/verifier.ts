// What the forms of signature need of a scheme.

import type { Binding } from "./hashes.js";

export interface Verifier {
  name: string;
  outputBytes: number;
  /** Throws unless the output holds. Returns the bytes that it carries. */
  verify(binding: Binding, purpose: string, m: Uint8Array, output: Uint8Array): Uint8Array;
  /** Throws unless the key is that of the identity. */
  checkKey(binding: Binding, key: Uint8Array): void;
}
