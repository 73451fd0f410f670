// "Tso" on BLS12-381. It is not a default, but the embedded forms have no other scheme.

import { concatBytes, equalBytes } from "@noble/curves/utils.js";

import { B, type Binding, W, xor } from "./hashes.js";
import { decodeG1, decodeG2, encodePairingValue, pairing, scalarOf } from "./pairing.js";
import { Fp12, G1, G2, type PointOfG2 } from "./pairing.js";
import type { Verifier } from "./verifier.js";

export const MOST_CARRIED = 15;

function encode(binding: Binding, c: Uint8Array): Uint8Array {
  const b = new Uint8Array(16);
  b.set([c.length, ...c]);
  const f = B(binding, "tso/check", b).subarray(0, 16);
  return concatBytes(f, xor(b, B(binding, "tso/mask", f)));
}

export function tso(publicKey: Uint8Array): Verifier {
  const Ppub = decodeG2(publicKey);
  const mu = pairing(G1.Point.BASE, G2.Point.BASE);
  const signerPoint = (binding: Binding): PointOfG2 =>
    G2.Point.BASE.multiplyUnsafe(scalarOf(W(binding, "tso/identity"))).add(Ppub);

  return {
    name: "tso-bls12381",
    outputBytes: 80,
    verify(binding, purpose, m, output) {
      const [U, r2] = [decodeG1(output.subarray(0, 48)), output.subarray(48)];
      if (scalarOf(r2) === 0n) throw new Error("a bad scalar");
      const commitment = Fp12.div(pairing(U, signerPoint(binding)), Fp12.pow(mu, scalarOf(r2)));
      const mask = B(binding, "tso/commitment", purpose, m, encodePairingValue(commitment));
      const beta = xor(r2, mask);
      const b = xor(beta.subarray(16), B(binding, "tso/mask", beta.subarray(0, 16)));
      const c = b.subarray(1).subarray(0, b[0]);
      if (!equalBytes(encode(binding, c), beta)) throw new Error("the signature is not valid");
      return c;
    },
    checkKey(binding, key) {
      if (!Fp12.eql(pairing(decodeG1(key), signerPoint(binding)), mu)) {
        throw new Error("the signing key is not that of its identity");
      }
    },
  };
}
