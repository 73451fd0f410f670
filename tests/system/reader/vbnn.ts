// "vBNN" on ristretto255.

import { ristretto255 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";

import { type Binding, W } from "./hashes.js";
import type { Verifier } from "./verifier.js";

const { BASE: P, Fn } = ristretto255.Point;

function decodePoint(bytes: Uint8Array): typeof P {
  const point = ristretto255.Point.fromBytes(bytes);
  if (point.is0()) throw new Error("the neutral point");
  return point;
}

function decodeScalar(bytes: Uint8Array): bigint {
  const scalar = bytesToNumberLE(bytes);
  if (bytes.length !== 32 || !Fn.isValidNot0(scalar)) throw new Error("a bad scalar");
  return scalar;
}

const reduce = (wide: Uint8Array): bigint => Fn.create(bytesToNumberLE(wide));

export function vbnn(publicKey: Uint8Array): Verifier {
  const P0 = decodePoint(publicKey);
  /** R + c·P₀ */
  const signerPoint = (binding: Binding, R: Uint8Array): typeof P =>
    decodePoint(R).add(P0.multiplyUnsafe(reduce(W(binding, "vbnn/key-challenge", R))));

  return {
    name: "vbnn-ristretto255",
    outputBytes: 96,
    verify(binding, purpose, m, output) {
      const R = output.subarray(0, 32);
      const h = decodeScalar(output.subarray(32, 64));
      const z = decodeScalar(output.subarray(64));
      const Y = P.multiplyUnsafe(z).subtract(signerPoint(binding, R).multiplyUnsafe(h));
      if (Y.is0() || h !== reduce(W(binding, "vbnn/challenge", purpose, m, R, Y.toBytes()))) {
        throw new Error("the signature is not valid");
      }
      return new Uint8Array();
    },
    checkKey(binding, key) {
      const s = decodeScalar(key.subarray(32));
      if (!P.multiply(s).equals(signerPoint(binding, key.subarray(0, 32)))) {
        throw new Error("the signing key is not that of its identity");
      }
    },
  };
}
