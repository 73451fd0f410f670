// "Notation": the hashes H, B and W.

import { numberToBytesBE } from "@noble/curves/utils.js";
import { expand } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";

type Input = Uint8Array | string;

/** What B and W hash before their own inputs. */
export interface Binding {
  scheme: string;
  fingerprint: Uint8Array;
  identity: Uint8Array;
}

export function H(name: string, ...inputs: Input[]): Uint8Array {
  const hash = sha256.create();
  for (const input of [`byname/v1/${name}`, ...inputs]) {
    const bytes = typeof input === "string" ? utf8ToBytes(input) : input;
    hash.update(numberToBytesBE(bytes.length, 8)).update(bytes);
  }
  return hash.digest();
}

export function B(binding: Binding, name: string, ...inputs: Input[]): Uint8Array {
  return H(name, binding.scheme, binding.fingerprint, binding.identity, ...inputs);
}

export function W(binding: Binding, name: string, ...inputs: Input[]): Uint8Array {
  return expand(sha256, B(binding, name, ...inputs), new Uint8Array(), 64);
}

export function xor(left: Uint8Array, right: Uint8Array): Uint8Array {
  return left.map((byte, index) => byte ^ (right[index] ?? 0));
}
