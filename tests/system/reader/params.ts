// Public parameters, their fingerprint and their server.

import { H } from "./hashes.js";
import { hybrid } from "./hybrid.js";
import { ObjectReader, Unknown } from "./objects.js";
import { decodeG2, type PointOfG2 } from "./pairing.js";
import { verifyRole } from "./roles.js";
import { unarmor } from "./text.js";
import { tso } from "./tso.js";
import { vbnn } from "./vbnn.js";
import type { Verifier } from "./verifier.js";

const BF_BLS12381 = 1;
const LAST_PERIOD = 3;
const SERVER_URL = 0x0002;
const VERIFIERS = new Map([
  [1, vbnn],
  [13, tso],
  [18, hybrid],
]);

export interface Params {
  fingerprint: Uint8Array;
  encryptionKey: PointOfG2;
  signatureCode: number;
  verifier: Verifier;
  server?: string;
}

function readServer(params: Params, value: Uint8Array): string {
  const { outputBytes } = params.verifier;
  const [output, url] = [value.subarray(0, outputBytes), value.subarray(outputBytes)];
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(url);
  if (url.length > 1024 || !/^https?:\/\/[!-~]*$/.test(text)) throw new Error("no server's URL");
  verifyRole(params, "server-url", H("server-url", url), output);
  return text;
}

export function readParams(object: Uint8Array): Params {
  const reader = new ObjectReader(object, 0xb1);
  const encryptionCode = reader.number(1);
  const signatureCode = reader.number(1);
  const period = reader.number(1);
  const [encryptionKey, signatureKey] = [reader.field(), reader.field()];
  const server = reader.finish().values.get(SERVER_URL);

  const verifierFor = VERIFIERS.get(signatureCode);
  if (encryptionCode !== BF_BLS12381 || !verifierFor) throw new Unknown("an unknown scheme");
  if (period > LAST_PERIOD) throw new Error("an unknown period");
  const codes = Uint8Array.of(encryptionCode, signatureCode, period);
  const params = {
    fingerprint: H("fingerprint", codes, encryptionKey, signatureKey),
    encryptionKey: decodeG2(encryptionKey),
    signatureCode,
    verifier: verifierFor(signatureKey),
  };
  return server ? { ...params, server: readServer(params, server) } : params;
}

export function readAuthority(file: Uint8Array): Params {
  return readParams(unarmor(file, "BYNAME AUTHORITY PUBLIC KEY"));
}
