// "Signatures": the four forms, and "Stamps". Each function throws unless the signature holds.

import { concatBytes, equalBytes, numberToBytesBE } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";

import { H } from "./hashes.js";
import { checkValidity } from "./identity.js";
import { ObjectReader } from "./objects.js";
import type { Params } from "./params.js";
import { verifyRole } from "./roles.js";
import { checkCounts, type Status } from "./status.js";
import { unarmor } from "./text.js";
import { MOST_CARRIED } from "./tso.js";

const REST = 0x8001;
const STAMPED = 0xbb;
const LABEL = "BYNAME SIGNATURE";

/** What the verifier brings. */
export interface Expected {
  params: Params;
  /** The whole canonical identity. */
  signer: Uint8Array;
  context: Uint8Array;
  /** Unix seconds. */
  at: number;
  status?: Status;
}

interface Signed {
  m: Uint8Array;
  output: Uint8Array;
  /** The time of a stamp that holds. */
  stampedAt?: number;
}

export function checkSigner({ signer, at, status }: Expected, stampedAt?: number): void {
  checkValidity(signer, stampedAt ?? at);
  if (status) checkCounts(status, signer, stampedAt);
}

function verify(expected: Expected, purpose: string, { m, output, stampedAt }: Signed): Uint8Array {
  const { fingerprint, verifier } = expected.params;
  if (output.length !== verifier.outputBytes) throw new Error("an output of wrong length");
  const binding = { scheme: verifier.name, fingerprint, identity: expected.signer };
  const carried = verifier.verify(binding, purpose, m, output);
  checkSigner(expected, stampedAt);
  return carried;
}

function readUnstamped(
  { params, signer, context }: Expected,
  object: Uint8Array,
  message: Uint8Array,
  understood: number[],
): Signed & { rest: Uint8Array | undefined } {
  const reader = new ObjectReader(object, 0xb5);
  const [code, fingerprint, time] = [reader.number(1), reader.take(32), reader.time()];
  const [identity, output] = [reader.field(), reader.field()];
  const extensions = reader.finish(understood);

  if (code !== params.signatureCode || !equalBytes(fingerprint, params.fingerprint)) {
    throw new Error("another authority");
  }
  if (!equalBytes(identity, signer)) throw new Error("another signer");
  const m = H("detached", context, sha256(message), numberToBytesBE(time, 8), extensions.encoded);
  return { m, output, rest: extensions.values.get(REST) };
}

function readSignature(
  expected: Expected,
  object: Uint8Array,
  message: Uint8Array,
  understood: number[],
): ReturnType<typeof readUnstamped> {
  if (object[0] !== STAMPED) return readUnstamped(expected, object, message, understood);
  const reader = new ObjectReader(object, STAMPED);
  const [stampedAt, wrapped, output] = [reader.time(), reader.field(), reader.field()];
  if (reader.finish().values.size > 0) throw new Error("a stamp with an extension");

  const signed = readUnstamped(expected, wrapped, message, understood);
  const hash = H("stamp/signature", wrapped, signed.m);
  verifyRole(expected.params, "stamp", H("stamp", hash, numberToBytesBE(stampedAt, 8)), output);
  return { ...signed, stampedAt };
}

function refuseCarried(carried: Uint8Array): void {
  if (carried.length > 0) throw new Error("an ordinary signature that carries bytes");
}

function join(carried: Uint8Array, rest: Uint8Array): Uint8Array {
  if (rest.length > 0 && carried.length < MOST_CARRIED) throw new Error("a rest too early");
  return concatBytes(carried, rest);
}

export function verifyDetached(expected: Expected, file: Uint8Array, message: Uint8Array): void {
  const signed = readSignature(expected, unarmor(file, LABEL), message, []);
  refuseCarried(verify(expected, "detached-signature", signed));
}

/** Gives whether the signature has a stamp. */
export function verifyPreamble(
  expected: Expected,
  object: Uint8Array,
  message: Uint8Array,
): boolean {
  const signed = readSignature({ ...expected, context: new Uint8Array() }, object, message, []);
  refuseCarried(verify(expected, "signed-file", signed));
  return signed.stampedAt !== undefined;
}

export function verifyCompact(expected: Expected, output: Uint8Array, message: Uint8Array): void {
  const m = H("compact", expected.context, sha256(message));
  refuseCarried(verify(expected, "compact-signature", { m, output }));
}

export function recover(expected: Expected, file: Uint8Array): Uint8Array {
  const object = unarmor(file, LABEL);
  const { rest, ...signed } = readSignature(expected, object, new Uint8Array(), [REST]);
  if (!rest) throw new Error("no message is embedded");
  return join(verify(expected, "embedded-signature", signed), rest);
}

export function recoverCompact(expected: Expected, packet: Uint8Array): Uint8Array {
  const { outputBytes } = expected.params.verifier;
  const [output, rest] = [packet.subarray(0, outputBytes), packet.subarray(outputBytes)];
  const m = H("compact", expected.context, sha256(rest));
  return join(verify(expected, "compact-embedded-signature", { m, output }), rest);
}
