// "Signed files".

import { ed25519 } from "@noble/curves/ed25519.js";
import { concatBytes, equalBytes, numberToBytesBE } from "@noble/curves/utils.js";
import { blake3 } from "@noble/hashes/blake3.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { ml_dsa44 } from "@noble/post-quantum/ml-dsa.js";

import { open } from "./files.js";
import { H } from "./hashes.js";
import { PUBLIC_BYTES, SIGNATURE_BYTES } from "./hybrid.js";
import type { Key } from "./keys.js";
import { FieldReader } from "./objects.js";
import { verifyRole } from "./roles.js";
import { checkSigner, type Expected, verifyPreamble } from "./signatures.js";

const LINE = utf8ToBytes(
  "byname signed file v1: to get its content, run `byname decrypt` on the encrypted file\n",
);
const CHUNK_BYTES = 65536;
const FRAME_BYTES = 16 * CHUNK_BYTES;

function readPreamble(expected: Expected, header: Uint8Array, payload: Uint8Array) {
  const reader = new FieldReader(payload.subarray(0, CHUNK_BYTES));
  if (!equalBytes(reader.take(LINE.length), LINE)) throw new Error("no preamble");
  const [hash, key, signature] = [reader.take(32), reader.field(), reader.field()];
  if (!equalBytes(hash, H("signed-file/header", header))) throw new Error("another header");
  const isPostQuantum = expected.params.verifier.name === "hybrid";
  if (key.length !== 32 + (isPostQuantum ? PUBLIC_BYTES : 0))
    throw new Error("an unknown kind of one-time key");

  const message = payload.subarray(LINE.length, LINE.length + 32 + 4 + key.length);
  const isStamped = verifyPreamble(expected, signature, message);
  const preamble = payload.subarray(0, LINE.length + message.length + 4 + signature.length);
  return { preamble, key, trailerBytes: isStamped ? 8 + expected.params.verifier.outputBytes : 0 };
}

/** noble's equation has the cofactor, which changes nothing for points without torsion. */
function holds(value: Uint8Array, statement: Uint8Array, key: Uint8Array): boolean {
  if (key.length > 32) {
    const isFirstValid = holds(value.subarray(0, 64), statement, key.subarray(0, 32));
    return isFirstValid && ml_dsa44.verify(value.subarray(64), statement, key.subarray(32));
  }
  if (!ed25519.verify(value, statement, key, { zip215: false })) return false;
  const points = [value.subarray(0, 32), key].map((bytes) => ed25519.Point.fromBytes(bytes));
  return points.every((point) => point.isTorsionFree() && !point.isSmallOrder());
}

/** Gives the content, and throws unless the expected signer sent it. */
export async function decryptSigned(
  keys: Key[],
  file: Uint8Array,
  expected: Expected,
): Promise<Uint8Array> {
  const { header, payload } = await open(keys, file, true);
  const { preamble, key, trailerBytes } = readPreamble(expected, header, payload);
  const [P, count] = [H("signed-file/preamble", preamble), Math.ceil(payload.length / FRAME_BYTES)];
  const valueBytes = 64 + (key.length > 32 ? SIGNATURE_BYTES : 0);
  const segments: Uint8Array[] = [];
  let T = P;
  let stampedAt: number | undefined;

  for (let index = 0; index < count; index++) {
    const frame = payload.subarray(index * FRAME_BYTES, (index + 1) * FRAME_BYTES);
    const [reader, last] = [new FieldReader(frame), Uint8Array.of(index === count - 1 ? 1 : 0)];
    const length = frame.length - valueBytes - trailerBytes;
    if (length < (index === 0 ? preamble.length : 0)) throw new Error("a frame is cut short");
    const segment = reader.take(length);
    const [value, trailer] = [reader.take(valueBytes), reader.take(trailerBytes)];

    const statement = H("signed-file/segment", P, numberToBytesBE(index, 8), last, blake3(segment));
    if (!holds(value, statement, key)) throw new Error("a segment is not valid");
    segments.push(segment);
    T = H("signed-file/transcript", T, statement, value);

    if (trailer.every((byte) => byte === 0)) continue;
    if (index < count - 1) throw new Error("a stamp before the end");
    stampedAt = new FieldReader(trailer).time();
    verifyRole(
      expected.params,
      "stamp",
      H("stamp", T, trailer.subarray(0, 8)),
      trailer.subarray(8),
    );
  }
  checkSigner(expected, stampedAt);
  return concatBytes(...segments).subarray(preamble.length);
}
