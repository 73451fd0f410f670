// Public parameters, and their fingerprint.

import { H } from "./hashes.js";
import { ObjectReader, Unknown } from "./objects.js";
import { decodeG2, type PointOfG2 } from "./pairing.js";
import { unarmor } from "./text.js";
import { tso } from "./tso.js";
import { vbnn } from "./vbnn.js";
import type { Verifier } from "./verifier.js";

const BF_BLS12381 = 1;
const LAST_PERIOD = 3;
const VERIFIERS = new Map([
  [1, vbnn],
  [13, tso],
]);

export interface Params {
  fingerprint: Uint8Array;
  encryptionKey: PointOfG2;
  signatureCode: number;
  verifier: Verifier;
}

export function readParams(object: Uint8Array): Params {
  const reader = new ObjectReader(object, 0xb1);
  const encryptionCode = reader.number(1);
  const signatureCode = reader.number(1);
  const period = reader.number(1);
  const [encryptionKey, signatureKey] = [reader.field(), reader.field()];
  reader.finish();

  const verifierFor = VERIFIERS.get(signatureCode);
  if (encryptionCode !== BF_BLS12381 || !verifierFor) throw new Unknown("an unknown scheme");
  if (period > LAST_PERIOD) throw new Error("an unknown period");
  const codes = Uint8Array.of(encryptionCode, signatureCode, period);
  return {
    fingerprint: H("fingerprint", codes, encryptionKey, signatureKey),
    encryptionKey: decodeG2(encryptionKey),
    signatureCode,
    verifier: verifierFor(signatureKey),
  };
}

export function readAuthority(file: Uint8Array): Params {
  return readParams(unarmor(file, "BYNAME AUTHORITY PUBLIC KEY"));
}
