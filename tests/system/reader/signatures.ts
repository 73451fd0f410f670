// "Signatures": the four forms. Each function throws unless the signature holds.

import { bytesToNumberBE, concatBytes, equalBytes } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";

import { H } from "./hashes.js";
import { checkValidity } from "./identity.js";
import { ObjectReader } from "./objects.js";
import type { Params } from "./params.js";
import { unarmor } from "./text.js";
import { MOST_CARRIED } from "./tso.js";

const REST = 0x8001;
const YEAR_10000 = Date.UTC(10000, 0) / 1000;

/** What the verifier brings. */
export interface Expected {
  params: Params;
  /** The whole canonical identity. */
  signer: Uint8Array;
  context: Uint8Array;
  /** Unix seconds. */
  at: number;
}

function verify(
  expected: Expected,
  purpose: string,
  m: Uint8Array,
  output: Uint8Array,
): Uint8Array {
  const { fingerprint, verifier } = expected.params;
  if (output.length !== verifier.outputBytes) throw new Error("an output of wrong length");
  const binding = { scheme: verifier.name, fingerprint, identity: expected.signer };
  const carried = verifier.verify(binding, purpose, m, output);
  checkValidity(expected.signer, expected.at);
  return carried;
}

function readSignature(
  { params, signer, context }: Expected,
  file: Uint8Array,
  message: Uint8Array,
  understood: number[],
): { m: Uint8Array; output: Uint8Array; rest: Uint8Array | undefined } {
  const reader = new ObjectReader(unarmor(file, "BYNAME SIGNATURE"), 0xb5);
  const [code, fingerprint, time] = [reader.number(1), reader.take(32), reader.take(8)];
  const [identity, output] = [reader.field(), reader.field()];
  const extensions = reader.finish(understood);

  if (code !== params.signatureCode || !equalBytes(fingerprint, params.fingerprint)) {
    throw new Error("another authority");
  }
  if (bytesToNumberBE(time) >= YEAR_10000) throw new Error("a time after the year 9999");
  if (!equalBytes(identity, signer)) throw new Error("another signer");
  const m = H("detached", context, sha256(message), time, extensions.encoded);
  return { m, output, rest: extensions.values.get(REST) };
}

function refuseCarried(carried: Uint8Array): void {
  if (carried.length > 0) throw new Error("an ordinary signature that carries bytes");
}

function join(carried: Uint8Array, rest: Uint8Array): Uint8Array {
  if (rest.length > 0 && carried.length < MOST_CARRIED) throw new Error("a rest too early");
  return concatBytes(carried, rest);
}

export function verifyDetached(expected: Expected, file: Uint8Array, message: Uint8Array): void {
  const { m, output } = readSignature(expected, file, message, []);
  refuseCarried(verify(expected, "detached-signature", m, output));
}

export function verifyCompact(expected: Expected, output: Uint8Array, message: Uint8Array): void {
  const m = H("compact", expected.context, sha256(message));
  refuseCarried(verify(expected, "compact-signature", m, output));
}

export function recover(expected: Expected, file: Uint8Array): Uint8Array {
  const { m, output, rest } = readSignature(expected, file, new Uint8Array(), [REST]);
  if (!rest) throw new Error("no message is embedded");
  return join(verify(expected, "embedded-signature", m, output), rest);
}

export function recoverCompact(expected: Expected, packet: Uint8Array): Uint8Array {
  const { outputBytes } = expected.params.verifier;
  const [output, rest] = [packet.subarray(0, outputBytes), packet.subarray(outputBytes)];
  const m = H("compact", expected.context, sha256(rest));
  return join(verify(expected, "compact-embedded-signature", m, output), rest);
}
