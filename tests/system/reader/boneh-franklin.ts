// "Boneh-Franklin" on BLS12-381.

import { equalBytes } from "@noble/curves/utils.js";

import { B, type Binding, W, xor } from "./hashes.js";
import { decodeG1, decodeG2, encodePairingValue, pairing, scalarOf } from "./pairing.js";
import { Fp12, G1, G2, type PointOfG1, type PointOfG2 } from "./pairing.js";

export const NAME = "bf-bls12381";
export const OUTPUT_BYTES = 128;

const U_BYTES = 96;
const DST = "BYNAME-V01-CS01-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";

export function readKey(binding: Binding, publicKey: PointOfG2, key: Uint8Array): PointOfG1 {
  const d = decodeG1(key);
  const Q = G1.hashToCurve(B(binding, "identity"), { DST });
  if (!Fp12.eql(pairing(d, G2.Point.BASE), pairing(Q, publicKey))) {
    throw new Error("the decryption key is not that of its identity");
  }
  return d;
}

/** The secret, or null if the output is damaged or for another key. */
export function decapsulate(
  binding: Binding,
  d: PointOfG1,
  purpose: string,
  output: Uint8Array,
): Uint8Array | null {
  const [U, V] = [output.subarray(0, U_BYTES), output.subarray(U_BYTES)];
  let point: PointOfG2;
  try {
    point = decodeG2(U);
  } catch {
    return null;
  }
  const sigma = xor(V, B(binding, "bf/mask", purpose, U, encodePairingValue(pairing(d, point))));
  const r = scalarOf(W(binding, "bf/exponent", purpose, sigma));
  if (!equalBytes(G2.Point.BASE.multiplyUnsafe(r).toBytes(), U)) return null;
  return B(binding, "bf/secret", purpose, sigma, output);
}
