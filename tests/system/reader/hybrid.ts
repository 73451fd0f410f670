// "Hybrid signatures".

import { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";

import { B, type Binding } from "./hashes.js";
import { FieldReader } from "./objects.js";
import { vbnn } from "./vbnn.js";
import type { Verifier } from "./verifier.js";

export const [PUBLIC_BYTES, SIGNATURE_BYTES] = [1312, 2420];

export function hybrid(publicKey: Uint8Array): Verifier {
  const [classical, certifier] = [vbnn(publicKey.subarray(0, 32)), publicKey.subarray(32)];
  const certifies = (binding: Binding, key: Uint8Array, certificate: Uint8Array): boolean =>
    ml_dsa44.verify(certificate, B(binding, "hybrid/certificate", key), certifier);

  return {
    name: "hybrid",
    outputBytes: 96 + PUBLIC_BYTES + 2 * SIGNATURE_BYTES,
    verify(binding, purpose, m, output) {
      const reader = new FieldReader(output);
      const [first, key] = [reader.take(96), reader.take(PUBLIC_BYTES)];
      const [certificate, second] = [reader.take(SIGNATURE_BYTES), reader.take(SIGNATURE_BYTES)];
      const statement = B(binding, "hybrid/signature", purpose, m, first);
      if (!certifies(binding, key, certificate) || !ml_dsa44.verify(second, statement, key)) {
        throw new Error("the signature is not valid");
      }
      return classical.verify(binding, purpose, m, first);
    },
    checkKey(binding, key) {
      classical.checkKey(binding, key.subarray(0, 64));
      if (!certifies(binding, ml_dsa44.keygen(key.subarray(64, 96)).publicKey, key.subarray(96))) {
        throw new Error("the signing key is not that of its identity");
      }
    },
  };
}
